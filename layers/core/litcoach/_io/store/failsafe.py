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

T = TypeVar("T")

RETRY_SECONDS = 5

_log = logging.getLogger(__name__)
# One for the process, so that scans on several threads still pace each other.
_memory = SqliteStore(None, Clock(), max_bytes=64 * 2**20)


class _Ability(StrEnum):
    """Each is lost apart, so a full or read-only store still serves what it has."""

    READ = "read the cache"
    WRITE = "write the cache"
    PACE = "share rate limits"


class FailsafeStore:
    """Uses the shared store while it works, and tries it again a few seconds after it fails."""

    def __init__(self, shared: Store, clock: Clock) -> None:
        self._shared, self._clock = shared, clock
        self._retry_at: dict[_Ability, float] = {}
        self._ever_lost: set[_Ability] = set()
        self._lock = Lock()
        self._is_closed = False

    @property
    def was_lost(self) -> bool:
        return bool(self._ever_lost)

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        own = _memory.get(keys) if self.was_lost else {}
        others = [key for key in keys if key not in own]
        return own | self._attempt(_Ability.READ, lambda store: store.get(others))

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        if _Ability.READ in self._retry_at:  # or workers here would wait for what they cannot see
            _memory.put(blobs, expires)
        else:
            self._attempt(_Ability.WRITE, lambda store: store.put(blobs, expires))

    def read(self, key: str) -> str | None:
        return self._attempt(_Ability.PACE, lambda store: store.read(key))

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        return self._attempt(_Ability.PACE, lambda store: store.swap(key, old, new, expires))

    def close(self) -> None:
        self._is_closed = True
        self._shared.close()

    def _attempt(self, ability: _Ability, operation: Callable[[Store], T]) -> T:
        if not self._is_closed and self._is_worth_trying(ability):
            try:
                if ability is _Ability.PACE and ability in self._retry_at:
                    # A locked store can still be read, so only a write shows that it is back.
                    self._shared.swap(f"probe/{secrets.token_hex(6)}", None, "1", self._clock.now())
                result = operation(self._shared)
                self._retry_at.pop(ability, None)
                return result
            except Exception as error:  # whatever a back end raises, the scan must go on
                self._lose(ability, error)
        return operation(_memory)

    def _is_worth_trying(self, ability: _Ability) -> bool:
        """Of a lost ability, only one thread gets each retry."""
        with self._lock:
            if (retry_at := self._retry_at.get(ability)) is None:
                return True
            if is_due := retry_at <= self._clock.monotonic():
                self._retry_at[ability] = self._clock.monotonic() + RETRY_SECONDS
            return is_due

    def _lose(self, ability: _Ability, error: Exception) -> None:
        with self._lock:
            self._retry_at[ability] = self._clock.monotonic() + RETRY_SECONDS
            if ability not in self._ever_lost and not self._is_closed:
                self._ever_lost.add(ability)
                _log.warning("the store cannot %s, so going on without: %r", ability.value, error)
