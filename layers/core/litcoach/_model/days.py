"""Runs of days."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta

MAX_DAYS = 366
LATE_ARRIVALS = timedelta(days=10)  # for this long after a day, a few more of its papers may come
TIME_TO_GIVE_UP = timedelta(days=30)  # on a day that its service answers for, and leaves short

_SATURDAY = 5
_DAY_COUNT = re.compile(r"(?P<number>[0-9]{1,4})(?P<unit>[dw]?)")
_DAYS_PER_UNIT = {"": 1, "d": 1, "w": 7}


def is_weekday(day: date) -> bool:
    """Return whether a day is one of Monday to Friday."""
    return day.weekday() < _SATURDAY


def days_between(first: date, last: date) -> list[date]:
    """Return every day from the first to the last, with both ends included."""
    count = (last - first).days + 1
    return [first + timedelta(days=offset) for offset in range(count)]


def day_spans(days: Iterable[date]) -> Iterator[tuple[date, date]]:
    """Yield the first and last day of each unbroken run of days, in order."""
    ordered = sorted(days)
    if not ordered:
        return
    first = last = ordered[0]
    for day in ordered[1:]:
        if (day - last).days != 1:
            yield first, last
            first = day
        last = day
    yield first, last


def format_days(days: Iterable[date]) -> str:
    """Write days as a list of runs, such as "2026-06-01/2026-06-03, 2026-06-07"."""
    spans = []
    for first, last in day_spans(days):
        if first == last:
            spans.append(str(first))
        else:
            spans.append(f"{first}/{last}")
    return ", ".join(spans)


def at_hour(day: date, hour: int = 0) -> datetime:
    """Return the moment at which an hour of a day starts, in UTC."""
    return datetime.combine(day, time(hour), UTC)


def end_of_late_arrivals(day: date) -> datetime:
    """Return the moment from which a watch takes a reading of a day to be final."""
    return at_hour(day + timedelta(days=1)) + LATE_ARRIVALS


def parse_day_count(text: object) -> int:
    """Parse "7", "7d" or "2w" into a number of days. Raises ValueError."""
    match = _DAY_COUNT.fullmatch(str(text).strip().lower())
    if match:
        days = int(match["number"]) * _DAYS_PER_UNIT[match["unit"]]
        if 1 <= days <= MAX_DAYS:
            return days
    raise ValueError(f"must be from 1d to {MAX_DAYS}d, such as 7d or 2w")


def pad_date(partial_date: str) -> str:
    """Fill out a date as PubMed's own search does: 2026-03 is March 1st, and 2026 January 1st."""
    padded = f"{partial_date}-01-01"
    return padded[: len("YYYY-MM-DD")]


def day_in(text: str) -> str | None:
    """Return the date at the start of a text in ISO form, or None if there is none.

    It may be unpadded, as 2026-6-30: https://github.com/TideDra/zotero-arxiv-daily/pull/277
    """
    try:
        year, month, day = text.strip()[: len("YYYY-MM-DD")].split("-")
        return date(int(year), int(month), int(day)).isoformat()
    except (OverflowError, ValueError):
        return None
