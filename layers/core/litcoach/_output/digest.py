"""The digest: what many queries found, with each paper listed once.

Every digest is made by `build_digest`. A scan's lists all that was found, and a watch's the news.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date
from typing import Literal, NamedTuple, NotRequired, cast

from typing_extensions import TypedDict

from litcoach._dedupe.collapse import Work, collapse
from litcoach._model.days import day_spans
from litcoach._model.paper import Paper
from litcoach._model.request import BatchRequest, Options
from litcoach._model.response import (
    Error,
    Failed,
    Record,
    SourceReport,
    Status,
    SuggestedQuery,
    suggested_queries,
)
from litcoach._model.topics import Topic
from litcoach._model.warning import ScanWarning, details_of_warnings
from litcoach._output.responses import to_record
from litcoach._query.parsing.synonyms import quotable
from litcoach._query.query import read_query
from litcoach._scan.merge import Merged, next_window_from, outage_error
from litcoach._scan.warnings import each_once
from litcoach._sources.registry import precedences
from litcoach._text.plain import excerpt, plain

# Only a page lists a paper for the last. The other formats have a warning.
Change = Literal["new", "published", "withdrawn", "concern"]

_MAX_BAD_QUERY_CHARACTERS = 500
_SEVERITY = {"ok": 0, "partial": 1, "failed": 2}


class DigestPaper(Record):
    """A record, the queries that found it and, from a watch, why it is listed."""

    queries: NotRequired[list[str]]  # A paper that was fetched by its id has none.
    change: NotRequired[Change]
    topics: NotRequired[list[str]]  # the names of its queries' topics, if they have names
    was_incomplete: NotRequired[bool]  # Only a page has it, for the papers in `Digest.completed`.


class QueryCount(TypedDict):
    """How many papers a query has in the digest, and the days read for it, if any."""

    name: NotRequired[str]  # its topic's
    query: str
    count: int
    window_from: str | None
    window_to: str | None
    suggestions: NotRequired[list[SuggestedQuery]]
    error: NotRequired[str]  # why it was not searched, if it was not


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
    # What only a watch's pages list: incomplete matches, and papers with a new concern.
    incomplete: Sequence[DigestPaper] = ()
    completed: Sequence[str] = ()  # the ids of papers that an earlier page listed as incomplete
    # For each topic, how many of its papers a watch had reported under other topics already.
    reported_before: Mapping[str, int] = {}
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
    def queries_by_topic(self) -> dict[str, list[QueryCount]]:
        """The queries, under what `topic_of` gives for them."""
        by_topic: dict[str, list[QueryCount]] = {}
        for query in self.queries:
            by_topic.setdefault(topic_of(query), []).append(query)
        return by_topic

    @property
    def unsearched_topics(self) -> list[str]:
        """The topics of which no query could be searched."""
        by_topic = self.queries_by_topic.items()
        return [topic for topic, queries in by_topic if all("error" in each for each in queries)]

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
            "papers": self.papers,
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

    def without_details(self) -> "Digest":
        """Return a copy whose papers lack their details."""
        papers = [paper.copy() for paper in self.papers]
        for paper in papers:
            paper.pop("details", None)
        return self._replace(papers=papers)


def topic_of(query: QueryCount) -> str:
    """Return what a reader knows a query by: the name of its topic, or else its text."""
    return query.get("name") or query["query"]


def topics_of(paper: DigestPaper) -> list[str]:
    """Return what `topic_of` gives for each query that found a paper."""
    return paper.get("topics") or paper.get("queries", [])


def count_found_by(query: QueryCount, papers: Iterable[DigestPaper]) -> int:
    """Count the papers that a query found for its topic."""
    of_topic = [paper for paper in papers if topic_of(query) in topics_of(paper)]
    return sum(query["query"] in paper["queries"] for paper in of_topic)


def newest_first(papers: Iterable[DigestPaper]) -> list[DigestPaper]:
    """Sort papers by date, newest first, and then by id."""
    ordered = sorted(papers, key=lambda paper: paper["id"])
    ordered.sort(key=lambda paper: paper["date"], reverse=True)
    return ordered


class ListedWork(NamedTuple):
    """A work that a digest lists, and the labels of the topics that found it."""

    work: Work
    topics: Set[str]
    change: Change | None = None  # only a watch has one


class FoundPapers:
    """The papers that many queries found, each once, with every term that it matched."""

    def __init__(self) -> None:
        self._papers: dict[tuple[object, ...], Paper] = {}
        self._topics_by_id: defaultdict[str, set[str]] = defaultdict(set)

    @property
    def papers(self) -> list[Paper]:
        """The papers, in the order that they first came in."""
        return list(self._papers.values())

    def add(self, topic: str, papers: Iterable[Paper]) -> None:
        """Take in what a topic found. Two versions of a paper stay apart, for dedupe to join."""
        for paper in papers:
            key = (paper.source, paper.id, paper.url, paper.title, *paper.also_versions)
            earlier = self._papers.get(key)
            if earlier is None:
                self._papers[key] = paper
            else:
                self._papers[key] = earlier._replace(matched_keywords=terms_of_both(earlier, paper))
            self._topics_by_id[paper.id].add(topic)

    def topics_that_found(self, papers: Iterable[Paper]) -> set[str]:
        """Return the topics that found any of these papers, in any version."""
        topics: set[str] = set()
        for paper in papers:
            topics |= self._topics_by_id[paper.id]
        return topics


def terms_of_both(first: Paper, second: Paper) -> list[str]:
    """Return the terms that either copy of a paper matched, once each."""
    return list(dict.fromkeys([*first.matched_keywords, *second.matched_keywords]))


def digest_of(all_merged: Sequence[Merged], options: Options) -> Digest:
    """Return the digest of all that some topics found. It is an error only if all of them are."""
    by_label = {merged.outcome.topic.label: merged for merged in all_merged}  # One may come twice.
    found = FoundPapers()
    for label, merged in by_label.items():
        found.add(label, [paper for work in merged.works for paper in work.papers])

    works = collapse(found.papers, precedences(), thorough=options.dedupe == "thorough")
    listed = [ListedWork(work, found.topics_that_found(work.papers)) for work in works]
    errors = [merged.error for merged in all_merged]
    digest = build_digest(list(by_label.values()), listed, errors[0] if all(errors) else None)
    return digest._replace(next_window_from=next_window_from(all_merged, options))


def with_bad_queries(
    digest: Digest, watchlist: BatchRequest, errors: Mapping[int, Failed]
) -> Digest:
    """Add to a digest the queries that were refused, each by its index in the watchlist."""
    if not errors:
        return digest
    queries = list(digest.queries)
    warnings = []
    for index, refusal in errors.items():
        query = excerpt(quotable(watchlist.queries[index]), _MAX_BAD_QUERY_CHARACTERS)
        message = refusal["error"]["message"].removeprefix("query: ")
        entry: QueryCount = {
            "query": query,
            "count": 0,
            "window_from": None,
            "window_to": None,
            "error": message,
        }
        if "suggestions" in refusal:
            entry["suggestions"] = refusal["suggestions"]
        queries.insert(index, entry)
        text = f"query {index + 1} ({excerpt(query)}) was not searched: {message}"
        warnings.append(ScanWarning("bad_query", plain(text)))
    return digest._replace(
        status="error" if digest.error else "partial",
        warnings=[*warnings, *digest.warnings],
        queries=queries,
        next_window_from=str(watchlist.window_from),
    )


def build_digest(
    all_merged: Sequence[Merged],
    listed: Iterable[ListedWork],
    error: Error | None,
    last_warnings: Sequence[ScanWarning] = (),
    incomplete: Iterable[ListedWork] = (),
) -> Digest:
    """Return a digest of these works, newest first, each with its details.

    `all_merged` are in the watchlist's order. `last_warnings` belong to no one query.
    """
    topics = [merged.outcome.topic for merged in all_merged]
    papers = newest_first(_digest_paper(entry, topics) for entry in listed)
    warnings = each_once({merged.outcome.topic.label: merged.warnings for merged in all_merged})
    status: Status = "ok" if all(merged.outcome.is_whole for merged in all_merged) else "partial"
    return Digest(
        status="error" if error else status,
        papers=papers,
        warnings=[*warnings, *last_warnings],
        queries=[_count_papers(merged, papers) for merged in all_merged],
        sources=_report_for_each_source(all_merged),
        error=error,
        incomplete=[_digest_paper(entry, topics) for entry in incomplete],
    )


def _digest_paper(entry: ListedWork, topics: Sequence[Topic]) -> DigestPaper:
    """Return a work's record, with its queries and their terms in the watchlist's order."""
    finders = [topic for topic in topics if topic.label in entry.topics]
    queries = list(dict.fromkeys(topic.shown_query for topic in finders))
    terms = []
    for query in queries:
        terms += [term.text for term in read_query(query).terms]
    record = to_record(entry.work, term_order=terms, details=True)
    paper = cast("DigestPaper", {**record, "queries": queries})
    if entry.change:
        paper["change"] = entry.change
    if any(topic.name for topic in finders):
        paper["topics"] = list(dict.fromkeys(topic.name for topic in finders))
    return paper


def _count_papers(merged: Merged, papers: Sequence[DigestPaper]) -> QueryCount:
    topic = merged.outcome.topic
    entry: QueryCount = {
        "query": topic.shown_query,
        "count": 0,
        "window_from": None,
        "window_to": None,
    }
    if topic.name:
        entry = {"name": topic.name, **entry}
    entry["count"] = count_found_by(entry, papers)
    if merged.window:
        entry["window_from"], entry["window_to"] = map(str, merged.window)
    error = merged.error or _total_outage(merged)
    if error:
        entry["error"] = error["message"]
    if merged.suggestions:
        entry["suggestions"] = suggested_queries(merged.suggestions)
    return entry


def _total_outage(merged: Merged) -> Error | None:
    """Return the error if all of a topic's sources failed, which in a watch may fail no other."""
    results = merged.outcome.results
    if all(result.has_failed for result in results.values()):
        return outage_error(list(results.items()))
    return None


def _report_for_each_source(all_merged: Sequence[Merged]) -> dict[str, SourceReport]:
    """Return each source's worst report. Queries share its costs, so only `matched` adds up."""
    reports_of: defaultdict[str, list[SourceReport]] = defaultdict(list)
    for merged in all_merged:
        for name, result in merged.outcome.results.items():
            reports_of[name].append(result.report())

    totals: dict[str, SourceReport] = {}
    for name, reports in reports_of.items():
        worst = max(reports, key=lambda report: _SEVERITY[report["status"]])
        totals[name] = {
            **worst,
            "matched": sum(report["matched"] for report in reports),
            "fetched": max(report["fetched"] for report in reports),
            "provisional": any(report.get("provisional") for report in reports),
        }
        if any(report.get("retryable") for report in reports):  # The worst one may not be.
            totals[name]["retryable"] = True
    return totals
