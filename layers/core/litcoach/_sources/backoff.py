"""Two ways of easing off a service that fails: asking for less, and no longer asking."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from litcoach._model.errors import DoubtfulReply, ReplyTooLarge, Stalled, UpstreamError

T = TypeVar("T")


class FailureStreak:
    """Counts failures in a row, so that a service that is down is not asked again and again.

    Threads may share it. A race between them costs at most one more request.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._count = 0
        self._last_error: UpstreamError | None = None

    @property
    def is_down(self) -> bool:
        """Say whether the service has failed often enough to be taken for down."""
        return self._count >= self._limit

    def add(self, error: UpstreamError) -> None:
        """Count one more failure."""
        self._last_error = error
        self._count += 1

    def give_up(self, error: UpstreamError) -> None:
        """Take the service for down at once."""
        self._last_error = error
        self._count = self._limit

    def reset(self) -> None:
        """Start counting again, since the service has answered."""
        self._count = 0

    def raise_if_down(self) -> None:
        """Raise the last error again, in place of a request, if the service is down."""
        if self.is_down and self._last_error:
            raise self._last_error


def is_too_large(error: UpstreamError) -> bool:
    """Say whether a reply passed our limit on its size or its time."""
    return isinstance(error, ReplyTooLarge | Stalled)


def may_be_too_large(error: UpstreamError) -> bool:
    """Say whether a page may have failed for its size, as it may with an HTTP 502 or 504 too.

    A doubted page is not made smaller, as its last few records would be too few to doubt.
    """
    return error.try_smaller and not isinstance(error, DoubtfulReply)


class PageSize:
    """How many records to ask for. It steps down through `sizes` when a page fails for its size.

    A few papers with thousands of authors are enough to make a page too large, so the size steps up
    again once that page's records are read. After a page that stalled it stays down, as the
    service is slow.
    """

    def __init__(
        self, sizes: Sequence[int], should_shrink: Callable[[UpstreamError], bool] = is_too_large
    ) -> None:
        self._sizes = sizes
        self._should_shrink = should_shrink
        self._position = 0  # how many records have been asked for
        self._failed_until: list[float] = []  # for each size that failed, where its page ended

    @property
    def current(self) -> int:
        """Return the size that the next page will be asked for with."""
        return self._sizes[len(self._failed_until)]

    def fetch(self, fetch_page: Callable[[int], T]) -> T:
        """Call `fetch_page` for the next page, with ever smaller sizes until one works."""
        while self._failed_until and self._failed_until[-1] <= self._position:
            self._failed_until.pop()
        while True:
            try:
                page = fetch_page(self.current)
            except UpstreamError as error:
                if self.current == self._sizes[-1] or not self._should_shrink(error):
                    raise
                page_end = self._position + self.current
                self._failed_until.append(math.inf if isinstance(error, Stalled) else page_end)
            else:
                self._position += self.current
                return page
