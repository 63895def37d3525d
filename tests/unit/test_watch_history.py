"""The arithmetic of a watch's history. A day that it loses is never read again."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litcoach._model.days import at_hour, days_between
from litcoach._model.errors import UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._watch.history import History, ShortRuns, advance
from litcoach._watch.reading import rounds_of


def day(number):
    return date(2026, 6, 1) + timedelta(number - 1)


def history(next_day, open_days=()):
    return History(day(next_day), [day(number) for number in open_days])


def short_on(*numbers, was_answered=True):
    days = [day(number) for number in numbers]
    return SourceResult(shortfalls=[Shortfall.on(days, "cut", True, was_answered=was_answered)])


WHOLE = SourceResult()
FAILED = SourceResult.failure(UpstreamError("down"))
FILLING_FROM_11 = SourceResult(provisional_from=str(day(11)))
CACHED_ON_21 = SourceResult(as_of=at_hour(day(21), 23).timestamp())


@pytest.mark.parametrize(
    ("before", "last_day", "days"),
    [
        pytest.param(history(8), 7, [], id="nothing is unread"),
        pytest.param(history(20), 7, [], id="read beyond the last day"),
        pytest.param(history(8, [2, 3, 5]), 9, [2, 3, 5, 8, 9], id="open and new days"),
        pytest.param(history(8, [2, 5, 6]), 5, [2, 5], id="open days up to the last day"),
    ],
)
def test_days_to_read(before, last_day, days):
    assert before.days_to_read(day(last_day)) == [day(number) for number in days]


@given(numbers=st.sets(st.integers(1, 400)))
def test_rounds_hold_each_day_once_and_in_order(numbers):
    days = sorted(map(day, numbers))
    rounds = rounds_of(days, day(400))
    assert [one for days_of_round in rounds for one in days_of_round] == days
    assert all(1 <= len(days_of_round) <= 21 for days_of_round in rounds)


@pytest.mark.parametrize(
    ("count", "sizes"), [(17, [17]), (22, [1, 21]), (60, [1, 3, 4, 8, 8, 15, 21])]
)
def test_only_a_backlog_is_split_and_its_first_rounds_are_short(count, sizes):
    assert [len(days) for days in rounds_of(days_between(day(1), day(count)), day(count))] == sizes


@pytest.mark.parametrize(
    ("before", "span", "result", "today", "open_days"),
    [
        pytest.param(history(10), (10, 12), WHOLE, 40, [], id="old days"),
        pytest.param(history(10), (10, 12), WHOLE, 22, [12], id="ten days after the 11th ended"),
        pytest.param(history(10), (10, 12), CACHED_ON_21, 22, [11, 12], id="a copy from before that"),
        pytest.param(history(10), (10, 12), FAILED, 40, [10, 11, 12], id="an outage"),
        pytest.param(history(10), (10, 12), short_on(11), 40, [11], id="one day short"),
        pytest.param(history(10), (10, 12), FILLING_FROM_11, 40, [11, 12], id="still filling"),
        pytest.param(history(10, [3]), (10, 12), WHOLE, 40, [3], id="an old gap stays"),
        pytest.param(history(10, [3]), (10, 12), short_on(12), 40, [3, 12], id="an old gap and a new one"),
        pytest.param(history(10, [3, 4, 7]), (3, 4), WHOLE, 40, [7], id="one gap is made up"),
        pytest.param(history(10, [3, 4]), (3, 4), short_on(4), 40, [4], id="half is made up"),
        pytest.param(history(8), (10, 12), WHOLE, 40, [8, 9], id="days that were passed over"),
    ],
)  # fmt: skip
def test_advance(before, span, result, today, open_days):
    first, last = map(day, span)
    after, given_up = advance(before, days_between(first, last), result, at_hour(day(today)))
    assert after.open_days == [day(number) for number in open_days]
    assert after.next_day == max(before.next_day, last + timedelta(1))
    assert given_up == []


SHORT = short_on(1)
SHORT_AND_LATE = SourceResult(shortfalls=[*SHORT.shortfalls, Shortfall("the deadline", True)])


@pytest.mark.parametrize(
    ("runs", "is_given_up"),
    [
        pytest.param({2: SHORT, 3: SHORT, 32: SHORT}, True, id="three over thirty days"),
        pytest.param({2: SHORT, 3: SHORT, 31: SHORT}, False, id="too soon"),
        pytest.param({2: SHORT, 90: SHORT}, False, id="too few"),
        pytest.param({2: SHORT, 3: FAILED, 40: SHORT}, False, id="an outage does not count"),
        pytest.param({2: SHORT, 3: SHORT, 40: SHORT_AND_LATE}, False, id="nor does a deadline"),
        pytest.param({2: SHORT, 3: SHORT, 4: WHOLE, 40: SHORT}, False, id="whole in between"),
    ],
)
def test_giving_up(runs, is_given_up):
    current = history(1)
    for today, result in runs.items():
        current, given_up = advance(current, [day(1)], result, at_hour(day(today)))
    assert given_up == [day(1)] * is_given_up
    assert current.open_days == [day(1)] * (not is_given_up)


def test_reopening_keeps_earlier_gaps_and_forgets_later_short_runs():
    short = {day(3): ShortRuns(2, day(9)), day(7): ShortRuns(2, day(9))}
    before = History(day(20), [day(3), day(7)], short, first_day=day(2))
    assert before.reopened_from(day(5)) == History(
        day(5), [day(3)], {day(3): short[day(3)]}, day(2)
    )
    assert before.reopened_from(day(1)) == History(day(1), [], {}, day(1))
    assert before.reopened_from(day(30)) == before
