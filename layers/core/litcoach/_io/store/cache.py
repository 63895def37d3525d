"""The cache: compressed JSON in the store, fetched by one worker while the others wait."""

import hashlib
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from litcoach._io.clock import Deadline
from litcoach._io.store.base import Store
from litcoach._io.store.gate import Gate
from litcoach._model.errors import OutOfTime, UpstreamError

T = TypeVar("T")

# Raise this whenever what is cached changes in shape or meaning, such as a Paper's fields, the
# cleaning of text, folding or matching. Old entries then become misses.
FORMAT = 2
HOUR, DAY = 3600, 86_400

_MOST_ENTRY_BYTES = 128 * 2**20
_FAILURE_SECONDS = 60


@dataclass(frozen=True)
class Entry(Generic[T]):
    """A value, when it was fetched, and for how many seconds it stays fresh."""

    value: T
    fetched_at: float
    life: float  # 0 for an incomplete value, which is never cached
    is_from_cache: bool = False

    def is_fresh(self, now: float) -> bool:
        return self.fetched_at - HOUR < now < self.fetched_at + self.life


def cache_key(kind: str, *identity: object) -> str:
    """`identity` starts with the upstream's address, so that a foreign entry is a miss."""
    digest = hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()[:32]
    return f"v{FORMAT}/{kind}/{digest}"


def kind_of(key: str) -> str:
    return key.partition("/")[2].partition("/")[0]


class Cache(Generic[T]):
    """Values of one type. JSON turns tuples into lists, and `revive` turns them back."""

    def __init__(
        self,
        store: Store,
        deadline: Deadline,
        revive: Callable[[Any], T],
        *,
        on_hit: Callable[[str], None] = lambda _key: None,
        kept_stale: float = 0,
    ) -> None:
        self._store, self._deadline, self._clock = store, deadline, deadline.clock
        self._revive, self._on_hit, self._kept_stale = revive, on_hit, kept_stale

    def read(self, key: str) -> Entry[T] | None:
        """The entry, fresh or stale."""
        return self._decoded(key, self._store.get([key]).get(key))

    def fresh(self, keys: Sequence[str]) -> dict[str, Entry[T]]:
        found = {}
        for key, blob in self._store.get(keys).items():
            if (entry := self._decoded(key, blob)) and entry.is_fresh(self._clock.now()):
                self._on_hit(key)
                found[key] = entry
        return found

    def write(self, entries: Mapping[str, Entry[T]]) -> None:
        if whole := {key: entry for key, entry in entries.items() if entry.life}:
            stale_at = max(entry.fetched_at + entry.life for entry in whole.values())
            blobs = {key: _encoded(key, entry) for key, entry in whole.items()}
            self._store.put(blobs, stale_at + self._kept_stale)

    def through(self, key: str, fetch: Callable[[], Entry[T]], *, ahead: float = 0) -> Entry[T]:
        """The entry if it is fresh, and will be in `ahead` seconds. Otherwise a new one."""
        lease = Gate(self._store, self._deadline, f"lease/{key}", seats=1)
        failures = Cache(self._store, self._deadline, str)
        asked_at = self._clock.now()
        while not (entry := self._usable(key, ahead)):
            with lease.seat_if_free() as is_ours:
                if is_ours:  # the last holder may have only just finished, so look once more
                    return self._usable(key, ahead) or self._fetch(key, fetch, failures)
            lease.wait_until_empty()
            # In an outage, twenty waiters must not each sit through the same retries in turn.
            if (failure := failures.read(f"failed/{key}")) and (
                asked_at <= failure.fetched_at <= self._clock.now()
            ):
                raise UpstreamError(failure.value)
        return entry

    def _usable(self, key: str, ahead: float) -> Entry[T] | None:
        if (entry := self.read(key)) and entry.is_fresh(self._clock.now() + ahead):
            self._on_hit(key)
            return entry
        return None

    def _fetch(self, key: str, fetch: Callable[[], Entry[T]], failures: "Cache[str]") -> Entry[T]:
        try:
            entry = fetch()
        except UpstreamError as error:
            if error.retryable and not isinstance(error, OutOfTime):
                failure = Entry(str(error), self._clock.now(), _FAILURE_SECONDS)
                failures.write({f"failed/{key}": failure})
            raise
        self.write({key: entry})
        return entry

    def _decoded(self, key: str, blob: bytes | None) -> Entry[T] | None:
        """A damaged blob fails zlib's checksum, and is a miss."""
        if blob is None:
            return None
        try:
            inflater = zlib.decompressobj()
            text = inflater.decompress(blob, _MOST_ENTRY_BYTES)
            own_key, fetched_at, life, value = json.loads(text)
            if own_key != key or not inflater.eof:
                return None
            return Entry(self._revive(value), float(fetched_at), float(life), is_from_cache=True)
        except (TypeError, ValueError, zlib.error):
            return None


def _encoded(key: str, entry: Entry[T]) -> bytes:
    text = json.dumps([key, entry.fetched_at, entry.life, entry.value], separators=(",", ":"))
    return zlib.compress(text.encode(), 1)
