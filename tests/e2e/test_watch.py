"""`litcoach watch`: every paper once, whatever goes wrong between."""

import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import date

import feedparser
import pytest

from litcoach._watch.state_file import open_state
from tests.e2e.watching import changes, day
from tests.fake import Invented
from tests.fake.papers import MONDAY, Author
from tests.support import SOURCES, ids_of, wait_until, warned


def test_first_run_reads_a_week_and_the_next_only_what_is_new(watch, upstream):
    both, early = Invented("biorxiv", abstract="Of the gut."), Invented("pubmed", day=day(0))
    upstream.add(both, early)
    report = watch(8)
    assert list(report) == [
        "status",
        "papers",
        "warnings",
        "warning_details",
        "retryable",
        "queries",
    ]
    assert [(p["id"], p["queries"], p["matched_keywords"], len(p)) for p in report["papers"]] == [
        (both.id, ["organoid", "gut"], ["organoid", "gut"], 13)
    ]
    assert report["queries"][1] == {
        "query": "gut",
        "count": 1,
        "window_from": "2026-06-01",
        "window_to": "2026-06-07",
    }
    late = upstream.add(Invented("medrxiv", day=day(7)))  # into a day that was still filling
    assert changes(watch(9)) == {late.id: "new"}
    assert changes(watch(15)) == {}


def test_new_published_and_withdrawn(watch, upstream):
    text = Author().text(80)
    preprint, article, kept = (
        Invented("biorxiv", "Organoids aloft", text),
        Invented("pubmed"),
        Invented("medrxiv"),
    )
    upstream.add(preprint, article, kept)
    watch(8)
    journal = Invented("pubmed", "Growing an organoid far from home", text, day(9))
    notice = Invented("medrxiv", f"WITHDRAWN: {kept.title}", day=day(10), key=kept.key, version=2)
    revision = Invented(
        "biorxiv", "Organoids, retitled", text, day(10), key=preprint.key, version=2
    )
    upstream.add(
        journal, notice, revision, Invented("arxiv", article.title, article.abstract, day(9))
    )
    report = watch(15)
    assert changes(report) == {journal.id: "published", kept.id: "withdrawn"}
    assert [v["server"] for v in report["papers"][1]["also_versions"]] == ["biorxiv"]
    upstream.add(Invented("medrxiv", notice.title, day=day(16), key=kept.key, version=3))
    upstream.add(Invented("pubmed", "Organoids, another copy", day=day(16), doi=preprint.key))
    assert changes(watch(22)) == {}


def test_outage_is_made_up_even_for_a_querys_first_days(watch, upstream):
    paper = upstream.add(Invented("pubmed"))
    upstream.fail("pubmed", 503)
    assert warned(watch(8, "--strict", status=3), "source pubmed failed")
    upstream.reset()
    report = watch(40)
    assert report["status"] == "ok"
    assert changes(report) == {paper.id: "new"}


def test_gap_outlasts_a_run_that_reads_new_days_but_fails_on_the_gap(watch, upstream):
    in_gap = upstream.add(Invented("biorxiv", day=day(2)))
    new = upstream.add(Invented("biorxiv", day=day(20)))
    upstream.fail("biorxiv", 404, when=lambda call: "06-02" in call.target)
    upstream.fail("europepmc", 403)
    assert changes(watch(15, "--from", day(1))) == {}
    assert changes(watch(22)) == {new.id: "new"}
    upstream.reset()
    assert changes(watch(29)) == {in_gap.id: "new"}


def test_run_in_which_most_sources_fail_reports_nothing_and_loses_nothing(watch, upstream):
    paper = upstream.add(Invented("arxiv"))
    for target in (*SOURCES[:3], "europepmc"):
        upstream.fail(target, 403)
    assert watch(8, status=1)["error"]["code"] == "sources_failed"
    upstream.reset()
    assert changes(watch(30)) == {paper.id: "new"}


def test_lost_report_loses_no_paper_even_weeks_later(watch, upstream, tmp_path):
    paper = upstream.add(Invented("biorxiv"))
    error = watch(8, "--output", tmp_path / "absent/page", status=1)["error"]
    assert error["code"] == "output_failed"
    assert "cannot write" in error["message"]
    assert changes(watch(30)) == {paper.id: "new"}


def test_dry_run_leaves_the_state_alone(watch, upstream, state):
    upstream.add(Invented("biorxiv"), second := Invented("biorxiv", day=day(9)))
    assert len(watch(8, "--dry-run")["papers"]) == 1
    assert not state.exists()
    watch(8)
    before = state.read_bytes()
    assert changes(watch(15, "--dry-run")) == {second.id: "new"}
    assert state.read_bytes() == before


def test_edited_added_and_removed_queries(watch, upstream, queries):
    seen, missed = (
        Invented("biorxiv", "Organoid newts", day=day(7)),
        Invented("biorxiv", "Newts", day=day(7)),
    )
    upstream.add(
        seen,
        missed,
        Invented("biorxiv", "Newts before the watch", day=day(0)),
        away := Invented("biorxiv", "Gut", day=day(12)),
    )
    watch(8)
    queries.write_text("organoid OR newt\n")
    assert changes(watch(13)) == {missed.id: "new"}
    queries.write_text("  gut  # back again\n")
    assert changes(watch(40)) == {away.id: "new"}


def test_history_belongs_to_the_categories_too(watch, upstream):
    paper = upstream.add(Invented("arxiv"))
    assert changes(watch(8, "--categories", "q-bio")) == {}
    assert changes(watch(8)) == {paper.id: "new"}


def test_dropped_record_is_warned_of_once_and_reported_when_completed(watch, upstream):
    paper = upstream.add(Invented("pubmed", abstract="", day=day(7)))
    assert warned(watch(8), "dropped record", paper.id)
    assert not warned(watch(8), "dropped record")
    paper.abstract = "Now it has one."
    assert changes(watch(9)) == {paper.id: "new"}


def test_feed_keeps_the_last_runs_entries_under_the_same_ids(watch, upstream):
    upstream.add(Invented("biorxiv"), Invented("biorxiv", day=day(9)))
    first, second, third = (
        feedparser.parse(watch(today, "--format", "atom")).entries for today in (8, 15, 22)
    )
    assert [len(first), len(second)] == [1, 2]
    assert [(e.id, e.updated) for e in third] == [(e.id, e.updated) for e in (second[0], first[0])]


def from_a_newer_version(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("damage", "told"),
    [
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"junk" * 999), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"2026-06-08", b"2026-06-0?")), "damaged"),
        (from_a_newer_version, "newer litcoach"),
    ],
)  # fmt: skip
def test_damaged_or_newer_state_stops_the_run_and_is_left(watch, upstream, state, damage, told):
    watch(8)
    damage(state)
    before = state.read_bytes()
    upstream.reset()
    error = watch(15, status=1)["error"]
    assert error["code"] == "state_unusable"
    assert told in error["message"]
    assert state.read_bytes() == before
    assert upstream.calls == []


def test_two_runs_do_not_share_a_state(watch, state):
    with open_state(state):
        error = watch(8, status=1)["error"]
    assert error["code"] == "state_in_use"
    assert "another run is using" in error["message"]
    assert watch(8)["status"] == "ok"


def test_report_that_is_being_read_does_not_stop_a_run(watch, state):
    watch(8, "--sources", "pubmed")
    with open_state(state, as_copy=True):
        assert watch(9, "--sources", "pubmed")["status"] == "ok"


def test_error_is_json_only_in_the_formats_that_give_errors_so(watch, state):
    with open_state(state):
        assert json.loads(watch(8, "--format", "json", status=1))["status"] == "error"
        assert json.loads(watch(8, "--format", "text", status=1))["status"] == "error"
        assert watch(8, "--format", "csv", status=1) == ""


@pytest.mark.parametrize("name", ["absent/state", "long" * 100, "."], ids=lambda name: name[:12])
def test_state_that_cannot_be_opened_is_an_error_as_json(watch, tmp_path, name):
    assert watch(8, "--state", tmp_path / name, status=1)["error"]["code"] == "state_unusable"


@pytest.mark.parametrize("flags", [("--output", "STATE"), ("--output", "LIST"), ("--to", "soon")])
def test_flags_that_would_do_harm_are_refused(watch, state, queries, flags):
    watch(8, *({"STATE": state, "LIST": queries}.get(flag, flag) for flag in flags), status=2)
    assert not state.exists()
    assert queries.read_text() == "organoid\ngut\n"


def command(queries, *flags):
    window = ["--from", "2026-06-01", "--to", "2026-06-01", "--sources", "biorxiv"]
    return [sys.executable, "-m", "litcoach", "watch", queries, *window, *flags]


def test_kill_at_any_moment_loses_no_paper(upstream, queries, state, tmp_path):
    author, chance = Author(), random.Random(1)
    upstream.add(*(papers := [author.paper("biorxiv", MONDAY, "gut") for _ in range(400)]))
    for attempt in range(8):
        state.unlink(missing_ok=True)
        report = tmp_path / f"report{attempt}"
        with subprocess.Popen(command(queries, "--output", report)) as run:
            # Half are killed while the state is being saved, and half before.
            wait_until((report if attempt % 2 else state).exists)
            time.sleep(chance.random() * 0.15)
            run.kill()
        first = json.loads(report.read_text())["papers"] if report.exists() else []
        second = json.loads(subprocess.check_output(command(queries)))["papers"]
        assert {paper["id"] for paper in first + second} == ids_of(papers)
        assert len(second) in (0, len(papers))


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the size of files")
@pytest.mark.parametrize("flags", [(), ("--output", "/dev/stdout")])
def test_state_that_cannot_grow_stays_whole(upstream, queries, flags):
    import resource

    author = Author()
    upstream.add(*(author.paper("biorxiv", date(2026, 6, 1), "gut") for _ in range(200)))
    full = subprocess.run(
        command(queries, *flags),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000,) * 2),
    )
    assert full.returncode == 1
    assert "cannot write" in full.stderr
    assert "Traceback" not in full.stderr
    assert len(json.loads(full.stdout)["papers"]) == 200  # No second document follows the report.
    assert len(json.loads(subprocess.check_output(command(queries)))["papers"]) == 200
