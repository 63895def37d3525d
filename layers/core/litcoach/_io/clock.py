"""Time: the clock, which is passed in, a call's budget, and the deadline for fetching."""

import math
import time
from datetime import UTC, date, datetime
from threading import Event, current_thread, main_thread
from typing import NamedTuple

from litcoach._model.errors import OutOfTime

_STEP_SECONDS = 0.1
_WIND_DOWN_SHARE = 0.05  # of a call's time
_MAX_WIND_DOWN_SECONDS = 5


def wait_interruptibly(event: Event, seconds: float = math.inf) -> bool:
    """Wait for an event for up to `seconds` of real time, and return whether it came.

    The system may hand Ctrl-C to any thread, but Python acts on it only when the main thread
    next runs. So the main thread waits in short steps:
    https://docs.python.org/3/library/signal.html#signals-and-threads
    """
    if current_thread() is not main_thread():
        return event.wait(None if seconds == math.inf else seconds)
    end = time.monotonic() + seconds
    while seconds > _STEP_SECONDS:
        if event.wait(_STEP_SECONDS):
            return True
        seconds = end - time.monotonic()
    return event.wait(max(seconds, 0))


class Clock:
    """The real time. Tests pass in a clock of their own."""

    def now(self) -> float:
        """Return the wall time in Unix seconds, which workers on different machines can compare."""
        return time.time()

    def monotonic(self) -> float:
        """Return seconds that never go back, for measuring spans within this process."""
        return time.monotonic()

    def wait(self, event: Event, seconds: float) -> bool:
        """Wait for an event for up to `seconds`, and return whether it came."""
        return wait_interruptibly(event, seconds)

    def seconds_until(self, instant: float) -> float:
        """Return the seconds until a reading of `monotonic`, or 0 if it has passed."""
        return max(instant - self.monotonic(), 0)

    def today(self) -> date:
        """Return the date in UTC."""
        return datetime.fromtimestamp(self.now(), UTC).date()


class Budget(NamedTuple):
    """When each kind of work ends within a call's time, as readings of the monotonic clock.

    Fetching ends a little before the time is up, however long a service hangs. The rest is a
    wind-down, in which what was found is matched, cached and merged. Its instants are backstops.
    """

    fetching_ends: float  # A request that still waits is abandoned, and its days are short.
    store_reads_end: float  # A source stops waiting for the cache on AWS.
    matching_ends: float  # A source hands in its hits, and counts the papers that are left.
    store_writes_end: float  # What is not cached by now is left out.
    sources_end: float  # A source that has not handed in has failed. This is late, as all is lost.

    @classmethod
    def of(cls, seconds: float, clock: Clock) -> "Budget":
        """Share out the seconds that a call has from now."""
        wind_down = min(seconds * _WIND_DOWN_SHARE, _MAX_WIND_DOWN_SECONDS)
        fetching_ends = clock.monotonic() + seconds - wind_down
        return cls(
            fetching_ends=fetching_ends,
            store_reads_end=fetching_ends + 0.125 * wind_down,
            matching_ends=fetching_ends + 0.25 * wind_down,
            store_writes_end=fetching_ends + 0.5 * wind_down,
            sources_end=fetching_ends + 0.9 * wind_down,
        )


class Deadline:
    """The moment by which all fetching stops. Cancelling brings it forward to now."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        self.clock = clock
        self._end = clock.monotonic() + seconds
        self._cancelled = Event()

    @property
    def remaining(self) -> float:
        """The seconds that are left, or 0 once the deadline has passed or been cancelled."""
        if self._cancelled.is_set():
            return 0.0
        return self.clock.seconds_until(self._end)

    def cancel(self) -> None:
        """Leave no time remaining, and wake the threads that sleep."""
        self._cancelled.set()

    def check(self) -> None:
        """Raise OutOfTime if no time remains."""
        if not self.remaining:
            raise OutOfTime("the deadline was reached")

    def sleep(self, seconds: float) -> None:
        """Sleep for `seconds`, or raise OutOfTime as soon as no time remains."""
        self.clock.wait(self._cancelled, min(seconds, self.remaining))
        self.check()

    def wait(self, event: Event, seconds: float) -> bool:
        """Wait for an event for up to `seconds` or the deadline, and return whether it came."""
        end = self.clock.monotonic() + seconds
        while True:
            seconds_left = min(end - self.clock.monotonic(), self.remaining)
            if seconds_left <= 0:
                return event.is_set()
            # The steps are short because cancelling does not set the event.
            if self.clock.wait(event, min(seconds_left, _STEP_SECONDS)):
                return True
