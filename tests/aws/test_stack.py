"""The stack as `sam deploy` leaves it on ministack."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
import urllib3

import litcoach
from tests.aws.stack import NCBI_KEY, Stack
from tests.fake import Invented
from tests.fake.faults import edit_json
from tests.fake.papers import many, one_of_each
from tests.support import SOURCES, fail_arxiv, ids, ids_of, wait_until, warned

pytestmark = pytest.mark.aws

STATE_BYTES = 262_144


def states_of(history):
    details = (v for step in history for k, v in step.items() if k.endswith("EventDetails"))
    return [d[key] for d in details for key in ("input", "output") if key in d]


def test_direct_invoke_uses_the_shared_cache_and_the_stored_key(stack, services, event):
    services.add(*(papers := one_of_each()))
    assert ids(stack.invoke("ScanFunction", event())) == ids_of(papers)
    assert {call.params["api_key"] for call in services.calls_to("pubmed")} == {NCBI_KEY}
    services.reset()
    for source, paper in zip(SOURCES, papers, strict=True):
        response = stack.invoke(f"{source.title()}Function", event())
        assert ids(response) == {paper.id}
        assert list(response["sources"]) == [source]
    assert services.calls == []


def test_source_function_alone_reports_its_failure(stack, services, event):
    services.fail("pubmed", 403)
    assert stack.invoke("PubmedFunction", event())["error"]["code"] == "sources_failed"


def test_http(stack, services, event):
    paper = services.add(Invented("biorxiv", "NF-κB in organoids"))
    fields = {"query": "NF-κB", "window_from": "2026-06-01", "window_to": "2026-06-01"}
    for reply in (stack.http("POST", body=event()), stack.http("GET", urlencode(fields))):
        assert reply.status == 200
        assert ids(reply.json()) == {paper.id}
    assert stack.http("POST", body=event("a AND")).status == 400
    for source in (*SOURCES, "europepmc", "datacite"):
        services.fail(source, 403)
    assert (
        stack.http("POST", body=event(window_to="2026-06-02", window_from="2026-06-02")).status
        == 502
    )


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_unsigned_call_is_forbidden(stack, method):
    assert stack.http(method, signed=False).status == 403


def test_response_over_six_megabytes_spills_whole(stack, services, event):
    services.add(*(papers := many("arxiv", 700, abstract="Words. " * 1400)))
    pointer = stack.invoke("ScanFunction", event())
    assert set(pointer) == {
        "status",
        "retryable",
        "next_window_from",
        "record_count",
        "warning_count",
        "warnings",
        "warning_details",
        "result_s3",
        "result_url",
    }
    assert pointer["record_count"] == 700
    assert "X-Amz-Expires=3600" in pointer["result_url"]
    assert pointer["result_url"].startswith(("http://127.0.0.1:", "http://localhost:"))
    assert ids(urllib3.request("GET", pointer["result_url"]).json()) == ids_of(papers)


def test_execution_gives_each_query_the_scan_functions_records(stack, services, event, watchlist):
    twins = [Invented(source, "Organoids of the gut wall") for source in ("biorxiv", "pubmed")]
    services.add(*one_of_each(), *twins, Invented("arxiv", "The gut, simulated"))
    output, _ = stack.execute(watchlist("organoid", "a AND", "gut"))
    assert [len(services.calls_to(search)) for search in ("arxiv", "esearch")] == [1, 1]
    first, bad, last = output["results"]
    assert bad["query"] == "a AND"
    assert bad["response"]["error"]["fields"] == ["query"]
    assert twins[1].id in ids(first["response"]) & ids(last["response"])  # no dedupe across queries
    stack.empty_bucket()
    for result in (first, last):
        alone = stack.invoke("ScanFunction", event(result["query"]))
        assert result["response"]["records"] == alone["records"]
    assert not services.refused


def test_execution_returns_the_error_of_a_bad_watchlist(stack, services, watchlist):
    output, _ = stack.execute(watchlist("organoid") | {"window_to": "soon"})
    assert output["error"]["fields"] == ["window_to"]
    assert services.calls == []


def test_execution_waits_out_a_passing_outage_and_names_a_lasting_one(stack, services, watchlist):
    services.add(*one_of_each())
    services.fail("esearch", 503, times=3)
    fail_arxiv(services, 403)
    output, _ = stack.execute(watchlist("organoid", "nothing at all"))
    response = output["results"][0]["response"]
    assert {record["source"] for record in response["records"]} == {"biorxiv", "medrxiv", "pubmed"}
    assert warned(response, "source arxiv failed", "403")

    services.reset()
    services.fail("esearch", 503, times=3)
    output, _ = stack.execute(watchlist("organoids"))
    assert output["results"][0]["response"]["status"] == "ok"
    *_, refused, retried = services.calls_to("esearch")
    assert len(services.calls_to("esearch")) == 4
    assert retried.at - refused.at >= 1


def test_shortfall_that_no_retry_can_mend_is_tried_only_twice(stack, services, watchlist):
    services.add(*many("medrxiv", 3))
    services.fail("medrxiv", edit_json(lambda page: page["messages"][0].update(total=9)))
    plan = stack.invoke("PlanFunction", {"watchlist": watchlist("organoid", sources=["medrxiv"])})
    first = stack.invoke("SearchFunction", plan | {"search": plan["searches"][0]})
    second = stack.invoke("SearchFunction", plan | {"search": first})
    assert first["again"] is True
    assert second["again"] is False


def test_function_that_always_crashes_is_named_for_every_query(stack, services, watchlist):
    with stack.reconfigured("SearchFunction", LITCOACH_RETRY_SECONDS="crash"):
        output, _ = stack.execute(watchlist("organoid", sources=["medrxiv"]))
    assert output["results"][0]["response"]["status"] == "ok"  # it crashed after it had saved
    with stack.reconfigured("SearchFunction", LITCOACH_BUCKET=""):
        output, _ = stack.execute(watchlist("organoid", "study", sources=["medrxiv"]))
    for result in output["results"]:
        assert "crashed" in result["response"]["sources"]["medrxiv"]["cause"]


def test_crash_that_passes_is_retried(stack, services, watchlist):
    paper = services.add(Invented("medrxiv"))
    with ThreadPoolExecutor() as pool:
        with stack.reconfigured("SearchFunction", LITCOACH_BUCKET=""):
            before = stack.logged("needs LITCOACH_BUCKET")
            execution = pool.submit(stack.execute, watchlist("organoid", sources=["medrxiv"]))
            wait_until(lambda: stack.logged("needs LITCOACH_BUCKET") > before)
        assert ids(execution.result()[0]["results"][0]["response"]) == {paper.id}


def test_forty_queries_with_thousands_of_records_fit_every_state(stack, services, watchlist):
    topics = [f"topic{letter}{other}x" for letter in "bcdfghjk" for other in "bcdfg"]
    everywhere = many("biorxiv", 100, abstract=f"{' '.join(topics[1:])} {'Ünïcode. ' * 100}")
    services.add(*everywhere, rare := Invented("medrxiv", topics[0]))
    feeds = watchlist(*topics, sources=["biorxiv", "medrxiv"])
    output, history = stack.execute(feeds)
    small, *large = (result["response"] for result in output["results"])
    assert ids(small) == {rare.id}  # what fits is not written to S3
    assert [ids(stack.whole(response)) for response in large] == [ids_of(everywhere)] * 39
    # ministack's history leaves out the states within a Map, so one item is stepped through.
    plan = stack.invoke("PlanFunction", {"watchlist": feeds})
    outcomes = [stack.invoke("SearchFunction", plan | {"search": s}) for s in plan["searches"]]
    to_merge = plan | {"item": plan["items"][1], "outcomes": outcomes}
    merged = stack.invoke("MergeFunction", to_merge)
    assert merged["response"]["record_count"] == 100
    states = [*states_of(history), *map(json.dumps, (output, to_merge, merged))]
    assert max(len(state.encode()) for state in states) < STATE_BYTES
    assert not any("result_url" in state for state in states)


def test_hundred_long_queries_fit_a_state(stack, watchlist):
    queries = [f"{'x' * 2000} {number}" for number in range(100)]
    plan = stack.invoke("PlanFunction", {"watchlist": watchlist(*queries)})
    assert len(plan["items"]) == 100
    assert len(json.dumps(plan)) < STATE_BYTES


def test_responses_that_only_just_fit_leave_the_state_under_its_limit(stack, services, watchlist):
    services.add(*many("biorxiv", 20, abstract=f"first second third {'é' * 600}"))
    output, history = stack.execute(watchlist("first", "second", "third"))
    assert all("records" in result["response"] for result in output["results"])
    assert len(json.dumps(output)) > STATE_BYTES * 0.8
    assert max(len(state.encode()) for state in states_of(history)) < STATE_BYTES


def test_warm_function_covers_every_feed(stack, services):
    assert set(stack.invoke("WarmFunction", {})) == {"biorxiv", "medrxiv", "arxiv", "europepmc"}
    assert len({call.target.split("/")[4] for call in services.calls_to("biorxiv")}) == 32
    services.reset()
    assert stack.invoke("WarmFunction", {})["medrxiv"]["days_already_fresh"] == 32
    assert services.calls_to("biorxiv", "medrxiv") == []


def test_other_servers_have_a_function_of_their_own(stack, services, event):
    paper = services.add(Invented("europepmc"))
    assert ids(stack.invoke("EuropepmcFunction", event())) == {paper.id}
    assert ids(stack.invoke("ScanFunction", event(sources=["all"]))) == {paper.id}


def test_laptop_can_share_the_stacks_store(stack, services, event, monkeypatch):
    services.add(*(papers := one_of_each()))
    stack.invoke("ScanFunction", event())
    services.reset()
    monkeypatch.setenv("LITCOACH_BUCKET", stack.ids["Bucket"])
    monkeypatch.setenv("LITCOACH_TABLE", stack.ids["Table"])
    assert ids(litcoach.scan(event())) == ids_of(papers)
    assert services.calls == []


def test_every_alarm_reaches_the_address(stack):
    topic = stack.ids["AlarmEmailTopic"]
    alarms = stack.client("cloudwatch").describe_alarms()["MetricAlarms"]
    ours = [alarm for alarm in alarms if alarm["AlarmName"] in stack.ids.values()]
    assert [alarm["AlarmActions"] for alarm in ours] == [[topic]] * 18
    [to] = stack.client("sns").list_subscriptions_by_topic(TopicArn=topic)["Subscriptions"]
    assert to["Endpoint"] == "alarms@example.org"


def test_default_stack_has_nothing_optional(build, ministack, services, event):
    bare = Stack(build, ministack, services.env, "bare")
    optional = {"WarmFunction", "WatchFunction", "KeyPolicy", "ApiLogRole", "ApiLogAccount"}
    assert not optional & set(bare.ids)
    paper = services.add(Invented("pubmed"))
    assert ids(bare.invoke("PubmedFunction", event())) == {paper.id}
    assert "api_key" not in services.calls[0].params
