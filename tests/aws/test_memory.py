"""The ordinary jobs, at real volume, against the least memory that the stack may be given."""

import json
import sys

import pytest

from tests.benchmarks.deployment import WINDOW_FLAGS, deployed, request
from tests.benchmarks.week import Literature, last_week
from tests.fake.papers import WATCHLIST

pytestmark = [
    pytest.mark.aws,
    pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc"),
]

MAX_MEGABYTES = 400  # This leaves room in 512 for Lambda's runtime.


def output_of(run, job):
    """Check a process's peak resident size, which `pytest -s` shows, and return its output."""
    print(f"{job}: {run.megabytes:.0f} MB")
    assert run.megabytes < MAX_MEGABYTES
    return run.output


@pytest.fixture
def week():
    with deployed(last_week(), on_aws=True, has_latency=False) as deployment:
        yield deployment


def test_scan_of_a_week(week):
    run = week.function("scan", 610, request(WATCHLIST[0]))
    assert output_of(run, "scan")["status"] == "ok"


def test_state_machine_on_twenty_queries(week):
    watchlist = request("") | {"queries": list(WATCHLIST)}
    del watchlist["query"]
    plan = output_of(week.function("plan", 60, {"watchlist": watchlist}), "plan")
    outcomes = []
    for search in plan["searches"]:
        run = week.function("search", 700, plan | {"search": search})
        outcomes.append(output_of(run, "search"))
    run = week.function("merge", 120, plan | {"item": plan["items"][0], "outcomes": outcomes})
    assert '"status": "ok"' in json.dumps(output_of(run, "merge"))


def test_watch_of_twenty_queries(week):
    """The command does the work of the watch's function, whose topic this fake of AWS lacks."""
    run = week.command("watch", week.watchlist, *WINDOW_FLAGS, "--format", "json")
    assert output_of(run, "watch")["status"] == "ok"


def test_five_thousand_hits():
    literature = Literature()
    literature.add_pubmed(5000, ["quillwort"])
    with deployed(literature, on_aws=True, has_latency=False) as deployment:
        run = deployment.function("scan", 610, request("quillwort", sources=["pubmed"]))
    assert output_of(run, "5,000 hits")["record_count"] == 5000
