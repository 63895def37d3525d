"""The package's own functions, on the real clock."""

import json
import logging
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

import litcoach
from tests.fake import Invented
from tests.fake.papers import one_of_each
from tests.support import DAY, DAY_FLAGS, ROOT, ids, ids_of

JUNE_1 = {"window_from": date(2026, 6, 1), "window_to": date(2026, 6, 1)}


def test_keywords_dates_and_progress(upstream, event):
    upstream.add(*(papers := one_of_each()))
    shares = {}
    response = litcoach.scan(
        query="organoid", **JUNE_1, arxiv_date="submitted", progress=shares.__setitem__
    )
    assert ids(response) == ids_of(papers)
    assert shares == {paper.source: 1 for paper in papers}
    assert litcoach.scan(request=event(**JUNE_1))["records"] == response["records"]


def test_last_ends_yesterday(upstream):
    today = datetime.now(UTC).date()
    papers = [Invented("biorxiv", day=today - timedelta(age)) for age in range(4)]
    upstream.add(*papers)
    assert ids(litcoach.scan(query="organoid", last="2d", sources=("biorxiv",))) == ids_of(
        papers[1:3]
    )


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"last": "soon"}, "last"), ({}, "last"), ({"last": "7d", **JUNE_1}, "last"), ({"last": "7d", "qeury": "x"}, "qeury"),
        (JUNE_1 | {"window_to": datetime(2026, 6, 1, tzinfo=UTC)}, "window_to"), ({"request": {}}, "query"),
    ],
)  # fmt: skip
def test_bad_keywords_are_returned_as_errors(arguments, field):
    assert field in litcoach.scan(query="gut", **arguments)["error"]["fields"]


def test_batch_takes_and_gives_what_the_state_machine_does(upstream, watchlist):
    paper = upstream.add(Invented("biorxiv"))
    good, bad, odd = litcoach.batch(watchlist("organoid", "a AND", 5, sources=["biorxiv"]))[
        "results"
    ]
    assert good["query"] == "organoid"
    assert ids(good["response"]) == {paper.id}
    assert [(r["query"], r["response"]["error"]["fields"]) for r in (bad, odd)] == [
        ("a AND", ["query"]),
        ("5", ["query"]),
    ]
    assert litcoach.batch(queries=[], **JUNE_1)["error"]["fields"] == ["queries"]


def test_export(upstream, cli):
    upstream.add(Invented("pubmed"))
    records = litcoach.scan(query="organoid", **JUNE_1, sources=["pubmed"], details=True)["records"]
    printed = cli(
        "scan", "organoid", "--from", "2026-06-01", "--to", "2026-06-01", "--format", "bibtex"
    )[1]
    assert litcoach.export(records, "bibtex") == printed
    with pytest.raises(ValueError, match="one of json"):
        litcoach.export(records, "docx")
    with pytest.raises(ValueError, match="record 0: id is required"):
        litcoach.export([{}], "csv")


def test_dedupe_of_two_scans_gives_what_one_scan_does(scan, upstream):
    upstream.add(
        Invented("arxiv", "Organoids aloft"),
        Invented("biorxiv", "Organoids aloft", doi="10.5555/a"),
        Invented("pubmed", day=date(2026, 6, 2), doi="10.5555/a"),
    )
    old, new, both = (
        scan(window_from=f"2026-06-0{a}", window_to=f"2026-06-0{b}", details=True)["records"]
        for a, b in ("11", "22", "12")
    )
    assert litcoach.dedupe(old + new) == both
    assert len(both[0]["details"]["merged"]) == 2


def test_debug_log_tells_requests_and_cache_hits_and_no_key(scan, upstream, caplog, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "hush")
    caplog.set_level(logging.DEBUG, "litcoach")
    upstream.add(*one_of_each())
    scan()
    scan()
    assert caplog.text.count("request: ") == len(upstream.calls)
    assert caplog.text.count("cache hit: ") == 4
    assert "hush" not in caplog.text


def test_types():
    """Each `type: ignore` there must be needed, so it also shows what mypy catches."""
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--cache-dir",
        ROOT / ".mypy_cache",
        "tests/typed_usage.py",
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_unique_batch_is_the_commands_and_a_bad_query_costs_only_itself(cli, saved, upstream):
    upstream.add(Invented("biorxiv", abstract="Gut."), Invented("biorxiv"))
    scope = {**DAY, "sources": ["biorxiv"]}
    printed = json.loads(
        cli("batch", saved("organoid\ngut"), *DAY_FLAGS, "--sources", "biorxiv", "--unique")[1]
    )
    assert litcoach.batch(queries=["organoid", "gut"], unique=True, **scope) == printed

    found = litcoach.batch(queries=["organoid", "a, b", "gut", 7], unique=True, **scope)
    assert (found["status"], found["papers"]) == ("partial", printed["papers"])
    assert ["error" in query for query in found["queries"]] == [False, True, False, True]
    assert found["queries"][1]["suggestions"][0]["query"] == "a OR b"
    assert litcoach.batch(queries=["a, b"], unique=True, **scope)["error"]["fields"] == ["queries"]


def test_unique_batch_that_is_too_large_goes_to_a_file(cli, saved, upstream):
    upstream.add(Invented("biorxiv"))
    flags = (*DAY_FLAGS, "--sources", "biorxiv", "--unique", "--max-inline-bytes", 1)
    pointers = [
        json.loads(cli("batch", saved("organoid"), *flags)[1]),
        litcoach.batch(
            queries=["organoid"], unique=True, max_inline_bytes=1, sources=["biorxiv"], **DAY
        ),
    ]
    for pointer in pointers:
        assert (
            len(json.loads(Path(pointer["result_path"]).read_text())["papers"])
            == pointer["record_count"]
            == 1
        )
