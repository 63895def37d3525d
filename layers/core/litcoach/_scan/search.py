"""The search: every source at once, each on a thread, for all the topics, until the deadline."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from litcoach._io.session import Session
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._model.topics import Topic
from litcoach._query.categories import category_patterns
from litcoach._query.matching.matcher import may_be_filed_under
from litcoach._query.query import Query, read_query
from litcoach._scan.runtime import Progress, Runtime
from litcoach._sources.client import SCAN_POLICY, Client, ReadPolicy
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source

_MAX_DAY = date(9998, 1, 1)  # so that adding days to a window's end cannot overflow

_log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """What a search came to for one topic: each source's result."""

    topic: Topic
    results: Mapping[str, SourceResult]  # by the source's name

    @property
    def is_whole(self) -> bool:
        """Whether every source was read in full."""
        return all(result.status == "ok" for result in self.results.values())


class SourceTask(NamedTuple):
    """What one source is asked: some queries, over one window."""

    source: Source
    options: Options
    queries: Sequence[Query]
    policy: ReadPolicy = SCAN_POLICY


def search(topics: Sequence[Topic], options: Options, runtime: Runtime) -> list[Outcome]:
    """Search for valid topics all at once, and return the outcome of each.

    A source that fails has that in its result. Only bad settings raise, as LitcoachError.
    """
    tasks = []
    for source in SOURCES.values():
        askers = [topic for topic in topics if source in sources_of(topic)]
        if askers:
            categories = all_categories(topic.arxiv_categories for topic in askers)
            own_options = options.model_copy(update={"arxiv_categories": categories})
            queries = [read_query(topic.query) for topic in askers]
            tasks.append(SourceTask(source, own_options, queries))

    with runtime.session(options.deadline_seconds) as session:
        results_of_tasks = run_tasks(tasks, session, runtime.progress)
    found = {task.source.name: each for task, each in zip(tasks, results_of_tasks, strict=True)}

    outcomes = []
    for topic in topics:
        results = {}
        for source in sources_of(topic):
            result = found[source.name][read_query(topic.query)]
            results[source.name] = kept_to(topic.arxiv_categories, source, result)
        outcomes.append(Outcome(topic, results))
    return outcomes


def sources_of(asker: Options | Topic) -> list[Source]:
    """Return the sources that a request or a topic asks for, in the registry's order."""
    if not asker.sources:
        return [source for source in SOURCES.values() if source.is_default]
    return [source for name, source in SOURCES.items() if name in asker.sources]


def all_categories(each_topics: Iterable[Sequence[str] | None]) -> list[str] | None:
    """Return the arXiv categories that take in those of every topic, for their one search."""
    codes: set[str] = set()
    for categories in each_topics:
        if not categories:
            return None
        codes.update(categories)
    return sorted(codes)


def kept_to(categories: Sequence[str] | None, source: Source, result: SourceResult) -> SourceResult:
    """Return a result without the papers of other categories. One that has none may belong."""
    if not categories or not source.has_categories:
        return result
    patterns = category_patterns(categories)
    papers = [paper for paper in result.papers if may_be_filed_under(paper, patterns)]
    return result._replace(papers=papers)


def run_tasks(
    tasks: Sequence[SourceTask], session: Session, progress: Progress
) -> list[dict[Query, SourceResult]]:
    """Run each task on a thread of its own, and return each one's results by query.

    A source hands in what it has when the deadline comes. One that is stuck even then has failed.
    """
    threads = [session.start(partial(_run_task, task, session, progress)) for task in tasks]
    for thread in threads:
        session.clock.wait(thread.done, session.clock.seconds_until(session.budget.sources_end))

    results = []
    for task, thread in zip(tasks, threads, strict=True):
        if thread.done.is_set():
            results.append(thread.result())
        else:
            stuck = SourceResult.failure(OutOfTime("it gave no result by the deadline"))
            results.append(dict.fromkeys(task.queries, stuck))
    return results


def _run_task(task: SourceTask, session: Session, progress: Progress) -> dict[Query, SourceResult]:
    """Ask one source, and return each query's result with what the task cost."""
    queries = list(dict.fromkeys(task.queries))
    client = Client(session, partial(progress, task.source.name), task.policy)
    started = session.clock.monotonic()
    now = session.clock.now()
    results = {}
    try:
        found = _find(task, queries, client)
        days = client.days(task.options)
        for query, result in zip(queries, found, strict=True):
            results[query] = _complete_result(result, task, days, now)
    except Exception as error:  # A bug in one source must not cost the others' papers.
        _log.exception("source %s crashed", task.source.name)
        crash = UpstreamError(f"internal error ({type(error).__name__})", retryable=False)
        results = dict.fromkeys(queries, SourceResult.failure(crash))
    client.progress(1, 1)

    seconds = session.clock.monotonic() - started
    for query, result in results.items():
        results[query] = result._replace(
            requests=client.requests, cache_hits=client.cache_hits, seconds=seconds
        )
    return results


def _find(task: SourceTask, queries: Sequence[Query], client: Client) -> list[SourceResult]:
    """Return a result for each query, which is a failure if the source raised an error."""
    if not queries or not client.days(task.options):
        return [SourceResult(expected=0)] * len(queries)
    try:
        return task.source.find(queries, task.options, client)
    except UpstreamError as error:
        return [SourceResult.failure(error)] * len(queries)


def _complete_result(
    result: SourceResult, task: SourceTask, days: Sequence[date], now: float
) -> SourceResult:
    """Add what a source leaves to the scan: each paper's kind, and when the days settle."""
    settled_at = task.source.settled_at(task.options, min(task.options.window_to, _MAX_DAY))
    return result._replace(
        papers=[task.source.with_kind(paper) for paper in result.papers],
        provisional_from=_first_provisional_day(result, task, days, now),
        settled_on=str(settled_at.date()) if settled_at.timestamp() > now else None,
    )


def _first_provisional_day(
    result: SourceResult, task: SourceTask, days: Sequence[date], now: float
) -> str | None:
    """Return the first day that was still filling when it was fetched, if there is one.

    `days` are the window's days up to today.
    """
    options = task.options
    fetched_at = min(result.as_of or now, now)
    filling = []
    for day in reversed(days):
        if task.source.settled_at(options, day).timestamp() <= fetched_at:
            break  # all earlier days had settled too
        filling.append(str(day))
    days_in_window = (options.window_to - options.window_from).days + 1
    if len(days) < days_in_window:
        first_future_day = options.window_from + timedelta(len(days))
        filling.append(str(first_future_day))
    if result.provisional_from:
        filling.append(result.provisional_from)
    return min(filling, default=None)
