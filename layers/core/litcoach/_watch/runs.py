"""The record of a run: what it searched and found, for a review's methods."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NotRequired

from typing_extensions import TypedDict

from litcoach._model.days import format_days
from litcoach._model.paper import Paper
from litcoach._model.response import SourceStatus, Status
from litcoach._model.topics import Topic
from litcoach._output.digest import Digest, QueryCount
from litcoach._scan.search import sources_of
from litcoach._version import __version__
from litcoach._watch.changes import FoundWork
from litcoach._watch.reading import SpanResult

TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


class SourceCount(TypedDict):
    """What one source gave in a run."""

    status: SourceStatus
    days: str  # those that were searched, such as "2026-06-01/2026-06-07"
    found: int  # records that matched any query
    before_dedupe: int  # those of them that no earlier run had found
    after_dedupe: int  # those that were listed, and not merged into another or into a reported one


class SearchedQuery(QueryCount):
    """A query's count and days, and where it was searched."""

    arxiv_categories: list[str] | None
    sources: list[str]


class RunSummary(TypedDict):
    """What a run searched and found."""

    litcoach: str  # its version
    status: Status
    papers: int  # as its page and its message count them
    only_on_pages: NotRequired[int]  # how many of those the other formats only warn of
    queries: list[SearchedQuery]
    sources: dict[str, SourceCount]


def summarise(
    digest: Digest,
    for_reading: Digest,
    topics: Sequence[Topic],
    spans: Sequence[SpanResult],
    found: Sequence[Paper],
    works: Iterable[FoundWork],
) -> RunSummary:
    """Sum up a run, from the records that it found and the works that they came to.

    `for_reading` is the digest as a page has it, and `topics` are those of its queries.
    """
    matched = Counter(paper.source for paper in found)
    found_ids = {paper.id for paper in found}  # A paper that was only looked up is not counted.
    before: Counter[str] = Counter()
    if not digest.error:  # A run that failed remembers nothing, so the next counts its records.
        for work in works:
            before.update(paper.source for paper in work.to_remember if paper.id in found_ids)
    after = Counter(paper["source"] for paper in digest.papers if paper["id"] in found_ids)
    sources: dict[str, SourceCount] = {}
    for name, report in digest.sources.items():
        days: set[date] = set()
        for span in spans:
            if span.key.source == name and span.was_asked:
                days.update(span.days)
        sources[name] = {
            "status": report["status"],
            "days": format_days(days),
            "found": matched[name],
            "before_dedupe": before[name],
            "after_dedupe": after[name],
        }

    queries: list[SearchedQuery] = []
    for query, topic in zip(for_reading.queries, topics, strict=True):
        categories = list(topic.arxiv_categories) if topic.arxiv_categories else None
        names = [source.name for source in sources_of(topic)]
        queries.append({**query, "arxiv_categories": categories, "sources": names})
    return {
        "litcoach": __version__,
        "status": digest.status,
        "papers": len(for_reading.papers),
        "only_on_pages": len(for_reading.papers) - len(digest.papers),
        "queries": queries,
        "sources": sources,
    }
