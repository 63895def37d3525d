"""Opening the watch's state: creating the file, locking it, and refusing one that is damaged."""

import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._watch.migration import migrate
from litcoach._watch.state import APPLICATION_ID, FORMAT, SCHEMA, WatchState

_MAX_LOCK_WAIT_SECONDS = 0.2
_PAGE_CACHE_KIB = 64 * 1024  # It is large, as a run's new keys fall all over the table.
_PRIMARY_CODE_MASK = 0xFF  # The higher bits of SQLite's error code only refine it.
_CANNOT_WRITE_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)


def usual_path(watchlist: str) -> Path:
    """Return where a watchlist's state is, unless the user says otherwise."""
    return Path(f"{watchlist}.state")


@contextmanager
def open_state(
    path: Path, *, as_copy: bool = False, must_exist: bool = False
) -> Iterator[WatchState]:
    """Open and lock a state file, which is created if it is missing and migrated if it is old.

    With `as_copy`, all that is done to a temporary copy, and the file stays as it is.
    Raises LitcoachError, also from within, for a file that is damaged, in use or unwritable.
    """
    try:
        if not _exists(path):
            if must_exist:
                raise InvalidRequest(f"there is no state at {path}; run the watch, or give --state")
            if not as_copy:
                _create(path)
        with ExitStack() as opened:
            db = opened.enter_context(closing(_connect(path)))
            version = _check_and_lock(db, path)
            if as_copy:
                copy = opened.enter_context(closing(sqlite3.connect("", isolation_level=None)))
                db.backup(copy)
                db.close()  # Or a report that waits in a pager would stop the scheduled run.
                db = copy
            if version < FORMAT:
                migrate(db, version)
            yield WatchState(db)
    except (sqlite3.Error, zlib.error) as error:
        raise _explain_error(path, error) from None


def _exists(path: Path) -> bool:
    """Return whether the file is there. Raise LitcoachError if there is no way to tell."""
    try:
        if path.is_symlink() and not path.exists():
            message = f"{path} is a link to {path.readlink()}, which is away or gone"
            raise LitcoachError("state_unusable", message)
        return path.exists()
    except OSError as error:
        raise LitcoachError("state_unusable", f"cannot read {path}: {error.strerror}") from None


def _create(path: Path) -> None:
    """Create the file whole or not at all, so that an empty file can only be a damaged one."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".litcoach-") as folder:
            draft = Path(folder, "state")
            with closing(sqlite3.connect(draft)) as db:
                db.executescript(SCHEMA)
            try:
                os.link(draft, path)  # Unlike a rename, it cannot replace another run's file.
            except OSError:  # Another run has made the file, or this disk has no links.
                if not path.exists():
                    draft.rename(path)
    except OSError as error:
        raise LitcoachError("state_unusable", f"cannot create {path}: {error.strerror}") from None


def _connect(path: Path) -> sqlite3.Connection:
    """Connect to the file, or to an empty state in memory if there is no file."""
    if path.exists():
        return sqlite3.connect(path.resolve(), timeout=_MAX_LOCK_WAIT_SECONDS, isolation_level=None)
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(SCHEMA)
    return db


def _check_and_lock(db: sqlite3.Connection, path: Path) -> int:
    """Take the file for this run, and return its format. Raise unless we can read it whole."""
    [application_id] = db.execute("PRAGMA application_id").fetchone()
    [version] = db.execute("PRAGMA user_version").fetchone()
    if application_id != APPLICATION_ID or version < 1:
        raise sqlite3.DatabaseError("it is not a watch's state")
    if version > FORMAT:
        message = f"{path} has format {version}, from a newer litcoach; upgrade to use it"
        raise LitcoachError("state_unusable", message)
    db.execute(f"PRAGMA cache_size = -{_PAGE_CACHE_KIB}")  # A negative size is in KiB.
    # The lock is kept between transactions, and ends with the process however that ends.
    db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("it fails SQLite's check")
    return int(version)


def _explain_error(path: Path, error: Exception) -> LitcoachError:
    """Turn an error of SQLite or zlib into one that tells the user what to do."""
    code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
    if code == sqlite3.SQLITE_BUSY:
        return LitcoachError("state_in_use", f"another run is using {path}", retryable=True)
    if code in _CANNOT_WRITE_CODES:
        message = f"cannot write {path} ({error}); the next run repeats this one"
        return LitcoachError("state_unusable", message)
    advice = "it is left as it is: restore a copy, or move it away to start afresh"
    return LitcoachError("state_unusable", f"{path} is damaged ({error}), and {advice}")
