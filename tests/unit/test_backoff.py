"""Asking a service for less, and no longer asking it."""

import pytest

from litcoach._model.errors import ReplyTooLarge, Stalled, UpstreamError
from litcoach._sources.backoff import FailureStreak, PageSize


def sizes_asked(error, heavy_record):
    """Read 200 records, from a service that fails any page over 10 that holds the heavy one."""
    page_size, asked, start = PageSize((100, 30, 10)), [], 0

    def fetch(size):
        asked.append(size)
        if size > 10 and start <= heavy_record < start + size:
            raise error
        return size

    while start < 200:
        start += page_size.fetch(fetch)
    return asked


@pytest.mark.parametrize(
    ("error", "heavy_record", "asked"),
    [
        (ReplyTooLarge("large"), 0, [100, 30, 10, 10, 10, 30, 30, 30, 100]),
        (ReplyTooLarge("large"), 190, [100, 100, 30, 30, 30, 30, 10]),
        (Stalled("slow"), 100, [100, 100, 30, *[10] * 10]),
    ],
)
def test_page_size_steps_down_and_up_again(error, heavy_record, asked):
    assert sizes_asked(error, heavy_record) == asked


def test_error_that_is_not_for_size_is_raised():
    with pytest.raises(UpstreamError, match="HTTP 503"):
        sizes_asked(UpstreamError("HTTP 503"), 0)


def test_only_failures_in_a_row_take_a_service_for_down():
    streak = FailureStreak(2)
    streak.add(UpstreamError("first"))
    streak.reset()
    streak.add(UpstreamError("second"))
    assert not streak.is_down
    streak.add(UpstreamError("third"))
    with pytest.raises(UpstreamError, match="third"):
        streak.raise_if_down()
