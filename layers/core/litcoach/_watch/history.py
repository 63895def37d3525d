"""Which days a watch has read for each query and source, and which it has still to read."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from litcoach._model.days import MAX_DAYS, day_spans, days_between
from litcoach._model.source_result import SourceResult


class HistoryKey(NamedTuple):
    """One query on one source. It has a history of its own."""

    query: str
    categories: str
    source: str


class History(NamedTuple):
    """How far a query has been read on a source.

    All days before `next_day` have been read, back to the start, but for the gaps.
    """

    next_day: date
    gaps: Sequence[date] = ()


def unread_spans(history: History, last_day: date) -> list[tuple[date, date]]:
    """Return the first and last day of each run of unread days, up to `last_day`.

    A run that is longer than a request's window may be is split into several.
    """
    unread = [day for day in history.gaps if day <= last_day]
    unread += days_between(history.next_day, last_day)
    spans = []
    for first, last in day_spans(unread):
        days = days_between(first, last)
        for start in range(0, len(days), MAX_DAYS):
            window = days[start : start + MAX_DAYS]
            spans.append((window[0], window[-1]))
    return spans


def advance(history: History, days: Sequence[date], result: SourceResult) -> History:
    """Return the history once a run of days has been asked for, with this result.

    A day that was not read whole, or is still filling, is a gap. Gaps on other days stay.
    """
    gaps = set(history.gaps)
    for day in days:
        if result.is_final_for(day):
            gaps.discard(day)
        else:
            gaps.add(day)
    next_day = max(history.next_day, days[-1] + timedelta(days=1))
    return History(next_day, sorted(gaps))
