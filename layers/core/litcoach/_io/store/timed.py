"""A time limit on each call to a remote store, whose own time-outs know nothing of the deadline."""

from collections.abc import Callable, Mapping, Sequence
from threading import Event
from typing import TypeVar

from litcoach._io.background import Background
from litcoach._io.clock import Budget, Deadline
from litcoach._io.store.base import Store
from litcoach._model.errors import OutOfTime

T = TypeVar("T")

# A scan waits for every call but a write, so none of those may take more of the time left.
_SHARE_OF_TIME_LEFT = 0.2


class TimedStore:
    """A store that walks away from a call that takes too long.

    The call then raises TimeoutError, or OutOfTime if the deadline has passed. It goes by the
    budget, which cancelling the deadline does not move, so that a session can finish its writes.
    """

    def __init__(self, remote: Store, deadline: Deadline, budget: Budget) -> None:
        self._remote = remote
        self._deadline = deadline
        self._clock = deadline.clock
        self._budget = budget
        self._awaited: set[Event] = set()
        self._is_closed = False

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Return the blobs that are there, by key."""
        return self._call(lambda: self._remote.get(keys), self._seconds_to_wait())

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        """Write each blob whole, replacing any other."""
        seconds = self._clock.seconds_until(self._budget.store_writes_end)
        self._call(lambda: self._remote.put(blobs, expires), seconds)

    def read(self, key: str) -> str | None:
        """Return the latest value of a variable, or None if it is not set."""
        return self._call(lambda: self._remote.read(key), self._seconds_to_wait())

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        """Set a variable if it still holds `old`, and return whether it was set."""
        seconds = self._seconds_to_wait()
        return self._call(lambda: self._remote.swap(key, old, new, expires), seconds)

    def close(self) -> None:
        """Close the remote store, and wake the threads that wait for it."""
        self._is_closed = True
        self._remote.close()
        for is_over in self._awaited.copy():
            is_over.set()

    def _seconds_to_wait(self) -> float:
        for_fetching = self._clock.seconds_until(self._budget.fetching_ends)
        grace = self._clock.seconds_until(self._budget.store_reads_end) - for_fetching
        return for_fetching * _SHARE_OF_TIME_LEFT + grace

    def _call(self, call: Callable[[], T], seconds: float) -> T:
        """Run a call on a thread of its own, and wait for it for up to `seconds`."""
        if seconds <= 0:
            raise OutOfTime("no time is left for the store")
        running = Background(call)
        self._awaited.add(running.done)
        has_ended = not self._is_closed and self._clock.wait(running.done, seconds)
        self._awaited.discard(running.done)
        if has_ended and not self._is_closed:
            return running.result()
        if not self._deadline.remaining:
            raise OutOfTime("the store did not answer before the deadline")
        raise TimeoutError(f"no answer within {seconds:.1f} s")
