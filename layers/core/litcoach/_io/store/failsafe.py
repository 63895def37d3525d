"""A store that cannot fail: what the shared one cannot do is done in this process's memory."""

import logging
import secrets
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from threading import Lock
from typing import TypeVar

from litcoach._io.clock import Clock
from litcoach._io.store.base import Store
from litcoach._io.store.sqlite import SqliteStore
from litcoach._model.errors import OutOfTime

T = TypeVar("T")

RETRY_SECONDS = 5
# A store that hangs is left alone for this many times as long as it held the scan up.
_PAUSE_FACTOR = 4

_log = logging.getLogger(__name__)
# There is one for the process, so that scans on several threads still pace each other.
_memory = SqliteStore(None, Clock(), max_bytes=64 * 2**20)


class _Ability(StrEnum):
    """Something that the shared store can do.

    Each is lost apart, so a full or read-only store still serves what it has.
    """

    READ = "read the cache"
    WRITE = "write the cache"
    PACE = "share rate limits"


class FailsafeStore:
    """A store that uses the shared one while it works, and memory while it does not.

    The shared store is tried again a few seconds after it fails, or later if it failed slowly.
    """

    def __init__(self, shared: Store, clock: Clock) -> None:
        self._shared = shared
        self._clock = clock
        self._retry_at: dict[_Ability, float] = {}  # only the abilities that are lost at present
        self._ever_lost: set[_Ability] = set()
        self._lock = Lock()
        self._is_closed = False

    @property
    def was_lost(self) -> bool:
        """Whether the shared store has ever failed, even if it has come back."""
        return bool(self._ever_lost)

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Return the blobs that are there, looking in memory first if the store has failed."""
        in_memory = _memory.get(keys) if self.was_lost else {}
        other_keys = [key for key in keys if key not in in_memory]
        others = self._attempt(_Ability.READ, lambda store: store.get(other_keys))
        return in_memory | others

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        """Write blobs where this process can read them back."""
        if _Ability.READ in self._retry_at:
            # In the shared store, this process's workers would wait for what they cannot see.
            _memory.put(blobs, expires)
        else:
            self._attempt(_Ability.WRITE, lambda store: store.put(blobs, expires))

    def read(self, key: str) -> str | None:
        """Return the latest value of a variable, or None if it is not set."""
        return self._attempt(_Ability.PACE, lambda store: store.read(key))

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        """Set a variable if it still holds `old`, and return whether it was set."""
        return self._attempt(_Ability.PACE, lambda store: store.swap(key, old, new, expires))

    def close(self) -> None:
        """Close the shared store. A thread that is still running goes on in memory."""
        self._is_closed = True
        self._shared.close()

    def _attempt(self, ability: _Ability, operation: Callable[[Store], T]) -> T:
        """Run an operation on the shared store if it can, and otherwise in memory."""
        if not self._is_closed and self._is_worth_trying(ability):
            started = self._clock.monotonic()
            try:
                if ability is _Ability.PACE and ability in self._retry_at:
                    # A locked store can still be read, so only a write shows that it is back.
                    self._shared.swap(f"probe/{secrets.token_hex(6)}", None, "1", self._clock.now())
                result = operation(self._shared)
                self._retry_at.pop(ability, None)
                return result
            except OutOfTime:
                pass  # Our own lack of time says nothing about the store.
            except Exception as error:  # Whatever a back end raises, the scan must go on.
                self._lose(ability, error, self._clock.monotonic() - started)
        return operation(_memory)

    def _is_worth_trying(self, ability: _Ability) -> bool:
        """Return whether an ability works or is due for a retry, which only one thread gets."""
        with self._lock:
            retry_at = self._retry_at.get(ability)
            if retry_at is None:
                return True
            now = self._clock.monotonic()
            if now < retry_at:
                return False
            self._retry_at[ability] = now + RETRY_SECONDS
            return True

    def _lose(self, ability: _Ability, error: Exception, seconds_wasted: float) -> None:
        """Put off the next use of an ability, and warn the first time that it fails."""
        pause = max(RETRY_SECONDS, _PAUSE_FACTOR * seconds_wasted)
        with self._lock:
            self._retry_at[ability] = self._clock.monotonic() + pause
            if ability not in self._ever_lost and not self._is_closed:
                self._ever_lost.add(ability)
                _log.warning("the store cannot %s, so going on without: %r", ability.value, error)
