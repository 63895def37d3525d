"""The tables of the watch's state, which is one SQLite file. docs/watch.md documents its format.

It is the user's data. Every write is one transaction, so a kill at any moment leaves it whole.
"""

import json
import math
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from litcoach._model.paper import Paper
from litcoach._model.warning import ScanWarning
from litcoach._output.digest import Digest, DigestPaper
from litcoach._watch.history import History, HistoryKey, ShortRuns
from litcoach._watch.keys import key_of_id, keys_of
from litcoach._watch.runs import TIME_FORMAT, RunSummary

# A change to the schema, to a stored key or to `keys_of` needs a new format, and a migration.
FORMAT = 3
APPLICATION_ID = int.from_bytes(b"litc")

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE history (
    query TEXT, categories TEXT, source TEXT, first_day TEXT, next_day TEXT, open_days TEXT,
    short_days TEXT, last_turn INTEGER, PRIMARY KEY (query, categories, source));
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, ran_at TEXT, has_papers INTEGER, pages TEXT, summary BLOB,
    report BLOB);
CREATE TABLE told (subject TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE papers (number INTEGER PRIMARY KEY, work INTEGER, paper BLOB);
CREATE INDEX papers_by_work ON papers (work);
CREATE TABLE keys (key INTEGER, work INTEGER, PRIMARY KEY (key, work)) WITHOUT ROWID;
CREATE TABLE followed (
    id TEXT PRIMARY KEY, source TEXT, work INTEGER, checked_in INTEGER) WITHOUT ROWID;
CREATE INDEX followed_in_turn ON followed (source, checked_in);
CREATE TABLE entries (
    work INTEGER, run INTEGER, id TEXT, url TEXT, change TEXT, queries TEXT, topics TEXT,
    PRIMARY KEY (work, run, id)) WITHOUT ROWID;
"""


class PastRun(NamedTuple):
    """A run that the state has recorded."""

    number: int  # the first is 1
    ran_at: datetime
    has_papers: bool
    pages: Sequence[str]  # where it wrote pages, citations or a CSV


class ReportEntry(NamedTuple):
    """A report's entry for a work."""

    run: int
    id: str  # of the version that it gave
    url: str
    change: str
    queries: Sequence[str]
    topics: Sequence[str]  # the names of those that had any


class WatchState:
    """An open state file, which no other run can use meanwhile."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Save all the writes that are made within it, or none of them."""
        with self._db:
            self._db.execute("BEGIN")
            yield

    def histories(self) -> dict[HistoryKey, History]:
        """Return the history of every query and source, even if it has left the watchlist."""
        histories = {}
        for query, categories, source, *days, _ in self._db.execute("SELECT * FROM history"):
            histories[HistoryKey(query, categories, source)] = _parse_history(*days)
        return histories

    def keys_of_last_runs(self, source: str) -> list[HistoryKey]:
        """Return what the last run set out to read, and what the last to ask this source did there.

        They are two runs if the last one left the source out.
        """
        query = """SELECT query, categories, source FROM history
                   WHERE last_turn = (SELECT MAX(last_turn) FROM history)
                   OR source = :source
                   AND last_turn = (SELECT MAX(last_turn) FROM history WHERE source = :source)"""
        return [HistoryKey(*row) for row in self._db.execute(query, {"source": source})]

    def set_histories(
        self, histories: Mapping[HistoryKey, History], of_this_run: Collection[HistoryKey]
    ) -> None:
        """Store these histories, which include all those of this run. Leave the others' days."""
        turns = {}
        for query, categories, source, *_, turn in self._db.execute("SELECT * FROM history"):
            turns[HistoryKey(query, categories, source)] = turn
        this_turn = 1 + max(turns.values(), default=0)
        rows = []
        for key, history in histories.items():
            turn = this_turn if key in of_this_run else turns.get(key, 0)
            rows.append((*key, *_format_history(history), turn))
        self._db.executemany("REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def look_alikes(self, papers: Iterable[Paper]) -> Iterator[tuple[int, Paper]]:
        """Return every version of each reported work that one of these papers may be.

        Each comes after the number of its work.
        """
        keys: set[int] = set()
        for paper in papers:
            keys |= keys_of(paper)
        return self._works_with(keys)

    def earlier_copies(self, papers: Iterable[Paper]) -> Iterator[Paper]:
        """Yield what is remembered under these papers' own ids. It is far quicker to look up."""
        for _work, paper in self._works_with({key_of_id(paper) for paper in papers}):
            yield paper

    def works_of(self, papers: Iterable[Paper]) -> dict[str, int]:
        """Return the number of the work of each of these papers that is remembered, by its id."""
        query = "SELECT id, work FROM followed WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, (json.dumps([paper.id for paper in papers]),)))

    def _works_with(self, keys: Iterable[int]) -> Iterator[tuple[int, Paper]]:
        query = """SELECT work, paper FROM papers WHERE work IN (
                       SELECT work FROM keys WHERE key IN (SELECT value FROM json_each(?)))"""
        for work, packed in self._db.execute(query, (json.dumps(list(keys)),)):
            yield work, _paper_from(unpack(packed))

    def remember(self, papers: Iterable[Paper], work: int | None) -> int:
        """Store papers as versions of this work, or of a new one. Return the work's number."""
        if work is None:
            [work] = self._db.execute("SELECT 1 + IFNULL(MAX(work), 0) FROM papers").fetchone()
        for paper in papers:
            packed = pack(_stored_paper(paper))
            self._db.execute("INSERT INTO papers (work, paper) VALUES (?, ?)", (work, packed))
            keys = [(key, work) for key in keys_of(paper)]
            self._db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys)
            row = (paper.id, paper.source, work, self._last_run())
            self._db.execute("INSERT OR IGNORE INTO followed VALUES (?, ?, ?, ?)", row)
        return int(work)

    def due_for_a_check(self, count: int) -> dict[str, dict[str, list[Paper]]]:
        """Return about `count` ids by source, each with all the versions of its work.

        Each source has its share, of those checked longest ago, so an outage holds up no other.
        """
        totals = dict(self._db.execute("SELECT source, COUNT(*) FROM followed GROUP BY source"))
        query = """SELECT id, paper FROM (
                       SELECT id, work FROM followed WHERE source = ? ORDER BY checked_in LIMIT ?)
                   JOIN papers USING (work)"""
        due: dict[str, dict[str, list[Paper]]] = {source: {} for source in totals}
        for source, total in totals.items():
            share = math.ceil(count * total / sum(totals.values()))
            for paper_id, packed in self._db.execute(query, (source, share)):
                due[source].setdefault(paper_id, []).append(_paper_from(unpack(packed)))
        return due

    def mark_checked(self, ids: Iterable[str]) -> None:
        """Store that the last run has looked these papers up."""
        run = self._last_run()
        rows = [(run, paper_id) for paper_id in ids]
        self._db.executemany("UPDATE followed SET checked_in = ? WHERE id = ?", rows)

    def add_entry(self, work: int, paper: DigestPaper) -> None:
        """Store that the last run's report has this entry for a work."""
        names = [json.dumps(paper.get(key, [])) for key in ("queries", "topics")]
        row = (work, self._last_run(), paper["id"], paper["url"], paper["change"], *names)
        self._db.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def entries_for(self, work: int | None) -> list[ReportEntry]:
        """Return a work's entries, the earliest first. Format 1 kept only its last reports'."""
        rows = self._db.execute("SELECT * FROM entries WHERE work = ? ORDER BY run", (work,))
        with as_damage():
            return [
                ReportEntry(run, paper_id, url, change, json.loads(queries), json.loads(topics))
                for _, run, paper_id, url, change, queries, topics in rows
            ]

    def _last_run(self) -> int:
        [number] = self._db.execute("SELECT IFNULL(MAX(number), 0) FROM runs").fetchone()
        return int(number)

    def has_told(self, subject: str) -> bool:
        """Return whether a report has already said a thing that is said only once."""
        rows = self._db.execute("SELECT 1 FROM told WHERE subject = ?", (subject,))
        return rows.fetchone() is not None

    def mark_told(self, subjects: Iterable[str]) -> None:
        """Store that a report has said these things."""
        rows = [(subject,) for subject in subjects]
        self._db.executemany("INSERT OR IGNORE INTO told VALUES (?)", rows)

    def forget_told(self, first_word: str) -> None:
        """Forget the subjects that start with a word."""
        self._db.execute("DELETE FROM told WHERE subject GLOB ?", (f"{first_word} *",))

    def add_run(
        self, ran_at: datetime, summary: RunSummary, report: Digest, pages: Sequence[str] = ()
    ) -> None:
        """Store a run with its report, and the places where it wrote that for people."""
        has_papers = bool(report.papers or report.incomplete)
        packed = (pack(summary), pack(_stored_report(report)))
        row = (ran_at.strftime(TIME_FORMAT), has_papers, json.dumps(pages), *packed)
        self._db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def runs(self) -> list[PastRun]:
        """Return every run, the first one first."""
        rows = self._db.execute("SELECT number, ran_at, has_papers, pages FROM runs ORDER BY 1")
        runs = []
        for number, ran_at, has_papers, pages in rows:
            with as_damage():
                moment = datetime.fromisoformat(ran_at).astimezone(UTC)
                runs.append(PastRun(number, moment, has_papers, json.loads(pages)))
        return runs

    def summary_of(self, run: PastRun) -> RunSummary:
        """Return what a run searched and found."""
        rows = self._db.execute("SELECT summary FROM runs WHERE number = ?", (run.number,))
        summary: RunSummary = unpack(rows.fetchone()[0])
        return summary

    def report_of(self, run: PastRun) -> Digest:
        """Return what a run reported."""
        rows = self._db.execute("SELECT report FROM runs WHERE number = ?", (run.number,))
        with as_damage():
            return _report_from(unpack(rows.fetchone()[0]))


# The next four functions spell out each stored key, so that no rename in the code can change one.
# A report's papers, queries, sources and error are stored as the JSON formats give them.


def _stored_report(report: Digest) -> dict[str, object]:
    warnings = [{"code": w.code, "text": w.text, "about": w.about} for w in report.warnings]
    return {
        "status": report.status,
        "papers": report.papers,
        "incomplete": report.incomplete,
        "completed": report.completed,
        "reported_before": report.reported_before,
        "warnings": warnings,
        "queries": report.queries,
        "sources": report.sources,
        "error": report.error,
        "title": report.title,
        "since": report.since,
        "days_read": report.days_read,
    }


def _report_from(stored: Mapping[str, Any]) -> Digest:
    return Digest(
        status=stored["status"],
        papers=stored["papers"],
        incomplete=stored["incomplete"],
        completed=stored.get("completed", ()),  # A migrated report has neither of these.
        reported_before=stored.get("reported_before", {}),
        warnings=[ScanWarning(w["code"], w["text"], w["about"]) for w in stored["warnings"]],
        queries=stored["queries"],
        sources=stored["sources"],
        error=stored["error"],
        title=stored["title"],
        since=stored["since"],
        days_read=stored["days_read"],
        is_watch=True,
    )


def _stored_paper(paper: Paper) -> dict[str, object]:
    return {
        "source": paper.source,
        "id": paper.id,
        "title": paper.title,
        "authors": paper.authors,
        "abstract": paper.abstract,
        "date": paper.date,
        "url": paper.url,
        "doi": paper.doi,
        "pdf_url": paper.pdf_url,
        "kind": paper.kind,
        "links": paper.links,
        "is_notice": paper.is_notice,
        "withdrawn": paper.withdrawn,
        "retracted": paper.retracted,
    }


def _paper_from(stored: Mapping[str, Any]) -> Paper:
    return Paper(
        source=stored["source"],
        id=stored["id"],
        title=stored["title"],
        authors=stored["authors"],
        abstract=stored["abstract"],
        date=stored["date"],
        url=stored["url"],
        doi=stored["doi"],
        pdf_url=stored["pdf_url"],
        kind=stored["kind"],
        links=stored["links"],
        is_notice=stored["is_notice"],
        withdrawn=stored["withdrawn"],
        retracted=stored["retracted"],
    )


def _format_history(history: History) -> tuple[str, str, str, str]:
    """Return the texts that `_parse_history` takes."""
    open_days = " ".join(str(day) for day in history.open_days)
    short_days = []
    for day, short in sorted(history.short_days.items()):
        short_days.append(f"{day}/{short.runs}/{short.since}")
    return str(history.first_day or ""), str(history.next_day), open_days, " ".join(short_days)


def _parse_history(first_day: str, next_day: str, open_days: str, short_days: str) -> History:
    """Parse the dates of a history's row."""
    with as_damage():
        short = {}
        for entry in short_days.split():
            day, runs, since = entry.split("/")
            short[date.fromisoformat(day)] = ShortRuns(int(runs), date.fromisoformat(since))
        return History(
            next_day=date.fromisoformat(next_day),
            open_days=[date.fromisoformat(day) for day in open_days.split()],
            short_days=short,
            first_day=date.fromisoformat(first_day) if first_day else None,
        )


@contextmanager
def as_damage() -> Iterator[None]:
    """Take a text that cannot be parsed for damage. SQLite's own check cannot see within a text."""
    try:
        yield
    except (LookupError, TypeError, ValueError):
        raise sqlite3.DatabaseError("it holds a value that cannot be read") from None


def pack(value: object) -> bytes:
    """Return a JSON value as a blob of the state."""
    return zlib.compress(json.dumps(value).encode())


def unpack(blob: bytes) -> Any:
    """Return the JSON value that a blob of the state holds."""
    return json.loads(zlib.decompress(blob))
