"""What one source found for one query, and what it knows to be missing."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.response import SourceReport, SourceStatus

_STATUS_RANKS = {"failed": 0, "partial": 1, "ok": 2}


class Shortfall(NamedTuple):
    """One reason why papers may be missing."""

    cause: str
    retryable: bool
    days: Sequence[str] = ()  # none if it may be any day of the window
    needs_stand_in: bool = True  # False if another service could do no better
    # Whether the service did answer, and left something out. An outage or a deadline is not that.
    was_answered: bool = False
    is_lasting: bool = False  # whether it lies in the request, and so will not pass with time

    @classmethod
    def on(
        cls,
        days: Iterable[date],
        cause: str,
        retryable: bool,
        *,
        needs_stand_in: bool = True,
        was_answered: bool = False,
    ) -> "Shortfall":
        """Build a shortfall that concerns only some days."""
        return cls(cause, retryable, [str(day) for day in days], needs_stand_in, was_answered)

    @classmethod
    def lasting(cls, cause: str, days: Iterable[date] = ()) -> "Shortfall":
        """Build a shortfall that neither a retry nor another service can mend."""
        shortfall = cls.on(days, cause, retryable=False, needs_stand_in=False)
        return shortfall._replace(is_lasting=True)

    def touches(self, day: date) -> bool:
        """Say whether papers of this day may be among the missing."""
        return not self.days or str(day) in self.days


class SourceResult(NamedTuple):
    """The papers that one source found for one query, and how its search went."""

    papers: Sequence[Paper] = ()
    sent: str = ""  # what the service was asked
    expected: int | None = None  # how many records the service said that it had, if known
    fetched: int = 0
    shortfalls: Sequence[Shortfall] = ()
    has_failed: bool = False  # it gave no usable reply at all
    notes: Sequence[Shortfall] = ()  # smaller ones, which leave the status as it is
    probe_counts: Sequence[int] = ()  # how many papers each probe of the query's hints finds
    as_of: float | None = None  # when the newest days were fetched, if that was before this scan
    provisional_from: str | None = None  # the first day that may still get papers

    withdrawals: Sequence[Paper] = ()  # those in a feed that need not match, if they were asked for

    # A source leaves these to the scan.
    settled_on: str | None = None  # the day from which the whole window has all its papers
    requests: int = 0
    cache_hits: int = 0
    seconds: float = 0.0

    @classmethod
    def failure(cls, error: UpstreamError) -> "SourceResult":
        """Build the result of a source that gave nothing but an error."""
        return cls(shortfalls=[Shortfall(str(error), error.retryable)], has_failed=True)

    @property
    def status(self) -> SourceStatus:
        """Return "failed" if there was no reply, "partial" if papers may be missing, or "ok"."""
        if self.has_failed:
            return "failed"
        return "partial" if self.shortfalls else "ok"

    @property
    def quality(self) -> tuple[int, int]:
        """Return what ranks two attempts at one search: the status, and then the papers found."""
        return _STATUS_RANKS[self.status], len(self.papers)

    @property
    def cause(self) -> str:
        """Return the causes of all the shortfalls, each once."""
        return "; ".join(dict.fromkeys(shortfall.cause for shortfall in self.shortfalls))

    @property
    def retryable(self) -> bool:
        """Say whether asking again may give more."""
        return any(shortfall.retryable for shortfall in self.shortfalls)

    def shortfalls_on(self, day: date) -> list[Shortfall]:
        """Return the reasons to read this day again: its shortfalls, and notes that may pass."""
        passing_notes = [note for note in self.notes if note.retryable]
        return [each for each in (*self.shortfalls, *passing_notes) if each.touches(day)]

    def is_final_for(self, day: date) -> bool:
        """Say whether the day was read whole, and will get no more papers."""
        if self.shortfalls_on(day):
            return False
        return self.provisional_from is None or str(day) < self.provisional_from

    def report(self) -> SourceReport:
        """Return this source's entry in a response's `sources`."""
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
            report["cause"] = self.cause
            report["retryable"] = self.retryable
        if self.provisional_from:
            report["provisional"] = True
        return report
