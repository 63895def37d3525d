"""Which days a watch has still to read for each query and source, and when it may close one."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from litcoach._model.days import TIME_TO_GIVE_UP, days_between, end_of_late_arrivals
from litcoach._model.source_result import SourceResult

# A day is given up once it has come short in this many runs, over at least TIME_TO_GIVE_UP.
SHORT_RUNS_TO_GIVE_UP = 3


class HistoryKey(NamedTuple):
    """One query on one source. It has a history of its own."""

    query: str
    categories: str  # arXiv's, with spaces between them
    source: str


class ShortRuns(NamedTuple):
    """The runs in which a service answered for a day, and left it short."""

    runs: int
    since: date  # of the first of them


class History(NamedTuple):
    """How far a query has been read on a source.

    The days before `next_day` are closed, but for `open_days`. A closed day is not read again.
    """

    next_day: date
    open_days: Sequence[date] = ()
    short_days: Mapping[date, ShortRuns] = {}  # some of the open days
    first_day: date | None = None  # not known if the query was started in a state of format 1

    @property
    def first_open_day(self) -> date:
        """The first day that the next run will read."""
        return min([*self.open_days, self.next_day])

    def days_to_read(self, last_day: date) -> list[date]:
        """Return the days that are open or unread, up to `last_day` and in order."""
        days = [day for day in self.open_days if day <= last_day]
        return days + days_between(self.next_day, last_day)

    def reopened_from(self, first: date) -> "History":
        """Return the history with every day open from `first` on, even if it began later."""
        return History(
            next_day=min(self.next_day, first),
            open_days=[day for day in self.open_days if day < first],
            short_days={day: runs for day, runs in self.short_days.items() if day < first},
            first_day=self.first_day and min(self.first_day, first),
        )


def advance(
    history: History, days: Sequence[date], result: SourceResult, now: datetime
) -> tuple[History, list[date]]:
    """Return the history once some days have been read with this result, and the days given up.

    `now` is when the reading began. The history of all other days stays as it is.
    """
    read_at = min(result.as_of or now.timestamp(), now.timestamp())  # It may come from the cache.
    open_days = {*history.open_days, *days_between(history.next_day, days[-1])}
    short_days = dict(history.short_days)
    given_up = []
    for day in days:
        shortfalls = result.shortfalls_on(day)
        if not shortfalls:
            short_days.pop(day, None)
            if result.is_final_for(day) and read_at >= end_of_late_arrivals(day).timestamp():
                open_days.remove(day)
        elif all(shortfall.was_answered for shortfall in shortfalls):
            runs, since = short_days.pop(day, ShortRuns(0, now.date()))
            runs += 1
            if runs >= SHORT_RUNS_TO_GIVE_UP and now.date() - since >= TIME_TO_GIVE_UP:
                open_days.remove(day)
                given_up.append(day)
            else:
                short_days[day] = ShortRuns(runs, since)

    next_day = max(history.next_day, days[-1] + timedelta(days=1))
    return History(next_day, sorted(open_days), short_days, history.first_day), given_up
