"""Between papers and the canonical records that callers see."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from litcoach._dedupe.collapse import Work, collapse
from litcoach._paper import Paper
from litcoach._request import DedupeMode
from litcoach._response import Details, Record, Version


def to_record(work: Work, *, term_order: Sequence[str] = (), details: bool = False) -> Record:
    paper = work.primary
    found = dict.fromkeys(term for version in work.papers for term in version.matched_keywords)
    record: Record = {
        "id": paper.id,
        "title": paper.title,
        "authors": list(paper.authors),
        "abstract": paper.abstract,
        "date": paper.date,
        "source": paper.source,
        "url": paper.url,
        "doi": paper.doi,
        "pdf_url": paper.pdf_url,
        "matched_keywords": sorted(found, key=term_order.index) if term_order else list(found),
        "also_versions": _other_versions(work),
    }
    if details:
        record["details"] = _details(work)
    return record


def _other_versions(work: Work) -> list[Version]:
    places = dict.fromkeys(
        place
        for paper in work.papers
        for place in ((paper.source, paper.url), *paper.also_versions)
    )
    return [{"server": server, "url": url} for server, url in list(places)[1:]]


def _details(work: Work) -> Details:
    paper = work.primary
    return {
        "journal": paper.journal,
        "publication_date": paper.publication_date,
        "version": paper.version,
        "categories": list(paper.categories),
        "withdrawn": paper.withdrawn,
        "retracted": paper.retracted,
        "merged": [
            {"id": other.id, "source": other.source, "doi": other.doi, "rule": rule}
            for other, rule in work.others
        ],
    }


def dedupe(
    records: Iterable[Mapping[str, Any]], *, mode: DedupeMode = "standard"
) -> list[dict[str, Any]]:
    """Collapse the copies of each paper among canonical records, newest first.

    Keys of your own stay on the primary record. Raises ValueError for a malformed record.
    """
    if mode not in get_args(DedupeMode):
        raise ValueError(f"mode must be 'standard' or 'thorough', not {mode!r}")
    pairs = [(_to_paper(record, index), record) for index, record in enumerate(records)]
    originals = {id(paper): record for paper, record in pairs}
    works = collapse((paper for paper, _ in pairs), thorough=mode == "thorough")
    return [{**originals[id(work.primary)], **to_record(work)} for work in works]


def _to_paper(record: Mapping[str, Any], index: int) -> Paper:
    def text(name: str, default: str | None = None) -> str:
        if not isinstance(value := record.get(name) or default, str):
            raise ValueError(f"record {index}: {name} must be a non-empty string")
        return value

    def items(name: str, kind: type) -> tuple[Any, ...]:
        values = record.get(name) or ()
        if not isinstance(values, list | tuple) or not all(isinstance(v, kind) for v in values):
            raise ValueError(f"record {index}: {name} must be a list of {kind.__name__}")
        return tuple(values)

    if not isinstance(record, Mapping):
        raise ValueError(f"record {index} is not a mapping")
    versions = items("also_versions", dict)
    if not all({"server", "url"} <= version.keys() for version in versions):
        raise ValueError(f"record {index}: each of also_versions needs a server and a url")
    return Paper(
        source=text("source"),
        id=text("id"),
        title=text("title", ""),
        authors=items("authors", str),
        abstract=text("abstract", ""),
        date=text("date", ""),
        url=text("url"),
        doi=text("doi", "") or None,
        pdf_url=text("pdf_url", "") or None,
        matched_keywords=items("matched_keywords", str),
        also_versions=[(version["server"], version["url"]) for version in versions],
    )
