"""Between papers and the canonical records that callers see."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, repeat
from typing import Any, get_args

from litcoach._dedupe.collapse import Work, collapse
from litcoach._model.paper import Paper
from litcoach._model.request import DedupeMode
from litcoach._model.response import Details, Record, Version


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
    records = list(records)
    papers = list(map(_to_paper, records, count()))
    originals = dict(zip(map(id, papers), records, strict=True))
    works = collapse(papers, thorough=mode == "thorough")
    return [{**originals[id(work.primary)], **to_record(work)} for work in works]


def _to_paper(record: Mapping[str, Any], index: int) -> Paper:
    if fault := _fault_in(record):
        raise ValueError(f"record {index}: {fault}")
    return Paper(
        source=record["source"],
        id=record["id"],
        title=record.get("title") or "",
        authors=record.get("authors") or (),
        abstract=record.get("abstract") or "",
        date=record.get("date") or "",
        url=record["url"],
        doi=record.get("doi"),
        pdf_url=record.get("pdf_url"),
        matched_keywords=record.get("matched_keywords") or (),
        also_versions=tuple((v["server"], v["url"]) for v in record.get("also_versions") or ()),
    )


def _fault_in(record: object) -> str | None:
    if not isinstance(record, Mapping):
        return "it is not a mapping"
    for name in ("id", "source", "url"):
        if not record.get(name):
            return f"{name} is required"
    for name in ("id", "source", "url", "title", "abstract", "date", "doi", "pdf_url"):
        if not isinstance(record.get(name) or "", str):
            return f"{name} must be a string"
    for name, kind in (("authors", str), ("matched_keywords", str), ("also_versions", dict)):
        values = record.get(name)
        if values and not (
            type(values) in (list, tuple) and all(map(isinstance, values, repeat(kind)))
        ):
            return f"{name} must be a list of {kind.__name__}"
    if not all({"server", "url"} <= v.keys() for v in record.get("also_versions") or ()):
        return "each of also_versions needs a server and a url"
    return None
