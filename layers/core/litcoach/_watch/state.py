"""The watch's state: one SQLite file. docs/weekly.md documents its format.

It is the user's data. Every write is one transaction, so a kill at any moment leaves it whole.
"""

import json
import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from litcoach._model.digest import DigestPaper
from litcoach._model.errors import LitcoachError
from litcoach._model.paper import Paper
from litcoach._watch.keys import keys_of

FORMAT = 1  # a change to the schema, or to `keys_of`, needs a new one and a migration

_APPLICATION_ID = int.from_bytes(b"litc")
_REPORTS_KEPT = 8
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE history (query TEXT, categories TEXT, source TEXT, next_day TEXT, gaps TEXT,
                      PRIMARY KEY (query, categories, source));
CREATE TABLE papers (number INTEGER PRIMARY KEY, work INTEGER, paper BLOB);
CREATE INDEX papers_by_work ON papers (work);
CREATE TABLE keys (key INTEGER, work INTEGER, PRIMARY KEY (key, work)) WITHOUT ROWID;
CREATE TABLE reports (number INTEGER PRIMARY KEY, written_at TEXT, papers BLOB);
"""
# By name, so that the file outlives changes to Paper.
_REMEMBERED = (
    "source id title authors abstract date url doi pdf_url kind links is_notice withdrawn retracted"
)


class HistoryKey(NamedTuple):
    """One query on one source. It has a history of its own."""

    query: str
    categories: str
    source: str


class History(NamedTuple):
    """All days before `next_day` have been read, back to the start, but for the gaps."""

    next_day: date
    gaps: Sequence[date] = ()


class WatchState:
    """An open state file, which no other run can use meanwhile."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def histories(self) -> dict[HistoryKey, History]:
        return {
            HistoryKey(*strand): History(
                date.fromisoformat(next_day), list(map(date.fromisoformat, gaps.split()))
            )
            for *strand, next_day, gaps in self._db.execute("SELECT * FROM history")
        }

    def look_alikes(self, papers: Iterable[Paper]) -> Iterator[tuple[int, Paper]]:
        """Every version of each reported work that one of these papers may be, with its number."""
        keys = json.dumps(list({key for paper in papers for key in keys_of(paper)}))
        query = """SELECT work, paper FROM papers WHERE work IN (
                       SELECT work FROM keys WHERE key IN (SELECT value FROM json_each(?)))"""
        for work, packed in self._db.execute(query, (keys,)):
            yield work, Paper(**_unpacked(packed))

    def recent_reports(self) -> list[tuple[str, DigestPaper]]:
        """The papers of the last few reports, newest first, each with when it was written."""
        reports = self._db.execute("SELECT written_at, papers FROM reports ORDER BY number DESC")
        return [
            (written_at, paper) for written_at, packed in reports for paper in _unpacked(packed)
        ]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN")
            yield

    def set_histories(self, histories: Mapping[HistoryKey, History]) -> None:
        self._db.executemany(
            "REPLACE INTO history VALUES (?, ?, ?, ?, ?)",
            [
                (*strand, str(h.next_day), " ".join(map(str, h.gaps)))
                for strand, h in histories.items()
            ],
        )

    def remember(self, papers: Iterable[Paper], work: int | None) -> None:
        """As versions of a work that was reported before, or else of a new one."""
        if work is None:
            [work] = self._db.execute("SELECT 1 + IFNULL(MAX(work), 0) FROM papers").fetchone()
        for paper in papers:
            packed = _packed({name: getattr(paper, name) for name in _REMEMBERED.split()})
            self._db.execute("INSERT INTO papers (work, paper) VALUES (?, ?)", (work, packed))
            keys = [(key, work) for key in keys_of(paper)]
            self._db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys)

    def keep_report(self, written_at: str, papers: Sequence[DigestPaper]) -> None:
        """For the feed, so that a reader that polls late misses nothing."""
        report = self._db.execute(
            "INSERT INTO reports VALUES (NULL, ?, ?)", (written_at, _packed(papers))
        )
        self._db.execute(
            "DELETE FROM reports WHERE number <= ?", ((report.lastrowid or 0) - _REPORTS_KEPT,)
        )


@contextmanager
def open_state(path: Path, *, may_create: bool = True) -> Iterator[WatchState]:
    """Raises LitcoachError, also from within, for a file that is damaged, in use or unwritable."""
    try:
        if not path.exists() and may_create:
            _create(path)
        with closing(_connect(path)) as db:
            _check(db, path)
            yield WatchState(db)
    except (sqlite3.Error, zlib.error) as error:
        raise _refusal(path, error) from None


def _create(path: Path) -> None:
    """Whole or not at all, so that an empty file can only be a damaged one."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".litcoach-") as folder:
            with closing(sqlite3.connect(draft := Path(folder, "state"))) as db:
                db.executescript(_SCHEMA)
            try:
                os.link(draft, path)  # unlike a rename, it cannot replace another run's file
            except OSError:  # it is there now, or this disk has no links
                if not path.exists():
                    draft.rename(path)
    except OSError as error:
        raise LitcoachError("state_unusable", f"cannot create {path}: {error.strerror}") from None


def _connect(path: Path) -> sqlite3.Connection:
    if path.exists():
        return sqlite3.connect(path.resolve(), timeout=0.2, isolation_level=None)
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(_SCHEMA)
    return db


def _check(db: sqlite3.Connection, path: Path) -> None:
    [owner], [version] = (
        db.execute(f"PRAGMA {n}").fetchone() for n in ("application_id", "user_version")
    )
    if owner != _APPLICATION_ID:
        raise sqlite3.DatabaseError("it is not a watch's state")
    if version != FORMAT:
        message = f"{path} has format {version}, from a newer litcoach; upgrade to use it"
        raise LitcoachError("state_unusable", message)
    db.execute("PRAGMA cache_size = -65536")  # 64 MB, as a run's new keys fall all over the table
    # The lock is kept between transactions, and ends with the process however that ends.
    db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("it fails SQLite's check")


def _refusal(path: Path, error: Exception) -> LitcoachError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        return LitcoachError("state_in_use", f"another run is using {path}")
    if code in (
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_CANTOPEN,
    ):
        return LitcoachError(
            "state_unusable", f"cannot write {path} ({error}); the next run repeats this one"
        )
    advice = "it is left as it is: restore a copy, or move it away to start afresh"
    return LitcoachError("state_unusable", f"{path} is damaged ({error}), and {advice}")


def _packed(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode())


def _unpacked(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))
