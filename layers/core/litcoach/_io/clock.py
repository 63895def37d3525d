"""Time: the clock, which is passed in, and the one deadline that every wait respects."""

import math
import time
from datetime import UTC, date, datetime
from threading import Event, current_thread, main_thread

from litcoach._model.errors import OutOfTime

_STEP_SECONDS = 0.1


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

    def today(self) -> date:
        """Return the date in UTC."""
        return datetime.fromtimestamp(self.now(), UTC).date()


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
        return max(0.0, self._end - self.clock.monotonic())

    @property
    def overdue(self) -> float:
        """The seconds since the deadline passed, or 0 before then. Cancelling does not count."""
        return max(0.0, self.clock.monotonic() - self._end)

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
