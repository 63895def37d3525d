"""What many queries found, with each paper listed once."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from litcoach._model.days import day_spans
from litcoach._model.response import Error, Record, SourceReport, Status, SuggestedQuery
from litcoach._model.warning import ScanWarning, details_of_warnings

Change = Literal["new", "published", "withdrawn"]


class DigestPaper(Record):
    """A record, the queries that found it and, from a watch, why it is listed."""

    queries: list[str]
    change: NotRequired[Change]
    topics: NotRequired[list[str]]  # the names of its queries' topics, if they have names


class QueryCount(TypedDict):
    """How many papers a query has in the digest, and the days read for it, if any."""

    name: NotRequired[str]  # its topic's
    query: str
    count: int
    window_from: str | None
    window_to: str | None
    suggestions: NotRequired[list[SuggestedQuery]]


class Digest(NamedTuple):
    """The papers of many queries, each listed once, and what may be missing.

    Pages for reading, the terminal, `find_papers` and the watch all show one of these.
    """

    status: Status
    papers: Sequence[DigestPaper]
    warnings: Sequence[ScanWarning] = ()
    queries: Sequence[QueryCount] = ()
    sources: Mapping[str, SourceReport] = {}
    error: Error | None = None
    # A watch's matches that lack their abstract or their authors. Only its pages list them.
    incomplete: Sequence[DigestPaper] = ()
    title: str = ""  # the watchlist's
    is_watch: bool = False
    since: str | None = None  # the day of the watch's last run
    # The first and last of each run of days that some source gave, where that is not the window.
    days_read: Sequence[Sequence[str]] | None = None
    next_window_from: str | None = None  # the earliest of its queries'. A watch has its state

    @property
    def warning_texts(self) -> list[str]:
        """The warnings as their reader sees them."""
        return [warning.text for warning in self.warnings]

    @property
    def retryable(self) -> bool:
        """Whether searching again may give more, for any of the queries."""
        return any(report.get("retryable") for report in self.sources.values())

    @property
    def window(self) -> tuple[str, str] | None:
        """The first and the last day read for any query, or None if no day was read."""
        days = []
        for query in self.queries:
            if query["window_from"] and query["window_to"]:
                days += [query["window_from"], query["window_to"]]
        if not days:
            return None
        return min(days), max(days)

    @property
    def dates(self) -> str:
        """The days that were read, in words such as "2026-05-03, 2026-06-01 to 2026-06-07"."""
        spans = self.days_read
        if spans is None:
            spans = [self.window] if self.window and not self.error else []
        return ", ".join(first if first == last else f"{first} to {last}" for first, last in spans)

    def having_read(self, days: Iterable[date]) -> "Digest":
        """Return a copy that says which days were read."""
        spans = [(str(first), str(last)) for first, last in day_spans(set(days))]
        return self._replace(days_read=spans)

    def as_json(self) -> dict[str, object]:
        """Return the digest as the JSON format gives it, which leaves out the sources."""
        document: dict[str, object] = {
            "status": self.status,
            "papers": self.without("topics").papers,
            "warnings": self.warning_texts,
            "warning_details": details_of_warnings(self.warnings),
            "retryable": self.retryable,
            "queries": self.queries,
        }
        if self.next_window_from:
            document["next_window_from"] = self.next_window_from
        if self.error:
            document["error"] = self.error
        return document

    def without(self, key: Literal["details", "topics"]) -> "Digest":
        """Return a copy whose papers lack a key."""
        papers = [paper.copy() for paper in self.papers]
        for paper in papers:
            paper.pop(key, None)
        return self._replace(papers=papers)


def topic_of(query: QueryCount) -> str:
    """Return what a reader knows a query by: the name of its topic, or else its text."""
    return query.get("name") or query["query"]


def topics_of(paper: DigestPaper) -> list[str]:
    """Return what `topic_of` gives for each query that found a paper."""
    return paper.get("topics") or paper["queries"]


def newest_first(papers: Iterable[DigestPaper]) -> list[DigestPaper]:
    """Sort papers by date, newest first, and then by id."""
    ordered = sorted(papers, key=lambda paper: paper["id"])
    ordered.sort(key=lambda paper: paper["date"], reverse=True)
    return ordered
