"""Writing the response to one query, and the canonical records in it."""

from collections.abc import Mapping, Sequence

from litcoach._dedupe.collapse import Work
from litcoach._model.days import pad_date
from litcoach._model.errors import LitcoachError
from litcoach._model.request import BatchRequest, Options, ScanRequest, validate
from litcoach._model.response import (
    Details,
    Failed,
    Found,
    LookedUp,
    Merge,
    Precision,
    Record,
    ScanResponse,
    Version,
    error_response,
    suggested_queries,
)
from litcoach._model.warning import details_of_warnings
from litcoach._query.parsing.synonyms import quotable
from litcoach._query.query import read_query
from litcoach._scan import warnings
from litcoach._scan.lookup import Answer
from litcoach._scan.merge import Merged, next_window_from
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import excerpt

_MAX_BAD_QUERY_CHARACTERS = 500
DATE_LENGTHS: dict[Precision, int] = {"year": 4, "month": 7, "day": 10}
_PRECISIONS = {length: precision for precision, length in DATE_LENGTHS.items()}


def response_of(merged: Merged, options: Options) -> ScanResponse:
    """Return the response to one query."""
    results = merged.outcome.results
    reports = {name: result.report() for name, result in results.items()}
    retryable = any(result.retryable for result in results.values())
    next_day = next_window_from([merged], options)
    if merged.error:
        return {
            "status": "error",
            "error": merged.error,
            "retryable": retryable,
            "next_window_from": next_day,
            "sources": reports,
        }

    terms = [term.text for term in read_query(merged.outcome.topic.query).terms]
    records = [to_record(work, term_order=terms, details=options.details) for work in merged.works]
    response: Found = {
        "status": "ok" if merged.outcome.is_whole else "partial",
        "records": records,
        "warnings": [warning.text for warning in merged.warnings],
        "warning_details": details_of_warnings(merged.warnings),
        "retryable": retryable,
        "next_window_from": next_day,
        "sources": reports,
    }
    if merged.suggestions:
        response["suggestions"] = suggested_queries(merged.suggestions)
    return response


def response_to_ids(
    ids: Mapping[str, str | None], answers: Mapping[str, Answer], held: Mapping[str, Record] = {}
) -> LookedUp:
    """Return the response to a lookup. `ids` are as `read_ids` gives them.

    `held` has the records that were at hand, and so have no answers.
    """
    records: dict[str, Record] = {}  # A PMID and a DOI may name the same one.
    unknown = []
    for written, paper_id in ids.items():
        paper, fault, _ = answers.get(paper_id or "", Answer())
        record = to_record(Work(paper, ()), details=True) if paper else held.get(paper_id or "")
        if record:
            records.setdefault(record["id"], record)
        elif not fault:
            unknown.append(written.encode(errors="replace").decode())  # JSON takes no surrogate.
    faults = [answer.fault for answer in answers.values() if answer.fault]
    told = [*warnings.unknown_ids(unknown), *warnings.about_ids(answers)]
    return {
        "status": "partial" if faults else "ok",
        "records": list(records.values()),
        "unknown": unknown,
        "warnings": [warning.text for warning in told],
        "warning_details": details_of_warnings(told),
        "retryable": any(fault.retryable for fault in faults),
    }


def refuse_bad_queries(watchlist: BatchRequest) -> dict[int, Failed]:
    """Return the error of each bad query, by its index in the watchlist."""
    options = watchlist.model_dump(mode="json", exclude={"queries"})
    refusals = {}
    for index, query in enumerate(watchlist.queries):
        try:
            validate(ScanRequest, options | {"query": query}, SOURCES)
        except LitcoachError as error:
            refusals[index] = error_response(error, watchlist)
    return refusals


def echo_of_bad(query: object) -> object:
    """Return a bad query as it was given, or a short text for one that cannot be shown so."""
    text = quotable(query)
    shown = excerpt(text, _MAX_BAD_QUERY_CHARACTERS)
    if shown == text and isinstance(query, list | tuple):
        return list(query) if all(isinstance(item, str) for item in query) else shown
    return shown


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
        "published_as": paper.published_as,
        "keywords": list(paper.keywords),
        "headings": list(paper.headings),
    }
    if paper.is_retraction_notice:
        details["is_retraction_notice"] = True
    if paper.is_concern_notice:
        details["is_concern_notice"] = True
    if paper.has_concern:
        details["has_concern"] = True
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
            if paper.is_gone:
                by_id[paper.id]["standing"] = "retracted" if paper.retracted else "withdrawn"
    return list(by_id.values())
