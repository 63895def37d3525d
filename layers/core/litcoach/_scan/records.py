"""From a work to the canonical record that callers see."""

from collections.abc import Sequence

from litcoach._dedupe.collapse import Work
from litcoach._model.days import pad_date
from litcoach._model.response import Details, Merge, Precision, Record, Version

DATE_LENGTHS: dict[Precision, int] = {"year": 4, "month": 7, "day": 10}
_PRECISIONS = {length: precision for precision, length in DATE_LENGTHS.items()}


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
