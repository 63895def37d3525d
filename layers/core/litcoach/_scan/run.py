"""Running sources side by side, each on a thread, until the deadline."""

import logging
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from litcoach._io.session import Session
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client
from litcoach._sources.source import Source

Progress = Callable[[str, float], None]  # a source's name, and the share of its work done

_LAST_DAY = date(9998, 1, 1)  # so that adding days to a window's end cannot overflow

_log = logging.getLogger(__name__)


class SourceTask(NamedTuple):
    """What one source is asked: some queries, over one window."""

    source: Source
    options: Options
    queries: Sequence[Query]


def run(
    assignments: Sequence[SourceTask], session: Session, progress: Progress
) -> list[dict[Query, SourceResult]]:
    """It returns by the deadline, whatever is stuck."""
    running = [session.start(partial(_results, a, session, progress)) for a in assignments]
    give_up = session.clock.monotonic() + session.deadline.remaining + session.wind_down / 2
    for source in running:
        session.clock.wait(source.done, max(give_up - session.clock.monotonic(), 0))
    stuck = SourceResult.failure(OutOfTime("it gave no result by the deadline"))
    return [
        source.result() if source.done.is_set() else dict.fromkeys(assignment.queries, stuck)
        for source, assignment in zip(running, assignments, strict=True)
    ]


def _results(
    assignment: SourceTask, session: Session, progress: Progress
) -> dict[Query, SourceResult]:
    source, options = assignment.source, assignment.options
    queries = list(dict.fromkeys(assignment.queries))
    client = Client(session, partial(progress, source.name))
    started, now = session.clock.monotonic(), session.clock.now()
    try:
        found = _find(source, options, queries, client)
        results = [_completed(result, assignment, client.days(options), now) for result in found]
        results_by_query = dict(zip(queries, results, strict=True))
    except Exception as error:  # a bug in one source must not cost the others' papers
        _log.exception("source %s crashed", source.name)
        crash = UpstreamError(f"internal error ({type(error).__name__})", retryable=False)
        results_by_query = dict.fromkeys(queries, SourceResult.failure(crash))
    client.progress(1, 1)
    seconds = session.clock.monotonic() - started
    return {
        query: result._replace(
            requests=client.requests, cache_hits=client.cache_hits, seconds=seconds
        )
        for query, result in results_by_query.items()
    }


def _find(
    source: Source, options: Options, queries: Sequence[Query], client: Client
) -> list[SourceResult]:
    if not (client.days(options) and queries):
        return [SourceResult(expected=0)] * len(queries)
    try:
        return source.find(queries, options, client)
    except UpstreamError as error:
        return [SourceResult.failure(error)] * len(queries)


def _completed(
    result: SourceResult, assignment: SourceTask, days: Sequence[date], now: float
) -> SourceResult:
    """With each paper's kind, and the days that were still filling when they were fetched."""
    source, options = assignment.source, assignment.options
    as_of = min(result.as_of or now, now)
    filling = [str(day) for day in days if source.settled_at(options, day).timestamp() > as_of]
    if len(days) <= (options.window_to - options.window_from).days:  # some are still to come
        filling.append(str(date.fromordinal(options.window_from.toordinal() + len(days))))
    provisional_from = min(filter(None, (*filling, result.provisional_from)), default=None)
    settled_at = source.settled_at(options, min(options.window_to, _LAST_DAY))
    return result._replace(
        papers=[
            paper if paper.kind else paper._replace(kind=source.kind) for paper in result.papers
        ],
        provisional_from=provisional_from,
        settled_at=settled_at.isoformat() if settled_at.timestamp() > now else None,
    )
