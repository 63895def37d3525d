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
    caveat: str  # what it may lack, for the warning
    route: Route
    seconds: float  # that it may need
    share: float  # of the deadline that it may have, at most


def with_stand_in(
    first: Route, stand_in: StandIn, queries: Sequence[Query], days: Sequence[date], client: Client
) -> list[SourceResult]:
    """Return a result for each query from `first`, with its missing days from the stand-in.

    A service that hangs would use up the deadline. So if `first` is still running when only the
    stand-in's share of the time is left, the stand-in starts beside it, for every query and day.
    """
    first_run = client.start(lambda: _run(first, queries, days))
    reserve = min(client.deadline.remaining * stand_in.share, stand_in.seconds)
    has_finished = client.deadline.wait(first_run.done, client.deadline.remaining - reserve)

    needy: list[Query] = []
    wanted_days: set[date] = set()
    for query in queries:
        missing = missing_days(first_run.result()[query], days) if has_finished else days
        if missing:
            needy.append(query)
            wanted_days.update(missing)
    if not needy:
        return [first_run.result()[query] for query in queries]

    second_run = client.start(lambda: _run(stand_in.route, needy, sorted(wanted_days)))
    results = []
    for query in queries:
        result = first_run.result()[query]
        missing = missing_days(result, days)
        if missing:  # only then do we wait for the stand-in
            result = fill_in(result, second_run.result()[query], missing, stand_in)
        results.append(result)
    return results


def missing_days(result: SourceResult, days: Sequence[date]) -> list[date]:
    """Return those of the days on which a stand-in might add to a result."""
    shortfalls = [shortfall for shortfall in result.shortfalls if shortfall.needs_stand_in]
    missing = []
    for day in days:
        if any(shortfall.touches(day) for shortfall in shortfalls):
            missing.append(day)
    return missing


def fill_in(
    result: SourceResult, second: SourceResult, days: Sequence[date], stand_in: StandIn
) -> SourceResult:
    """Add the stand-in's papers of the missing days to a result, with a shortfall that says so."""
    if second.has_failed:
        cause = f"the {stand_in.name} fallback failed too: {second.cause}"
        failure = Shortfall.on(days, cause, retryable=False)
        return result._replace(shortfalls=[*result.shortfalls, failure])

    papers = list(result.papers)
    known_ids = {paper.id for paper in papers}
    wanted_days = {str(day) for day in days}
    for paper in second.papers:
        is_wanted = paper.date in wanted_days or not paper.date  # the undated earn a warning
        if is_wanted and paper.id not in known_ids:
            papers.append(paper)

    cause = f"{format_days(days)} taken from {stand_in.name}, {stand_in.caveat}"
    if second.shortfalls:
        cause += f", and whose answer is incomplete ({second.cause})"
    near_misses = zip_longest(result.near_misses, second.near_misses, fillvalue=0)
    return result._replace(
        papers=papers,
        shortfalls=[*result.shortfalls, Shortfall.on(days, cause, retryable=False)],
        has_failed=False,
        near_misses=[max(counts) for counts in near_misses],
    )


def _run(route: Route, queries: Sequence[Query], days: Sequence[date]) -> dict[Query, SourceResult]:
    """Take a route. An error that it raises becomes the result of every query."""
    try:
        return dict(zip(queries, route(queries, days), strict=True))
    except UpstreamError as error:
        return dict.fromkeys(queries, SourceResult.failure(error))
