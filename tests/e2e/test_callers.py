"""What a calling program asks for and is told, at every entry point."""

import json

import jsonschema
import pytest

from litcoach._io.aws import s3
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._output.schemas import response_schema
from litcoach._scan.scanner import Scanner
from tests.entry_points import DAY, ENTRY_POINTS, tools_of
from tests.fake.papers import one_of_each
from tests.support import ROOT


@pytest.fixture
def tool(scanner):
    return tools_of(scanner)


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
    [("", OSError, False), ("bucket", OSError, True), ("bucket", ImportError, False)],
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
    jsonschema.validate(crashed["Parameters"]["response"], response_schema())


def test_find_papers_is_retryable_if_any_of_its_queries_is(tool, monkeypatch):
    refused = SourceResult(shortfalls=[Shortfall("refused", retryable=False)], has_failed=True)
    cut_short = SourceResult(shortfalls=[Shortfall("cut short", retryable=True)])

    def run(_scanner, tasks):
        return [dict(zip(tasks[0].queries, (refused, cut_short), strict=True))]

    monkeypatch.setattr(Scanner, "run", run)
    page = tool("find_papers", queries=["gut", "liver"], sources=["pubmed"], **DAY)
    assert page["retryable"] is True
