"""Where a caller that keeps no other state starts its next window."""

from collections.abc import Iterable
from datetime import date, timedelta

from litcoach._model.days import TIME_TO_GIVE_UP, days_between
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult


def next_window_from(results: Iterable[SourceResult], options: Options) -> str:
    """Return the window's first day that may yet get more papers, or else the day after it."""
    results = list(results)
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
