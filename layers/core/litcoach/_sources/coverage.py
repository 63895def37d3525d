"""The account that a source keeps as it reads: what it was promised, got and missed."""

from dataclasses import dataclass, field

from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._sources.hits import Hits
from litcoach._text.plain import count_noun


@dataclass
class Coverage:
    """How completely a service was read. Its fields are those of a `SourceResult`."""

    sent: list[str] = field(default_factory=list)
    expected: int | None = 0
    fetched: int = 0
    shortfalls: list[Shortfall] = field(default_factory=list)
    has_failed: bool = False
    notes: list[Shortfall] = field(default_factory=list)
    as_of: float | None = None
    provisional_from: str | None = None

    def expect(self, total: int | None) -> None:
        """Add a service's own count. One that is not known makes the sum unknown too."""
        if total is None or self.expected is None:
            self.expected = None
        else:
            self.expected += total

    def note_fetch_time(self, fetched_at: float) -> None:
        """Keep the earliest time at which any part was fetched."""
        if self.as_of is None or fetched_at < self.as_of:
            self.as_of = fetched_at

    def result(self, hits: Hits) -> SourceResult:
        """Build one query's result from this account and the query's hits."""
        shortfalls = list(self.shortfalls)
        if hits.unmatched:
            cause = f"{count_noun(hits.unmatched, 'paper')} not matched (the deadline was reached)"
            shortfalls.append(Shortfall(cause, retryable=True, needs_stand_in=False))
        return SourceResult(
            papers=hits.papers,
            sent=" | ".join(self.sent),
            expected=self.expected,
            fetched=self.fetched,
            shortfalls=shortfalls,
            has_failed=self.has_failed,
            notes=list(self.notes),
            probe_counts=hits.probe_counts,
            as_of=self.as_of,
            provisional_from=self.provisional_from,
        )
