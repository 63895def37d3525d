"""Runs of days."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby

MAX_DAYS = 366


def days_between(first: date, last: date) -> list[date]:
    """Both ends included."""
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]


def day_spans(days: Iterable[date]) -> Iterator[tuple[date, date]]:
    """The first and last day of each unbroken run."""
    for _, run in groupby(enumerate(sorted(days)), key=lambda pair: pair[1].toordinal() - pair[0]):
        ends = [day for _, day in run]
        yield ends[0], ends[-1]


def format_days(days: Iterable[date]) -> str:
    """2026-06-01/2026-06-03, 2026-06-07"""
    return ", ".join(
        f"{first}/{last}" if first < last else str(first) for first, last in day_spans(days)
    )


def at_hour(day: date, hour: int = 0) -> datetime:
    return datetime.combine(day, time(hour), UTC)


def parse_day_count(text: object) -> int:
    """The days in "7d" or "2w". Raises ValueError."""
    match = re.fullmatch(r"([0-9]{1,4})([dw]?)", str(text).strip().lower())
    days = int(match[1]) * (7 if match[2] == "w" else 1) if match else 0
    if not 1 <= days <= MAX_DAYS:
        raise ValueError(f"must be from 1d to {MAX_DAYS}d, such as 7d or 2w")
    return days


def pad_date(partial_date: str) -> str:
    """As PubMed's own search pads it: 2026-03 is March 1st, and 2026 is January 1st."""
    return f"{partial_date}-01-01"[:10]
