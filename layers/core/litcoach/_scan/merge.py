"""From the sources' results to the response: drop incomplete, dedupe, and say what is missing."""

from collections.abc import Mapping

from litcoach._dedupe.collapse import collapse
from litcoach._model.request import Options
from litcoach._model.response import Error, ScanResponse
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query
from litcoach._scan import warnings
from litcoach._scan.records import to_record
from litcoach._sources.registry import precedences
from litcoach._text.plain import plain


def merge(query: Query, options: Options, by_source: Mapping[str, SourceResult]) -> ScanResponse:
    results = list(by_source.items())
    sources = {name: result.report() for name, result in results}
    if error := outage(results):
        return {"status": "error", "error": error, "sources": sources}

    found = (paper for _, result in results for paper in result.papers)
    papers = sorted(found, key=lambda paper: (paper.source, paper.id, paper.title))
    complete = [paper for paper in papers if not paper.missing_fields]
    works = collapse(complete, precedences(), thorough=options.dedupe == "thorough")

    told = warnings.troubles(results)
    is_whole = not told
    if is_whole and not works:  # with a source down, this would make an outage look like a lull
        window = f"{options.window_from}/{options.window_to}"
        told.append(f"{warnings.ZERO_RESULTS}{query.text} in window={window}")
    told += warnings.provisional(results, options.window_to)
    told += warnings.about_query(query, results)
    told += [warning for paper in papers for warning in warnings.about_paper(paper)]
    terms = [term.text for term in query.terms]
    return {
        "status": "ok" if is_whole else "partial",
        "records": [to_record(work, term_order=terms, details=options.details) for work in works],
        "warnings": list(map(plain, told)),
        "sources": sources,
    }


def outage(results: warnings.Results) -> Error | None:
    """The error, if more than half of the sources gave nothing at all."""
    alive = {name for name, result in results if not result.has_failed}
    failed = [(name, result) for name, result in results if name not in alive]
    if len({name for name, _ in failed}) <= len(alive):
        return None
    return {
        "code": "sources_failed",
        "message": "; ".join(dict.fromkeys(warnings.troubles(failed))),
    }
