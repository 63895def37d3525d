"""From a work to the canonical record that callers see."""

from collections.abc import Sequence

from litcoach._dedupe.collapse import Work
from litcoach._model.days import pad_date
from litcoach._model.response import Details, Precision, Record, Version

_PRECISIONS: dict[int, Precision] = {4: "year", 7: "month", 10: "day"}  # by a date's length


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
    paper, published = work.primary, work.primary.publication_date
    others = {
        other.id: (other, rule) for other, rule in reversed(work.others) if other.id != paper.id
    }
    return {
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
        "declared_links": list(dict.fromkeys(link for copy in work.papers for link in copy.links)),
        "merged": [
            {"id": o.id, "source": o.source, "doi": o.doi, "pdf_url": o.pdf_url, "rule": rule}
            for o, rule in reversed(others.values())
        ],
    }
