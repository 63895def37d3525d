"""A run's report as a page, which keeps the papers of the page that it replaces."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from litcoach._model.days import days_between
from litcoach._model.errors import InvalidRequest
from litcoach._output.digest import (
    Digest,
    DigestPaper,
    QueryCount,
    count_found_by,
    newest_first,
    topic_of,
    topics_of,
)
from litcoach._output.exports import export_page
from litcoach._text.plain import count_noun
from litcoach._watch.runs import TIME_FORMAT
from litcoach._watch.state import PastRun, WatchState

_MIN_REPORTS_IN_A_FEED = 8
_MIN_TIME_IN_A_FEED = timedelta(days=1)
# These come again for as long as they hold. A watch gives any other in only one report.
_COME_AGAIN = ("source_failed", "source_incomplete", "source_note", "provisional", "lookup_failed")
_NEED_NO_READER = ("provisional", "lookup_failed")


class WatchReport(NamedTuple):
    """What a run has to say. Its pages can be made for as long as its state is open."""

    digest: Digest
    written_at: datetime
    state: WatchState
    earlier_runs: Sequence[PastRun]

    @property
    def for_reading(self) -> Digest:
        """The digest as a person gets it, in a page or a message."""
        return _with_incomplete_listed(self.digest)

    @property
    def is_quiet(self) -> bool:
        """Whether there is no paper, and no warning but of what the next run sees to."""
        digest = self.for_reading
        return not digest.papers and all(each.code in _NEED_NO_READER for each in digest.warnings)

    def as_page(self, format: str, replaces: str | None = None) -> str:
        """Return the report in one of the formats for reading.

        `replaces` is the place of a page that this one will overwrite. If the watch wrote that
        earlier today, its papers may not have been read yet, and so they stay.
        """
        digest = self.for_reading
        if format == "atom":
            return export_page(digest, format, self.written_at, self._still_in_the_feed())
        for run in reversed(self.runs_today_at(replaces)):
            digest = _keeping(digest, _with_incomplete_listed(self.state.report_of(run)))
        return export_page(digest, format, self.written_at)

    def runs_today_at(self, place: str | None) -> list[PastRun]:
        """Return the earlier runs that wrote a page to this place on the same local day."""
        today = _local_day(self.written_at)
        runs_there = [run for run in self.earlier_runs if place in run.pages]
        return [run for run in runs_there if _local_day(run.ran_at) == today]

    def _still_in_the_feed(self) -> list[tuple[str, DigestPaper]]:
        """Return the last few reports' papers, newest first, each with when it was listed.

        A feed that is polled late then misses none.
        """
        with_papers = [run for run in reversed(self.earlier_runs) if run.has_papers]
        entries = []
        for index, run in enumerate(with_papers):
            is_old = self.written_at - run.ran_at > _MIN_TIME_IN_A_FEED
            if index >= _MIN_REPORTS_IN_A_FEED and is_old:
                break
            for paper in _with_incomplete_listed(self.state.report_of(run)).papers:
                entries.append((run.ran_at.strftime(TIME_FORMAT), paper))
        return entries


def _with_incomplete_listed(digest: Digest) -> Digest:
    """Return a digest that lists its incomplete matches, in place of warning of them."""
    ids = {paper["id"] for paper in digest.incomplete}
    warnings = [warning for warning in digest.warnings if warning.about not in ids]
    papers = [paper.copy() for paper in digest.papers]
    for paper in papers:
        if paper["id"] in digest.completed:
            paper["was_incomplete"] = True
    listing = digest._replace(papers=papers, warnings=warnings, incomplete=())
    return _with_papers(listing, digest.incomplete)


def _keeping(digest: Digest, earlier: Digest) -> Digest:
    """Return a digest that also has all that an earlier run said, and will not say again."""
    earlier = _with_topics_named_as(earlier, digest.queries)
    warnings = list(digest.warnings)
    for warning in earlier.warnings:
        if warning.code not in _COME_AGAIN and warning not in warnings:
            warnings.append(warning)

    queries = {(topic_of(query), query["query"]): query.copy() for query in digest.queries}
    for old in earlier.queries:
        if old["count"]:  # It stays even if it has left the watchlist since.
            query = queries.setdefault((topic_of(old), old["query"]), old.copy())
            firsts = filter(None, (old["window_from"], query["window_from"]))
            lasts = filter(None, (old["window_to"], query["window_to"]))
            query["window_from"] = min(firsts, default=None)
            query["window_to"] = max(lasts, default=None)

    days = []
    for first, last in (*(digest.days_read or ()), *(earlier.days_read or ())):
        days += days_between(date.fromisoformat(first), date.fromisoformat(last))
    both = digest._replace(warnings=warnings, queries=list(queries.values()), since=earlier.since)
    return _with_papers(both.having_read(days), earlier.papers)


def _with_topics_named_as(digest: Digest, current: Sequence[QueryCount]) -> Digest:
    """Return a digest in which each topic that has been renamed goes by its current name."""
    old_topics = {topic_of(query) for query in digest.queries}
    current_topics = {topic_of(query) for query in current}
    added = {query["query"]: query for query in current if topic_of(query) not in old_topics}

    new_names = {topic: topic for topic in old_topics}
    for old in digest.queries:
        if topic_of(old) not in current_topics and old["query"] in added:
            new_names[topic_of(old)] = topic_of(added.pop(old["query"]))
    queries = [old.copy() for old in digest.queries]
    for query in queries:
        if new_names[topic_of(query)] != topic_of(query):
            query["name"] = new_names[topic_of(query)]
    papers = [paper.copy() for paper in digest.papers]
    for paper in papers:
        paper["topics"] = [new_names[topic] for topic in topics_of(paper)]
    return digest._replace(papers=papers, queries=queries)


def _with_papers(digest: Digest, more: Iterable[DigestPaper]) -> Digest:
    """Return a digest that lists more papers. Of one that is in both, its own entry stays."""
    by_id = {paper["id"]: paper for paper in (*more, *digest.papers)}
    papers = newest_first(by_id.values())
    queries = [query.copy() for query in digest.queries]
    for query in queries:
        query["count"] = count_found_by(query, papers)
    return digest._replace(papers=papers, queries=queries)


def _local_day(moment: datetime) -> date:
    return moment.astimezone().date()


def past_report(state: WatchState, number: int | None, *, is_for_pages: bool) -> WatchReport:
    """Return the report of the run with this number, or else the last one that had papers.

    If no run had any, it is the last run's. Raises InvalidRequest if there is no such run.
    """
    runs = state.runs()
    if not runs:
        raise InvalidRequest("the watch has not finished a run yet")
    if number is None:
        with_papers = [run for run in runs if run.has_papers]
        if not is_for_pages:  # Only a page lists the incomplete matches.
            with_papers = [run for run in with_papers if state.summary_of(run)["papers"]]
        number = (with_papers or runs)[-1].number
    if not 1 <= number <= len(runs):
        message = f"there is no run {number}: the state has {count_noun(len(runs), 'run')}"
        raise InvalidRequest(f"{message}, which --list shows", ["number"])
    run = runs[number - 1]
    return WatchReport(state.report_of(run), run.ran_at, state, runs[: number - 1])
