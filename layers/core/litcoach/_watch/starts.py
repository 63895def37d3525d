"""Where a run starts each query: the dates that the user gave, and what the state says."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from litcoach._model.days import LATE_ARRIVALS
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import read_day
from litcoach._watch.history import History, HistoryKey

_ONE_DAY = timedelta(days=1)
_FIRST_RUN_GOES_BACK = timedelta(days=6)  # with the last day itself, that makes a week
_FIRST_DAY_OF_ANY_STATE = date(2026, 1, 1)  # litcoach is no older
_MAX_YEARS_BACK = 50  # A day that is further back is a slip of the finger.


class WatchDates(NamedTuple):
    """The dates of a run, as its flags give them."""

    last: date  # the last day to read, which is never past today
    first: date | None = None  # where a query without history starts
    reread: date | None = None  # from where every query is read again

    @property
    def usual_start(self) -> date:
        """The first day of the week that ends on the last day."""
        return self.last - _FIRST_RUN_GOES_BACK


def read_dates(
    today: date, first: str | None = None, last: str | None = None, reread: str | None = None
) -> WatchDates:
    """Check the dates that the user gave. The last is yesterday by default.

    Raises InvalidRequest.
    """
    last_day = _read_day(last, "window_to") if last else today - _ONE_DAY
    _refuse_if_too_old(last_day, "window_to", today)
    first_day = _read_start(first, "window_from", last_day, today)
    reread_day = _read_start(reread, "reread", last_day, today)
    return WatchDates(min(last_day, today), first_day, reread_day)


def _read_start(text: str | None, field: str, last_day: date, today: date) -> date | None:
    """Check a day to start from. One in the future becomes today."""
    if not text:
        return None
    day = _read_day(text, field)
    if day > last_day:
        raise InvalidRequest(f"window_to: {last_day} is before {field}, {day}", ["window_to"])
    _refuse_if_too_old(day, field, today)
    return min(day, today)


def _refuse_if_too_old(day: date, field: str, today: date) -> None:
    """Refuse a mistyped year, since every later run would read on from it."""
    if today.year - day.year > _MAX_YEARS_BACK:
        raise InvalidRequest(f"{field}: {day} is over {_MAX_YEARS_BACK} years back", [field])


def _read_day(text: str, field: str) -> date:
    try:
        return read_day(text)
    except ValueError as error:
        raise InvalidRequest(f"{field}: {error}", [field]) from None


def new_history(dates: WatchDates, of_last_run: Iterable[History]) -> History:
    """Return the history that a query starts with, whether it was added or edited.

    An edited query cannot be told from a new one, so it takes over all that the last run left open.
    """
    open_days = [history.first_open_day for history in of_last_run]
    start = dates.first or min([dates.usual_start, *open_days])
    return History(next_day=start, first_day=start)


def brought_back(
    histories: Mapping[HistoryKey, History],
    dates: WatchDates,
    today: date,
    last_sound_run: date | None,
) -> dict[HistoryKey, History]:
    """Return each history that lies after today, opened again from before it went wrong.

    A clock that ran ahead leaves these, by closing days that had not yet come.
    `last_sound_run` is the day of the last run that is not dated after today. Raises LitcoachError
    if it is plainly today that is wrong, as on a machine whose clock has been reset.
    """
    mended = {}
    for key, history in histories.items():
        if history.next_day <= today + _ONE_DAY:
            continue
        if today < _FIRST_DAY_OF_ANY_STATE:
            message = f"the clock says that today is {today}, long before the watch's last run"
            raise LitcoachError("invalid_settings", message)
        if history.first_day and history.first_day <= today:
            start = history.first_day
            if last_sound_run:
                start = max(start, last_sound_run - LATE_ARRIVALS)
        elif last_sound_run:
            start = last_sound_run - LATE_ARRIVALS
        else:
            start = dates.first or dates.usual_start
        mended[key] = history.reopened_from(start)
    return mended


def passes_over_first(dates: WatchDates, history: History) -> bool:
    """Return whether --from names days that the query may never have been read for."""
    if dates.first is None:
        return False
    return dates.first < (history.first_day or history.first_open_day)
