"""A request's way through: validate, search the sources side by side, merge."""

import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial

from litcoach._io.background import Background
from litcoach._io.session import Session, no_progress
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.request import Request
from litcoach._model.response import Response
from litcoach._model.result import Harvest
from litcoach._scan.merge import merge
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Job, Source

_QUERIES_AT_ONCE = 4
_FAILURES_TO_GIVE_UP = 2
_SECONDS_TO_RELEASE_LEASES = 0.5

_log = logging.getLogger(__name__)


def run_all(
    requests: Sequence[Request], session: Session, sources: Iterable[Source] = SOURCES.values()
) -> list[Response]:
    """One response for each of the requests, which differ only in their query."""
    return list(map(merge, requests, harvest_all(requests, session, sources)))


def harvest_all(
    requests: Sequence[Request], session: Session, sources: Iterable[Source]
) -> list[list[Harvest]]:
    """For each request, each source's harvest. It returns by the deadline, whatever is stuck."""
    done: dict[tuple[str, int], Harvest] = {}
    workers = {
        s.name: Background(partial(_work_through, s, requests, session, done)) for s in sources
    }
    try:
        _wait_for(workers.values(), session, session.deadline.remaining + session.wind_down / 2)
    except KeyboardInterrupt:
        session.deadline.cancel()
        _wait_for(workers.values(), session, _SECONDS_TO_RELEASE_LEASES)
        raise
    stuck = OutOfTime("it gave no result by the deadline")
    return [
        [done.get((name, place)) or Harvest(name).fail(stuck) for name in workers]
        for place in range(len(requests))
    ]


def _wait_for(workers: Iterable[Background[None]], session: Session, seconds: float) -> None:
    give_up = session.clock.monotonic() + seconds
    for worker in workers:
        session.clock.wait(worker.done, max(give_up - session.clock.monotonic(), 0))


def _work_through(
    source: Source,
    requests: Sequence[Request],
    session: Session,
    done: dict[tuple[str, int], Harvest],
) -> None:
    finished: list[Harvest] = []

    def work(place: int) -> None:
        job = Job(source.name, session, session.progress if len(requests) == 1 else no_progress)
        if len(finished) >= _FAILURES_TO_GIVE_UP and all(map(_is_outage, finished)):
            # Twenty queries must not each knock at a service that is refusing them.
            cause = f"not asked, as it failed for the earlier queries: {finished[0].cause}"
            harvest = job.harvest.fail(UpstreamError(cause))
        else:
            harvest = _harvest(source, requests[place], job)
        done[source.name, place] = harvest
        finished.append(harvest)
        session.progress(source.name, len(finished) / len(requests))

    prefetch(source, requests, session)
    with ThreadPoolExecutor(_QUERIES_AT_ONCE) as pool:
        list(pool.map(work, range(len(requests))))


def _is_outage(harvest: Harvest) -> bool:
    return harvest.status == "failed" and harvest.retryable


def prefetch(source: Source, requests: Sequence[Request], session: Session) -> int:
    """Returns the requests it took. If it fails, each query is later fetched for itself."""
    job = Job(source.name, session)
    try:
        if source.prefetch and len(requests) > 1 and job.days(requests[0]):
            source.prefetch(requests, job)
    except Exception:
        _log.exception("the shared search of %s crashed", source.name)
    return job.harvest.requests


def _harvest(source: Source, request: Request, job: Job) -> Harvest:
    harvest, started = job.harvest, job.clock.monotonic()
    try:
        if job.days(request):
            source.search(request, job)
        else:
            harvest.expected = 0
    except UpstreamError as error:
        harvest.fail(error)
    except Exception as error:  # a bug in one source must not cost the others' papers
        _log.exception("source %s crashed", source.name)
        harvest.fail(UpstreamError(f"internal error ({type(error).__name__})", retryable=False))
    harvest.seconds = job.clock.monotonic() - started
    _mark_provisional(source, request, job)
    return harvest


def _mark_provisional(source: Source, request: Request, job: Job) -> None:
    today = job.clock.today()
    filling = [day for day in job.days(request) if source.settled_on(request, day) > today]
    if filling or request.window_to > today:
        job.harvest.provisional_from = min(filling, default=request.window_from).isoformat()
        last = min(request.window_to, date(9998, 1, 1))  # so that adding days cannot overflow
        job.harvest.settled_on = source.settled_on(request, last).isoformat()
