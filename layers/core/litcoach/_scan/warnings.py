"""Saying what is missing, and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

from litcoach._model.paper import Paper
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query
from litcoach._text.plain import UNDECODABLE, excerpt

Results = Sequence[tuple[str, SourceResult]]  # each with its source's name

ZERO_RESULTS = "zero results for query="
_NAMING_THEIR_SUBJECT = ("record ", "dropped record ", ZERO_RESULTS)
_QUERIES_NAMED = 3


def troubles(results: Results) -> list[str]:
    return [
        f"source {name} {'failed' if result.has_failed else 'is incomplete'}: {result.cause}"
        for name, result in results
        if result.status != "ok"
    ]


def provisional(results: Results, last: date) -> Iterator[str]:
    if filling := {name: result for name, result in results if result.provisional_from}:
        days = ", ".join(
            f"{name} {result.provisional_from}/{last}" for name, result in filling.items()
        )
        day, _, time = max(result.settled_at or "" for result in filling.values()).partition("T")
        hour = "" if time.startswith("00") else f" at {time[:5]} UTC"
        when = f"on {day}{hour} or later" if day else "later"
        yield f"provisional: papers are still arriving for {days}; scan these days again {when}"


def about_query(query: Query, results: Results) -> Iterator[str]:
    has_papers = any(result.papers for _, result in results)
    for place, reading in enumerate(query.other_readings):
        count = sum(sum(result.near_misses[place : place + 1]) for _, result in results)
        if count and not (reading.only_if_nothing_found and has_papers):
            yield reading.warning_for(count)
    yield from query.notes
    yield from (f"source {name}: {note}" for name, result in results for note in result.notes)


def about_paper(paper: Paper) -> Iterator[str]:
    def warning(start: str, fault: str) -> str:
        name = paper.id or f"from {paper.source}"
        return f'{start} {name}{fault}: "{excerpt(paper.title, 300)}" {paper.url}'

    if missing := paper.missing_fields:
        yield warning("dropped record", f": missing {', '.join(missing)}")
    elif UNDECODABLE in "".join((paper.title, paper.abstract, *paper.authors)):
        yield warning("record", " has characters that could not be decoded")
    if paper.withdrawn or paper.retracted:
        yield warning("record", f" is {'retracted' if paper.retracted else 'withdrawn'}")


def each_once(by_query: Mapping[str, Iterable[str]]) -> list[str]:
    """Many queries' warnings. One that only some have names them, and those on records go last."""
    holders: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for query, warnings in by_query.items():
        for warning in warnings:
            holders[warning][query] = None
    ordered = sorted(
        holders, key=lambda w: (w.startswith(_NAMING_THEIR_SUBJECT), not w.startswith("source "))
    )
    return [
        warning
        if len(holders[warning]) == len(by_query) or warning.startswith(_NAMING_THEIR_SUBJECT)
        else f"{warning} (for {_named(list(holders[warning]))})"
        for warning in ordered
    ]


def _named(queries: Sequence[str]) -> str:
    others = len(queries) - _QUERIES_NAMED
    named = "; ".join(excerpt(query) for query in queries[:_QUERIES_NAMED])
    return f"{named} and {others} more" if others > 0 else named
