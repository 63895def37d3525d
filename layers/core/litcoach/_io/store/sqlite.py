"""The store as one SQLite file, shared by every process of a user."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Lock

from litcoach._io.clock import Clock

FILE_NAME = "store-1.sqlite3"
MAX_BYTES = 512 * 2**20

_IMPATIENT_SECONDS = 0.02

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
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
        max_bytes: int = MAX_BYTES,
    ) -> None:
        self.path = folder / FILE_NAME if folder else None
        self._clock = clock
        self._patience = patience
        self._max_bytes = max_bytes
        self._unpruned_bytes = max_bytes  # so that the first write prunes
        self._lock = Lock()
        self._connection: sqlite3.Connection | None = None
        self._is_locked_out = self._is_closed = False

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        query = "SELECT key, value FROM blobs WHERE key = ?"
        with self._database() as db:
            return dict(row for key in keys for row in db.execute(query, (key,)).fetchall())

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        rows = [(key, expires, len(blob), blob) for key, blob in blobs.items()]
        with self._database() as db, db:
            db.execute("BEGIN IMMEDIATE")
            db.executemany("REPLACE INTO blobs VALUES (?, ?, ?, ?)", rows)
            self._unpruned_bytes += sum(map(len, blobs.values()))
            if self._unpruned_bytes > self._max_bytes / 20:  # pruning reads the whole table
                db.execute(_PRUNE_BLOBS, (self._clock.now(), self._max_bytes))
                db.execute("DELETE FROM variables WHERE expires < ?", (self._clock.now(),))
                self._unpruned_bytes = 0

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

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._connection:
                self._connection.close()
            self._connection = None

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._is_closed:  # an abandoned thread must not open the file again
                raise sqlite3.ProgrammingError("the store is closed")
            wait = _IMPATIENT_SECONDS if self._is_locked_out else self._patience
            try:
                self._connection = db = self._connection or self._connect(wait)
                db.execute(f"PRAGMA busy_timeout = {wait * 1000:.0f}")
                changes = db.total_changes
                yield db
                self._is_locked_out &= db.total_changes == changes
            except sqlite3.DatabaseError as error:
                # A suspended process can hold the write lock for ever. Wait for it only once.
                self._is_locked_out |= _code(error) == sqlite3.SQLITE_BUSY
                if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    self._discard()
                raise

    def _connect(self, wait: float) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(
            self.path or ":memory:", timeout=wait, isolation_level=None, check_same_thread=False
        )
        give_up = self._clock.monotonic() + wait
        while True:
            try:
                if not db.execute("PRAGMA table_info(variables)").fetchall():
                    db.executescript(_SCHEMA)  # only then, as it needs the write lock
                db.execute("PRAGMA synchronous = NORMAL")
                return db
            except sqlite3.Error as error:
                # Switching to WAL does not wait its turn when many processes start together.
                if _code(error) != sqlite3.SQLITE_BUSY or self._clock.monotonic() > give_up:
                    db.close()
                    raise
                self._clock.wait(Event(), 0.02)

    def _discard(self) -> None:
        """Remove a corrupt file, so that the next scan starts a sound one."""
        if self._connection:
            self._connection.close()
        self._connection = None
        for suffix in ("", "-wal", "-shm") if self.path else ():
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
