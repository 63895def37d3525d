"""A time limit on each call to a remote store, whose own time-outs know nothing of the deadline."""

from collections.abc import Callable, Mapping, Sequence
from threading import Event
from typing import TypeVar

from litcoach._io.background import Background
from litcoach._io.clock import Deadline
from litcoach._io.store.base import Store
from litcoach._model.errors import OutOfTime

T = TypeVar("T")

# A scan waits for every call but a write, so none of those may take more of the time left.
_SHARE_OF_TIME_LEFT = 0.2


class TimedStore:
    """A store that walks away from a call that takes too long.

    The call then raises TimeoutError, or OutOfTime if the deadline has passed. Writes may go on
    for half of the `wind_down` that follows the deadline. Other calls may go on for an eighth,
    which leaves their source the time to parse and match what it has fetched.
    """

    def __init__(self, remote: Store, deadline: Deadline, wind_down: float) -> None:
        self._remote = remote
        self._deadline = deadline
        self._clock = deadline.clock
        # Cancelling the deadline does not move this, so that a session can finish its writes.
        self._end = self._clock.monotonic() + deadline.remaining
        self._wind_down = wind_down
        self._awaited: set[Event] = set()
        self._is_closed = False

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Return the blobs that are there, by key."""
        return self._call(lambda: self._remote.get(keys), self._seconds_to_wait())

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        """Write each blob whole, replacing any other."""
        seconds = self._end + self._wind_down / 2 - self._clock.monotonic()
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
        seconds_left = max(self._end - self._clock.monotonic(), 0)
        grace = self._wind_down / 8 - self._deadline.overdue
        return seconds_left * _SHARE_OF_TIME_LEFT + grace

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
