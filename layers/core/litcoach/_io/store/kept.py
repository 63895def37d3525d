"""The blobs that a process keeps, so that its next scan need not read them from the store."""

import math
import secrets

from litcoach._io.clock import Clock
from litcoach._io.store.base import CONTENTS_ID, Store
from litcoach._io.store.sqlite import SqliteStore

MAX_BYTES = 64 * 2**20  # This holds about three weeks of every feed.

_ID_SECONDS = 30 * 86_400

_memory = SqliteStore(None, Clock(), max_bytes=MAX_BYTES)


class KeptBlobs:
    """One session's view of what its process has kept of a store.

    A blob is kept under an id of the store's contents. So it is not found once that store has been
    cleared or deleted, nor by a session with another store.
    """

    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._contents_id: str | None = None

    def get(self, key: str) -> bytes | None:
        """Return a blob, if it is kept. The store may have a newer one."""
        own_key = self._own_key(key)
        return _memory.get([own_key]).get(own_key)

    def put(self, key: str, blob: bytes) -> None:
        """Keep a blob, until newer ones need the room."""
        _memory.put({self._own_key(key): blob}, math.inf)

    def _own_key(self, key: str) -> str:
        self._contents_id = self._contents_id or self._read_or_make_id()
        return f"{self._contents_id}/{key}"

    def _read_or_make_id(self) -> str:
        while True:
            known = self._store.read(CONTENTS_ID)
            if known:
                return known
            self._store.swap(
                CONTENTS_ID, known, secrets.token_hex(8), self._clock.now() + _ID_SECONDS
            )
