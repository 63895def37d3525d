"""What users have built on a release, or stored with one, goes on working."""

import json
import shutil
import sqlite3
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


def test_state_of_format_2_goes_on_and_gives_its_reports_again(watch, cli, tmp_path):
    shutil.copy(history.STATE_2, tmp_path / "watchlist.txt.state")
    assert changes(watch()) == {history.IN_THE_GAP.id: "new"}
    _, page, _ = cli("report", tmp_path / "watchlist.txt", "--number", 1, "--format", "html")
    assert history.EPRINT.key in page
    assert "new state" in page
