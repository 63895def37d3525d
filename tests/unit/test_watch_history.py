"""The arithmetic of a watch's history. A day that it loses is never read again."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litcoach._model.days import MAX_DAYS, days_between
from litcoach._model.errors import UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._watch.history import History, advance, unread_spans


def day(number):
    return date(2026, 6, 1) + timedelta(number - 1)


def history(next_day, gaps=()):
    return History(day(next_day), [day(number) for number in gaps])


def short_on(*numbers):
    return SourceResult(shortfalls=[Shortfall.on([day(n) for n in numbers], "cut short", True)])


WHOLE = SourceResult()
FAILED = SourceResult.failure(UpstreamError("down"))
FILLING_FROM_11 = SourceResult(provisional_from=str(day(11)))


@pytest.mark.parametrize(
    ("before", "last_day", "spans"),
    [
        pytest.param(history(8), 7, [], id="nothing is unread"),
        pytest.param(history(20), 7, [], id="read beyond the last day"),
        pytest.param(history(7), 7, [(7, 7)], id="one day"),
        pytest.param(history(8, [2, 3, 5]), 9, [(2, 3), (5, 5), (8, 9)], id="gaps and new days"),
        pytest.param(history(8, [6, 7]), 9, [(6, 9)], id="a gap next to the new days"),
        pytest.param(history(8, [2, 5, 6]), 5, [(2, 2), (5, 5)], id="gaps up to the last day"),
        pytest.param(history(1), MAX_DAYS, [(1, MAX_DAYS)], id="the longest window"),
        pytest.param(history(1), MAX_DAYS + 1, [(1, MAX_DAYS), (MAX_DAYS + 1, MAX_DAYS + 1)], id="one day over"),
        pytest.param(history(1), 800, [(1, MAX_DAYS), (MAX_DAYS + 1, 2 * MAX_DAYS), (2 * MAX_DAYS + 1, 800)], id="two windows and a remainder"),
    ],
)  # fmt: skip
def test_unread_spans(before, last_day, spans):
    expected = [(day(first), day(last)) for first, last in spans]
    assert unread_spans(before, day(last_day)) == expected


@given(gaps=st.sets(st.integers(1, 29)), last_day=st.integers(1, 1200))
def test_spans_hold_each_unread_day_once(gaps, last_day):
    read = []
    for first, last in unread_spans(history(30, sorted(gaps)), day(last_day)):
        assert (last - first).days < MAX_DAYS
        read += days_between(first, last)
    assert read == [day(n) for n in range(1, last_day + 1) if n in gaps or n >= 30]


@pytest.mark.parametrize(
    ("before", "span", "result", "after"),
    [
        pytest.param(history(10), (10, 12), WHOLE, history(13), id="new days"),
        pytest.param(history(10), (10, 12), FAILED, history(13, [10, 11, 12]), id="an outage"),
        pytest.param(history(10), (10, 12), short_on(11), history(13, [11]), id="one day short"),
        pytest.param(history(10), (10, 12), FILLING_FROM_11, history(13, [11, 12]), id="still filling"),
        pytest.param(history(10, [3]), (10, 12), WHOLE, history(13, [3]), id="an old gap stays"),
        pytest.param(history(10, [3]), (10, 12), short_on(12), history(13, [3, 12]), id="an old gap and a new one"),
        pytest.param(history(10, [3, 4, 7]), (3, 4), WHOLE, history(10, [7]), id="one gap is made up"),
        pytest.param(history(10, [3, 4]), (3, 4), short_on(4), history(10, [4]), id="half is made up"),
        pytest.param(history(10, [3]), (3, 3), FAILED, history(10, [3]), id="a gap fails again"),
    ],
)  # fmt: skip
def test_advance(before, span, result, after):
    first, last = span
    assert advance(before, days_between(day(first), day(last)), result) == after
