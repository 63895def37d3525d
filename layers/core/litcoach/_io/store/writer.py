"""Writing the cache behind a scan, so that no paper waits for the store."""

import logging
from collections import deque
from collections.abc import Callable
from statistics import median
from threading import Event, Lock, Thread
from typing import NamedTuple

from litcoach._io.clock import Clock
from litcoach._io.store.base import Store

_WRITES_AT_ONCE = 8
_WRITES_REMEMBERED = 8
# A write is reckoned to take twice as long as a tiny one at this size, and so on in proportion.
_BYTES_TO_DOUBLE = 2**20

_log = logging.getLogger(__name__)


class Write(NamedTuple):
    """One blob for the store. Even its encoding is left for later."""

    key: str
    encode: Callable[[], bytes]
    expires: float
    afterwards: Callable[[], object]  # called whether it was written or not


class BackgroundWriter:
    """Makes a session's writes on threads of their own, which last only while there is work.

    A write is left out if it could not end by `end`, a time on the monotonic clock.
    """

    def __init__(self, store: Store, clock: Clock, end: float) -> None:
        self._store = store
        self._clock = clock
        self._end = end
        self._pending: deque[Write] = deque()
        self._thread_count = 0
        self._is_idle = Event()
        self._is_idle.set()
        self._tiny_write_seconds: deque[float] = deque(maxlen=_WRITES_REMEMBERED)
        self._lock = Lock()
        # Threads that encode together are no faster, and would crowd out those with papers.
        self._encoding_lock = Lock()

    def add(self, write: Write) -> None:
        """Queue a write, and return at once."""
        with self._lock:
            self._pending.append(write)
            if self._thread_count < _WRITES_AT_ONCE:
                Thread(target=self._work, daemon=True).start()
                self._thread_count += 1
                self._is_idle.clear()

    def end_within(self, seconds: float) -> None:
        """Leave the writes no more than `seconds` from now."""
        self._end = min(self._end, self._clock.monotonic() + seconds)

    def wait(self) -> None:
        """Wait until every write has been made or left out, or until the end."""
        self._clock.wait(self._is_idle, self._clock.seconds_until(self._end))

    def _work(self) -> None:
        while write := self._next_write():
            try:
                try:
                    self._make(write)
                finally:
                    write.afterwards()
            except Exception:  # The other writes must go on, and the session waits for them.
                _log.exception("a cache entry could not be written")

    def _next_write(self) -> Write | None:
        """Take the oldest write. If there is none, count this thread as ended."""
        with self._lock:
            if self._pending:
                return self._pending.popleft()
            self._thread_count -= 1
            if not self._thread_count:
                self._is_idle.set()
            return None

    def _make(self, write: Write) -> None:
        """Encode and store a blob if there is time for it, and note how long the store took."""
        with self._encoding_lock:
            if not self._has_time_for(size=0):
                return
            blob = write.encode()
        if not self._has_time_for(len(blob)):
            return
        started = self._clock.monotonic()
        self._store.put({write.key: blob}, write.expires)
        seconds = self._clock.monotonic() - started
        with self._lock:
            self._tiny_write_seconds.append(seconds / _weight(len(blob)))

    def _has_time_for(self, size: int) -> bool:
        """Return whether a write of `size` bytes would end in time, going by the latest writes."""
        with self._lock:
            seconds = median(self._tiny_write_seconds or [0]) * _weight(size)
        return self._clock.monotonic() + seconds < self._end


def _weight(size: int) -> float:
    """Return how many tiny writes take as long as one of `size` bytes."""
    return 1 + size / _BYTES_TO_DOUBLE
