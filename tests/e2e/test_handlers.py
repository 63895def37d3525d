"""The handlers in this process. tests/aws runs them built and deployed."""

import base64
import json
import subprocess
import sys
from datetime import date, timedelta

import pytest

from litcoach._lambda.monitoring import logger
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, one_of_each
from tests.handlers import Context, handler
from tests.support import DAY, SOURCES, ids, ids_of, warned

GET = {"query": ["organoid"]} | {name: [value] for name, value in DAY.items()}


def test_scan_handler_emits_a_metric_for_each_source(upstream, runtime, event, capsys):
    upstream.add(*one_of_each())
    upstream.fail("pubmed", 403)
    assert handler("scan")(event(), Context(), runtime)["status"] == "partial"
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    failed = {line["source"]: line["SourceFailed"] for line in lines if "SourceFailed" in line}
    assert failed == {source: [float(source == "pubmed")] for source in SOURCES}


def test_importing_the_scan_handler_needs_neither_boto3_nor_the_command_line():
    code = "import sys, runpy; runpy.run_path('functions/scan/app.py'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "litcoach._scan.runtime" in loaded
    assert not loaded & {
        "boto3",
        "botocore.client",
        "rich",
        "platformdirs",
        "litcoach._cli",
        "litcoach._doctor",
    }


@pytest.mark.parametrize(("lambda_runtime", "fits"), [("AWS_Lambda_python3.13", True), ("", False)])
def test_size_is_measured_as_the_runtime_encodes_it(
    upstream, runtime, event, monkeypatch, lambda_runtime, fits
):
    monkeypatch.setenv("AWS_EXECUTION_ENV", lambda_runtime)
    upstream.add(Invented("arxiv", abstract="é" * 5000))
    response = handler("scan")(event(max_inline_bytes=15_000), Context(), runtime)
    assert ("records" in response) == fits


def test_post_and_get(api, upstream, event):
    upstream.add(*(papers := one_of_each()))
    encoded = base64.b64encode(json.dumps(event()).encode("utf-8-sig")).decode()
    more = {
        "arxiv_categories": ["stat,q-bio", "cs.LG"],
        "details": ["true"],
        "sources": ["biorxiv,medrxiv", "pubmed,arxiv"],
        "max_inline_bytes": ["99999"],
    }
    for status, body in (
        api("POST", body=json.dumps(event())),
        api("POST", body=encoded, isBase64Encoded=True),
        api("GET", multiValueQueryStringParameters=GET),
        api("GET", multiValueQueryStringParameters=GET | more),
    ):
        assert status == 200
        assert ids(json.loads(body)) == ids_of(papers)
    status, body = api("POST", body=json.dumps(event(format="text")))
    assert status == 200
    assert len(json.loads(body)) == 4


@pytest.mark.parametrize(
    ("method", "given", "fields"),
    [
        ("POST", {"body": None}, []),
        ("POST", {"body": "{"}, []),
        ("GET", {}, ["window_from", "window_to", "query"]),
        ("GET", {"multiValueQueryStringParameters": GET | {"query": ["a", "b"]}}, ["query"]),
        ("GET", {"multiValueQueryStringParameters": GET | {"details": ["maybe"]}}, ["details"]),
        (
            "GET",
            {"multiValueQueryStringParameters": GET | {"arxiv_categories": [""]}},
            ["arxiv_categories"],
        ),
    ],
)
def test_bad_request_is_400(api, method, given, fields):
    status, body = api(method, **given)
    assert status == 400
    assert json.loads(body)["error"]["fields"] == fields


def test_api_answers_in_part_within_the_gateways_time(api, upstream, event, clock):
    clock.run_at(8)
    upstream.add(*one_of_each())
    upstream.fail("pubmed", "hang")
    cold_start = {"requestTimeEpoch": int((clock.now() - 8) * 1000)}
    status, body = api("POST", body=json.dumps(event()), requestContext=cold_start)
    response = json.loads(body)
    assert status == 200
    assert len(response["records"]) == 3
    assert warned(response, "pubmed", "deadline")
    assert response["sources"]["pubmed"]["seconds"] < 20


def metrics_in(output):
    lines = (json.loads(line) for line in output.splitlines())
    groups = (line["_aws"]["CloudWatchMetrics"][0] for line in lines if "_aws" in line)
    return {metric["Name"] for group in groups for metric in group["Metrics"]}


@pytest.mark.parametrize("function", ["scan", "plan"])
def test_bad_setting_raises_the_error_metric(
    runtime, event, watchlist, monkeypatch, capsys, function
):
    monkeypatch.setenv("LITCOACH_CONTACT_EMAIL", "mistyped")
    sent = event() if function == "scan" else {"watchlist": watchlist("gut"), "execution": "run-7"}
    assert handler(function)(sent, Context(), runtime)["error"]["code"] == "invalid_settings"
    assert metrics_in(capsys.readouterr().out) == {"ErrorOutcome"}


@pytest.mark.parametrize("function", ["scan", "source", "plan"])
def test_bad_request_raises_no_alarm(runtime, event, watchlist, monkeypatch, capsys, function):
    monkeypatch.setenv("LITCOACH_SOURCE", "pubmed")
    sent = {"watchlist": watchlist()} if function == "plan" else event("(gut")
    assert handler(function)(sent, Context(), runtime)["error"]["code"] == "invalid_request"
    assert metrics_in(capsys.readouterr().out) == {"BadRequest"}


@pytest.mark.parametrize("function", ["scan", "source"])
def test_execution_only_labels_the_log(runtime, event, monkeypatch, capsys, function):
    monkeypatch.setenv("LITCOACH_SOURCE", "pubmed")
    sent = event(sources=["pubmed"], execution="run-7")
    assert handler(function)(sent, Context(), runtime)["status"] == "ok"
    assert logger.get_current_keys()["execution"] == "run-7"


def test_lost_store_raises_a_metric(runtime, event, monkeypatch, capsys, saved):
    handler("scan")(event(), Context(), runtime)
    assert "StoreLost" not in metrics_in(capsys.readouterr().out)
    monkeypatch.setenv("LITCOACH_CACHE_DIR", str(saved("a file")))
    assert handler("scan")(event(), Context(), runtime)["status"] == "ok"
    assert "StoreLost" in metrics_in(capsys.readouterr().out)


def test_plan_refuses_queries_that_leave_no_room_in_a_state(runtime, watchlist):
    plan = handler("plan")({"watchlist": watchlist(*["long " * 500] * 100)}, Context(), runtime)
    assert plan["error"]["fields"] == ["queries"]


def test_warmer_renews_days_before_they_expire(upstream, runtime, clock, capsys):
    clock.set("2026-06-04T12:00")
    upstream.add(*one_of_each(), *arxiv_filler(date(2026, 4, 28)))
    upstream.add(*(Invented("europepmc", day=date(2026, 6, 4) - timedelta(n)) for n in range(32)))
    handler("warm")({}, Context(), runtime)
    upstream.reset()
    clock.skip(50 * 60)
    summary = handler("warm")({}, Context(), runtime)
    assert {name: feed["days_already_fresh"] for name, feed in summary.items()} == dict.fromkeys(
        ("biorxiv", "medrxiv", "arxiv", "europepmc"), 29
    )
    assert len([call for call in upstream.calls_to("datacite") if "query" in call.params]) == 3
    assert metrics_in(capsys.readouterr().out) == set()

    for source, alarms in (("europepmc", set()), ("medrxiv", {"WarmerGotNothing"})):
        upstream.fail(source, 403)
        clock.skip(50 * 60)
        handler("warm")({}, Context(), runtime)
        assert metrics_in(capsys.readouterr().out) == alarms
