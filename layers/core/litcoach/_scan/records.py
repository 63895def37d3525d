"""From a work to the canonical record that callers see, and from a record back to a paper."""

from collections.abc import Mapping, Sequence
from typing import Any

from litcoach._dedupe.collapse import Work
from litcoach._model.days import pad_date
from litcoach._model.paper import Paper
from litcoach._model.response import Details, Merge, Precision, Record, Version
from litcoach._sources.registry import SOURCES

# A record from a caller, who may have left keys out or added their own.
LooseRecord = Mapping[str, Any]

_DATE_LENGTHS: dict[Precision, int] = {"year": 4, "month": 7, "day": 10}
_PRECISIONS = {length: precision for precision, length in _DATE_LENGTHS.items()}


def to_record(work: Work, *, term_order: Sequence[str] = (), details: bool = False) -> Record:
    """Return the record of a work's primary, which lists the other copies as its versions."""
    paper = work.primary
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
        "matched_keywords": _matched_terms(work, term_order),
        "also_versions": _other_versions(work),
    }
    if details:
        record["details"] = _details(work)
    return record


def _matched_terms(work: Work, term_order: Sequence[str]) -> list[str]:
    """Return each term that any copy matched. Those that `term_order` lacks come last."""
    terms: list[str] = []
    for paper in work.papers:
        terms += paper.matched_keywords
    if len(terms) <= 1:
        return terms
    order = [*term_order, *terms]
    return sorted(set(terms), key=order.index)


def _other_versions(work: Work) -> list[Version]:
    """Return the server and URL of each copy but the primary, once each."""
    versions = []
    for paper in work.papers:
        versions.append((paper.source, paper.url))
        versions += paper.also_versions
    _primary, *others = dict.fromkeys(versions)
    return [{"server": server, "url": url} for server, url in others]


def _details(work: Work) -> Details:
    paper = work.primary
    published = paper.publication_date
    links: list[str] = []
    for copy in work.papers:
        links += copy.links
    details: Details = {
        "kind": paper.kind or "article",
        "journal": paper.journal,
        "volume": paper.volume,
        "issue": paper.issue,
        "pages": paper.pages,
        "publication_date": published and pad_date(published),
        "publication_date_precision": _PRECISIONS.get(len(published or "")),
        "version": paper.version,
        "categories": list(paper.categories),
        "withdrawn": paper.withdrawn,
        "retracted": paper.retracted,
        "is_notice": paper.is_notice,
        "group_authors": list(paper.group_authors),
        "authors_truncated": paper.authors_truncated,
        "declared_links": list(dict.fromkeys(links)),
        "merged": _merges(work),
        "keywords": list(paper.keywords),
        "headings": list(paper.headings),
    }
    if paper.is_retraction_notice:
        details["is_retraction_notice"] = True
    return details


def _merges(work: Work) -> list[Merge]:
    """Return an entry for each other id in the work, from the newest version that has the id."""
    by_id: dict[str, Merge] = {}
    for paper, rule in work.others:
        if paper.id != work.primary.id and paper.id not in by_id:
            by_id[paper.id] = {
                "id": paper.id,
                "source": paper.source,
                "doi": paper.doi,
                "pdf_url": paper.pdf_url,
                "rule": rule,
            }
            if paper.retracted or paper.withdrawn:
                by_id[paper.id]["standing"] = "retracted" if paper.retracted else "withdrawn"
    return list(by_id.values())


def to_paper(record: LooseRecord) -> Paper:
    """Return a record as a paper, so that it can be deduped again.

    The copies that the record has absorbed become links, so that they join it if they come again.
    After that dedupe, `keep_earlier_merges` tells the two apart once more.
    """
    details = details_of(record)
    links = list(details.get("declared_links") or ())
    for merge in merges_of(record):
        links += [merge[key] for key in ("id", "doi") if merge.get(key)]
    kind = details.get("kind")
    if not kind and record["source"] in SOURCES:
        kind = SOURCES[record["source"]].kind
    versions = record.get("also_versions") or ()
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
        also_versions=[(version["server"], version["url"]) for version in versions],
        kind=kind,
        links=links,
        is_notice=bool(details.get("is_notice")),
        is_retraction_notice=bool(details.get("is_retraction_notice")),
        withdrawn=bool(details.get("withdrawn")),
        retracted=bool(details.get("retracted")),
        journal=details.get("journal"),
        volume=details.get("volume"),
        issue=details.get("issue"),
        pages=details.get("pages"),
        publication_date=_unpadded_date(details),
        version=details.get("version"),
        categories=details.get("categories") or (),
        keywords=details.get("keywords") or (),
        headings=details.get("headings") or (),
        group_authors=details.get("group_authors") or (),
        authors_truncated=bool(details.get("authors_truncated")),
    )


def _unpadded_date(details: Mapping[str, Any]) -> str | None:
    """Return the publication date only as far as it is known, as a paper holds it."""
    published = details.get("publication_date")
    precision = details.get("publication_date_precision")
    if not (published and precision):
        return None
    return str(published[: _DATE_LENGTHS[precision]])


def details_of(record: LooseRecord) -> Mapping[str, Any]:
    """Return a record's details, which are empty if it has none."""
    return record.get("details") or {}


def merges_of(record: LooseRecord) -> Sequence[Any]:
    """Return the entries in a record's details for the copies that were merged into it."""
    return details_of(record).get("merged") or ()


def keep_earlier_merges(record: Record, originals: Sequence[LooseRecord]) -> None:
    """Give a record that was merged from other records their declared links and their merges."""
    links: list[str] = []
    merges = list(record["details"]["merged"])
    for original in originals:
        links += details_of(original).get("declared_links") or ()
        merges += merges_of(original)
    by_id = {}
    for merge in merges:
        if merge.get("id") != record["id"]:
            # A caller's entry may have no id, and is then known by all that it does have.
            by_id[merge.get("id") or repr(merge)] = merge
    record["details"]["declared_links"] = list(dict.fromkeys(links))
    record["details"]["merged"] = list(by_id.values())
