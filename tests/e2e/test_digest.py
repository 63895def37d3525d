"""A digest's warnings, and the settings that a runtime runs with."""

from dataclasses import replace

import pytest

from litcoach._api.answers import answer
from litcoach._io.settings import Settings
from litcoach._model.warning import ScanWarning
from litcoach._scan.warnings import each_once
from tests.handlers import Context, handler
from tests.support import DATE_FLAGS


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
    assert answer(event(), replace(runtime, settings=settings))[0]["status"] == "ok"
    assert upstream.calls_to("esearch")[0].params["api_key"] == "given"


def test_lambda_tells_a_bad_request_before_a_bad_setting(runtime, event, monkeypatch):
    monkeypatch.setenv("LITCOACH_CONTACT_EMAIL", "mistyped")
    response = handler("scan")(event("a AND"), Context(), runtime)
    assert response["error"]["code"] == "invalid_request"
