"""A run's report as a file for people, which keeps the papers of the one that it replaces."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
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
from litcoach._watch.news import Match
from litcoach._watch.runs import TIME_FORMAT, RunSummary
from litcoach._watch.state import PastRun, WatchState

_TIME_TO_READ = timedelta(hours=12)
_MIN_REPORTS_IN_A_FEED = 8
_MIN_TIME_IN_A_FEED = timedelta(days=1)
# These come again for as long as they hold. A watch gives any other in only one report.
COME_AGAIN = ("source_failed", "source_incomplete", "source_note", "provisional", "lookup_failed")
_NEED_NO_READER = ("provisional", "lookup_failed")


class WatchReport(NamedTuple):
    """What a run has to say. Its pages can be made for as long as its state is open."""

    digest: Digest
    written_at: datetime
    state: WatchState
    earlier_runs: Sequence[PastRun]
    matches: Mapping[str, Match] = {}  # all that the run found, new or not, by id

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

        `replaces` is the place of a page that this one will overwrite.
        """
        digest = self.for_reading
        if format == "atom":
            return export_page(digest, format, self.written_at, self._still_in_the_feed())
        for run in self.unread_runs_at(replaces):
            earlier = _with_incomplete_listed(self.state.report_of(run))
            digest = _keeping_notes(self._keeping_papers(digest, earlier), earlier)
        return export_page(digest, format, self.written_at)

    def for_citing(self, replaces: str | None) -> Digest:
        """Return the digest for a CSV or a file of citations, which will overwrite `replaces`."""
        digest = self.digest
        for run in self.unread_runs_at(replaces):
            digest = self._keeping_papers(digest, self.state.report_of(run))
        return digest

    def unread_runs_at(self, place: str | None) -> list[PastRun]:
        """Return the runs whose papers are in the file at a place and may be unread, latest first.

        Each file kept those of the one before it, if that was as recent. Nothing from before
        yesterday counts, or the file of a watch that runs every hour would grow for ever.
        """
        yesterday = _local_day(self.written_at) - timedelta(days=1)
        unread = []
        replaced_at = self.written_at
        for run in reversed(self.earlier_runs):
            if place not in run.pages:
                continue
            day = _local_day(run.ran_at)
            is_recent = day == _local_day(replaced_at) or replaced_at - run.ran_at <= _TIME_TO_READ
            if not is_recent or day < yesterday:
                break
            unread.append(run)
            replaced_at = run.ran_at
        return unread

    def _keeping_papers(self, digest: Digest, earlier: Digest) -> Digest:
        """Return a digest that also lists an earlier run's papers, under today's topics."""
        listed = {paper["id"] for paper in digest.papers}
        unlisted = Counter(digest.reported_before) + Counter(earlier.reported_before)
        new_topics = set(digest.queries_by_topic) - set(earlier.queries_by_topic)
        failed = {name for name, report in digest.sources.items() if report["status"] == "failed"}
        kept = []
        for paper in earlier.papers:
            # While its source is down, a renamed topic cannot be told by what it finds.
            unproven = new_topics if paper["source"] in failed else set()
            refiled = _refiled(paper, digest.queries, self.matches, unproven)
            kept.append(refiled)
            if paper["id"] not in listed:
                unlisted -= Counter(set(topics_of(refiled)) - set(topics_of(paper)))
        return _with_papers(digest._replace(reported_before=unlisted), kept)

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


def _refiled(
    paper: DigestPaper,
    queries: Sequence[QueryCount],
    matches: Mapping[str, Match],
    unproven: Set[str],
) -> DigestPaper:
    """Return an earlier run's paper with the topics that it has now that some may have changed.

    A topic in `unproven` has it if the topic has a query that found it then.
    """
    ids = [paper["id"], *(merge["id"] for merge in paper["details"]["merged"])]
    found = [matches[paper_id] for paper_id in ids if paper_id in matches]
    found_by = {(topic.name, topic.query) for match in found for topic in match.topics}
    may_stay_in = {*topics_of(paper), *unproven}

    finders = []
    for query in queries:
        stays = query["query"] in paper["queries"] and topic_of(query) in may_stay_in
        if stays or (query.get("name", ""), query["query"]) in found_by:
            finders.append(query)
    refiled = paper.copy()
    refiled["topics"] = list(dict.fromkeys(map(topic_of, finders)))
    if finders:
        refiled["queries"] = list(dict.fromkeys(query["query"] for query in finders))
        terms = [term for match in found for term in match.terms]
        refiled["matched_keywords"] = list(dict.fromkeys([*paper["matched_keywords"], *terms]))
    return refiled


def _keeping_notes(digest: Digest, earlier: Digest) -> Digest:
    """Return a digest that also has an earlier run's days, and what it will not say again."""
    warnings = list(digest.warnings)
    for warning in earlier.warnings:
        if warning.code not in COME_AGAIN and warning not in warnings:
            warnings.append(warning)
    days = []
    for first, last in (*(digest.days_read or ()), *(earlier.days_read or ())):
        days += days_between(date.fromisoformat(first), date.fromisoformat(last))
    return digest._replace(warnings=warnings, since=earlier.since).having_read(days)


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


def _count_as_data(summary: RunSummary) -> int:
    return summary["papers"] - summary.get("only_on_pages", 0)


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
            with_papers = [run for run in with_papers if _count_as_data(state.summary_of(run))]
        number = (with_papers or runs)[-1].number
    if not 1 <= number <= len(runs):
        message = f"there is no run {number}: the state has {count_noun(len(runs), 'run')}"
        raise InvalidRequest(f"{message}, which --list shows", ["number"])
    run = runs[number - 1]
    return WatchReport(state.report_of(run), run.ran_at, state, runs[: number - 1])
