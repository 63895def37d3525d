"""What many queries found, with each paper listed once."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from litcoach._model.days import day_spans, days_between
from litcoach._model.response import Error, Record, SourceReport, Status, SuggestedQuery
from litcoach._model.warning import ScanWarning, details_of_warnings

Change = Literal["new", "published", "withdrawn"]

# These come again for as long as they hold. A watch gives any other in only one report.
_COME_AGAIN = ("source_failed", "source_incomplete", "source_note", "provisional")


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
    def is_quiet(self) -> bool:
        """Whether there is no paper, and no warning but that the last days are still filling."""
        has_news = any(warning.code != "provisional" for warning in self.warnings)
        return not (self.papers or self.incomplete or has_news)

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

    def with_incomplete_listed(self) -> "Digest":
        """Return a copy that lists the incomplete matches, in place of warning of them."""
        ids = {paper["id"] for paper in self.incomplete}
        warnings = [warning for warning in self.warnings if warning.about not in ids]
        return self._replace(warnings=warnings, incomplete=())._with_papers(self.incomplete)

    def keeping(self, earlier: "Digest") -> "Digest":
        """Return a copy that also has all that an earlier run of a watch will not say again."""
        earlier = earlier._with_topics_named_as(self.queries)
        warnings = list(self.warnings)
        for warning in earlier.warnings:
            if warning.code not in _COME_AGAIN and warning not in warnings:
                warnings.append(warning)

        queries = {topic_of(query): query.copy() for query in self.queries}
        for old in earlier.queries:
            if old["count"]:  # It stays even if it has left the watchlist since.
                query = queries.setdefault(topic_of(old), old.copy())
                firsts = filter(None, (old["window_from"], query["window_from"]))
                lasts = filter(None, (old["window_to"], query["window_to"]))
                query["window_from"] = min(firsts, default=None)
                query["window_to"] = max(lasts, default=None)

        days = []
        for first, last in (*(self.days_read or ()), *(earlier.days_read or ())):
            days += days_between(date.fromisoformat(first), date.fromisoformat(last))
        both = self._replace(warnings=warnings, queries=list(queries.values()), since=earlier.since)
        return both.having_read(days)._with_papers(earlier.papers)

    def _with_topics_named_as(self, current: Sequence[QueryCount]) -> "Digest":
        """Return a copy in which each topic that has been renamed goes by its current name."""
        old_topics = {topic_of(query) for query in self.queries}
        current_topics = {topic_of(query) for query in current}
        added = {query["query"]: query for query in current if topic_of(query) not in old_topics}

        new_names = {}
        queries = []
        for old in self.queries:
            query = old.copy()
            if topic_of(old) not in current_topics and old["query"] in added:
                query["name"] = topic_of(added.pop(old["query"]))
            new_names[topic_of(old)] = topic_of(query)
            queries.append(query)

        papers = [paper.copy() for paper in self.papers]
        for paper in papers:
            paper["topics"] = [new_names[topic] for topic in topics_of(paper)]
        return self._replace(papers=papers, queries=queries)

    def _with_papers(self, more: Iterable[DigestPaper]) -> "Digest":
        """Return a copy that lists more papers. Of one that is in both, its own entry stays."""
        by_id = {paper["id"]: paper for paper in (*more, *self.papers)}
        papers = newest_first(by_id.values())
        queries = [query.copy() for query in self.queries]
        for query in queries:
            query["count"] = sum(topic_of(query) in topics_of(paper) for paper in papers)
        return self._replace(papers=papers, queries=queries)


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
