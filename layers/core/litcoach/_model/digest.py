"""What many queries found, with each paper listed once."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from litcoach._model.response import Error, Record, SourceReport, Status, SuggestedQuery
from litcoach._model.warning import ScanWarning

Change = Literal["new", "published", "withdrawn"]


class DigestPaper(Record):
    """A record, the queries that found it and, from a watch, why it is listed."""

    queries: list[str]
    change: NotRequired[Change]


class QueryCount(TypedDict):
    """How many papers a query has in the digest, and the days read for it, if any."""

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
        """The window in words, such as "2026-06-01 to 2026-06-07". A single day is named once."""
        window = self.window
        if window is None:
            return ""
        first, last = window
        return first if first == last else f"{first} to {last}"

    def as_json(self) -> dict[str, object]:
        """Return the digest as the JSON format gives it, which leaves out the sources."""
        document: dict[str, object] = {
            "status": self.status,
            "papers": self.papers,
            "warnings": self.warning_texts,
            "queries": self.queries,
        }
        if self.error:
            document["error"] = self.error
        return document

    def without_details(self) -> "Digest":
        """Return a copy whose papers have no `details`."""
        papers = [paper.copy() for paper in self.papers]
        for paper in papers:
            paper.pop("details", None)
        return self._replace(papers=papers)


def byline(paper: DigestPaper, max_authors: int) -> str:
    """Return the first authors on one line, with "et al." if the paper has more."""
    if not paper["authors"]:
        return ""
    names = ", ".join(paper["authors"][:max_authors])
    details = paper.get("details")
    is_cut_by_source = details and details.get("authors_truncated")
    if len(paper["authors"]) > max_authors or is_cut_by_source:
        return f"{names} et al."
    return names


def standing_of(paper: DigestPaper) -> str:
    """Return what a reader must be told before the title, or "" if there is nothing."""
    details = paper.get("details")
    change = paper.get("change")
    if details and details["retracted"]:
        return "Retracted"
    if change == "withdrawn" or (details and details["withdrawn"]):
        return "Withdrawn"
    if change == "published":
        return "Now published"
    return ""
