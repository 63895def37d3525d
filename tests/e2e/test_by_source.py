"""A caller's own fan-out: the source functions' responses, given to the merge function."""

import json

import pytest

from tests.fake import Invented
from tests.fake.aws import BUCKET
from tests.fake.papers import one_of_each
from tests.handlers import Context, handler
from tests.support import SOURCES, ids, warned


@pytest.fixture
def call(runtime):
    """Invokes a function, with its event and its response passed through JSON."""

    def invoke(function, event):
        response = handler(function)(json.loads(json.dumps(event)), Context(3000), runtime)
        return json.loads(json.dumps(response))

    return invoke


@pytest.fixture
def by_source(call, monkeypatch):
    def responses_to(request, sources=SOURCES):
        responses = []
        for source in sources:
            monkeypatch.setenv("LITCOACH_SOURCE", source)
            responses.append(call("source", request))
        return responses

    return responses_to


@pytest.fixture
def merge(call):
    return lambda request, responses: call("merge", {"request": request, "responses": responses})


@pytest.fixture
def papers(upstream):
    """Copies that only a declared link joins, twins within a source, and a paper that is dropped."""
    upstream.add(
        *one_of_each(),
        Invented("pubmed", "Organoids, as the journal has it", doi="10.5555/invented.1"),
        Invented("biorxiv", "An organoid draft", doi="10.5555/invented.1"),
        *(Invented("medrxiv", "Organoid twins", "Posted twice, word for word.") for _ in range(2)),
        Invented("pubmed", "An organoid letter", ""),
    )


def with_first_record(response, **changes):
    first, *others = response["records"]
    return response | {"records": [first | changes, *others]}


def without_costs(response):
    for report in response.get("sources", {}).values():
        del report["requests"], report["cache_hits"], report["seconds"]
    return response


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize(
    "more",
    [{}, {"details": True}, {"keep_incomplete": True, "dedupe": "thorough"}, {"query": "zzyzx"},
     {"query": ["organoid", "gut"]}, {"query": "organoid draft an"}, {"query": "(gut"},
     {"sources": ["pubmed", "biorxiv"]}, {"execution": "run-7"}],
    ids=str,
)  # fmt: skip
def test_merge_answers_as_the_scan_would(call, by_source, merge, event, more):
    request = event(**more)
    merged = merge(request, by_source(request)[::-1])
    assert without_costs(merged) == without_costs(call("scan", request))


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize("down", [["pubmed"], ["pubmed", "biorxiv", "medrxiv", "europepmc"]])
def test_outage_is_told_as_the_scan_would(call, by_source, merge, upstream, event, down):
    for source in down:
        upstream.fail(source, 403)
    merged = merge(event(), by_source(event()))
    assert merged["status"] != "ok"
    assert without_costs(merged) == without_costs(call("scan", event()))


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize(("target", "fault"), [("pubmed", 403), ("efetch", "short")])
@pytest.mark.parametrize("order", [1, -1])
def test_best_of_a_sources_responses_is_kept(
    by_source, merge, upstream, event, target, fault, order
):
    request = event(sources=["pubmed"])
    upstream.fail(target, fault)
    [worse] = by_source(request, ["pubmed"])
    upstream.reset()
    [good] = by_source(request, ["pubmed"])
    merged = merge(request, [good, worse][::order])
    assert worse["status"] != "ok"
    assert merged["status"] == "ok"
    assert merged["records"] == good["records"]


@pytest.mark.usefixtures("papers", "bucket")
def test_pointers_and_payloads_are_followed(call, by_source, merge, event):
    pointers = by_source(event(max_inline_bytes=0))
    responses = [{"Payload": pointers[0]}, {"result_s3": pointers[1]["result_s3"]}, *pointers[2:]]
    assert merge(event(), responses)["records"] == call("scan", event())["records"]


@pytest.mark.usefixtures("papers")
def test_merge_gives_the_text_format(call, by_source, merge, event):
    assert merge(event(format="text"), by_source(event())) == call("scan", event(format="text"))


@pytest.mark.usefixtures("papers", "bucket")
@pytest.mark.parametrize(
    ("stand_ins", "cause"),
    [
        ([], "not among the responses"),
        ([{"Error": "Sandbox.Timedout", "Cause": "…"}], "Sandbox.Timedout"),
        ([{"query": "organoid", "crash": {"Error": "States.Timeout"}}], "States.Timeout"),
        ([{"status": "error", "error": {"code": "result_too_large"}}], "result_too_large"),
        ([{"result_s3": f"s3://{BUCKET}/results/{'0' * 32}.json"}], "no longer in S3"),
    ],
)
def test_source_without_a_response_has_failed(by_source, merge, event, stand_ins, cause):
    merged = merge(event(), by_source(event(), SOURCES[:3]) + stand_ins)
    assert merged["status"] == "partial"
    assert merged["retryable"]
    assert warned(merged, "source arxiv failed", cause)
    assert ids(merged)


@pytest.mark.usefixtures("papers", "bucket")
@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda response: response["records"], "not the whole response"),
        (lambda response: response | {"for_merge": None}, "not the whole response"),
        (lambda response: response | {"for_merge": response["for_merge"][9:]}, "is damaged"),
        (lambda response: response | {"records": [7]}, "records changed"),
        (lambda response: response | {"records": 7}, "records changed"),
        (lambda response: with_first_record(response, abstract=7), "records changed"),
        (lambda response: with_first_record(response, title=None), "records changed"),
        (lambda response: with_first_record(response, authors="Heron AB"), "records changed"),
        (lambda response: with_first_record(response, authors=[7]), "records changed"),
        (lambda response: response | {"records": []}, "records changed"),
        (lambda _: "[]", "is text"),
        (lambda _: {"result_s3": f"s3://{BUCKET}/watch/state.sqlite3"}, "does not point"),
        (lambda _: {"result_s3": f"s3://other/results/{'0' * 32}.json"}, "does not point"),
    ],
)
def test_what_is_no_response_is_refused(by_source, merge, event, change, fault):
    [response] = by_source(event(), ["pubmed"])
    error = merge(event(), [response, change(response)])["error"]
    assert error["fields"] == ["responses"]
    assert error["message"].startswith("responses: number 2")
    assert fault in error["message"]


@pytest.mark.parametrize("other", [{"query": "gut"}, {"window_to": "2026-06-02"}])
def test_response_to_another_request_is_refused(by_source, merge, event, other):
    error = merge(event(**other), by_source(event(), ["pubmed"]))["error"]
    assert "answers another query" in error["message"]


@pytest.mark.parametrize(
    ("given", "fields"),
    [([], ["request", "responses"]), ({"responses": [{}]}, ["request"]),
     ({"request": {}, "results": []}, ["responses", "results"])],
)  # fmt: skip
def test_malformed_event_is_told_the_form(call, given, fields):
    error = call("merge", given)["error"]
    assert error["fields"] == fields
    assert '{"request": …, "responses": […]}' in error["message"]


@pytest.mark.usefixtures("bucket")
def test_pointer_has_the_errors_code(call, upstream, event):
    upstream.fail("pubmed", 503)
    pointer = call("scan", event(sources=["pubmed"], max_inline_bytes=0))
    assert pointer["error"] == {"code": "sources_failed"}
    assert pointer["retryable"]


@pytest.mark.usefixtures("bucket")
@pytest.mark.parametrize(
    ("label", "has_url"), [("run-7", True), ("arn:aws:states:eu-west-1:1:execution:a:b", False)]
)
def test_state_machine_gets_no_url(call, event, label, has_url):
    pointer = call("scan", event(sources=["pubmed"], max_inline_bytes=0, execution=label))
    assert ("result_url" in pointer) == has_url


def test_bad_request_keeps_to_max_inline_bytes(call, bucket, event):
    pointer = call("scan", event("(gut", max_inline_bytes=0))
    whole = json.loads(bucket.objects[pointer["result_s3"].removeprefix(f"s3://{BUCKET}/")])
    assert pointer["error"] == whole["error"]
    assert not pointer["retryable"]
