"""The cache, the leases and the rate limits that workers share."""

import json
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from litcoach._io.store.cache import cache_key
from litcoach._io.store.gate import Gate
from litcoach._io.store.sqlite import FILE_NAME
from litcoach._sources.client import Client
from litcoach._sources.pubmed import efetch
from tests.fake import Invented, Upstream
from tests.fake.papers import many, one_of_each
from tests.support import WEEK, forget_kept_days, ids, ids_of, wait_until


@pytest.fixture
def database(tmp_path):
    return tmp_path / "cache" / FILE_NAME


def test_repeated_scan_costs_nothing_for_an_hour(scan, upstream, clock):
    upstream.add(*one_of_each())
    first = scan()
    upstream.reset()
    again = scan()
    assert again["records"] == first["records"]
    assert upstream.calls == []
    assert all(report["cache_hits"] for report in again["sources"].values())
    clock.skip(3601)
    scan()
    assert {call.source for call in upstream.calls} == {"pubmed", "arxiv"}


def test_another_query_reuses_the_preprints_only(scan, upstream):
    upstream.add(*(papers := [Invented(s, "Gut") for s in ("biorxiv", "arxiv")]))
    scan()
    upstream.reset()
    assert len(scan("gut")["records"][0]["also_versions"]) == len(papers) - 1
    assert {call.source for call in upstream.calls} == {"pubmed", "arxiv"}


@pytest.mark.parametrize(
    ("fetched_on", "hours_later", "is_refetched"),
    [
        ("06-03", 0.5, False),
        ("06-03", 2, True),
        ("06-03", 100, True),
        ("06-04", 23, False),
        ("06-04", 25, True),
        ("06-11", 100, False),
        ("06-11", 169, True),
    ],
)
def test_a_days_life_depends_on_its_age_when_fetched(
    scan, upstream, clock, fetched_on, hours_later, is_refetched
):
    upstream.add(Invented("biorxiv"))
    clock.set(f"2026-{fetched_on}T12:00")
    scan()
    clock.skip(hours_later * 3600)
    assert bool(scan()["sources"]["biorxiv"]["requests"]) == is_refetched


def test_entry_from_another_address_is_a_miss(scan, upstream, monkeypatch):
    upstream.add(*one_of_each())
    scan()
    with Upstream() as other:
        for name, url in other.env.items():
            monkeypatch.setenv(name, url)
        assert scan()["records"] == []


def test_scan_cut_by_its_deadline_keeps_its_whole_days_only(scan, upstream, clock, monkeypatch):
    clock.run_at(5)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "20")
    upstream.add(*(papers := many("biorxiv", 5) + many("biorxiv", 150, day=date(2026, 6, 2))))
    upstream.fail("biorxiv", "hang", when=lambda call: not call.target.endswith("/0/json"))
    assert scan(window_to="2026-06-02")["sources"]["biorxiv"]["status"] == "partial"
    upstream.reset()
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "3000")
    assert ids(scan(window_to="2026-06-02")) == ids_of(papers)
    assert {call.target.split("/")[4] for call in upstream.calls_to("biorxiv")} == {"2026-06-02"}


def test_workers_share_one_download_and_stay_within_the_in_flight_limits(scan, upstream, clock):
    clock.run_at(3)  # or a busy machine could let a live worker's lease lapse
    upstream.latency = 0.02
    upstream.add(*(p for day in range(1, 8) for p in many("biorxiv", 110, day=date(2026, 6, day))))
    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(lambda n: scan(f"organoid OR word{n}", **WEEK), range(6)))
    assert [len(response["records"]) for response in responses] == [770] * 6
    assert len(upstream.calls_to("biorxiv")) == 14
    assert upstream.most_in_flight["biorxiv"] <= 4
    assert upstream.most_in_flight["arxiv"] == 1


def test_waiting_workers_share_an_outage_instead_of_repeating_it(scan, upstream, clock):
    clock.run_at(3)
    upstream.latency = 0.05
    upstream.fail("biorxiv", 503)
    with ThreadPoolExecutor(5) as pool:
        responses = list(pool.map(lambda _: scan(), range(5)))
    assert all("HTTP 503" in response["sources"]["biorxiv"]["cause"] for response in responses)
    assert len(upstream.calls_to("biorxiv")) == 6


def test_separate_processes_break_no_rate_limit(upstream, clock, spawn, event):
    clock.run_at(1)
    upstream.enforces_limits = True
    upstream.add(*one_of_each())
    workers = [spawn(event(f"organoid OR word{number}")) for number in range(3)]
    assert [len(json.load(worker.stdout)["records"]) for worker in workers] == [4] * 3
    assert dict(upstream.refused) == {}
    assert len(upstream.calls_to("biorxiv")) == 1


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_killed_or_frozen_holder_does_not_block_the_others(
    scan, upstream, clock, spawn, event, fate
):
    upstream.add(*(papers := one_of_each()))
    for source in ("biorxiv", "medrxiv", "pubmed", "arxiv"):
        upstream.fail(source, "hang", times=1)
    holder = spawn(event())
    wait_until(lambda: len(upstream.calls) == 4)
    holder.send_signal(fate)
    clock.skip(time.time() - clock.now())
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


def damage_blobs(database):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE blobs SET value = substr(value, 1, size - 3)")


def swap_blobs(database):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            "UPDATE blobs SET value = (SELECT value FROM blobs ORDER BY rowid LIMIT 1)"
        )


def refuse_writes(database):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("DELETE FROM blobs")
        connection.execute(
            "CREATE TRIGGER full BEFORE INSERT ON blobs BEGIN SELECT RAISE(FAIL, 'full'); END"
        )


def replace_with(make):
    def damage(database):
        for path in database.parent.iterdir():
            path.unlink()
        make(database)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        damage_blobs,
        swap_blobs,
        refuse_writes,
        replace_with(Path.mkdir),
        replace_with(lambda p: p.write_text("junk" * 999)),
    ],
)
def test_damaged_store_costs_no_paper(scan, upstream, database, damage):
    upstream.add(*one_of_each())
    sound = scan()
    damage(database)
    forget_kept_days()
    response = scan()
    assert response["status"] == "ok"
    assert response["records"] == sound["records"]


def test_corrupt_file_is_logged_and_replaced(scan, upstream, database, caplog):
    database.parent.mkdir()
    database.write_text("junk" * 999)
    scan()
    assert "the store cannot" in caplog.text
    caplog.clear()
    scan()
    assert caplog.text == ""


def test_locked_store_costs_no_paper(scan, upstream, database, monkeypatch, clock):
    clock.run_at(1)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "8")
    upstream.add(*(papers := one_of_each()))
    scan("gut")
    with closing(sqlite3.connect(database)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        assert ids(scan()) == ids_of(papers)


@pytest.mark.parametrize(
    ("is_contended", "is_short_of_time", "fetches"),
    [(False, False, 2), (True, False, 1), (True, True, 4)],
)
def test_batches_are_full_only_while_pubmeds_rate_is_contended_and_there_is_time(
    scan, upstream, monkeypatch, is_contended, is_short_of_time, fetches
):
    upstream.add(*(papers := many("pubmed", 200)))
    monkeypatch.setattr(Client, "is_rate_contended", is_contended)
    if is_short_of_time:
        monkeypatch.setattr(efetch, "_SHORT_OF_TIME_SECONDS", 10_000)
    assert ids(scan(sources=["pubmed"])) == ids_of(papers)
    assert sum("efetch" in call.target for call in upstream.calls) == fetches


def test_worker_whose_first_request_waits_for_anothers_fetches_full_batches(
    scan, upstream, runtime
):
    upstream.add(*(papers := many("pubmed", 200)))
    url = upstream.env["LITCOACH_PUBMED_URL"]
    with runtime.session() as other:
        gate = Gate(
            other.store, other.deadline, f"limit/{cache_key('pubmed', url, None)}", seats=None
        )
        gate.pause(url, 100)
    assert ids(scan(sources=["pubmed"])) == ids_of(papers)
    assert len(upstream.calls_to("efetch")) == 1
