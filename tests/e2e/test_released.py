"""What users have built on a release, or stored with one, goes on working."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import feedparser
import pytest

from tests.fake import Invented
from tests.released import surface
from tests.released import watch_history as history
from tests.released.watch_history import june


@pytest.mark.parametrize(
    "part", ["python", "flags", "request_schema", "response_schema", "mcp_tools"]
)
def test_public_surface_is_as_in_its_snapshot(part):
    """After adding to the surface, run `make generated`. Its diff must take nothing away."""
    snapshot = json.loads(surface.SNAPSHOT.read_text("utf-8"))
    assert surface.describe()[part] == snapshot[part]


@pytest.fixture
def watch(cli, upstream, clock, tmp_path):
    """Runs the watch on 29 June, from a copy of the released state."""
    watchlist = tmp_path / "watchlist.txt"
    watchlist.write_text(history.WATCHLIST)
    shutil.copy(history.STATE, tmp_path / "watchlist.txt.state")
    upstream.add(*history.served())
    clock.set(f"{june(29)}T12:00")

    def run(*flags):
        status, out, err = cli("watch", watchlist, *history.FLAGS, *flags)
        assert status == 0, err
        return out

    return run


def changes(report):
    return {paper["id"]: paper["change"] for paper in json.loads(report)["papers"]}


def test_released_state_makes_up_its_gap_and_repeats_nothing(watch, upstream):
    new = upstream.add(Invented("biorxiv", day=june(24)))
    assert changes(watch()) == {history.IN_THE_GAP.id: "new", new.id: "new"}
    assert changes(watch()) == {}


@pytest.mark.parametrize(
    ("reported", "differences", "change"),
    [
        (history.EPRINT, {"source": "biorxiv", "key": "10.64898/copy"}, None),
        (history.WITHDRAWN, {"version": 2}, None),
        (history.PREPRINT, {"version": 2, "title": "Organoid", "authors": [("A", "Rook")]}, None),
        (history.PREPRINT, {"source": "pubmed", "key": "8100", "title": "An organoid"}, "published"),
        (history.PREPRINT, {"version": 2, "title": "WITHDRAWN: Organoids aloft"}, "withdrawn"),
        (history.ARTICLE, {"source": "biorxiv", "key": "10.64898/late", "title": "Gut", "authors": [("A", "Rook")]}, None),
    ],
    ids=["same title", "withdrawn again", "same id", "same team", "withdrawn", "declared link"],
)  # fmt: skip
def test_released_state_knows_a_later_version(watch, upstream, reported, differences, change):
    later = upstream.add(replace(reported, day=june(24), **differences))
    assert changes(watch()).get(later.id) == change


def test_released_state_keeps_its_eight_reports_in_the_feed(watch):
    entries = feedparser.parse(watch("--format", "atom")).entries
    expected = [history.IN_THE_GAP, *reversed(history.DAILY)]
    assert [entry.title for entry in entries] == [paper.title for paper in expected]


def test_released_state_gives_its_eight_reports_again(cli, tmp_path):
    shutil.copy(history.STATE, state := tmp_path / "list.state")
    runs = json.loads(cli("report", tmp_path / "list", "--list")[1])["runs"]
    assert [run["time"][:10] for run in runs] == [str(june(day)) for day in history.RUN_DAYS[1:]]
    for format in ("json", "html", "table", "ris"):
        _, report, _ = cli("report", tmp_path / "list", "--number", 1, "--format", format)
        assert "page 8" in report
    assert state.read_bytes() == history.STATE.read_bytes()


def test_released_state_is_not_migrated_by_a_dry_run(watch, tmp_path):
    assert changes(watch("--dry-run")) == {history.IN_THE_GAP.id: "new"}
    assert (tmp_path / "watchlist.txt.state").read_bytes() == history.STATE.read_bytes()


def test_released_state_stays_as_it_was_if_its_migration_fails(cli, tmp_path):
    (watchlist := tmp_path / "list").write_text(history.WATCHLIST)
    shutil.copy(history.STATE, state := tmp_path / "list.state")
    with closing(sqlite3.connect(state)) as db, db:
        db.execute("UPDATE reports SET papers = x'00' WHERE number = 9")
    before = state.read_bytes()
    status, _, err = cli("watch", watchlist)
    assert status == 1
    assert "is damaged" in err
    assert state.read_bytes() == before


def test_released_state_is_not_new_and_takes_a_late_paper_of_its_last_days(watch, upstream):
    late = upstream.add(Invented("biorxiv", day=june(13)))  # Format 1 had closed that day.
    report = watch()
    assert late.id in changes(report)
    assert "new state" not in report


def test_query_that_is_edited_on_upgrading_takes_over_the_released_gap(watch, tmp_path):
    (tmp_path / "watchlist.txt").write_text("organoid OR newt\n")
    assert changes(watch()) == {history.IN_THE_GAP.id: "new"}


@pytest.mark.parametrize("state", history.LATER_STATES, ids=lambda path: path.name)
def test_later_state_goes_on_and_gives_its_reports_again(watch, cli, tmp_path, state):
    shutil.copy(state, tmp_path / "watchlist.txt.state")
    assert changes(watch()) == {history.IN_THE_GAP.id: "new"}
    _, page, _ = cli("report", tmp_path / "watchlist.txt", "--number", 1, "--format", "html")
    assert history.EPRINT.key in page
    assert "new state" in page


def test_every_report_of_format_2_comes_out_as_it_does_from_format_3(cli):
    def reports_of(state):
        numbers = range(1, len(history.RUN_DAYS) + 1)
        return [json.loads(cli("report", "-", "--state", state, "--number", n)[1]) for n in numbers]

    migrated, written = map(reports_of, history.LATER_STATES)
    codes = {detail["code"] for report in migrated for detail in report["warning_details"]}
    assert codes == {"new_state", "provisional", "withdrawn", "source_failed"}
    assert migrated[:-1] == written[:-1]
    assert written[-1]["warning_details"].pop() == {"code": "lookup_failed", "about": "pubmed"}
    del written[-1]["warnings"][-1]  # Format 2's release looked nothing up.
    assert migrated[-1] == written[-1]


@pytest.mark.parametrize(
    ("kind", "text", "code"),
    [
        ("SOURCE", "source pubmed is incomplete: 1 of 2 hits read", "source_incomplete"),
        ("SOURCE_NOTE", "source pubmed: it ignored part of the query: of", "source_note"),
        ("GAVE_UP", "source pubmed: gave up on 2026-06-01", "gave_up"),
        ("WATCH", "--from only starts a query that is new, so it was not used", "unused_from"),
        ("WATCH", "the state had been read past today, as a wrong clock leaves it", "wrong_clock"),
        ("QUERY", 'quotes are double; 2 papers at hand would match: "a" AND "b"', "suggestion"),
        ("QUERY", "2 papers left out for having SET only in lower case", "query_advice"),
        ("RECORD", 'dropped record PMID:1: missing abstract: "Why it is retracted" url', "dropped_record"),
        ("RECORD", 'record PMID:1 is retracted: "A dropped record of newts" url', "retracted"),
        ("RECORD", 'record PMID:1 has characters that could not be decoded: "It is withdrawn" url', "undecodable_text"),
    ],
)  # fmt: skip
def test_warning_of_format_2_gets_its_code(cli, tmp_path, kind, text, code):
    shutil.copy(history.LATER_STATES[0], state := tmp_path / "list.state")
    with closing(sqlite3.connect(state)) as db, db:
        [packed] = db.execute("SELECT report FROM runs WHERE number = 1").fetchone()
        report = json.loads(zlib.decompress(packed)) | {"warnings": [[kind, text, ""]]}
        db.execute("UPDATE runs SET report = ?", (zlib.compress(json.dumps(report).encode()),))
    report = json.loads(cli("report", tmp_path / "list", "--number", 1)[1])
    assert report["warning_details"] == [{"code": code, "about": None}]


@pytest.mark.parametrize(("next_day", "first_day_read"), [(5, 1), (14, 4)])
def test_migration_opens_no_day_from_before_the_watch_began(
    watch, tmp_path, next_day, first_day_read
):
    with closing(sqlite3.connect(tmp_path / "watchlist.txt.state")) as db, db:
        db.execute("UPDATE history SET next_day = ?, gaps = ''", (str(june(next_day)),))
    queries = json.loads(watch())["queries"]
    assert {query["window_from"] for query in queries} == {str(june(first_day_read))}


@pytest.mark.parametrize(
    "state", [history.STATE, *history.LATER_STATES], ids=lambda path: path.name
)
def test_papers_of_every_format_are_followed_and_explained(watch, cli, upstream, tmp_path, state):
    shutil.copy(state, tmp_path / "watchlist.txt.state")
    retracted = replace(history.ARTICLE, title="RETRACTED: The stomach of the newt")
    upstream.papers[upstream.papers.index(history.ARTICLE)] = retracted
    assert changes(watch()) == {history.IN_THE_GAP.id: "new", retracted.id: "withdrawn"}
    why = cli("why", history.DAILY[0].id, "--watchlist", tmp_path / "watchlist.txt")[1]
    assert f"on {june(9)}, as {history.DAILY[0].id}" in why
