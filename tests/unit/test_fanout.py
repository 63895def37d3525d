"""The state machine's retries, with S3 in memory and a source whose results are given."""

import pytest

from litcoach._lambda import fanout
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._scan.runtime import Runtime


def result(count, *, is_whole=False, retryable=True, expected=9):
    papers = []
    for n in range(count):
        url = f"https://example.org/{n}"
        papers.append(Paper("pubmed", f"PMID:{n}", f"Gut {n}", [f"A{n} B"], "Text.", "2026", url))
    shortfalls = [] if is_whole else [Shortfall("cut short", retryable)]
    return SourceResult(papers, expected=expected, fetched=count, shortfalls=shortfalls)


FAILED = SourceResult.failure(UpstreamError("down"))


@pytest.fixture
def execute(monkeypatch, upstream, watchlist):
    """Runs one attempt for each result given, and gives the last search and the response."""
    objects = {}
    monkeypatch.setenv("LITCOACH_BUCKET", "bucket")
    monkeypatch.setattr(fanout, "get_object", lambda _bucket, key: objects.get(key))
    monkeypatch.setattr(
        fanout, "put_object", lambda _bucket, key, body: objects.update({key: body})
    )

    def run(results, **fields):
        remaining = list(results)

        def run_tasks(tasks, *_):
            return [dict.fromkeys(tasks[0].queries, remaining.pop(0))]

        monkeypatch.setattr("litcoach._scan.search.run_tasks", run_tasks)
        runtime = Runtime()
        plan = fanout.plan({"watchlist": watchlist("gut", sources=["pubmed"], **fields)}, runtime)
        [search] = plan["searches"]
        while remaining:
            search = fanout.search_queries({**plan, "search": search}, runtime)
        merged = fanout.merge_query({**plan, "item": plan["items"][0], "outcomes": []}, runtime)
        return search, merged["response"]

    return run


@pytest.mark.parametrize(
    ("results", "status", "count"),
    [
        pytest.param([result(3), result(1)], "partial", 3, id="fewer papers"),
        pytest.param([result(1), result(3)], "partial", 3, id="more papers"),
        pytest.param([result(3), FAILED], "partial", 3, id="a failure after a part"),
        pytest.param([result(0), FAILED], "partial", 0, id="a failure after an empty part"),
        pytest.param([FAILED, result(1)], "partial", 1, id="a part after a failure"),
        pytest.param([result(3), result(2, is_whole=True)], "ok", 2, id="whole, though smaller"),
        pytest.param([result(3), result(1), result(2)], "partial", 3, id="the best of three"),
    ],
)
def test_the_best_attempt_is_kept(execute, results, status, count):
    _, response = execute(results)
    assert response["status"] == status
    assert len(response["records"]) == count


@pytest.mark.parametrize(
    ("results", "again"),
    [
        pytest.param([result(3, is_whole=True)], False, id="whole"),
        pytest.param([result(3, retryable=False)], False, id="not retryable"),
        pytest.param([result(3)], True, id="short once"),
        pytest.param([result(3), result(3)], False, id="the same shortfall twice"),
        pytest.param([result(3), result(4)], True, id="another shortfall"),
        pytest.param([result(3), result(3, expected=8)], True, id="another total"),
        pytest.param([result(3, expected=None)] * 2, True, id="no total to compare"),
        pytest.param([FAILED] * 3, True, id="three failures"),
        pytest.param([FAILED] * 4, False, id="four failures"),
    ],
)
def test_a_search_is_tried_again_while_that_may_help(execute, results, again):
    search, _ = execute(results)
    assert search["again"] == again
    assert search["wait_seconds"] == 120 * 2 ** (len(results) - 1)


@pytest.mark.parametrize(
    ("deadline", "attempts", "again"),
    [(100, 1, False), (200, 1, True), (200, 2, False), (400, 2, True), (9999, 4, False)],
)
def test_a_search_is_not_tried_again_after_the_callers_deadline(execute, deadline, attempts, again):
    search, _ = execute([FAILED] * attempts, deadline_seconds=deadline)
    assert search["again"] == again
