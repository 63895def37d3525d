"""When arXiv announces a paper: https://info.arxiv.org/help/availability.html

The cut-off is 14:00 US Eastern on weekdays. The announcement is at 20:00 that day, or on Sunday
for Friday's. In UTC, that is early on the next weekday. Holidays are not known here.
"""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from litcoach._model.days import days_between, is_weekday
from litcoach._model.paper import Paper

MAX_HOLD = timedelta(days=30)  # Moderation holds about 1% of papers for longer.

_SUNDAY = 6
# These hours are in UTC.
_SUMMER_CUT_OFF_HOUR = 18
_WINTER_CUT_OFF_HOUR = 19
_MAX_WAIT = timedelta(days=5)  # This is from Friday's cut-off to Tuesday, and a day to spare.


def next_weekday(day: date) -> date:
    """Return the first weekday after a day."""
    day += timedelta(days=1)
    while not is_weekday(day):
        day += timedelta(days=1)
    return day


def announced_on(submitted: datetime) -> date:
    """Return the UTC day on which a paper is announced, if moderation does not hold it."""
    day = submitted.date()
    cut_off_hour = _SUMMER_CUT_OFF_HOUR if _is_us_summer(day) else _WINTER_CUT_OFF_HOUR
    is_in_time = is_weekday(day) and submitted.hour < cut_off_hour
    cut_off_day = day if is_in_time else next_weekday(day)
    return next_weekday(cut_off_day)


def scheduled_day(paper: Paper) -> str:
    """Return the day of a paper's announcement if it was not held, or "" if that is not known."""
    if not paper.submitted_at:
        return ""
    return str(announced_on(datetime.fromisoformat(paper.submitted_at)))


def submitted_for(announced: Sequence[date], wait: timedelta = _MAX_WAIT) -> list[date]:
    """Return the days of submission whose papers are in those announcements after up to `wait`."""
    first_announced = max(announced[0], date.min + wait)  # No date is before `date.min`.
    return days_between(first_announced - wait, announced[-1])


def _is_us_summer(day: date) -> bool:
    """Return whether the US is on summer time: from March's second Sunday to November's first.

    It is worked out here because Windows has no time zones to ask.
    """
    start = _sunday_on_or_after(date(day.year, 3, 8))
    end = _sunday_on_or_after(date(day.year, 11, 1))
    return start <= day < end


def _sunday_on_or_after(day: date) -> date:
    return day + timedelta(days=_SUNDAY - day.weekday())
