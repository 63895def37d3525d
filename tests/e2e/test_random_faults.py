"""`make soak` runs many more of these."""

import pytest

from tests import chaos
from tests.support import SOURCES, ids, ids_of

BATCH_SEED = 4


@pytest.mark.parametrize("seed", range(16))
def test_scan_is_complete_or_says_that_it_is_not(
    runtime, upstream, clock, monkeypatch, caplog, seed
):
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "60")
    case = chaos.Case.of(seed)
    case.set_up(upstream, clock)
    chaos.unleash(upstream, seed)
    assert case.silent_losses(case.run(runtime)) == []
    assert "crashed" not in caplog.text

    upstream.reset()
    for paper in upstream.papers:
        paper.is_lost = False
    clock.skip(60)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "3000")
    assert case.silent_losses(case.run(runtime)) == []  # Nothing incomplete was cached as whole.

    clock.skip(3600)  # A day that is thin, or lacks a deposited text, is kept for an hour.
    for query, response in case.run(runtime).items():
        assert response["status"] == "ok"
        assert ids(response) == ids_of(case.expected(query))


@pytest.mark.parametrize("source", SOURCES)
def test_the_check_can_fail(runtime, upstream, clock, source):
    case = chaos.Case.of(BATCH_SEED)
    case.set_up(upstream, clock)
    lost = next(paper for paper in case.expected("hornwort") if paper.source == source)
    upstream.papers.remove(lost)
    responses = case.run(runtime)
    assert case.silent_losses(responses) == [f"hornwort in {source}"]

    responses["hornwort"]["warnings"].append(f"something about {lost.id}0")
    assert case.silent_losses(responses) == [f"hornwort in {source}"]

    responses["hornwort"]["warnings"].append(f"something about {lost.id}")
    assert case.silent_losses(responses) == []
