"""`litcoach.watch`, whose state moves on only if the caller's block ends well."""

import sqlite3
from datetime import date

import pytest

import litcoach
from tests.fake import Invented

WEEK = {"window_from": date(2026, 6, 1), "window_to": "2026-06-07", "sources": ["biorxiv"]}


@pytest.fixture(autouse=True)
def paper(upstream):
    return upstream.add(Invented("biorxiv"))


def count(queries, **options):
    with litcoach.watch(queries, **WEEK, **options) as report:
        return len(report["papers"])


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt, sqlite3.OperationalError])
def test_block_that_fails_loses_nothing_and_keeps_its_own_error(queries, error):
    with pytest.raises(error), litcoach.watch(queries, **WEEK):
        raise error
    assert [count(queries), count(queries)] == [1, 0]


def test_report_is_the_commands_whatever_the_caller_does_to_it(queries, watch):
    with litcoach.watch(queries, details=True, **WEEK) as report:
        seen = repr(report)
        report["papers"][0].clear()
    assert repr(watch(8, "--details", command="report")) == seen


def test_dry_run_and_a_state_elsewhere(queries, state, tmp_path):
    assert [count(queries, dry_run=True), count(queries, state=tmp_path / "other")] == [1, 1]
    assert not state.exists()


@pytest.mark.parametrize(
    ("options", "told"),
    [({"since": "2026-06-01"}, "use window_from"), ({"reread": "June"}, "reread: must be"), ({"state": 7}, "state: must be"),
     ({"deadline_seconds": -1}, "deadline_seconds"), ({"sources": ["pond"]}, "unknown source")],
)  # fmt: skip
def test_bad_option_is_given_as_an_error(queries, upstream, options, told):
    with litcoach.watch(queries, **options) as report:
        assert told in report["error"]["message"]
    assert not upstream.calls


def test_state_that_is_in_use_or_damaged_is_given_as_an_error(queries, state):
    with litcoach.watch(queries, **WEEK), litcoach.watch(queries, **WEEK) as second:
        assert second["error"]["code"] == "state_in_use"
    state.write_text("no database")
    with litcoach.watch(queries, **WEEK) as report:
        assert report["error"]["code"] == "state_unusable"
