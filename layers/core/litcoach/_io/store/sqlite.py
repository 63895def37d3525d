"""The store as one SQLite file, shared by every process of a user."""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Lock

from litcoach._io.clock import Clock

FILE_NAME = "store-1.sqlite3"
MOST_BYTES = 512 * 2**20

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS blobs (key TEXT PRIMARY KEY, expires REAL, size INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS variables (key TEXT PRIMARY KEY, expires REAL, value TEXT);
"""
_PRUNE_BLOBS = """
DELETE FROM blobs WHERE expires < ? OR rowid IN (
    SELECT id FROM (SELECT rowid AS id, SUM(size) OVER (ORDER BY rowid DESC) AS total FROM blobs)
    WHERE total > ?)
"""


class SqliteStore:
    """With no folder it lives in memory, and is shared only within the process."""

    def __init__(
        self,
        folder: Path | None,
        clock: Clock,
        *,
        patience: float = 5,
        most_bytes: int = MOST_BYTES,
    ) -> None:
        self.path = folder / FILE_NAME if folder else None
        self._clock = clock
        self._patience = patience
        self._most_bytes = most_bytes
        self._lock = Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> bytes | None:
        with self._database() as db:
            row = db.execute("SELECT value FROM blobs WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def put(self, key: str, blob: bytes, expires: float) -> None:
        now = self._clock.now()
        with self._database() as db:
            db.execute("REPLACE INTO blobs VALUES (?, ?, ?, ?)", (key, expires, len(blob), blob))
            db.execute(_PRUNE_BLOBS, (now, self._most_bytes))
            db.execute("DELETE FROM variables WHERE expires < ?", (now,))

    def read(self, key: str) -> str | None:
        with self._database() as db:
            query = "SELECT CAST(value AS TEXT) FROM variables WHERE key = ?"
            row = db.execute(query, (key,)).fetchone()
        return row[0] if row else None

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        statement = (
            "INSERT INTO variables VALUES (:key, :expires, :new) "
            "ON CONFLICT (key) DO UPDATE SET value = :new, expires = :expires WHERE value IS NULL"
            if old is None
            else "UPDATE variables SET value = :new, expires = :expires "
            "WHERE key = :key AND CAST(value AS TEXT) = :old"
        )
        with self._database() as db:
            values = {"key": key, "old": old, "new": new, "expires": expires}
            return db.execute(statement, values).rowcount == 1

    def contents(self) -> list[tuple[str, int]]:
        """The key and size of every blob."""
        with self._database() as db:
            return db.execute("SELECT key, size FROM blobs").fetchall()

    def clear(self) -> None:
        """Drop the blobs. Rate limits stay, since running workers depend on them."""
        with self._database() as db:
            db.execute("DELETE FROM blobs")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                yield self._connection
            except sqlite3.DatabaseError as error:
                if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    self._discard()
                raise

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self.path or ":memory:",
            timeout=self._patience,
            isolation_level=None,
            check_same_thread=False,
        )
        weakref.finalize(self, connection.close).atexit = False  # a thread may still be using it
        give_up = self._clock.monotonic() + self._patience
        while True:
            try:
                connection.executescript(_SCHEMA)
                return connection
            except sqlite3.OperationalError as error:
                # Switching to WAL does not wait its turn when many processes start together.
                if _code(error) != sqlite3.SQLITE_BUSY or self._clock.monotonic() > give_up:
                    raise
                self._clock.wait(Event(), 0.02)

    def _discard(self) -> None:
        """Remove a corrupt file, so that the next scan starts a sound one."""
        self._connection = None
        for suffix in ("", "-wal", "-shm") if self.path else ():
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
