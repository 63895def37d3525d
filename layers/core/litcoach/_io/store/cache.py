"""The cache: compressed JSON in the store, fetched by one worker while the others wait."""

import hashlib
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from litcoach._io.clock import Deadline
from litcoach._io.store.base import Store
from litcoach._io.store.gate import Gate
from litcoach._io.store.kept import KeptBlobs
from litcoach._io.store.shapes import fingerprint, from_json
from litcoach._io.store.writer import BackgroundWriter, Write
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._query.matching.blocks import Blocks

T = TypeVar("T")

# Raise this when cached values change their meaning, as with a new way to clean, fold or match
# text. A change to a cached type needs nothing, since each key ends in its type's fingerprint.
FORMAT = 5
HOUR, DAY = 3600, 86_400

_MAX_ENTRY_BYTES = 128 * 2**20
_FAILURE_SECONDS = 60
_CHECKSUM_BYTES = 4
_IN_THE_TAIL = "$bytes"


@dataclass(frozen=True)
class CacheEntry(Generic[T]):
    """A value, when it was fetched, and for how many seconds it stays fresh."""

    value: T
    fetched_at: float
    life: float  # 0 for an incomplete value, which is never cached
    is_from_cache: bool = False

    def is_fresh(self, now: float) -> bool:
        """Say whether the entry may be used. One from the future means that a clock was wrong."""
        return self.fetched_at - HOUR < now < self.fetched_at + self.life


def cache_key(kind: str, *identity: object) -> str:
    """Build a key. Start `identity` with the service's address, so a foreign entry is a miss."""
    digest = hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()[:32]
    return f"v{FORMAT}/{kind}/{digest}"


def kind_of(key: str) -> str:
    """Return the `kind` that a key was built with."""
    return key.partition("/")[2].partition("/")[0]


class Cache(Generic[T]):
    """The cached values of one type. An entry that was written as any other type is a miss.

    An entry stays in the store for `kept_stale` seconds after it stops being fresh. The `writer`
    stores it a little after it was given, so its value must not be changed in the meantime.
    With `kept`, the process also keeps what it reads and writes, and uses that while it is fresh.
    """

    def __init__(
        self,
        store: Store,
        writer: BackgroundWriter,
        deadline: Deadline,
        value_type: type[T],
        *,
        on_hit: Callable[[str], None] = lambda _key: None,
        kept_stale: float = 0,
        kept: KeptBlobs | None = None,
    ) -> None:
        self._store = store
        self._writer = writer
        self._deadline = deadline
        self._clock = deadline.clock
        self._value_type = value_type
        self._fingerprint = fingerprint(value_type)
        self._on_hit = on_hit
        self._kept_stale = kept_stale
        self._kept = kept

    def read(self, key: str) -> CacheEntry[T] | None:
        """Return the entry, whether it is fresh or stale."""
        return self._read_all([key]).get(key)

    def fresh(
        self, keys: Sequence[str], *, ahead: float = 0, since: float = 0
    ) -> dict[str, CacheEntry[T]]:
        """Return those of the entries that are fresh, and still will be in `ahead` seconds.

        One that was fetched before the time `since` is left out too.
        """

        def is_fresh(entry: CacheEntry[T]) -> bool:
            return entry.is_fresh(self._clock.now() + ahead) and entry.fetched_at >= since

        found = {key: entry for key, entry in self._read_kept(keys).items() if is_fresh(entry)}
        stored = self._read_all([key for key in keys if key not in found])
        found |= {key: entry for key, entry in stored.items() if is_fresh(entry)}
        for key in found:
            self._on_hit(key)
        return found

    def write(self, entries: Mapping[str, CacheEntry[T]]) -> None:
        """Have the entries stored, apart from any whose life is 0, and return at once."""
        for key, entry in entries.items():
            if entry.life:
                self._write_behind(key, entry)

    def through(
        self, key: str, fetch: Callable[[], CacheEntry[T]], *, ahead: float = 0, since: float = 0
    ) -> CacheEntry[T]:
        """Return the fresh entry, or else fetch a new one and have it stored.

        Only the worker that holds the key's lease fetches. The others wait for its entry.
        """
        lease = Gate(self._store, self._deadline, f"lease/{key}", seats=1)
        asked_at = self._clock.now()

        def look() -> CacheEntry[T] | None:
            return self.fresh([key], ahead=ahead, since=since).get(key)

        entry = look()
        while not entry:
            with ExitStack() as held:
                is_ours = held.enter_context(lease.seat_if_free())
                if is_ours:  # the last holder may have only just finished, so look once more
                    return look() or self._fetch(key, fetch, held)
            lease.wait_until_empty()
            entry = look()
            if not entry:
                self._raise_if_failed(key, since=asked_at)
        return entry

    def _raise_if_failed(self, key: str, since: float) -> None:
        """Raise the error of a worker that has failed to fetch the entry since that time.

        In an outage, twenty waiters must not each sit through the same retries in turn.
        """
        failure = self._failures().read(f"failed/{key}")
        if failure and since <= failure.fetched_at <= self._clock.now():
            raise UpstreamError(failure.value)

    def _fetch(
        self, key: str, fetch: Callable[[], CacheEntry[T]], lease: ExitStack
    ) -> CacheEntry[T]:
        """Fetch an entry, and leave either it or the cause of failure for the workers that wait.

        The lease passes to the writer, since they would fetch again if it ended any sooner.
        """
        try:
            entry = fetch()
        except UpstreamError as error:
            if error.retryable and not isinstance(error, OutOfTime):
                failure = CacheEntry(str(error), self._clock.now(), _FAILURE_SECONDS)
                self._failures()._write_behind(f"failed/{key}", failure, lease.pop_all().close)
            raise
        if entry.life:
            self._write_behind(key, entry, lease.pop_all().close)
        return entry

    def _write_behind(
        self, key: str, entry: CacheEntry[T], afterwards: Callable[[], object] = lambda: None
    ) -> None:
        expires = entry.fetched_at + entry.life + self._kept_stale

        def encode() -> bytes:
            blob = _encode(key, entry)
            self._keep(key, blob)
            return blob

        self._writer.add(Write(self._store_key(key), encode, expires, afterwards))

    def _failures(self) -> "Cache[str]":
        return Cache(self._store, self._writer, self._deadline, str)

    def _store_key(self, key: str) -> str:
        return f"{key}-{self._fingerprint}"

    def _keep(self, key: str, blob: bytes) -> None:
        if self._kept:
            self._kept.put(self._store_key(key), blob)

    def _read_kept(self, keys: Sequence[str]) -> dict[str, CacheEntry[T]]:
        entries = {}
        for key in keys:
            blob = self._kept.get(self._store_key(key)) if self._kept else None
            if blob and (entry := self._decode(key, blob)):
                entries[key] = entry
        return entries

    def _read_all(self, keys: Sequence[str]) -> dict[str, CacheEntry[T]]:
        blobs = self._store.get([self._store_key(key) for key in keys]) if keys else {}
        entries = {}
        for key in keys:
            blob = blobs.get(self._store_key(key))
            if blob and (entry := self._decode(key, blob)):
                entries[key] = entry
                self._keep(key, blob)
        return entries

    def _decode(self, key: str, blob: bytes) -> CacheEntry[T] | None:
        """Unpack a blob. A damaged one fails its checksum, and is a miss."""
        try:
            own_key, fetched_at, life, fields = _unpack(blob)
            if own_key != key:
                return None
            value = from_json(self._value_type, fields)
            return CacheEntry(value, float(fetched_at), float(life), is_from_cache=True)
        except (LookupError, TypeError, ValueError, zlib.error):
            return None


def _encode(key: str, entry: CacheEntry[T]) -> bytes:
    """Return an entry's blob: a checksum, its JSON compressed, and then any blocks as they are."""
    tail = bytearray()

    def as_json(value: Blocks[object] | bytes) -> object:
        if isinstance(value, Blocks):
            return value.parts()
        tail.extend(value)
        return {_IN_THE_TAIL: [len(tail) - len(value), len(tail)]}

    document = [key, entry.fetched_at, entry.life, entry.value]
    text = json.dumps(document, separators=(",", ":"), ensure_ascii=False, default=as_json)
    body = zlib.compress(text.encode(errors="surrogatepass"), 1) + tail
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES) + body


def _unpack(blob: bytes) -> Any:
    """Return the document that `_encode` wrote. Raises ValueError or zlib.error."""
    body = memoryview(blob)[_CHECKSUM_BYTES:]
    if zlib.crc32(body) != int.from_bytes(blob[:_CHECKSUM_BYTES]):
        raise ValueError("damaged")
    inflater = zlib.decompressobj()
    text = inflater.decompress(body, _MAX_ENTRY_BYTES)
    tail = memoryview(inflater.unused_data)

    def with_bytes(value: dict[str, Any]) -> object:
        return tail[slice(*value[_IN_THE_TAIL])] if _IN_THE_TAIL in value else value

    return json.loads(text, object_hook=with_bytes)
