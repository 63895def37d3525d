"""The cache: compressed JSON in the store, fetched by one worker while the others wait."""

import hashlib
import json
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

from litcoach._io.clock import Deadline
from litcoach._io.store.base import Store
from litcoach._io.store.gate import Gate
from litcoach._model.errors import OutOfTime, UpstreamError

# Raise this whenever what is cached changes in shape or meaning, such as a Paper's fields, the
# cleaning of text, or folding. Old entries then become misses.
FORMAT = 1
HOUR, DAY = 3600, 86_400

_MOST_ENTRY_BYTES = 128 * 2**20


class Entry(NamedTuple):
    value: Any
    fetched_at: float
    is_fresh: bool


class Fetched(NamedTuple):
    value: Any
    life: float | None  # None for an incomplete value, which is never cached
    kept_stale: float = 0


def cache_key(kind: str, *identity: object) -> str:
    """`identity` starts with the upstream's address, so that a foreign entry is a miss."""
    digest = hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()[:32]
    return f"v{FORMAT}/{kind}/{digest}"


def kind_of(key: str) -> str:
    return key.partition("/")[2].partition("/")[0]


class Cache:
    def __init__(self, store: Store, deadline: Deadline) -> None:
        self._store, self._deadline, self._clock = store, deadline, deadline.clock

    def read(self, key: str) -> Entry | None:
        """The entry, fresh or stale. A damaged one fails zlib's checksum, and is a miss."""
        if (blob := self._store.get(key)) is None:
            return None
        try:
            inflater = zlib.decompressobj()
            own_key, fetched_at, life, value = json.loads(
                inflater.decompress(blob, _MOST_ENTRY_BYTES)
            )
            is_fresh = fetched_at - HOUR < self._clock.now() < fetched_at + life
        except (TypeError, ValueError, zlib.error):
            return None
        return Entry(value, fetched_at, is_fresh) if own_key == key and inflater.eof else None

    def fresh(self, key: str) -> Entry | None:
        entry = self.read(key)
        return entry if entry and entry.is_fresh else None

    def write(self, key: str, fetched: Fetched, fetched_at: float) -> None:
        if fetched.life is not None:
            text = json.dumps([key, fetched_at, fetched.life, fetched.value], separators=(",", ":"))
            expires = fetched_at + fetched.life + fetched.kept_stale
            self._store.put(key, zlib.compress(text.encode(), 3), expires)

    def through(self, key: str, fetch: Callable[[], Fetched]) -> tuple[Any, bool]:
        """The value, and whether it came from the cache."""
        lease = Gate(self._store, self._deadline, f"lease/{key}", seats=1)
        asked_at = self._clock.now()
        while not (entry := self.fresh(key)):
            with lease.seat_if_free() as is_ours:
                if is_ours:
                    entry = self.fresh(key)  # the last holder may have only just finished
                    return (entry.value, True) if entry else (self._fetch(key, fetch), False)
            lease.wait_until_empty()
            # In an outage, twenty waiters must not each sit through the same retries in turn.
            if (failure := self.fresh(f"failed/{key}")) and failure.fetched_at >= asked_at:
                raise UpstreamError(failure.value)
        return entry.value, True

    def _fetch(self, key: str, fetch: Callable[[], Fetched]) -> Any:
        started = self._clock.now()
        try:
            fetched = fetch()
        except UpstreamError as error:
            if error.retryable and not isinstance(error, OutOfTime):
                self.write(f"failed/{key}", Fetched(str(error), life=60), self._clock.now())
            raise
        self.write(key, fetched, started)
        return fetched.value
