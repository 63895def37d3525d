"""One run of a watch: read what is unread, report what is new, and only then move on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from litcoach._model.days import days_between
from litcoach._model.digest import Digest, DigestPaper
from litcoach._model.paper import Paper
from litcoach._model.request import Options, validate
from litcoach._model.response import Error
from litcoach._model.source_result import SourceResult
from litcoach._query.query import read_query
from litcoach._scan import warnings
from litcoach._scan.digest import FoundPapers, ListedWork, QueryOutcome, build_digest, terms_of_both
from litcoach._scan.merge import outage_error
from litcoach._scan.run import SourceTask
from litcoach._scan.scanner import Scanner, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._watch.changes import FoundWork, find_changes
from litcoach._watch.history import History, HistoryKey, advance, unread_spans
from litcoach._watch.state import WatchState

_FIRST_RUN_GOES_BACK = timedelta(days=6)  # with the last day itself, that makes a week


def watch_options(first: str | None, last: str | None, today: date, **scope: object) -> Options:
    """Return a watch's checked options. The window defaults to the week that ended yesterday.

    A watch selects on the day a paper became visible, as no paper is added to that day later on.
    """
    fields = {"arxiv_categories": None, "pubmed_date": "added", "arxiv_date": "announced", **scope}
    fields["window_to"] = last or str(today - timedelta(days=1))
    if not first:
        # The last day must be checked before it can be counted back from.
        one_day = validate(Options, fields | {"window_from": fields["window_to"]}, SOURCES)
        last_day = max(one_day.window_to, date.min + _FIRST_RUN_GOES_BACK)
        first = str(last_day - _FIRST_RUN_GOES_BACK)
    return validate(Options, fields | {"window_from": first}, SOURCES)


class WatchReport(NamedTuple):
    """What a run has to say."""

    digest: Digest
    written_at: datetime
    earlier: Callable[[], list[tuple[str, DigestPaper]]]  # the last few reports' papers, for a feed


class PendingRun(NamedTuple):
    """A run that has read its days, and has not yet changed the state."""

    report: WatchReport
    histories: Mapping[HistoryKey, History]
    works: Sequence[FoundWork]

    def save(self, state: WatchState) -> None:
        """Record the days read and the papers reported, unless the run is an error.

        Call it only once the report is safely written: a crash may repeat a paper, but lose none.
        """
        digest = self.report.digest
        if digest.error:
            return
        with state.transaction():
            state.set_histories(self.histories)
            for work in self.works:
                state.remember(work.to_remember, work.number)
            if digest.papers:
                written_at = self.report.written_at.strftime("%Y-%m-%dT%H:%M:%SZ")
                state.keep_report(written_at, digest.papers)


class _SpanResult(NamedTuple):
    """One query's result on one source, over a run of its unread days."""

    key: HistoryKey
    days: list[date]
    result: SourceResult


@dataclass(frozen=True)
class Watch:
    """A watchlist to be read on from where its state says that it stopped.

    The window of `options` is where a query without history starts, and where all end.
    """

    queries: Sequence[str]
    options: Options
    scanner: Scanner

    def begin(self, state: WatchState) -> bool:
        """Record where new queries start, and return whether there were any.

        This is saved at once. If the run were lost, the next would start them later and skip days.
        """
        new_histories = self._new_histories(state.histories())
        if not new_histories:
            return False
        with state.transaction():
            state.set_histories(new_histories)
        return True

    def read(self, state: WatchState) -> PendingRun:
        """Search the unread days, and work out what is new. The state is left as it is."""
        histories = state.histories()
        histories |= self._new_histories(histories)
        spans = self._search_unread_days(histories)

        found = FoundPapers()
        advanced: dict[HistoryKey, History] = {}
        for span in spans:
            found.add(span.key.query, span.result.papers)
            history = advanced.get(span.key, histories[span.key])
            advanced[span.key] = advance(history, span.days, span.result)

        papers = _newest_versions(found.papers)
        complete = [paper for paper in papers if not paper.missing_fields]
        dropped = [paper for paper in papers if paper.missing_fields]
        works = find_changes(complete, state.look_alikes(complete))

        digest = self._digest(spans, found, works, dropped)
        now = datetime.fromtimestamp(self.scanner.clock.now(), UTC)
        return PendingRun(WatchReport(digest, now, state.recent_reports), advanced, works)

    def _distinct_queries(self) -> list[str]:
        """Return each query once, with single spaces, so that spacing starts no new history."""
        tidied = [" ".join(query.split()) for query in self.queries]
        return list(dict.fromkeys(tidied))

    def _history_keys(self) -> list[HistoryKey]:
        categories = " ".join(self.options.arxiv_categories or ())
        keys = []
        for query in self._distinct_queries():
            for source in sources_of(self.options):
                keys.append(HistoryKey(query, categories, source.name))
        return keys

    def _new_histories(self, known: Mapping[HistoryKey, History]) -> dict[HistoryKey, History]:
        """Return a history from the window's first day for each query and source without one."""
        start = History(next_day=self.options.window_from)
        return {key: start for key in self._history_keys() if key not in known}

    def _search_unread_days(self, histories: Mapping[HistoryKey, History]) -> list[_SpanResult]:
        """Search each run of unread days. Queries with the same run on a source share a search."""
        last_day = min(self.options.window_to, self.scanner.clock.today())
        keys_by_search: defaultdict[tuple[str, date, date], list[HistoryKey]] = defaultdict(list)
        for key in self._history_keys():
            for first, last in unread_spans(histories[key], last_day):
                keys_by_search[key.source, first, last].append(key)

        tasks = []
        for (source, first, last), keys in keys_by_search.items():
            options = self.options.model_copy(update={"window_from": first, "window_to": last})
            queries = [read_query(key.query) for key in keys]
            tasks.append(SourceTask(SOURCES[source], options, queries))
        results_of_tasks = self.scanner.run(tasks)

        spans = []
        for search, results in zip(keys_by_search, results_of_tasks, strict=True):
            _source, first, last = search
            days = days_between(first, last)
            for key in keys_by_search[search]:
                spans.append(_SpanResult(key, days, results[read_query(key.query)]))
        return spans

    def _digest(
        self,
        spans: Sequence[_SpanResult],
        found: FoundPapers,
        works: Sequence[FoundWork],
        dropped: Sequence[Paper],
    ) -> Digest:
        """Return the digest of the works that are news. If most sources failed, it lists none."""
        results = _named_results(spans)
        error = self._outage_error(results)
        listed = []
        papers_to_warn_of = list(dropped)
        for work in works:
            if work.change and not error:
                queries = found.queries_that_found(work.found)
                listed.append(ListedWork(work.work, queries, work.change))
                papers_to_warn_of += work.found

        outcomes = [_outcome_of(query, spans) for query in self._distinct_queries()]
        last_warnings = warnings.provisional_for_watch(results)
        last_warnings += warnings.about_papers(papers_to_warn_of)
        return build_digest(outcomes, listed, error, last_warnings)

    def _outage_error(self, results: warnings.NamedResults) -> Error | None:
        """Return the error if most sources failed. One with nothing left to read has not."""
        asked = {name for name, _ in results}
        with_idle_sources = list(results)
        for source in sources_of(self.options):
            if source.name not in asked:
                with_idle_sources.append((source.name, SourceResult()))
        return outage_error(with_idle_sources)


def _newest_versions(papers: Iterable[Paper]) -> list[Paper]:
    """Return the newest version of each paper, with the terms that any version matched."""
    newest: dict[tuple[str, str], Paper] = {}
    for paper in papers:
        key = (paper.id, "" if paper.id else paper.title)
        earlier = newest.get(key, paper)
        is_newer = (paper.version or 0) > (earlier.version or 0)
        kept = paper if is_newer else earlier
        newest[key] = kept._replace(matched_keywords=terms_of_both(earlier, paper))
    return list(newest.values())


def _outcome_of(query: str, spans: Sequence[_SpanResult]) -> QueryOutcome:
    """Sum up how one query fared, over all of its sources and runs of days."""
    own_spans = [span for span in spans if span.key.query == query]
    window = None
    if own_spans:
        first = min(span.days[0] for span in own_spans)
        last = max(span.days[-1] for span in own_spans)
        window = (first, last)
    results = _named_results(own_spans)
    troubles = warnings.source_troubles(results)
    return QueryOutcome(
        query=query,
        window=window,
        is_whole=not troubles,
        warnings=troubles + warnings.about_query(read_query(query), results),
        reports=[(name, result.report()) for name, result in results],
        suggestions=warnings.suggestions_for(read_query(query), results),
    )


def _named_results(spans: Sequence[_SpanResult]) -> warnings.NamedResults:
    return [(span.key.source, span.result) for span in spans]
