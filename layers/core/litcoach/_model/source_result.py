"""What one source found for one query, and what it knows to be missing."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.response import SourceReport, SourceStatus


class Shortfall(NamedTuple):
    """Why papers may be missing."""

    cause: str
    retryable: bool
    days: Sequence[str] = ()  # none if it may be any day of the window
    needs_stand_in: bool = True

    @classmethod
    def on(
        cls, days: Iterable[date], cause: str, retryable: bool, *, needs_stand_in: bool = True
    ) -> "Shortfall":
        return cls(cause, retryable, list(map(str, days)), needs_stand_in)


class SourceResult(NamedTuple):
    """The papers that one source found for one query, and how its search went."""

    papers: Sequence[Paper] = ()
    sent: str = ""  # what the service was asked
    expected: int | None = None
    fetched: int = 0
    shortfalls: Sequence[Shortfall] = ()
    has_failed: bool = False  # it gave no usable reply at all
    notes: Sequence[str] = ()  # warnings that leave the status as it is
    near_misses: Sequence[int] = ()  # how many more papers each of the query's other readings finds
    as_of: float | None = None  # when the newest days were fetched, if that was before this scan
    provisional_from: str | None = None

    # A source leaves these to the scan.
    settled_at: str | None = None
    requests: int = 0
    cache_hits: int = 0
    seconds: float = 0.0

    @classmethod
    def failure(cls, error: UpstreamError) -> "SourceResult":
        return cls(shortfalls=[Shortfall(str(error), error.retryable)], has_failed=True)

    @property
    def status(self) -> SourceStatus:
        return "failed" if self.has_failed else "partial" if self.shortfalls else "ok"

    @property
    def cause(self) -> str:
        return "; ".join(dict.fromkeys(shortfall.cause for shortfall in self.shortfalls))

    @property
    def retryable(self) -> bool:
        return any(shortfall.retryable for shortfall in self.shortfalls)

    def is_final_for(self, day: date) -> bool:
        """Whether the day was read whole, and will get no more papers."""
        is_short = any(str(day) in short.days or not short.days for short in self.shortfalls)
        return not is_short and (self.provisional_from is None or str(day) < self.provisional_from)

    def report(self) -> SourceReport:
        report: SourceReport = {
            "status": self.status,
            "query": self.sent,
            "expected": self.expected,
            "fetched": self.fetched,
            "matched": len(self.papers),
            "requests": self.requests,
            "cache_hits": self.cache_hits,
            "seconds": round(self.seconds, 2),
        }
        if self.status != "ok":
            report["cause"], report["retryable"] = self.cause, self.retryable
        if self.provisional_from:
            report["provisional"] = True
        return report
