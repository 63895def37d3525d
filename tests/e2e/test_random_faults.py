"""`make soak` runs many more of these."""

import pytest

from tests import chaos
from tests.support import ids, ids_of


@pytest.mark.parametrize("seed", range(16))
def test_scan_is_complete_or_says_that_it_is_not(scan, upstream, clock, monkeypatch, caplog, seed):
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "60")
    upstream.add(*(papers := chaos.papers()))
    chaos.unleash(upstream, seed)
    assert chaos.silent_losses(scan(**chaos.request(seed)), papers) == []
    assert "crashed" not in caplog.text

    upstream.reset()
    clock.skip(60)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "3000")
    assert ids(scan(**chaos.request(seed))) == ids_of(papers)  # nothing incomplete was cached


def test_the_check_can_fail(scan, upstream):
    upstream.add(*(papers := chaos.papers())[1:])
    assert chaos.silent_losses(scan(**chaos.WINDOW), papers) == ["biorxiv"]
