"""The store as one SQLite file, shared by every process of a user."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Lock

from litcoach._io.clock import Clock
from litcoach._io.store.base import CONTENTS_ID

FILE_NAME = "store-1.sqlite3"
MAX_BYTES = 512 * 2**20
PATIENCE_SECONDS = 5

_IMPATIENT_SECONDS = 0.02
_CONNECT_RETRY_SECONDS = 0.02
# Pruning reads the whole table, so it waits until this share of the limit has been written.
_PRUNE_AFTER_SHARE = 0.05

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS blobs (key TEXT PRIMARY KEY, expires REAL, size INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS variables (key TEXT PRIMARY KEY, expires REAL, value TEXT);
"""
# This drops what has expired, and the oldest blobs that are past the limit on size.
_PRUNE_BLOBS = """
DELETE FROM blobs WHERE expires < ? OR rowid IN (
    SELECT id FROM (SELECT rowid AS id, SUM(size) OVER (ORDER BY rowid DESC) AS total FROM blobs)
    WHERE total > ?)
"""
_SET_IF_UNSET = """
INSERT INTO variables VALUES (:key, :expires, :new)
ON CONFLICT (key) DO UPDATE SET value = :new, expires = :expires WHERE value IS NULL
"""
_SET_IF_UNCHANGED = """
UPDATE variables SET value = :new, expires = :expires
WHERE key = :key AND CAST(value AS TEXT) = :old
"""


class SqliteStore:
    """A store in an SQLite file in `folder`, which is opened on first use.

    With no folder it lives in memory, and is shared only within the process. `patience` is how
    many seconds it waits for another process's lock.
    """

    def __init__(
        self,
        folder: Path | None,
        clock: Clock,
        *,
        patience: float = PATIENCE_SECONDS,
        max_bytes: int = MAX_BYTES,
    ) -> None:
        self.path = folder / FILE_NAME if folder else None
        self._clock = clock
        self._patience = patience
        self._max_bytes = max_bytes
        self._unpruned_bytes = max_bytes  # This makes the first write prune.
        self._lock = Lock()
        self._connection: sqlite3.Connection | None = None
        self._is_locked_out = False
        self._is_closed = False

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Return the blobs that are there, by key."""
        blobs: dict[str, bytes] = {}
        with self._database() as db:
            for key in keys:
                rows = db.execute("SELECT key, value FROM blobs WHERE key = ?", (key,)).fetchall()
                blobs.update(rows)
        return blobs

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        """Write the blobs in one transaction, and prune the store from time to time."""
        rows = [(key, expires, len(blob), blob) for key, blob in blobs.items()]
        with self._database() as db, db:  # The second `db` commits or rolls back.
            db.execute("BEGIN IMMEDIATE")
            db.executemany("REPLACE INTO blobs VALUES (?, ?, ?, ?)", rows)
            self._unpruned_bytes += sum(len(blob) for blob in blobs.values())
            if self._unpruned_bytes > self._max_bytes * _PRUNE_AFTER_SHARE:
                db.execute(_PRUNE_BLOBS, (self._clock.now(), self._max_bytes))
                db.execute("DELETE FROM variables WHERE expires < ?", (self._clock.now(),))
                self._unpruned_bytes = 0

    def read(self, key: str) -> str | None:
        """Return the latest value of a variable, or None if it is not set."""
        with self._database() as db:
            query = "SELECT CAST(value AS TEXT) FROM variables WHERE key = ?"
            row = db.execute(query, (key,)).fetchone()
        return row[0] if row else None

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        """Set a variable if it still holds `old`, and return whether it was set."""
        statement = _SET_IF_UNSET if old is None else _SET_IF_UNCHANGED
        values = {"key": key, "old": old, "new": new, "expires": expires}
        with self._database() as db:
            return db.execute(statement, values).rowcount == 1

    def contents(self) -> list[tuple[str, int]]:
        """Return the key and the size in bytes of every blob."""
        with self._database() as db:
            return db.execute("SELECT key, size FROM blobs").fetchall()

    def clear(self) -> None:
        """Drop the blobs. Rate limits stay, since running workers depend on them."""
        with self._database() as db:
            db.execute("DELETE FROM blobs")
            db.execute("DELETE FROM variables WHERE key = ?", (CONTENTS_ID,))
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Close the file for good. Any later use raises."""
        with self._lock:
            self._is_closed = True
            self._disconnect()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Lend the connection to one thread at a time, and learn from the errors that it meets.

        A suspended process can hold the write lock for ever. So after one wait in vain, the
        store hardly waits at all until a write has gone through.
        """
        with self._lock:
            if self._is_closed:  # An abandoned thread must not open the file again.
                raise sqlite3.ProgrammingError("the store is closed")
            wait_seconds = _IMPATIENT_SECONDS if self._is_locked_out else self._patience
            try:
                if self._connection is None:
                    self._connection = self._connect(wait_seconds)
                db = self._connection
                db.execute(f"PRAGMA busy_timeout = {wait_seconds * 1000:.0f}")
                changes_before = db.total_changes
                yield db
                if db.total_changes != changes_before:
                    self._is_locked_out = False
            except sqlite3.DatabaseError as error:
                code = _primary_code(error)
                if code == sqlite3.SQLITE_BUSY:
                    self._is_locked_out = True
                elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    self._discard()
                raise

    def _connect(self, wait_seconds: float) -> sqlite3.Connection:
        """Open the database, making its folder and its tables if they are not there."""
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(
            self.path or ":memory:",
            timeout=wait_seconds,
            isolation_level=None,
            check_same_thread=False,
        )
        give_up_at = self._clock.monotonic() + wait_seconds
        while True:
            try:
                columns = db.execute("PRAGMA table_info(variables)").fetchall()
                if not columns:  # The script needs the write lock, so it runs only if it must.
                    db.executescript(_SCHEMA)
                db.execute("PRAGMA synchronous = NORMAL")
                return db
            except sqlite3.Error as error:
                # Switching to WAL does not wait its turn when many processes start together.
                is_busy = _primary_code(error) == sqlite3.SQLITE_BUSY
                if not is_busy or self._clock.monotonic() > give_up_at:
                    db.close()
                    raise
                self._clock.wait(Event(), _CONNECT_RETRY_SECONDS)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _discard(self) -> None:
        """Remove a corrupt file, so that the next scan starts a sound one."""
        self._disconnect()
        if self.path:
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def _primary_code(error: sqlite3.Error) -> int:
    """Return an error's code without its extended part: https://www.sqlite.org/rescode.html"""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
