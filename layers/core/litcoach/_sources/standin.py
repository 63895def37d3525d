"""Asking a second service for what the first could not give, and saying so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest

from litcoach._model.days import format_days
from litcoach._model.errors import UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client

# One way of getting a result for each query over some days.
Route = Callable[[Sequence[Query], Sequence[date]], list[SourceResult]]


@dataclass(frozen=True)
class StandIn:
    """A route that is second best."""

    name: str
    caveat: str
    route: Route
    seconds: float  # that it may need
    share: float  # of the deadline that it may have, at most


def with_stand_in(
    first: Route, stand_in: StandIn, queries: Sequence[Query], days: Sequence[date], client: Client
) -> list[SourceResult]:
    running = client.start(lambda: _results(first, queries, days))
    # A service that hangs would use up the deadline, so the stand-in starts before it, beside it.
    reserve = min(client.deadline.remaining * stand_in.share, stand_in.seconds)
    if client.deadline.wait(running.done, client.deadline.remaining - reserve):
        missing = {q: _missing(r, days) for q, r in zip(queries, running.result(), strict=True)}
    else:
        missing = dict.fromkeys(queries, days)
    if not (needy := [query for query in queries if missing[query]]):
        return running.result()
    wanted = sorted({day for query in needy for day in missing[query]})
    standing_in = client.start(
        lambda: dict(zip(needy, _results(stand_in.route, needy, wanted), strict=True))
    )
    return [
        _made_up(result, standing_in.result()[query], lacking, stand_in)
        if (lacking := _missing(result, days))
        else result
        for query, result in zip(queries, running.result(), strict=True)
    ]


def _results(route: Route, queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
    try:
        return route(queries, days)
    except UpstreamError as error:
        return [SourceResult.failure(error)] * len(queries)


def _missing(result: SourceResult, days: Sequence[date]) -> Sequence[date]:
    bare = [shortfall for shortfall in result.shortfalls if shortfall.needs_stand_in]
    return [day for day in days if any(str(day) in short.days or not short.days for short in bare)]


def _made_up(
    result: SourceResult, other: SourceResult, days: Sequence[date], stand_in: StandIn
) -> SourceResult:
    if other.has_failed:
        cause = f"the {stand_in.name} fallback failed too: {other.cause}"
        return result._replace(shortfalls=[*result.shortfalls, Shortfall.on(days, cause, False)])
    cut_short = f", and whose answer is incomplete ({other.cause})" if other.shortfalls else ""
    cause = f"{format_days(days)} taken from {stand_in.name}, {stand_in.caveat}{cut_short}"
    known, wanted = {paper.id for paper in result.papers}, {"", *map(str, days)}
    more = [paper for paper in other.papers if paper.date in wanted and paper.id not in known]
    near_misses = zip_longest(result.near_misses, other.near_misses, fillvalue=0)
    return result._replace(
        papers=[*result.papers, *more],
        shortfalls=[*result.shortfalls, Shortfall.on(days, cause, retryable=False)],
        has_failed=False,
        near_misses=list(map(max, near_misses)),
    )
