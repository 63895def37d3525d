"""A store that cannot fail: what the shared one cannot do is done in this process's memory."""

import logging
from collections.abc import Callable
from typing import TypeVar

from litcoach._io.clock import Clock
from litcoach._io.store.base import Store
from litcoach._io.store.sqlite import SqliteStore

T = TypeVar("T")

_log = logging.getLogger(__name__)
# One for the process, so that scans on several threads still pace each other.
_memory = SqliteStore(None, Clock(), most_bytes=64 * 2**20)


class FailsafeStore:
    """Each ability is given up apart, so a full or read-only store still serves what it has."""

    def __init__(self, shared: Store) -> None:
        self._shared = shared
        self._lost: set[str] = set()

    def get(self, key: str) -> bytes | None:
        own = _memory.get(key) if "write the cache" in self._lost else None
        return own or self._attempt("read the cache", lambda store: store.get(key))

    def put(self, key: str, blob: bytes, expires: float) -> None:
        if "read the cache" in self._lost:
            self._lost.add("write the cache")
        self._attempt("write the cache", lambda store: store.put(key, blob, expires))

    def read(self, key: str) -> str | None:
        return self._attempt("share rate limits", lambda store: store.read(key))

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        return self._attempt("share rate limits", lambda store: store.swap(key, old, new, expires))

    def _attempt(self, ability: str, operation: Callable[[Store], T]) -> T:
        if ability not in self._lost:
            try:
                return operation(self._shared)
            except Exception as error:  # whatever a back end raises, the scan must go on
                if ability not in self._lost:
                    self._lost.add(ability)
                    _log.warning("the store cannot %s, so going on without: %r", ability, error)
        return operation(_memory)
