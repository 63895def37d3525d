"""Bringing an old state up to date, one format at a time.

Each migration is written for its own two formats, in SQL and plain JSON. It uses none of the code
that reads or writes today's state, so that it stays right when that code changes.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from litcoach._watch.state import FORMAT, as_damage, pack, unpack


def migrate(db: sqlite3.Connection, old_format: int) -> None:
    """Rewrite a state in today's format, wholly or not at all."""
    with db, as_damage():
        db.execute("BEGIN")
        for number in range(old_format, FORMAT):
            _MIGRATIONS[number](db)
        db.execute(f"PRAGMA user_version = {FORMAT}")


def _from_1_to_2(db: sqlite3.Connection) -> None:
    """Give the histories their open days, and make runs of the reports. Papers and keys stay."""
    histories = _histories_in_format_2(db)
    db.execute("DROP TABLE history")
    db.execute("""CREATE TABLE history (
        query TEXT, categories TEXT, source TEXT, first_day TEXT, next_day TEXT, open_days TEXT,
        short_days TEXT, last_turn INTEGER, PRIMARY KEY (query, categories, source))""")
    db.executemany("INSERT INTO history VALUES (?, ?, ?, '', ?, ?, '', ?)", histories)

    db.execute("""CREATE TABLE runs (
        number INTEGER PRIMARY KEY, ran_at TEXT, has_papers INTEGER, pages TEXT, summary BLOB,
        report BLOB)""")
    reports = db.execute("SELECT written_at, papers FROM reports ORDER BY number").fetchall()
    for written_at, packed in reports:
        papers = unpack(packed)
        row = (written_at, bool(papers), *map(pack, _run_in_format_2(papers)))
        db.execute("INSERT INTO runs VALUES (NULL, ?, ?, '[]', ?, ?)", row)
    db.execute("DROP TABLE reports")

    db.execute("CREATE TABLE told (subject TEXT PRIMARY KEY) WITHOUT ROWID")
    db.execute("INSERT INTO told VALUES ('new state')")


def _histories_in_format_2(db: sqlite3.Connection) -> list[tuple[object, ...]]:
    """Return each history with its last ten days open, as format 1 closed a day after three."""
    # Format 1 did not record where a watch began, and no day before its first paper is to be read.
    papers = (unpack(packed) for (packed,) in db.execute("SELECT paper FROM papers"))
    watched_since = min((paper["date"] for paper in papers), default=str(date.max))
    # A run took all its queries to the same day, so those of the last run have got furthest.
    [furthest] = db.execute("SELECT MAX(next_day) FROM history").fetchone()

    rows: list[tuple[object, ...]] = []
    for query, categories, source, next_day, gaps in db.execute("SELECT * FROM history"):
        open_days = set(gaps.split())
        for days_back in range(1, 11):
            day = str(date.fromisoformat(next_day) - timedelta(days=days_back))
            if day >= watched_since:
                open_days.add(day)
        last_turn = int(next_day == furthest)
        rows.append((query, categories, source, next_day, " ".join(sorted(open_days)), last_turn))
    return rows


def _run_in_format_2(papers: list[Any]) -> tuple[object, object]:
    """Return a run's summary and report, from its papers, which are all that format 1 kept."""
    counts = Counter(query for paper in papers for query in paper["queries"])
    queries = []
    for query, count in counts.items():
        queries.append({"query": query, "count": count, "window_from": None, "window_to": None})
    summary = {
        "litcoach": "0.2.0",
        "status": "ok",
        "papers": len(papers),
        "queries": [{**query, "arxiv_categories": None, "sources": []} for query in queries],
        "sources": {},
    }
    warning = "litcoach 0.2.0 made this report, and kept neither its days nor its warnings"
    report: dict[str, object] = {
        "status": "ok",
        "papers": papers,
        "warnings": [["WATCH", warning, ""]],
        "queries": queries,
        "sources": {},
        "error": None,
        "incomplete": [],
        "title": "",
        "is_watch": True,
        "since": None,
        "days_read": None,
    }
    return summary, report


def _from_2_to_3(db: sqlite3.Connection) -> None:
    """Give each report's warnings their codes, and index the papers by id and by report."""
    db.execute("""CREATE TABLE followed (
        id TEXT PRIMARY KEY, source TEXT, work INTEGER, checked_in INTEGER) WITHOUT ROWID""")
    db.execute("CREATE INDEX followed_in_turn ON followed (source, checked_in)")
    db.execute("""CREATE TABLE entries (
        work INTEGER, run INTEGER, id TEXT, url TEXT, change TEXT, queries TEXT, topics TEXT,
        PRIMARY KEY (work, run, id)) WITHOUT ROWID""")
    for work, packed in db.execute("SELECT work, paper FROM papers ORDER BY number"):
        paper = unpack(packed)
        row = (paper["id"], paper["source"], work)
        db.execute("INSERT OR IGNORE INTO followed VALUES (?, ?, ?, 0)", row)

    for (number,) in db.execute("SELECT number FROM runs").fetchall():
        [packed] = db.execute("SELECT report FROM runs WHERE number = ?", (number,)).fetchone()
        report = unpack(packed)
        del report["is_watch"]
        report["warnings"] = [
            {"code": _code_in_format_3(kind, text), "text": text, "about": about or None}
            for kind, text, about in report["warnings"]
        ]
        db.execute("UPDATE runs SET report = ? WHERE number = ?", (pack(report), number))
        for paper in report["papers"]:
            names = [json.dumps(paper.get(key, [])) for key in ("queries", "topics")]
            db.execute(
                """INSERT OR IGNORE INTO entries
                   SELECT work, ?, id, ?, ?, ?, ? FROM followed WHERE id = ?""",
                (number, paper["url"], paper["change"], *names, paper["id"]),
            )


def _code_in_format_3(kind: str, text: str) -> str:
    """Return the code of a warning that format 2 knew only by a broad kind and its wording."""
    if kind == "RECORD":
        text, _, _title = text.partition(': "')
    codes_by_words = {
        "SOURCE": {" is incomplete: ": "source_incomplete", "": "source_failed"},
        "QUERY": {"at hand would match: ": "suggestion", "": "query_advice"},
        "WATCH": {
            "starts a new state": "new_state",
            "--from only": "unused_from",
            "wrong clock": "wrong_clock",
            "": "old_report",
        },
        "RECORD": {
            "dropped record ": "dropped_record",
            " is retracted": "retracted",
            " is withdrawn": "withdrawn",
            "": "undecodable_text",
        },
    }
    for words, code in codes_by_words.get(kind, {}).items():
        if words in text:
            return code
    return kind.lower()


# Each takes a state of the format with its number to the next. Never change one that is released.
_MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _from_1_to_2, 2: _from_2_to_3}
