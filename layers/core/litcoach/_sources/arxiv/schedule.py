"""When arXiv announces a paper: https://info.arxiv.org/help/availability.html

The cut-off is 14:00 US Eastern on weekdays. The announcement is at 20:00 that day, or on Sunday
for Friday's. In UTC, that is early on the next weekday. Holidays are not known here.
"""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from litcoach._model.days import at_hour, days_between

_SATURDAY, _SUNDAY = 5, 6
_INDEXED_BY_HOUR = 5  # UTC
_LONGEST_WAIT = timedelta(days=5)  # from Friday's cut-off to Tuesday, and a day to spare


def is_weekday(day: date) -> bool:
    return day.weekday() < _SATURDAY


def next_weekday(day: date) -> date:
    day += timedelta(1)
    return day if is_weekday(day) else day + timedelta(7 - day.weekday())


def announced_on(submitted: datetime) -> date:
    """For a paper that moderation does not hold."""
    day = submitted.date()
    is_in_time = is_weekday(day) and submitted.hour < (18 if _is_us_summer(day) else 19)
    return next_weekday(day if is_in_time else next_weekday(day))


def submitted_for(announced: Sequence[date]) -> list[date]:
    """The days on which the papers of those announcements were submitted, and a few more."""
    return days_between(max(announced[0], date.min + _LONGEST_WAIT) - _LONGEST_WAIT, announced[-1])


def searchable_at(submitted: date) -> datetime:
    """When the last of a day's submissions can be found."""
    return at_hour(announced_on(at_hour(submitted, 23)), _INDEXED_BY_HOUR)


def _is_us_summer(day: date) -> bool:
    """From March's second Sunday to November's first. Windows has no time zones to ask."""
    start, end = date(day.year, 3, 8), date(day.year, 11, 1)
    return (
        start + timedelta(_SUNDAY - start.weekday())
        <= day
        < end + timedelta(_SUNDAY - end.weekday())
    )
