"""find_papers and get_papers, through the Python SDK's client."""

import asyncio
import json
from dataclasses import replace
from datetime import date
from threading import Event

import pytest
from mcp import Client

from litcoach._io.http import Http
from litcoach._mcp.search_cache import SearchCache
from litcoach._mcp.server import build_server
from tests.fake import Invented
from tests.fake.papers import many, one_of_each
from tests.support import DAY, ids_of


@pytest.fixture
def search_cache():
    return SearchCache(max_characters=2_000_000)


@pytest.fixture
def connect(runtime, search_cache):
    return lambda: Client(build_server(runtime, search_cache))


@pytest.fixture
def call(connect):
    async def ask(tool, arguments):
        async with connect() as client:
            return await client.call_tool(tool, arguments)

    def run(tool, **arguments):
        result = asyncio.run(ask(tool, arguments))
        reply = result.structured_content
        assert json.loads(result.content[0].text) == reply
        assert result.is_error == (reply["status"] == "error")
        assert tool == "search_literature" or len(json.dumps(reply)) <= 24_000
        return reply

    return run


def pages(call, **arguments):
    found = [call("find_papers", **arguments)]
    while "next_cursor" in found[-1]:
        found.append(call("find_papers", cursor=found[-1]["next_cursor"]))
    return found


def test_pages_hold_each_paper_once_and_search_only_once(call, upstream, batch):
    upstream.add(*many("biorxiv", 300, abstract="Gut."), *many("pubmed", 20, abstract="Bees."))
    found = pages(call, queries=["organoid", "gut"], **DAY)
    assert list(found[0])[:2] == ["status", "warnings"]
    assert found[0]["total"] == 320
    assert found[0]["queries"] == [
        {"query": "organoid", "count": 320},
        {"query": "gut", "count": 300},
    ]
    assert len(found) > 2
    assert len(upstream.calls_to("esearch")) == 1
    assert [paper["id"] for page in found for paper in page["papers"]] == [
        r["id"] for r in batch("organoid")[0]["records"]
    ]


@pytest.mark.parametrize("details", [False, True])
def test_versions_that_two_queries_found_are_one_paper_with_its_standing(call, upstream, details):
    preprint = Invented("biorxiv", "Newts", "Gut.", doi="10.5555/a")
    article = Invented("pubmed", "RETRACTED: Frogs", "Bees.", doi="10.5555/a")
    upstream.add(preprint, article)
    [paper] = call("find_papers", queries=["gut", "bee"], details=details, **DAY)["papers"]
    assert paper["id"] == article.id
    assert paper["queries"] == ["gut", "bee"]
    assert paper["standing"] == "Retracted"
    [record] = call("get_papers", ids=[article.id])["records"]
    assert [version["server"] for version in record["also_versions"]] == ["biorxiv"]
    assert record["details"]["retracted"]


def test_warnings_that_fill_a_page_are_counted_and_paged(call, upstream):
    letter = {"article": "<PublicationType>Letter</PublicationType>"}
    upstream.add(*(dropped := many("pubmed", 400, abstract="", wire=letter)), Invented("pubmed"))
    upstream.fail("medrxiv", 403)
    found = pages(call, queries=["organoid"], **DAY)
    warnings = [warning for page in found for warning in page["warnings"]]
    assert warnings[0].startswith("source medrxiv")
    assert len(found[0]["papers"]) == 1
    assert found[0]["warnings_on_later_pages"] + len(found[0]["warnings"]) == 401
    assert {warning.split()[2].rstrip(":") for warning in warnings[1:]} == ids_of(dropped)


def test_hundred_long_queries_and_odd_text_still_fit(call, upstream):
    upstream.add(*many("biorxiv", 3, title="Organoid " + "😀" * 5000, abstract="😀" * 30_000))
    found = pages(
        call,
        queries=[f"organoid OR {'é' * 300} {n}" for n in range(100)],
        sources=["biorxiv"],
        **DAY,
    )
    paper, _, _ = (paper for page in found for paper in page["papers"])
    assert len(set(paper["queries"])) == 100
    assert paper["title"][-1] == "…"
    assert "abstract" in call("get_papers", ids=[paper["id"]])["warnings"][0]


def test_get_papers(call, upstream, scan):
    upstream.add(*(papers := many("biorxiv", 12, abstract="Words. " * 500)))
    crowded = upstream.add(Invented("pubmed", authors=[("A", f"Heron{n}x") for n in range(4000)]))
    call("find_papers", queries=["organoid"], **DAY)
    wanted = [paper.id for paper in papers[::-1]]
    reply = call("get_papers", ids=["PMID:1", *wanted])
    assert [record["id"] for record in reply["records"]] + reply["did_not_fit"] == wanted
    assert reply["unknown"] == ["PMID:1"]
    assert reply["records"][0] in scan(details=True)["records"]
    assert len(reply["records"]) == 5
    reply = call("get_papers", ids=[crowded.id])
    assert (
        f"first {len(reply['records'][0]['authors']):,} of its 4,000 authors"
        in reply["warnings"][0]
    )


def test_memory_is_bounded_and_an_expired_cursor_says_to_search_again(call, upstream):
    upstream.add(*many("biorxiv", 600))
    cursor = call("find_papers", queries=["organoid"], **DAY)["next_cursor"]
    assert call("find_papers", cursor=cursor)["papers"]
    call("find_papers", queries=["study"], **DAY)
    for stale in (cursor, "nonsense"):
        assert "search again" in call("find_papers", cursor=stale)["error"]["message"]


@pytest.mark.parametrize(
    "nothing", [{}, *({"arxiv_categories": v} for v in (None, "null", ["null"], "", []))]
)
def test_clients_need_not_send_null(call, upstream, nothing):
    upstream.add(*one_of_each())
    assert len(call("search_literature", query="organoid", **DAY, **nothing)["records"]) == 4
    assert call("find_papers", queries='["organoid"]', cursor="", **DAY, **nothing)["total"] == 4


def test_last_and_bad_input(call, upstream):
    upstream.add(Invented("biorxiv", day=date(2026, 8, 31)))
    assert call("find_papers", queries="organoid", last="1d")["total"] == 1
    upstream.reset()
    assert "query 1 (a, b)" in call("find_papers", queries=["a, b"], last="1d")["error"]["message"]
    assert "last" in call("find_papers", queries=["a"])["error"]["fields"]
    assert call("get_papers", ids=[])["error"]["fields"] == ["ids"]
    assert upstream.calls == []


def test_hanging_source_is_partial_and_retryable_and_no_call_waits_for_another(
    connect, upstream, clock
):
    clock.run_at(6)
    upstream.add(Invented("biorxiv"))
    upstream.fail("pubmed", "hang")

    async def ask():
        async with connect() as client:
            arguments = [
                {"queries": [f"organoid OR word{n}"], "sources": ["biorxiv", "pubmed"], **DAY}
                for n in range(20)
            ]
            return await asyncio.gather(
                *(client.call_tool("find_papers", one) for one in arguments)
            )

    replies = [result.structured_content for result in asyncio.run(ask())]
    assert {(reply["status"], reply["retryable"], reply["total"]) for reply in replies} == {
        ("partial", True, 1)
    }
    first, *_, last = upstream.calls_to("pubmed")
    assert len(upstream.calls_to("pubmed")) == 20
    assert last.at - first.at < 40


@pytest.mark.parametrize("moment", ["before its first request", "while it is fetching"])
@pytest.mark.parametrize(
    ("tool", "query"),
    [("find_papers", {"queries": ["organoid"]}), ("search_literature", {"query": "organoid"})],
)
def test_cancelled_call_stops_fetching(runtime, upstream, tool, query, moment):
    is_held, is_cancelled, has_ended = Event(), Event(), Event()

    def hold(body=None):
        is_held.set()
        is_cancelled.wait(30)
        return body

    class WatchedHttp(Http):
        def __init__(self):
            super().__init__()
            if moment == "before its first request":
                hold()

        def close(self):
            super().close()
            has_ended.set()

    async def ask_and_cancel():
        server = build_server(replace(runtime, new_http=WatchedHttp), SearchCache())
        june = {"window_from": "2026-06-01", "window_to": "2026-06-30", "sources": ["biorxiv"]}
        async with Client(server) as client:
            calling = asyncio.create_task(client.call_tool(tool, query | june))
            assert await asyncio.to_thread(is_held.wait, 30)
            calling.cancel()
            await asyncio.wait([calling])
            await client.list_tools()  # By its reply, the server has had the cancellation.
            is_cancelled.set()
            assert await asyncio.to_thread(has_ended.wait, 30)

    upstream.fail("biorxiv", hold)
    asyncio.run(ask_and_cancel())
    assert len(upstream.calls) < 15  # Only those under way, of one or more for each of 30 days.


def test_input_schemas_are_plain(connect):
    async def ask():
        async with connect() as client:
            return (await client.list_tools()).tools

    tools = asyncio.run(ask())
    assert {tool.name for tool in tools} == {"search_literature", "find_papers", "get_papers"}
    for tool in tools:
        for word in ("anyOf", "$ref", '"null"', ": null", "exclusiveMinimum"):
            assert word not in json.dumps([tool.input_schema, tool.output_schema or {}])
        assert len(tool.description) < 2000  # A client cuts the rest off.
        assert len(json.dumps([tool.input_schema, tool.output_schema])) < 3000


def test_tools_pass_suggestions_on(call, upstream):
    upstream.add(Invented("biorxiv", "A moss grew"))
    scope = DAY | {"sources": ["biorxiv"]}
    [hint] = call("find_papers", queries=["moss", "moss or fern"], **scope)["suggestions"]
    assert hint["query"] == "moss OR fern"
    assert hint["instead_of"] == "moss or fern"
    [mended] = call("find_papers", queries=["moss", "moss, fern"], **scope)["suggestions"]
    assert mended["query"] == "moss OR fern"
    assert mended["instead_of"] == "moss, fern"
    assert call("search_literature", query="moss or fern", **scope)["suggestions"][0]["count"] == 1


def test_get_papers_fetches_only_what_its_searches_have_not_just_found(call, upstream, clock):
    found = upstream.add(Invented("pubmed", doi="10.5555/a"))
    other = upstream.add(Invented("arxiv", "Newts"))
    call("find_papers", queries=["organoid"], **DAY)
    upstream.reset()
    reply = call("get_papers", ids=[f"arXiv:{other.key}v1", found.doi, int(found.key)])
    assert [record["matched_keywords"] for record in reply["records"]] == [[], ["organoid"]]
    assert not upstream.calls_to("pubmed")

    clock.skip(7200)
    found.title = "RETRACTED: Organoids"
    assert call("get_papers", ids=[found.id])["records"][0]["details"]["retracted"]


def test_get_papers_fetches_about_a_page_of_many_ids(call, upstream):
    upstream.add(*(papers := many("biorxiv", 1000, abstract="Words. " * 200)))
    reply = call("get_papers", ids=[paper.id for paper in papers])
    named = [record["id"] for record in reply["records"]] + reply["did_not_fit"]
    assert named == [paper.id for paper in papers[: len(named)]]
    assert len(named) + reply["later_ids_that_did_not_fit"] == 1000
    assert (reply["status"], len(upstream.calls)) == ("ok", 12)


def test_get_papers_does_not_take_an_outage_for_unknown_ids(call, upstream):
    upstream.fail("pubmed", 503)
    reply = call("get_papers", ids=["PMID:1", *(f"junk {n} " * 40 for n in range(900))])
    assert (reply["status"], reply["retryable"]) == ("partial", True)
    assert "PMID:1" not in reply["unknown"]
    assert "1 id (HTTP 503" in reply["warnings"][1]


@pytest.mark.parametrize("blank", [None, "", " ", [], [""], 0, "null"])
def test_blank_option_is_left_out(call, upstream, blank):
    upstream.add(*one_of_each())
    names = "arxiv_categories dedupe pubmed_date sources details keep_incomplete deadline_seconds"
    blanks = dict.fromkeys(names.split(), blank)
    found = call(
        "search_literature", query="organoid", format=blank, max_inline_bytes=blank, **DAY, **blanks
    )
    assert len(found["records"]) == 4
    assert (
        call("find_papers", queries=["organoid"], cursor=blank, last=blank, **DAY, **blanks)[
            "total"
        ]
        == 4
    )


@pytest.mark.parametrize("blank", [None, "", " "])
def test_blank_item_of_a_list_is_left_out(call, upstream, blank):
    paper = upstream.add(Invented("biorxiv"))
    lists = {"sources": ["biorxiv", blank], "arxiv_categories": ["cs.LG", blank]}
    page = call("find_papers", queries=[blank, "organoid"], **DAY, **lists)
    assert (page["status"], page["total"]) == ("ok", 1)
    assert len(call("get_papers", ids=[paper.id, blank])["records"]) == 1


def test_values_may_come_as_strings(call, upstream):
    upstream.add(Invented("pubmed", "A null result"))
    sent = {"sources": "pubmed, biorxiv", "details": "true", "deadline_seconds": "900"}
    assert "details" in call("search_literature", query="null", **DAY, **sent)["records"][0]
    assert (
        call("search_literature", query="null", max_inline_bytes="10", **DAY)["record_count"] == 1
    )


def test_bad_query_among_others_costs_only_itself(call, upstream):
    upstream.add(*one_of_each())
    page = call(
        "find_papers",
        queries=["a AND", "organoid", *[f"{n}, {'語' * 300}" for n in range(98)]],
        **DAY,
    )
    assert (page["status"], page["retryable"], page["total"]) == ("partial", False, 4)
    assert page["queries"][:2] == [
        {"query": "a AND", "count": None},
        {"query": "organoid", "count": 4},
    ]
    assert page["warnings"][0].startswith("query 1 (a AND) was not searched: ")
    assert page["next_window_from"] == DAY["window_from"]
