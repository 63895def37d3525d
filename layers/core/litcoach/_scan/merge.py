"""Merging one topic's results: drop the incomplete, dedupe, and say what is missing. It is pure."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from litcoach._dedupe.collapse import Work, collapse
from litcoach._model.days import TIME_TO_GIVE_UP, days_between
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.response import Error, Status
from litcoach._model.source_result import SourceResult
from litcoach._model.warning import ScanWarning
from litcoach._query.query import read_query
from litcoach._query.suggesting.suggestion import Suggestion
from litcoach._scan import warnings
from litcoach._scan.search import Outcome
from litcoach._sources.registry import precedences


class Merged(NamedTuple):
    """An outcome with its papers merged, and all that its reader must be told.

    Every response and digest is written from these.
    """

    outcome: Outcome
    window: tuple[date, date] | None  # None if a watch had no day to read
    warnings: Sequence[ScanWarning]
    suggestions: Sequence[Suggestion] = ()
    works: Sequence[Work] = ()
    error: Error | None = None

    @property
    def status(self) -> Status:
        """The status: "error" if most sources failed, and "partial" if papers may be missing."""
        if self.error:
            return "error"
        return "ok" if self.outcome.is_whole else "partial"


def merge(outcome: Outcome, options: Options) -> Merged:
    """Merge what each source found for a topic."""
    query = read_query(outcome.topic.query)
    window = (options.window_from, options.window_to)
    results = list(outcome.results.items())
    error = outage_error(results)
    if error:
        return Merged(outcome, window, [warnings.no_search(error)], error=error)

    papers: list[Paper] = []
    for result in outcome.results.values():
        papers += result.papers
    papers.sort(key=lambda paper: (paper.source, paper.id, paper.title))
    keep_incomplete = options.keep_incomplete
    kept = [paper for paper in papers if not paper.is_dropped(keep_incomplete=keep_incomplete)]
    works = collapse(kept, precedences(), thorough=options.dedupe == "thorough")

    advice = warnings.advice_on(query, results)
    told = warnings.source_troubles(results)
    # These come first, as a reader may stop at "zero results".
    told += warnings.of_advice(advice)
    told += warnings.source_notes(results)
    # With a source down, "zero results" would make an outage look like a quiet week.
    if outcome.is_whole and not works:
        told.append(warnings.zero_results(query, options))
    told += warnings.provisional_for_scan(results, options.window_to)
    told += warnings.about_papers(papers, keep_incomplete=keep_incomplete)
    told += warnings.fuller_versions(works)
    suggestions = [piece.suggestion for piece in advice if piece.suggestion]
    return Merged(outcome, window, told, suggestions, works)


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


def next_window_from(all_merged: Iterable[Merged], options: Options) -> str:
    """Return the first day of which any topic may yet get more papers, or else the day after."""
    results: list[SourceResult] = []
    for merged in all_merged:
        if merged.error:  # None of its papers were handed over.
            return str(options.window_from)
        results += merged.outcome.results.values()
    last = options.window_to
    for day in days_between(options.window_from, last):
        if any(_may_gain(result, day, last) for result in results):
            return str(day)
    return str(last + timedelta(days=1))


def _may_gain(result: SourceResult, day: date, last: date) -> bool:
    """Say whether a later scan may find more of a day than this result has.

    A caller's window grows for as long as a day holds it back, and PubMed lists some records that
    it never sends. So what a service keeps leaving out is let go in the end, as in a watch.
    """
    if result.provisional_from and result.provisional_from <= str(day):
        return True
    for shortfall in result.shortfalls_on(day):
        is_given_up = shortfall.was_answered and last - day >= TIME_TO_GIVE_UP
        if not (shortfall.is_lasting or is_given_up):
            return True
    return False
