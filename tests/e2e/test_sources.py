"""The source contract: one registration, a result for each query, and nothing left open."""

import gc
import json
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

import litcoach
from litcoach._api.answers import answer
from litcoach._io.http import Http
from litcoach._sources.registry import SOURCES as REGISTERED
from tests.entry_points import ENTRY_POINTS
from tests.example_source import PONDRXIV
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, one_of_each
from tests.handlers import Context, handler
from tests.support import DAY_FLAGS, ROOT, SOURCES, WEEK, ids, ids_of, warned


@pytest.fixture
def pond(upstream, monkeypatch):
    monkeypatch.setitem(REGISTERED, "pondrxiv", PONDRXIV)
    monkeypatch.setenv("LITCOACH_PONDRXIV_URL", f"{upstream.url}/pondrxiv")
    return upstream.add(Invented("pondrxiv", "Organoids of newts"))


def test_one_registration_is_enough(pond, upstream, scan, cli):
    upstream.add(twin := Invented("arxiv", pond.title))
    [record] = scan(sources=["all"])["records"]
    assert record["id"] == pond.id
    assert record["also_versions"][0]["url"] == f"https://arxiv.org/abs/{twin.key}"
    assert list(scan(sources=["pondrxiv"])["sources"]) == ["pondrxiv"]
    assert (
        "howpublished = {pondRxiv}"
        in cli("scan", "organoid", *DAY_FLAGS, "--sources=all", "--format", "bibtex")[1]
    )
    assert "ok    pondrxiv" in cli("doctor")[1]
    assert "pondrxiv" in cli("schema", "request")[1]


@pytest.mark.parametrize("entry_point", ENTRY_POINTS, ids=lambda call: call.__name__)
def test_new_source_is_searched_only_by_those_who_ask(request, pond, upstream, entry_point):
    usual = upstream.add(Invented("pubmed"))
    assert ids(entry_point(request.getfixturevalue, "organoid", {})) == {usual.id}
    assert upstream.calls_to("pondrxiv") == []
    everywhere = entry_point(request.getfixturevalue, "organoid", {"sources": ["all"]})
    assert ids(everywhere) == {usual.id, pond.id}


def test_new_source_leaves_a_parallel_of_four_and_a_watch_as_they_were(
    pond, runtime, event, watch, monkeypatch
):
    assert watch(8)["papers"] == []
    responses = []
    for source in SOURCES:
        monkeypatch.setenv("LITCOACH_SOURCE", source)
        responses.append(handler("source")(event(), Context(), runtime))
    merged = handler("merge")({"request": event(), "responses": responses}, Context(), runtime)
    assert (merged["status"], tuple(merged["sources"])) == ("ok", SOURCES)


def test_architecture_page_quotes_the_example_as_it_is():
    source = (ROOT / "tests/example_source.py").read_text()
    assert source[source.index("ADDRESS =") :] in (ROOT / "docs/architecture.md").read_text()


def test_only_the_sources_named_are_asked(scan, upstream):
    upstream.add(*one_of_each())
    response = scan(sources=["PubMed", "medrxiv"])
    assert list(response["sources"]) == ["medrxiv", "pubmed"]
    assert {call.source for call in upstream.calls} == {"medrxiv", "pubmed"}
    upstream.fail("pubmed", 403)
    assert scan("gut", sources=["pubmed", "medrxiv"])["status"] == "partial"
    assert scan("gut", sources=["pubmed"])["error"]["code"] == "sources_failed"


@pytest.mark.parametrize("part", ["settled_at", "find"])
def test_crash_in_a_source_is_logged_and_named(scan, monkeypatch, caplog, part):
    monkeypatch.setitem(
        REGISTERED, "arxiv", replace(REGISTERED["arxiv"], **{part: lambda *_: 1 / 0})
    )
    assert warned(scan(), "source arxiv failed: internal error (ZeroDivisionError)")
    assert "source arxiv crashed" in caplog.text


def test_hanging_day_starves_no_query_of_a_batch(batch, upstream, clock, monkeypatch):
    words = [f"topic{letter}" for letter in "bcdfghjk"]
    upstream.add(
        *(
            Invented("biorxiv", abstract=word, day=date(2026, 6, d))
            for word in words
            for d in range(1, 8)
        )
    )
    batch(words[0], window_to="2026-06-06", sources=["biorxiv"])
    clock.run_at(4)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "20")
    upstream.fail("biorxiv", "hang")
    assert [
        len(response["records"]) for response in batch(*words, **WEEK, sources=["biorxiv"])
    ] == [7] * 8


@pytest.mark.parametrize("source", ["pubmed", "arxiv"])
def test_cached_query_is_served_when_the_others_fail(batch, scan, upstream, source):
    paper = upstream.add(Invented(source))
    scan()
    for target in (source, "datacite"):
        upstream.fail(target, 503)
    *failed, cached = batch("gut", "bee", "newt", "organoid")
    assert {response["sources"][source]["status"] for response in failed} == {"failed"}
    assert cached["status"] == "ok"
    assert ids(cached) == {paper.id}


@pytest.mark.skipif(sys.platform != "linux", reason="it counts /proc/self/fd")
def test_scans_leave_no_file_open(upstream, event):
    upstream.add(*one_of_each())
    litcoach.scan(event())
    gc.disable()
    try:
        before = len(list(Path("/proc/self/fd").iterdir()))
        assert {litcoach.scan(event())["status"] for _ in range(50)} == {"ok"}
        assert len(list(Path("/proc/self/fd").iterdir())) <= before
    finally:
        gc.enable()


def test_transport_is_passed_in_and_closed(runtime, event):
    class Recording(Http):
        def close(self):
            closed.append(len(self._pools))
            super().close()

    closed = []
    answer(event(), replace(runtime, new_http=Recording))
    assert closed == [1]


CHANGES = [
    {"query": "gut"}, {"query": "ORGANOID"}, {"window_from": "2026-06-02"}, {"window_to": "2026-06-02"},
    {"arxiv_categories": ["q-bio"]}, {"format": "text"}, {"dedupe": "thorough"}, {"pubmed_date": "published"},
    {"arxiv_date": "announced"}, {"sources": ["arxiv"]}, {"details": True}, {"max_inline_bytes": 9},
    {"deadline_seconds": 0},  # It is refused. A deadline that is met changes no record.
    {"keep_incomplete": True},
]  # fmt: skip


def test_every_field_is_changed_below(cli):
    assert {name for change in CHANGES for name in change} == set(
        json.loads(cli("schema", "request")[1])["properties"]
    )


@pytest.mark.parametrize("change", CHANGES, ids=str)
def test_changed_field_gives_warm_what_it_gives_cold(scan, cli, upstream, change):
    def outcome(**more):
        response = scan(**{"window_to": "2026-06-03"} | more)
        return (
            response
            if isinstance(response, str)
            else response.get("records")
            or response.get("record_count")
            or response["error"]["code"]
        )

    same = "Organoids were grown in orbit for twelve weeks and compared with controls."
    for day in (date(2026, 5, 29), date(2026, 6, 1), date(2026, 6, 3)):
        upstream.add(
            *(
                Invented(s, day=day, published=date(2026, 6, 2))
                for s in ("biorxiv", "pubmed", "arxiv")
            )
        )
    upstream.add(
        Invented("arxiv", "Gut", same, categories=("q-bio.TO",)),
        Invented("medrxiv", "Aloft", same),
        Invented("pubmed", abstract=""),
        *arxiv_filler(),
    )
    first, warm = outcome(), outcome(**change)
    cli("cache", "clear")
    assert first != warm == outcome(**change)


def test_cache_of_0_1_is_a_miss(scan, upstream, monkeypatch):
    upstream.add(*(papers := one_of_each()))
    with monkeypatch.context() as patch:
        patch.setattr("litcoach._io.store.cache.FORMAT", 1)
        scan()
    upstream.reset()
    assert ids(scan()) == ids_of(papers)
    assert {call.source for call in upstream.calls} == {paper.source for paper in papers}
