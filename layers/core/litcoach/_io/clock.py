"""Time: the clock, which is passed in, and the one deadline that every wait respects."""

import time
from datetime import UTC, date, datetime
from threading import Event

from litcoach._model.errors import OutOfTime


class Clock:
    """The real time."""

    def now(self) -> float:
        """Wall time, which workers on different machines can compare."""
        return time.time()

    def monotonic(self) -> float:
        return time.monotonic()

    def wait(self, event: Event, seconds: float) -> bool:
        return event.wait(seconds)

    def today(self) -> date:
        return datetime.fromtimestamp(self.now(), UTC).date()


class Deadline:
    """The moment by which all fetching stops. Cancelling brings it forward to now."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        self.clock = clock
        self._end = clock.monotonic() + seconds
        self._cancelled = Event()

    @property
    def remaining(self) -> float:
        return 0.0 if self._cancelled.is_set() else max(0.0, self._end - self.clock.monotonic())

    @property
    def overdue(self) -> float:
        return max(0.0, self.clock.monotonic() - self._end)

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if not self.remaining:
            raise OutOfTime("the deadline was reached")

    def sleep(self, seconds: float) -> None:
        self.clock.wait(self._cancelled, min(seconds, self.remaining))
        self.check()

    def wait(self, event: Event, seconds: float) -> bool:
        """Whether the event came within `seconds` and before the deadline."""
        end = self.clock.monotonic() + seconds
        # In short steps, since cancelling does not set the event.
        while (left := min(end - self.clock.monotonic(), self.remaining)) > 0:
            if self.clock.wait(event, min(left, 0.1)):
                break
        return event.is_set()
