"""Which days and queries a stand-in is asked for, and how its papers are added."""

from datetime import date

import pytest

from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.query import Query
from litcoach._sources.standin import StandIn, fill_in, missing_days, with_stand_in

MON, TUE, WED = DAYS = [date(2026, 6, day) for day in (1, 2, 3)]


def paper(name, day):
    return Paper("any", name, "Title", ["Heron A"], "Text.", str(day), "url")


def short_on(*days, **more):
    return SourceResult(shortfalls=[Shortfall.on(days, "lost", True, **more)])


def stand_in(route=None):
    return StandIn("Spare", "which is slow", route, seconds=10, share=0.5)


@pytest.mark.parametrize(
    ("result", "missing"),
    [
        (SourceResult(), []),
        (short_on(MON, WED), [MON, WED]),
        (short_on(MON, needs_stand_in=False), []),
        (SourceResult(shortfalls=[*short_on(MON).shortfalls, *short_on(TUE).shortfalls]), [MON, TUE]),
        (SourceResult.failure(UpstreamError("down")), DAYS),
    ],
)  # fmt: skip
def test_missing_days(result, missing):
    assert missing_days(result, DAYS) == missing


def test_stand_in_is_asked_for_the_days_of_every_query_that_lacks_some(client):
    first = {Query("a"): short_on(MON), Query("b"): SourceResult(), Query("c"): short_on(WED)}
    asked = []

    def spare(queries, days):
        asked.append((queries, days))
        return [SourceResult([paper(str(day), day) for day in days])] * len(queries)

    results = with_stand_in(
        lambda *_: list(first.values()), stand_in(spare), list(first), DAYS, client
    )
    assert asked == [([Query("a"), Query("c")], [MON, WED])]
    assert [[p.date for p in result.papers] for result in results] == [[str(MON)], [], [str(WED)]]
    assert results[1].status == "ok"


@pytest.mark.parametrize(
    ("offered", "is_added"),
    [
        (paper("new", MON), True),
        (paper("undated", ""), True),
        (paper("known", MON), False),
        (paper("of a day that was read", TUE), False),
    ],
)
def test_papers_taken_from_the_stand_in(offered, is_added):
    first = short_on(MON)._replace(papers=[paper("known", TUE)])
    result = fill_in(first, SourceResult([offered]), [MON], stand_in())
    assert len(result.papers) == 1 + is_added


@pytest.mark.parametrize(
    ("second", "status", "told"),
    [
        (SourceResult(), "partial", "down; 2026-06-01 taken from Spare, which is slow"),
        (short_on(MON), "partial", "down; 2026-06-01 taken from Spare, which is slow, and whose answer is incomplete (lost)"),
        (SourceResult.failure(UpstreamError("gone")), "failed", "down; the fallback to Spare failed too: gone"),
    ],
)  # fmt: skip
def test_what_is_told_of_the_stand_in(second, status, told):
    result = fill_in(SourceResult.failure(UpstreamError("down")), second, [MON], stand_in())
    assert result.status == status
    assert result.cause == told
    assert not result.is_final_for(MON)


WHOLE_STAND_IN = StandIn("Twin", None, None, seconds=10, share=0.5)  # one that lacks nothing


@pytest.mark.parametrize(
    ("seen_on", "second", "status"),
    [
        (MON, SourceResult(expected=0), "partial"),
        (MON, SourceResult(expected=None), "partial"),
        (MON, SourceResult([paper("new", MON)], expected=1), "ok"),
        (MON, short_on(MON)._replace(expected=1), "partial"),
        (TUE, SourceResult(expected=0), "ok"),
    ],
)
def test_stand_in_that_finds_nothing_where_there_are_papers_is_doubted(seen_on, second, status):
    first = short_on(MON)._replace(papers=[paper("known", seen_on)])
    result = fill_in(first, second, [MON], WHOLE_STAND_IN)
    assert result.status == status
    assert result.is_final_for(MON) == (status == "ok")


def test_gap_that_no_stand_in_can_fill_stays():
    gaps = [*short_on(MON).shortfalls, *short_on(TUE, needs_stand_in=False).shortfalls]
    result = fill_in(SourceResult(shortfalls=gaps), SourceResult(), [MON], WHOLE_STAND_IN)
    assert [shortfall.days for shortfall in result.shortfalls] == [[str(TUE)]]


@pytest.mark.parametrize(
    ("first", "second", "as_of"),
    [(5.0, 9.0, 5.0), (9.0, 5.0, 5.0), (None, 5.0, 5.0), (5.0, None, 5.0), (None, None, None)],
)
def test_result_made_whole_is_as_old_as_its_older_part(first, second, as_of):
    short = short_on(MON)._replace(as_of=first)
    assert fill_in(short, SourceResult(as_of=second), [MON], WHOLE_STAND_IN).as_of == as_of


@pytest.mark.parametrize(("first", "second"), [(MON, WED), (WED, MON), (None, MON), (MON, None)])
def test_result_made_whole_is_provisional_from_the_earlier_day(first, second):
    short = short_on(MON)._replace(provisional_from=first and str(first))
    spare = SourceResult(provisional_from=second and str(second))
    assert fill_in(short, spare, [MON], WHOLE_STAND_IN).provisional_from == str(MON)
