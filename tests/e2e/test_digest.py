"""A digest's warnings, a stack's digest, and the settings that a runtime runs with."""

from dataclasses import replace

import pytest

from litcoach._cli.remote import digest_of_stack
from litcoach._io.settings import Settings
from litcoach._model.request import Options, validate
from litcoach._model.warning import ScanWarning
from litcoach._scan.digest import digest_of
from litcoach._scan.runtime import Answer
from litcoach._scan.warnings import each_once
from tests.fake import Invented
from tests.handlers import Context, handler
from tests.support import DATE_FLAGS, SOURCES, WEEK

QUERIES = ["gut", "bee OR gut", "Newts and frogs", "x[mh]"]


@pytest.fixture
def options():
    return validate(Options, WEEK | {"arxiv_categories": None, "details": True}, SOURCES)


@pytest.fixture(params=["whole", "partial"])
def answers(request, runtime, upstream, clock, options):
    clock.set("2026-06-07T12:00")
    upstream.add(
        Invented("arxiv", "Newts aloft", "Gut."),
        Invented("biorxiv", "Newts aloft", "Gut.", doi="10.5555/a"),
        Invented("pubmed", "RETRACTED: Frogs", "Bees.", doi="10.5555/a"),
        Invented("biorxiv", "Newts, frogs", "Neither."),
        Invented("pubmed", "Gut", ""),
    )
    if request.param == "partial":
        upstream.fail("medrxiv", 403)
    return runtime.answer_each(QUERIES, options)


def test_a_stacks_records_give_the_digest_that_their_papers_would(answers, options):
    from_stack = [Answer(answer.query, answer.response, answer.delivered) for answer in answers]
    digest = digest_of(answers, options)
    assert len(digest.papers[0]["details"]["merged"]) == 2
    assert digest_of_stack(from_stack, options) == digest


def test_warnings_are_ordered_by_kind_and_name_the_queries_that_have_them():
    record = ScanWarning("withdrawn", "on a record")
    zero = ScanWarning("zero_results", "none found")
    query = ScanWarning("suggestion", "on the query")
    source = ScanWarning("source_failed", "on a source")
    by_query = {"a": [record, query, source, source], "b": [zero, source]}
    by_query |= {name: [query, source] for name in "cdef"}
    assert [warning.text for warning in each_once(by_query)] == [
        "on a source",
        "on the query (for a; c; d and 2 more)",
        "on a record",
        "none found",
    ]


@pytest.mark.parametrize("entry_point", ["batch", "watch", "lambda"])
def test_environment_is_read_once(cli, runtime, saved, event, monkeypatch, entry_point):
    reads = []
    read = Settings.from_environment

    def counted_read(*addresses):
        reads.append(addresses)
        return read(*addresses)

    monkeypatch.setattr(Settings, "from_environment", counted_read)
    if entry_point == "lambda":
        assert handler("scan")(event(), Context(), runtime)["status"] == "ok"
    else:
        assert cli(entry_point, saved("gut\nbee"), *DATE_FLAGS, "--sources", "pubmed")[0] == 0
    assert len(reads) == 1


def test_runtime_with_settings_ignores_the_environment(runtime, upstream, event, monkeypatch):
    settings = replace(runtime.require_settings(), ncbi_api_key="given")
    monkeypatch.setenv("LITCOACH_CONTACT_EMAIL", "mistyped")
    assert replace(runtime, settings=settings).answer(event()).status == "ok"
    assert upstream.calls_to("esearch")[0].params["api_key"] == "given"


def test_lambda_tells_a_bad_request_before_a_bad_setting(runtime, event, monkeypatch):
    monkeypatch.setenv("LITCOACH_CONTACT_EMAIL", "mistyped")
    response = handler("scan")(event("a AND"), Context(), runtime)
    assert response["error"]["code"] == "invalid_request"
