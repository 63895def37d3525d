"""Each costs at most one record or one source, and earns a warning."""

import gzip
import json
import resource
import sys
from functools import partial
from itertools import count

import pytest

from tests.fake import Invented, Upstream, wire
from tests.fake.faults import Reply, edit_json
from tests.fake.papers import many, one_of_each
from tests.support import SOURCES, WEEK, ids, ids_of, warned

ENTITIES = '<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><a>&b;</a>'


def bomb(_):
    return Reply(200, gzip.compress(bytes(2**20)) * 2000, {"Content-Encoding": "gzip"})


@pytest.mark.parametrize(
    ("target", "fault", "told"),
    [
        ("arxiv", lambda _: ENTITIES, "entities"),
        ("efetch", lambda _: ENTITIES.encode("utf-16"), "entities"),
        ("arxiv", bomb, "over the limit of 16 MiB"),
        ("biorxiv", bomb, "over the limit of 4 MiB"),
        ("arxiv", lambda _: "<a/>" * 1_000_000, "600,000 nodes"),
        ("esearch", lambda _: "[]," * 400_000, "600,000 nodes"),
        (
            "biorxiv",
            lambda _: wire.details_page({"status": "ok", "total": 9}, [1] * 3000),
            "2,000 records",
        ),
        ("medrxiv", lambda _: '{"a":' * 100 + "1" + "}" * 100, "nested"),
        ("medrxiv", lambda _: "[" * 100_000, "nested"),
        ("arxiv", lambda _: Reply(200, b"junk", {"Content-Encoding": "gzip"}), "compression"),
        ("biorxiv", lambda _: '{"messages": 1, "collection": "x"}', "unknown reply"),
        ("esearch", lambda _: '{"esearchresult": {"count": [], "idlist": 2}}', "error"),
    ],
)
def test_costs_only_its_source(scan, upstream, target, fault, told):
    upstream.add(*one_of_each())
    upstream.fail(target, fault)
    for stand_in in ("europepmc", "datacite"):
        upstream.fail(stand_in, 403)
    response = scan()
    assert len(response["records"]) == 3
    assert warned(response, "failed", told)


def test_redirect_to_another_host_is_not_followed(scan, upstream):
    with Upstream() as other:
        upstream.fail("esearch", lambda _: Reply(307, "", {"Location": f"{other.url}/europepmc"}))
        assert warned(scan(), "source pubmed failed", "another host")
        assert other.calls == []


@pytest.mark.parametrize("endpoint", ["esearch", "efetch"])
def test_address_that_ncbi_has_blocked_is_told_whom_to_write_to(scan, upstream, endpoint):
    upstream.add(Invented("pubmed"))
    page = {"Location": "https://misuse.ncbi.nlm.nih.gov/error/abuse.shtml"}
    upstream.fail(endpoint, lambda _: Reply(302, "", page))
    response = scan()
    assert warned(response, "source pubmed failed", "blocked", "info@ncbi.nlm.nih.gov")
    assert not response["retryable"]


def test_endless_paging_stops(scan, upstream):
    numbers = count()

    def fresh_rows(page):
        row = {"doi": f"10.1101/{next(numbers)}", "title": "Bees", "abstract": "Hum."}
        page.update(messages=[{"status": "ok", "total": 10**9}], collection=[row])

    upstream.fail("biorxiv", edit_json(fresh_rows))
    assert warned(scan(), "biorxiv", "over 100 pages")
    assert len(upstream.calls_to("biorxiv")) == 200


def test_server_that_ignores_the_cursor_is_noticed(scan, upstream):
    rows = [{"doi": f"10.1101/{n}", "title": "Bees", "abstract": "Hum."} for n in range(2)]
    upstream.fail(
        "biorxiv",
        edit_json(lambda p: p.update(messages=[{"status": "ok", "total": 4}], collection=rows)),
    )
    assert warned(scan(), "biorxiv", "same page came twice")


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("damage", ["invalid UTF-8", "lone surrogate"])
def test_undecodable_text_costs_a_character(scan, upstream, source, damage):
    surrogate = b"\\ud800" if source in SOURCES[:2] else b"&#xD800;"
    bad = b"\xff" if damage == "invalid UTF-8" else surrogate
    damaged, sound = Invented(source, "Organoid HERE"), Invented(source)
    upstream.add(damaged, sound)
    upstream.fail(source, lambda body: body.encode().replace(b"HERE", bad))
    response = scan()
    assert {r["id"]: r["title"] for r in response["records"]} == {
        damaged.id: "Organoid \ufffd",
        sound.id: sound.title,
    }
    assert warned(response, damaged.id, "could not be decoded")


@pytest.mark.parametrize(
    "fields",
    [
        {"title": 5},
        {"abstract": ["x"]},
        {"abstract": None},
        {"abstract": "x" * 200_001},
        {"authors": {}},
        {"doi": 1.5},
    ],
)
def test_field_of_the_wrong_type_costs_its_record(scan, upstream, fields):
    upstream.add(Invented("biorxiv", wire=fields), sound := Invented("biorxiv"))
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == {sound.id}
    assert warned(response, "dropped record", next(iter(fields)).replace("doi", "id"))


def test_optional_field_of_the_wrong_type_costs_nothing(scan, upstream):
    fields = {"version": [], "date": 7, "published": {}, "type": None, "category": 1}
    paper = upstream.add(Invented("medrxiv", wire=fields))
    assert [record["url"] for record in scan()["records"]] == [
        f"https://www.medrxiv.org/content/{paper.key}"
    ]


def test_deeply_nested_markup_is_flattened(scan, upstream):
    upstream.add(
        Invented(
            "pubmed", abstract="Organoid.", wire={"title": f"{'<i>' * 20_000}Deep{'</i>' * 20_000}"}
        )
    )
    assert scan()["records"][0]["title"] == "Deep"


def test_oversized_batch_is_fetched_in_smaller_ones(scan, upstream):
    upstream.add(*(papers := many("pubmed", 50)))
    upstream.fail("efetch", bomb, when=lambda call: call.params["id"].count(",") >= 20)
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_bombs_are_refused_under_a_memory_cap(upstream, spawn, event, monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")  # Or glibc reserves 64 MiB for each thread.
    upstream.add(*one_of_each())
    for target in ("biorxiv", "efetch"):
        upstream.fail(target, bomb)
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (512 * 2**20,) * 2)
    response = json.load(spawn(event(**WEEK), preexec_fn=cap).stdout)
    assert len(response["records"]) == 3  # Europe PMC stands in for bioRxiv
    assert warned(response, "pubmed failed", "over the limit")
