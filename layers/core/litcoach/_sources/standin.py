"""Asking a second service for what the first could not give, and saying so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest

from litcoach._io.background import Background
from litcoach._model.days import format_days
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client

# One way of getting a result for each query over some days.
Route = Callable[[Sequence[Query], Sequence[date]], list[SourceResult]]


@dataclass(frozen=True)
class StandIn:
    """A route that is second best."""

    name: str
    caveat: str | None  # what it may lack, for the warning. None if it lacks nothing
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
            result = fill_in(result, _result_in_time(second_run, query, client), missing, stand_in)
        results.append(result)
    return results


def _result_in_time(
    run: Background[dict[Query, SourceResult]], query: Query, client: Client
) -> SourceResult:
    """Wait for the stand-in, but not so long that the first choice's papers are lost as well."""
    if client.clock.wait(run.done, client.seconds_to_hand_in()):
        return run.result()[query]
    return SourceResult.failure(OutOfTime("it gave no result by the deadline"))


def missing_days(result: SourceResult, days: Sequence[date]) -> list[date]:
    """Return those of the days on which a stand-in might add to a result."""
    short_days: set[str] = set()
    for shortfall in result.shortfalls:
        if shortfall.needs_stand_in:
            if not shortfall.days:
                return list(days)
            short_days.update(shortfall.days)
    return [day for day in days if str(day) in short_days]


def fill_in(
    result: SourceResult, second: SourceResult, days: Sequence[date], stand_in: StandIn
) -> SourceResult:
    """Add the stand-in's papers of the missing days to a result, and say where they came from."""
    # Asking again is worth it for the stand-in's sake only if it could make the result whole.
    retryable = stand_in.caveat is None and second.retryable
    # The first service's own shortfall stays, and that alone says whether there was an outage.
    if second.has_failed:
        cause = f"the fallback to {stand_in.name} failed too: {second.cause}"
        failure = Shortfall.on(days, cause, retryable, was_answered=True)
        return result._replace(shortfalls=[*result.shortfalls, failure])

    filled = _with_papers_of(result, second, days)
    told = f"{format_days(days)} taken from {stand_in.name}"
    reservations = _reservations(result, second, days, stand_in)
    if not reservations:
        return _made_whole(filled, second, told)
    cause = f"{told}, {', and '.join(reservations)}"
    shortfall = Shortfall.on(days, cause, retryable, was_answered=True)
    return filled._replace(shortfalls=[*result.shortfalls, shortfall])


def _with_papers_of(
    result: SourceResult, second: SourceResult, days: Sequence[date]
) -> SourceResult:
    """Return a result with those of another's papers that are of the days, and new to it."""
    papers = list(result.papers)
    known_ids = {paper.id for paper in papers}
    wanted_days = {str(day) for day in days}
    for paper in second.papers:
        is_wanted = paper.date in wanted_days or not paper.date  # the undated earn a warning
        if is_wanted and paper.id not in known_ids:
            papers.append(paper)
    pairs = zip_longest(result.probe_counts, second.probe_counts, fillvalue=0)
    probe_counts = [max(counts) for counts in pairs]
    provisional_days = filter(None, (result.provisional_from, second.provisional_from))
    return result._replace(
        papers=papers,
        provisional_from=min(provisional_days, default=None),
        has_failed=False,
        notes=[*result.notes, *second.notes],
        probe_counts=probe_counts,
    )


def _reservations(
    result: SourceResult, second: SourceResult, days: Sequence[date], stand_in: StandIn
) -> list[str]:
    """Return the reasons why the stand-in's answer may lack papers, for the warning."""
    reservations = []
    if stand_in.caveat:
        reservations.append(stand_in.caveat)
    if second.shortfalls:
        reservations.append(f"whose answer is incomplete ({second.cause})")
    if not reservations and not second.expected:
        days_with_papers = {paper.date for paper in result.papers}
        if any(str(day) in days_with_papers for day in days):
            reservations.append("which finds nothing where there are papers")
    return reservations


def _made_whole(result: SourceResult, second: SourceResult, told: str) -> SourceResult:
    """Turn the shortfalls that a stand-in has made up for in full into a note."""
    fetch_times = [moment for moment in (result.as_of, second.as_of) if moment]
    note = Shortfall.lasting(f"{told}, as the first choice failed: {result.cause}")
    return result._replace(
        sent=second.sent,
        expected=second.expected,
        fetched=second.fetched,
        shortfalls=[shortfall for shortfall in result.shortfalls if not shortfall.needs_stand_in],
        notes=[*result.notes, note],
        as_of=min(fetch_times, default=None),
    )


def _run(route: Route, queries: Sequence[Query], days: Sequence[date]) -> dict[Query, SourceResult]:
    """Take a route. An error that it raises becomes the result of every query."""
    try:
        return dict(zip(queries, route(queries, days), strict=True))
    except UpstreamError as error:
        return dict.fromkeys(queries, SourceResult.failure(error))
