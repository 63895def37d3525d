"""Cutting a search into smaller ones, which between them find all that it would."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

CEILING = 9_999  # the most hits that PubMed or arXiv will list for one search
MAX_HITS = 50_000  # for one query


class SearchPart(NamedTuple):
    """One request's worth of a search: any of some clauses, over some days."""

    clauses: Sequence[str]
    days: Sequence[date]


def split_by_days(part: SearchPart, count: int) -> list[SearchPart]:
    """Split the days into at least `count` runs, or into single days if there are too few.

    The newest come first, as those matter most if the search is cut short.
    """
    length = max(len(part.days) // count, 1)
    parts = []
    for end in range(len(part.days), 0, -length):
        start = max(end - length, 0)
        parts.append(SearchPart(part.clauses, part.days[start:end]))
    return parts


def split_by_clauses(part: SearchPart) -> list[SearchPart]:
    """Split the clauses into two halves, leaving out a half that is empty."""
    middle = len(part.clauses) // 2
    halves = (part.clauses[:middle], part.clauses[middle:])
    return [SearchPart(half, part.days) for half in halves if half]


def split_by_askers(part: SearchPart, askers: Mapping[str, Hashable]) -> list[SearchPart]:
    """Split the clauses in two, keeping together those that the same queries ask for.

    `askers` says who asks for each clause. If that is the same for all, there is no split.
    """
    clauses_by_askers: dict[Hashable, list[str]] = {}
    for clause in part.clauses:
        clauses_by_askers.setdefault(askers[clause], []).append(clause)
    groups = list(clauses_by_askers.values())
    if len(groups) == 1:
        return []
    middle = len(groups) // 2
    halves = (groups[:middle], groups[middle:])
    return [SearchPart(list(chain.from_iterable(half)), part.days) for half in halves]


def split_after_failure(part: SearchPart) -> list[SearchPart]:
    """Split several clauses into the first alone, the last alone, and two halves of the rest.

    If the two single clauses fail too, it was not the size that was at fault.
    """
    first, *middle, last = part.clauses
    halves = split_by_clauses(SearchPart(middle, part.days))
    return [SearchPart([first], part.days), SearchPart([last], part.days), *halves]


def split_under_ceiling(part: SearchPart, total: int, *, is_shared: bool) -> list[SearchPart]:
    """Split a part that has more hits than a service lists. One clause on one day gives none."""
    has_many_clauses = len(part.clauses) > 1
    # MAX_HITS is each query's own limit, so queries that pass it together are first told apart.
    if has_many_clauses and is_shared and total > MAX_HITS:
        return split_by_clauses(part)
    if len(part.days) > 1:
        return split_by_days(part, total // CEILING + 1)
    if has_many_clauses:
        return split_by_clauses(part)
    return []
