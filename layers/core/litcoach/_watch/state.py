"""The watch's state: one SQLite file. docs/weekly.md documents its format.

It is the user's data. Every write is one transaction, so a kill at any moment leaves it whole.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from litcoach._model.digest import DigestPaper
from litcoach._model.paper import Paper
from litcoach._watch.history import History, HistoryKey
from litcoach._watch.keys import keys_of

FORMAT = 1  # a change to the schema, or to `keys_of`, needs a new one and a migration

APPLICATION_ID = int.from_bytes(b"litc")
_MAX_REPORTS_KEPT = 8
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE history (query TEXT, categories TEXT, source TEXT, next_day TEXT, gaps TEXT,
                      PRIMARY KEY (query, categories, source));
CREATE TABLE papers (number INTEGER PRIMARY KEY, work INTEGER, paper BLOB);
CREATE INDEX papers_by_work ON papers (work);
CREATE TABLE keys (key INTEGER, work INTEGER, PRIMARY KEY (key, work)) WITHOUT ROWID;
CREATE TABLE reports (number INTEGER PRIMARY KEY, written_at TEXT, papers BLOB);
"""
# A paper is stored by its fields' names, so that the file outlives changes to Paper.
_REMEMBERED_FIELDS = (
    "source id title authors abstract date url doi pdf_url kind links is_notice withdrawn retracted"
).split()


class WatchState:
    """An open state file, which no other run can use meanwhile."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def histories(self) -> dict[HistoryKey, History]:
        """Return the history of every query and source, even if it has left the watchlist."""
        histories = {}
        for query, categories, source, next_day, gaps in self._db.execute("SELECT * FROM history"):
            histories[HistoryKey(query, categories, source)] = _parse_history(next_day, gaps)
        return histories

    def look_alikes(self, papers: Iterable[Paper]) -> Iterator[tuple[int, Paper]]:
        """Yield every version of each reported work that one of these papers may be.

        Each comes after the number of its work.
        """
        keys: set[int] = set()
        for paper in papers:
            keys |= keys_of(paper)
        query = """SELECT work, paper FROM papers WHERE work IN (
                       SELECT work FROM keys WHERE key IN (SELECT value FROM json_each(?)))"""
        for work, packed in self._db.execute(query, (json.dumps(list(keys)),)):
            yield work, Paper(**_unpack(packed))

    def recent_reports(self) -> list[tuple[str, DigestPaper]]:
        """Return the last few reports' papers, newest first, each with when it was written."""
        reports = self._db.execute("SELECT written_at, papers FROM reports ORDER BY number DESC")
        papers = []
        for written_at, packed in reports:
            for paper in _unpack(packed):
                papers.append((written_at, paper))
        return papers

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Save all the writes that are made within it, or none of them."""
        with self._db:
            self._db.execute("BEGIN")
            yield

    def set_histories(self, histories: Mapping[HistoryKey, History]) -> None:
        """Store these histories, and leave the others as they are."""
        rows = []
        for key, history in histories.items():
            gaps = " ".join(str(day) for day in history.gaps)
            rows.append((key.query, key.categories, key.source, str(history.next_day), gaps))
        self._db.executemany("REPLACE INTO history VALUES (?, ?, ?, ?, ?)", rows)

    def remember(self, papers: Iterable[Paper], work: int | None) -> None:
        """Store papers as versions of the reported work with this number, or of a new work."""
        if work is None:
            [work] = self._db.execute("SELECT 1 + IFNULL(MAX(work), 0) FROM papers").fetchone()
        for paper in papers:
            packed = _pack({name: getattr(paper, name) for name in _REMEMBERED_FIELDS})
            self._db.execute("INSERT INTO papers (work, paper) VALUES (?, ?)", (work, packed))
            keys = [(key, work) for key in keys_of(paper)]
            self._db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys)

    def keep_report(self, written_at: str, papers: Sequence[DigestPaper]) -> None:
        """Store a report's papers among the last few, so that a feed polled late misses none."""
        row = (written_at, _pack(papers))
        number = self._db.execute("INSERT INTO reports VALUES (NULL, ?, ?)", row).lastrowid or 0
        self._db.execute("DELETE FROM reports WHERE number <= ?", (number - _MAX_REPORTS_KEPT,))


def _parse_history(next_day: str, gaps: str) -> History:
    """Parse the dates of a history's row. SQLite's own check cannot see damage within a text."""
    try:
        gap_days = [date.fromisoformat(day) for day in gaps.split()]
        return History(date.fromisoformat(next_day), gap_days)
    except ValueError:
        raise sqlite3.DatabaseError("it holds a day that is not a date") from None


def _pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode())


def _unpack(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))
