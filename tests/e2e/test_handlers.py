"""The handlers in this process. tests/aws runs them built and deployed."""

import base64
import json
import subprocess
import sys
import time

import pytest

from tests.fake import Invented
from tests.fake.papers import one_of_each
from tests.handlers import Context, handler
from tests.support import SOURCES, ids, ids_of, warned

GET = {"query": ["organoid"], "window_from": ["2026-06-01"], "window_to": ["2026-06-01"]}


@pytest.fixture
def api(upstream):
    def call(method, **more):
        reply = handler("api")({"path": "/scan", "httpMethod": method, **more}, Context(28))
        return reply["statusCode"], reply["body"]

    return call


def test_scan_handler_emits_a_metric_for_each_source(upstream, event, capsys):
    upstream.add(*one_of_each())
    upstream.fail("arxiv", 403)
    assert handler("scan")(event(), Context())["status"] == "partial"
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    failed = {line["source"]: line["SourceFailed"] for line in lines if "_aws" in line}
    assert failed == {source: [float(source == "arxiv")] for source in SOURCES}


def test_importing_the_scan_handler_needs_neither_boto3_nor_the_command_line():
    code = "import sys, runpy; runpy.run_path('functions/scan/app.py'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "litcoach._scan.scanner" in loaded
    assert not loaded & {"boto3", "botocore.client", "rich", "platformdirs", "litcoach._cli"}


@pytest.mark.parametrize(("runtime", "fits"), [("AWS_Lambda_python3.13", True), ("", False)])
def test_size_is_measured_as_the_runtime_encodes_it(upstream, event, monkeypatch, runtime, fits):
    monkeypatch.setenv("AWS_EXECUTION_ENV", runtime)
    upstream.add(Invented("arxiv", abstract="é" * 5000))
    response = handler("scan")(event(max_inline_bytes=15_000), Context())
    assert ("records" in response) == fits


def test_post_and_get(api, upstream, event):
    upstream.add(*(papers := one_of_each()))
    encoded = base64.b64encode(json.dumps(event()).encode("utf-8-sig")).decode()
    more = {
        "arxiv_categories": ["stat,q-bio", "cs.LG"],
        "details": ["true"],
        "max_inline_bytes": ["99999"],
    }
    for status, body in (
        api("POST", body=json.dumps(event())),
        api("POST", body=encoded, isBase64Encoded=True),
        api("GET", multiValueQueryStringParameters=GET),
        api("GET", multiValueQueryStringParameters=GET | more),
    ):
        assert (status, ids(json.loads(body))) == (200, ids_of(papers))
    status, body = api("POST", body=json.dumps(event(format="text")))
    assert (status, len(json.loads(body))) == (200, 4)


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
    assert (status, json.loads(body)["error"]["fields"]) == (400, fields)


def test_api_answers_in_part_within_the_gateways_time(api, upstream, event, clock):
    clock.run_at(8)
    upstream.add(*one_of_each())
    upstream.fail("pubmed", "hang")
    cold_start = {"requestTimeEpoch": int((time.time() - 8) * 1000)}
    status, body = api("POST", body=json.dumps(event()), requestContext=cold_start)
    response = json.loads(body)
    assert (status, len(response["records"]), warned(response, "pubmed", "deadline")) == (
        200,
        3,
        True,
    )
    assert response["sources"]["pubmed"]["seconds"] < 20


def test_plan_keeps_a_hundred_long_queries_within_a_state(watchlist):
    plan = handler("plan")(watchlist(*["é" * 100] * 99, "\ud800"), Context())
    assert len(json.dumps(plan, ensure_ascii=False).encode()) < 262_144
    assert plan["inline_bytes"] > 500  # room for a pointer to S3
    assert plan["items"][-1]["response"]["error"]["fields"] == ["query"]
