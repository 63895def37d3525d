"""What a process keeps of the days that it has read."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from litcoach._io.clock import Clock
from litcoach._io.store import kept
from litcoach._io.store.sqlite import FILE_NAME, SqliteStore
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, many
from tests.support import WEEK, forget_kept_days, ids, ids_of

FEEDS = {"sources": ["biorxiv", "medrxiv", "arxiv"], "arxiv_date": "announced"}


@pytest.mark.parametrize("read_from", ["the services", "the store"])
def test_later_scan_reads_no_day_from_the_store(scan, upstream, aws, clock, read_from):
    clock.run_at(3)
    papers = [Invented("biorxiv", "Gut"), Invented("arxiv", "The gut of a robot")]
    upstream.add(*papers, *arxiv_filler(date(2026, 5, 18), 30))
    scan(**WEEK, **FEEDS)
    if read_from == "the store":
        forget_kept_days()
        scan(**WEEK, **FEEDS)
    upstream.reset()
    aws.requests.clear()
    assert ids(scan("gut", **WEEK, **FEEDS)) == ids_of(papers)
    assert (aws.requests["s3_get"], upstream.calls) == (0, [])


def test_day_that_has_expired_is_taken_from_the_store_if_another_worker_renewed_it(
    scan, upstream, clock, monkeypatch
):
    clock.set("2026-06-02T12:00")
    upstream.add(first := Invented("biorxiv"))
    scan(sources=["biorxiv"])
    clock.skip(3601)
    upstream.add(late := Invented("biorxiv", "A late organoid"))
    with monkeypatch.context() as other_worker:
        other_worker.setattr(kept, "_memory", SqliteStore(None, Clock()))
        scan(sources=["biorxiv"])
    upstream.reset()
    assert ids(scan(sources=["biorxiv"])) == ids_of([first, late])
    assert upstream.calls == []


@pytest.mark.parametrize("how", ["cache clear", "deleting the folder"])
def test_nothing_outlives_the_cache(scan, cli, upstream, tmp_path, how):
    upstream.add(first := Invented("biorxiv"))
    scan(sources=["biorxiv"])
    upstream.add(late := Invented("biorxiv", "A late organoid"))
    assert ids(scan(sources=["biorxiv"])) == ids_of([first])
    if how == "cache clear":
        cli("cache", "clear")
    else:
        shutil.rmtree(tmp_path / "cache")
    assert ids(scan(sources=["biorxiv"])) == ids_of([first, late])


def test_what_is_kept_is_bounded_in_bytes(scan, upstream, monkeypatch):
    memory = SqliteStore(None, Clock(), max_bytes=10_000)
    monkeypatch.setattr(kept, "_memory", memory)
    papers = [p for day in range(1, 8) for p in many("biorxiv", 20, day=date(2026, 6, day))]
    upstream.add(*papers)
    for _ in range(2):
        assert ids(scan(**WEEK, sources=["biorxiv"])) == ids_of(papers)
    sizes = [size for _key, size in memory.contents()]
    assert 0 < len(sizes) < 7
    assert sum(sizes) <= 10_000


def test_day_that_the_store_never_got_does_not_outlive_a_clear(scan, cli, upstream, tmp_path):
    upstream.add(Invented("biorxiv"))
    scan(sources=["biorxiv"])
    with closing(sqlite3.connect(tmp_path / "cache" / FILE_NAME)) as connection, connection:
        connection.execute("DELETE FROM blobs")
    cli("cache", "clear")
    assert scan(sources=["biorxiv"])["sources"]["biorxiv"]["requests"]
