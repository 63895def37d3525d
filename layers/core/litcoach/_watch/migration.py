"""Bringing a state of format 1, as litcoach 0.2.0 wrote it, to format 2."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from datetime import date

from litcoach._model.days import LATE_ARRIVALS, days_between
from litcoach._model.digest import Digest, DigestPaper, QueryCount
from litcoach._model.warning import ScanWarning, WarningKind
from litcoach._watch import state as tables
from litcoach._watch.history import HistoryKey
from litcoach._watch.news import NEW_STATE
from litcoach._watch.runs import RunSummary
from litcoach._watch.state import WatchState

_VERSION = "0.2.0"
_NO_WARNINGS = f"litcoach {_VERSION} made this report, and kept neither its days nor its warnings"


def migrate(db: sqlite3.Connection) -> None:
    """Rewrite a state in format 2, wholly or not at all. Its papers and keys stay."""
    state = WatchState(db)
    with state.transaction():
        db.execute("ALTER TABLE history RENAME TO old_history")
        for table in (tables.HISTORY_TABLE, tables.RUNS_TABLE, tables.TOLD_TABLE):
            db.execute(table)
        _copy_histories(db, state)
        reports = db.execute("SELECT written_at, papers FROM reports ORDER BY number").fetchall()
        for written_at, packed in reports:
            summary, report = _as_run(tables.unpack(packed))
            state.add_run(tables.parse_time(written_at), summary, report)
        state.mark_told([NEW_STATE])
        db.execute("DROP TABLE old_history")
        db.execute("DROP TABLE reports")
        db.execute("PRAGMA user_version = 2")


def _copy_histories(db: sqlite3.Connection, state: WatchState) -> None:
    """Copy each history, and open its last days again, as format 1 closed a day after three."""
    watched_since = _first_day_with_a_paper(db)
    histories = {}
    for query, categories, source, next_day, gaps in db.execute("SELECT * FROM old_history"):
        history = tables.parse_history("", next_day, gaps, "")
        # Format 1 did not record where a watch began, and no day before that is to be read.
        first = max(history.next_day - LATE_ARRIVALS, watched_since)
        closed_early = days_between(first, history.next_day)[:-1]
        open_days = sorted({*history.open_days, *closed_early})
        histories[HistoryKey(query, categories, source)] = history._replace(open_days=open_days)

    # A run took all its queries to the same day, so those of the last run have got furthest.
    furthest = max((history.next_day for history in histories.values()), default=None)
    of_last_run = {key for key, history in histories.items() if history.next_day == furthest}
    state.set_histories(histories, of_last_run)


def _first_day_with_a_paper(db: sqlite3.Connection) -> date:
    """Return the day of the oldest paper that was reported, or else the end of time."""
    days = [date.max.isoformat()]
    for (packed,) in db.execute("SELECT paper FROM papers"):
        days.append(tables.unpack(packed)["date"])
    return date.fromisoformat(min(days))


def _as_run(papers: Sequence[DigestPaper]) -> tuple[RunSummary, Digest]:
    """Return a run's summary and report, from its papers, which are all that format 1 kept."""
    counts = Counter(query for paper in papers for query in paper["queries"])
    queries: list[QueryCount] = []
    for query, count in counts.items():
        queries.append({"query": query, "count": count, "window_from": None, "window_to": None})
    summary: RunSummary = {
        "litcoach": _VERSION,
        "status": "ok",
        "papers": len(papers),
        "queries": [{**query, "arxiv_categories": None, "sources": []} for query in queries],
        "sources": {},
    }
    warnings = [ScanWarning(WarningKind.WATCH, _NO_WARNINGS)]
    return summary, Digest("ok", papers, warnings, queries, is_watch=True)
