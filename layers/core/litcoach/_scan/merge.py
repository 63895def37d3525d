"""From the sources' results to the response: drop incomplete, dedupe, and say what is missing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from litcoach._dedupe.collapse import collapse
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.response import Error, ScanResponse
from litcoach._model.source_result import SourceResult
from litcoach._model.warning import ScanWarning, details_of_warnings
from litcoach._query.query import Query
from litcoach._scan import warnings
from litcoach._scan.incomplete import is_dropped
from litcoach._scan.next_window import next_window_from
from litcoach._scan.records import to_record
from litcoach._sources.registry import precedences


class MergedResults(NamedTuple):
    """One query's response, with the values that it was written from, which a digest needs."""

    response: ScanResponse
    papers: Sequence[Paper] = ()  # those that were kept, before they were deduped
    warnings: Sequence[ScanWarning] = ()


def merge(query: Query, options: Options, by_source: Mapping[str, SourceResult]) -> MergedResults:
    """Merge what each source found for a query into one response."""
    results = list(by_source.items())
    reports = {name: result.report() for name, result in results}
    retryable = any(result.retryable for result in by_source.values())
    error = outage_error(results)
    if error:
        failure: ScanResponse = {
            "status": "error",
            "error": error,
            "retryable": retryable,
            "next_window_from": str(options.window_from),
            "sources": reports,
        }
        return MergedResults(failure)

    papers: list[Paper] = []
    for result in by_source.values():
        papers += result.papers
    papers.sort(key=lambda paper: (paper.source, paper.id, paper.title))
    keep_incomplete = options.keep_incomplete
    kept = [paper for paper in papers if not is_dropped(paper, keep_incomplete=keep_incomplete)]
    works = collapse(kept, precedences(), thorough=options.dedupe == "thorough")

    told = warnings.source_troubles(results)
    is_whole = not told
    # With a source down, "zero results" would make an outage look like a quiet week.
    if is_whole and not works:
        told.append(warnings.zero_results(query, options))
    told += warnings.provisional_for_scan(results, options.window_to)
    told += warnings.about_query(query, results)
    told += warnings.about_papers(papers, keep_incomplete=keep_incomplete)
    told += warnings.fuller_versions(works)

    terms = [term.text for term in query.terms]
    response: ScanResponse = {
        "status": "ok" if is_whole else "partial",
        "records": [to_record(work, term_order=terms, details=options.details) for work in works],
        "warnings": [warning.text for warning in told],
        "warning_details": details_of_warnings(told),
        "retryable": retryable,
        "next_window_from": next_window_from(by_source.values(), options),
        "sources": reports,
    }
    suggestions = warnings.suggestions_for(query, results)
    if suggestions:
        response["suggestions"] = suggestions
    return MergedResults(response, kept, told)


def outage_error(results: warnings.NamedResults) -> Error | None:
    """Return the error if more than half of the sources gave nothing at all, or else None.

    A source may have several results. It has answered if any of them did not fail.
    """
    answered = {name for name, result in results if not result.has_failed}
    failures = [(name, result) for name, result in results if name not in answered]
    failed = {name for name, _ in failures}
    if len(failed) <= len(answered):
        return None
    causes = dict.fromkeys(warning.text for warning in warnings.source_troubles(failures))
    return {"code": "sources_failed", "message": "; ".join(causes)}
