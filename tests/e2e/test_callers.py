"""What a calling program asks for and is told, at every entry point."""

import json
from dataclasses import replace

import feedparser
import jsonschema
import pytest

import litcoach
from litcoach._api.answers import answer, answer_watchlist
from litcoach._cli.arguments import FORMATS
from litcoach._io.aws import s3
from litcoach._io.session import Session
from litcoach._model.paper import Paper
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._output.schemas import response_schema
from litcoach._scan import search
from tests.entry_points import DAY, ENTRY_POINTS, execute, tools_of
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, one_of_each
from tests.support import DATE_FLAGS, DAY_FLAGS, ROOT, SOURCES, ids, ids_of, warned


@pytest.fixture
def tool(runtime):
    return tools_of(runtime)


@pytest.fixture(params=ENTRY_POINTS)
def ask(request):
    """Sends a query and some fields to each entry point in turn, and gives the response."""
    return lambda query="organoid", **fields: request.param(request.getfixturevalue, query, fields)


# retryable


@pytest.mark.parametrize(("fault", "retryable"), [(503, True), (403, False)])
def test_outage_says_whether_to_try_again(ask, upstream, fault, retryable):
    upstream.fail("pubmed", fault)
    assert ask(sources=["pubmed"])["retryable"] is retryable


def test_whole_response_is_not_retryable_though_its_days_are_still_filling(scan, clock):
    clock.set("2026-06-02T08:00")
    assert scan(sources=["pubmed"])["retryable"] is False


def test_pointer_says_whether_to_try_again(scan, upstream, monkeypatch):
    monkeypatch.setenv("LITCOACH_BUCKET", "bucket")
    monkeypatch.setattr(s3, "save_result", lambda *_, **__: "results/key.json")
    monkeypatch.setattr(s3, "presign", lambda *_: "https://bucket.example/key")
    upstream.add(*one_of_each())
    upstream.fail("pubmed", 503)
    pointer = scan(max_inline_bytes=0)
    jsonschema.validate(pointer, response_schema())
    assert "result_s3" in pointer
    assert pointer["retryable"] is True


@pytest.mark.parametrize(
    ("bucket", "error", "retryable"),
    [("bucket", OSError, True), ("bucket", ImportError, False)],
)
def test_undelivered_response_is_retryable_if_s3_may_recover(
    scan, monkeypatch, bucket, error, retryable
):
    def refuse(*_, **__):
        raise error

    monkeypatch.setenv("LITCOACH_BUCKET", bucket)
    monkeypatch.setattr(s3, "save_result", refuse)
    response = scan(sources=["pubmed"], max_inline_bytes=0)
    assert response["error"]["code"] == "result_too_large"
    assert response["retryable"] is retryable


def test_state_machines_own_error_is_a_whole_response():
    machine = json.loads((ROOT / "functions/fanout.asl.json").read_text())
    crashed = machine["States"]["Each query"]["ItemProcessor"]["States"]["Merge crashed"]
    response = crashed["Parameters"]["response"]
    filled_in = {key.removesuffix(".$"): value for key, value in response.items()}
    jsonschema.validate(filled_in, response_schema())


def test_find_papers_is_retryable_if_any_of_its_queries_is(tool, monkeypatch):
    refused = SourceResult(shortfalls=[Shortfall("refused", retryable=False)], has_failed=True)
    cut_short = SourceResult(shortfalls=[Shortfall("cut short", retryable=True)])

    def run(tasks, *_):
        return [dict(zip(tasks[0].queries, (refused, cut_short), strict=True))]

    monkeypatch.setattr(search, "run_tasks", run)
    page = tool("find_papers", queries=["gut", "liver"], sources=["pubmed"], **DAY)
    assert page["retryable"] is True


# All of arXiv


@pytest.fixture
def eprints(upstream):
    papers = [Invented("arxiv", categories=(code,)) for code in ("cs.LG", "hep-th")]
    upstream.add(*papers, *arxiv_filler())
    return papers


def test_all_means_all_of_arxiv(ask, eprints):
    assert ids(ask(arxiv_categories=["All"], sources=["arxiv"])) == ids_of(eprints)


def test_all_takes_in_the_codes_beside_it(scan, eprints):
    assert ids(scan(arxiv_categories=["cs.LG", "all"], sources=["arxiv"])) == ids_of(eprints)


def test_agent_may_send_all_as_a_string_of_json(tool, eprints):
    fields = {"arxiv_categories": '["all"]', "sources": ["arxiv"], **DAY}
    assert ids(tool("search_literature", query="organoid", **fields)) == ids_of(eprints)


def test_watch_given_all_goes_on_from_the_history_of_one_given_none(cli, saved, upstream):
    upstream.add(Invented("pubmed"))
    watch = ["watch", saved("organoid"), *DATE_FLAGS, "--sources", "pubmed"]
    cli(*watch)
    _, report, _ = cli(*watch, "--categories", "all")
    assert json.loads(report)["queries"][0]["window_from"] is None


# deadline_seconds


@pytest.fixture
def deadlines(monkeypatch):
    """The seconds that each session was given."""
    given = []
    start = Session.__init__

    def note(session, *arguments, seconds):
        given.append(seconds)
        start(session, *arguments, seconds=seconds)

    monkeypatch.setattr(Session, "__init__", note)
    return given


def test_deadline_reaches_the_session(ask, deadlines):
    ask(deadline_seconds=20.5, sources=["pubmed"])
    assert deadlines == [20.5]


def test_deadline_does_not_lengthen_the_entry_points_own(runtime, event, deadlines):
    answer(event(deadline_seconds=9999, sources=["pubmed"]), replace(runtime, seconds=25))
    assert deadlines == [25]


def test_deadline_gives_what_was_found_by_then(scan, upstream, clock):
    clock.run_at(10)
    preprint = upstream.add(Invented("biorxiv"))
    upstream.fail("pubmed", "hang")
    response = scan(deadline_seconds=20, sources=["biorxiv", "pubmed"])
    assert ids(response) == {preprint.id}
    assert warned(response, "pubmed", "deadline")
    assert response["retryable"] is True


@pytest.mark.parametrize("seconds", ["soon", "-1", "nan", "1e999", ""])
def test_bad_deadline_in_a_url_is_named(api, seconds):
    fields = DAY | {"query": "organoid", "deadline_seconds": seconds}
    _, body = api("GET", queryStringParameters=fields)
    assert json.loads(body)["error"]["fields"] == ["deadline_seconds"]


# The right name for a field


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("queries", "query"), ("q", "query"), ("keywords", "query"), ("qeury", "query"),
        ("Query", "query"), ("from", "window_from"), ("start_date", "window_from"),
        ("date_from", "window_from"), ("windowFrom", "window_from"), ("window_form", "window_from"),
        ("WINDOW-TO", "window_to"), ("endDate", "window_to"), ("window_too", "window_to"),
        ("last", "window_from and window_to"), ("categories", "arxiv_categories"),
        ("arxiv_category", "arxiv_categories"), ("source", "sources"), ("detail", "details"),
        ("timeout", "deadline_seconds"), ("time_limit", "deadline_seconds"),
    ],
)  # fmt: skip
def test_near_miss_is_told_the_right_name(event, key, meant):
    message = litcoach.scan(event() | {key: "x"})["error"]["message"]
    assert message.split(",")[0] == f"{key}: unknown field; use {meant}"


@pytest.mark.parametrize(
    ("key", "is_told"),
    [("rank_by", True), ("summarize", True), ("sort_date", True), ("topK", True),
     ("min_score", True), ("queries", False), ("colour", False), ("", False)],
)  # fmt: skip
def test_only_a_wish_for_more_is_told_that_litcoach_only_searches(event, key, is_told):
    message = litcoach.scan(event() | {key: "x"})["error"]["message"]
    assert ("summarise" in message) == is_told


@pytest.mark.parametrize("key", ["query", "q", "querys"])
def test_batch_is_told_of_queries(key):
    assert (
        f"{key}: unknown field; use queries"
        in litcoach.batch(last="7d", **{key: "x"})["error"]["message"]
    )


@pytest.mark.parametrize(
    ("key", "meant"), [("start_date", "window_from"), ("lats", "last"), ("days", "last")]
)
def test_window_under_another_name_is_told_the_right_one(key, meant):
    error = litcoach.scan(query="organoid", **{key: "x"})["error"]
    assert error["message"].endswith(f"{key}: unknown field; use {meant}")
    assert key in error["fields"]


@pytest.mark.parametrize(("key", "meant"), [("from", "window_from"), ("next_cursor", "cursor")])
def test_agent_is_told_the_right_name(tool, key, meant):
    error = tool("find_papers", **{key: "x"})["error"]
    assert error["message"].endswith(f"{key}: unknown field; use {meant}")


def test_deadline_in_milliseconds_is_told_the_unit(event):
    assert "not milliseconds" in litcoach.scan(event() | {"deadline_ms": 900})["error"]["message"]


# A list of synonyms


@pytest.mark.parametrize("query", ['["organoid",]', '["organoid", gut]', '["a" "b"]'])
def test_malformed_list_is_called_one(event, query):
    assert "is a list written as a string" in litcoach.scan(event(query=query))["error"]["message"]


def test_any_synonym_is_a_match(ask, upstream):
    upstream.add(Invented("pubmed", "Flares of Sgr A*", "Language modelling."), Invented("pubmed"))
    response = ask(["language model*", "quillwort", "Sgr A*"], sources=["pubmed"])
    [record] = response["records"]
    assert record["matched_keywords"] == ["language model*", "Sgr A*"]


@pytest.mark.parametrize(
    "synonym",
    ['gut" OR "liver', "gut” OR “liver", "gut' OR 'liver", "gut) OR (liver", "gut OR liver",
     "gut NOT liver", "gut | liver", "gut[ti] liver", "au:gut liver", "gut, liver", "gut\r\nliver",
     'gut", "liver', "gut \\ liver\\", " gut  liver\n", '"gut liver', "gut {} liver"],
)  # fmt: skip
def test_synonym_is_one_phrase_on_every_source(scan, upstream, synonym):
    papers = [Invented(s, f"On {synonym} in {s}", authors=[("A", s)]) for s in SOURCES]
    upstream.add(*papers, *arxiv_filler())
    upstream.add(*(Invented(source, "The liver", "The gut.") for source in SOURCES))
    response = scan([synonym])
    assert {detail["code"] for detail in response["warning_details"]} <= {"suggestion"}
    assert ids(response) == ids_of(papers)
    assert {tuple(record["matched_keywords"]) for record in response["records"]} == {(synonym,)}


def test_list_may_reach_both_limits(scan):
    synonyms = [f'"{n:03}'.ljust(40, '"') for n in range(200)]
    assert scan(synonyms, sources=["medrxiv"])["status"] == "ok"


def test_list_is_not_offered_another_reading(scan, upstream):
    upstream.add(Invented("medrxiv", "Gut", "Liver."))
    assert scan(["gut liver"], sources=["medrxiv"])["warnings"] == [
        'zero results for query=["gut liver"] in window=2026-06-01/2026-06-01'
    ]


def test_lists_that_are_spelled_apart_are_cached_apart(scan, upstream):
    upstream.add(Invented("pubmed", "Gut liver"))
    scan(["gut liver"], sources=["pubmed"])
    [record] = scan(["gut\nliver"], sources=["pubmed"])["records"]
    assert record["matched_keywords"] == ["gut\nliver"]


@pytest.mark.parametrize("query", ["[18]", "[true]", "[gut flora]"])
def test_query_in_square_brackets_is_not_a_list(tool, upstream, query):
    paper = upstream.add(Invented("medrxiv", "18 true gut flora"))
    assert ids(tool("search_literature", query=query, sources=["medrxiv"], **DAY)) == {paper.id}


@pytest.mark.parametrize(
    ("queries", "count"),
    [('["gut", "liver"]', 2), ('[["gut", "liver"]]', 1), (['["gut", "liver"]'], 1)],
)
def test_agent_may_send_lists_as_strings_of_json(tool, queries, count):
    assert len(tool("find_papers", queries=queries, sources=["medrxiv"], **DAY)["queries"]) == count


def test_agent_is_told_which_synonym_of_which_query_is_bad(tool):
    message = tool("find_papers", queries=["gut", ["liver", 5]], **DAY)["warnings"][0]
    assert message.startswith('query 2 (["liver", 5]) was not searched: synonym 2 is not a string')


GIVEN = [["gut", " Liver\n"], '["gut"]', ["gut"], "gut", [], ["gut", ""]]


def test_batch_echoes_each_query_as_it_was_given(runtime, watchlist):
    output = answer_watchlist(watchlist(*GIVEN, sources=["medrxiv"]), runtime)
    assert [result["query"] for result in output["results"]] == GIVEN


def test_state_machine_echoes_each_query_as_it_was_given(runtime, watchlist, monkeypatch):
    results = execute(watchlist(*GIVEN, sources=["medrxiv"]), runtime, monkeypatch)
    assert [result["query"] for result in results] == GIVEN


def test_bad_list_that_is_long_is_not_echoed_whole(runtime, watchlist):
    [result] = answer_watchlist(watchlist(["gut"] * 9999), runtime)["results"]
    assert len(json.dumps(result)) < 1000


# keep_incomplete


def test_match_without_an_abstract_is_kept_on_request(ask, upstream):
    upstream.add(Invented("pubmed", "Organoids: a letter", ""))
    response = ask(keep_incomplete=True, sources=["pubmed"])
    assert [record["abstract"] for record in response["records"]] == [""]
    assert response["warnings"] == []


@pytest.mark.parametrize("source", ["biorxiv", "medrxiv", "pubmed", "arxiv"])
@pytest.mark.parametrize(
    "lacking", [{"abstract": ""}, {"authors": []}, {"abstract": "", "authors": []}], ids=str
)
def test_incomplete_match_is_kept_from_the_cache_too(scan, upstream, source, lacking):
    complete = upstream.add(Invented(source))
    incomplete = upstream.add(Invented(source, **lacking))
    assert ids(scan(sources=[source])) == {complete.id}
    response = scan(sources=[source], keep_incomplete=True)
    jsonschema.validate(response, response_schema())
    assert ids(response) == {complete.id, incomplete.id}


@pytest.mark.parametrize(
    ("lacking", "told"),
    [
        ({"abstract": "", "matched_keywords": []}, "missing abstract"),
        ({"title": ""}, "missing title"),
        ({"abstract": "", "date": ""}, "missing abstract, date"),
    ],
)
def test_paper_that_is_no_match_or_lacks_more_is_still_dropped(scan, monkeypatch, lacking, told):
    paper = Paper(
        "pubmed", "PMID:1", "Gut", ["Heron A"], "Text.", "2026-06-01", "https://a.example"
    )
    result = SourceResult([paper._replace(matched_keywords=["gut"])._replace(**lacking)])
    monkeypatch.setattr(
        search, "run_tasks", lambda tasks, *_: [dict.fromkeys(tasks[0].queries, result)]
    )
    response = scan("gut", sources=["pubmed"], keep_incomplete=True)
    assert response["records"] == []
    assert warned(response, "dropped record PMID:1", told)


def test_paper_without_an_abstract_is_not_returned_to_every_query(scan, upstream):
    upstream.add(Invented("medrxiv", "Bees", ""), Invented("medrxiv", "Ants"))
    assert scan(sources=["medrxiv"], keep_incomplete=True)["records"] == []


@pytest.mark.parametrize(("name", "empty"), [("abstract", ""), ("authors", [])])
def test_incomplete_primary_points_to_its_complete_copy(scan, upstream, name, empty):
    preprint = upstream.add(Invented("biorxiv", "Organoids aloft", doi="10.5555/a"))
    article = upstream.add(Invented("pubmed", "Organoids up", doi="10.5555/a", **{name: empty}))
    response = scan(sources=["biorxiv", "pubmed"], keep_incomplete=True)
    [record] = response["records"]
    [version] = record["also_versions"]
    assert record["id"] == article.id
    assert record[name] == empty
    assert preprint.id in version["url"]
    assert warned(response, f"record {article.id} has no {name}", version["url"])


@pytest.mark.parametrize("mode", ["standard", "thorough"])
def test_papers_do_not_merge_on_a_title_and_nothing_else(scan, upstream, mode):
    papers = [
        Invented(source, "Organoids", "", authors=[]) for source in ("pubmed", "pubmed", "medrxiv")
    ]
    upstream.add(*papers, Invented("medrxiv", "Ants"))
    response = scan(sources=["medrxiv", "pubmed"], keep_incomplete=True, dedupe=mode)
    assert ids(response) == ids_of(papers)


def test_fuller_of_two_copies_at_one_address_is_the_primary():
    bare = {"id": "PMID:1", "source": "pubmed", "url": "https://a.example", "title": "Gut"}
    [record] = litcoach.dedupe([bare, bare | {"abstract": "Text."}])
    assert record["abstract"] == "Text."


@pytest.fixture
def show_bare_paper(cli, upstream):
    """Gives a paper with neither an abstract nor authors, in some format."""
    upstream.add(Invented("pubmed", "Organoids: a letter", "", authors=[]))
    scan = ["scan", "organoid", *DAY_FLAGS, "--sources", "pubmed", "--keep-incomplete"]
    return lambda format: cli(*scan, "--format", format)[1]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_shows_an_incomplete_match(show_bare_paper, format):
    shown = show_bare_paper(format)
    assert ": a letter" in shown
    assert "dropped" not in shown


@pytest.mark.parametrize("format", ["html", "markdown", "atom"])
@pytest.mark.parametrize("told", ["No abstract", "No authors listed"])
def test_page_says_what_a_paper_lacks(show_bare_paper, format, told):
    assert told in show_bare_paper(format)


def test_feed_with_an_incomplete_match_is_well_formed(show_bare_paper):
    assert not feedparser.parse(show_bare_paper("atom")).bozo
