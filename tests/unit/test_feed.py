"""The daily feed: what is cached and for how long, and what is made of a day that falls short."""

from datetime import date, timedelta

import pytest

from litcoach._io.store.cache import DAY, HOUR
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.feed import DayOutcome, Download, Feed, coverage_of, life_in_cache, read_days
from litcoach._sources.hits import Candidate

MON, TUE, WED = (date(2026, 6, day) for day in (1, 2, 3))
CUT = UpstreamError("cut")


def rows(*titles):
    """A title's first letter is its paper's id."""
    return [Candidate.of(Paper("any", t[0], t, [], "Text.", str(MON), t[0])) for t in titles]


@pytest.fixture
def read(client):
    """Reads Monday from a service that gives one download, or raises one error."""

    def run(reply):
        def download(_day):
            if isinstance(reply, UpstreamError):
                raise reply
            return reply

        [(page, outcome)] = read_days(Feed("any", ["url"], download), [MON], client)
        client._session.writer.wait()  # as a scan does before the next one starts
        return sorted(paper.title for paper in page.papers_where(lambda _: True)), outcome

    return run


@pytest.mark.parametrize(
    ("download", "age", "life"),
    [
        (Download(1, rows("a")), 2, HOUR),
        (Download(1, rows("a")), 3, DAY),
        (Download(1, rows("a")), 9, DAY),
        (Download(1, rows("a")), 10, 7 * DAY),
        (Download(0, []), 30, 7 * DAY),
        (Download(0, [], may_fill=True), 30, HOUR),
        (Download(2, rows("a"), CUT), 30, 0),
    ],
)
def test_life_in_cache(download, age, life):
    assert life_in_cache(download, timedelta(age)) == life


@pytest.mark.parametrize(("may_fill", "titles"), [(True, ["a"]), (False, [])])
def test_doubtful_empty_day_is_asked_for_again_within_hours(read, clock, may_fill, titles):
    read(Download(0, [], may_fill=may_fill))
    clock.skip(2 * HOUR)
    assert read(Download(1, rows("a")))[0] == titles


@pytest.mark.parametrize(
    ("later", "titles", "is_stale"),
    [
        (Download(4, rows("a new", "d"), CUT), ["a new", "b", "c", "d"], True),
        (CUT, ["a", "b", "c"], True),
        (Download(1, rows("d")), ["a", "b", "c", "d"], True),
        (Download(2, rows("a", "d")), ["a", "d"], False),
    ],
    ids=["read in part", "not read", "under half of what it had", "read whole"],
)
def test_stale_rows_are_added_to_a_day_that_falls_short(read, clock, later, titles, is_stale):
    read(Download(3, rows("a", "b", "c")))
    clock.skip(8 * DAY)
    found, outcome = read(later)
    assert found == titles
    assert bool(outcome.stale_since) == is_stale
    assert bool(outcome.fault) == is_stale


def test_day_read_in_part_is_not_cached(read):
    read(Download(2, rows("a"), CUT))
    assert read(Download(2, rows("a", "b")))[0] == ["a", "b"]


@pytest.mark.parametrize(
    ("outcomes", "causes", "has_failed"),
    [
        ([DayOutcome(MON, 0, 0)], [], False),
        ([DayOutcome(TUE, None, 0, "down"), DayOutcome(MON, None, 0, "down")], ["2026-06-01/2026-06-02 not read (down)"], True),
        ([DayOutcome(MON, 5, 5), DayOutcome(TUE, None, 0, "down")], ["2026-06-02 not read (down)"], False),
        ([DayOutcome(MON, 5, 2, "cut"), DayOutcome(WED, None, 0, "down")], ["2026-06-01 2 of 5 rows read (cut)", "2026-06-03 not read (down)"], False),
        ([DayOutcome(MON, None, 0, "down", stale_since=DAY)], ["2026-06-01 from a stale cache of 1970-01-02, which lacks anything added since (down)"], False),
    ],
)  # fmt: skip
def test_coverage(outcomes, causes, has_failed):
    coverage = coverage_of(outcomes, "sent")
    assert [shortfall.cause for shortfall in coverage.shortfalls] == causes
    assert coverage.has_failed == has_failed
