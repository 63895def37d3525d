"""A query in a service's own language, and cutting it into parts that the service will take."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Joined:
    """Clauses joined by one operator."""

    operator: str
    parts: tuple["Clause", ...]

    def __str__(self) -> str:
        """PubMed reads operators from left to right, and arXiv nests them to the right. Brackets
        around every group make the two agree."""
        return f"({f' {self.operator} '.join(map(str, self.parts))})"


Clause = str | Joined

ANYTHING = Joined("AND", ())
NOTHING = Joined("OR", ())


def all_of(parts: Iterable[Clause]) -> Clause:
    return _joined("AND", parts, decided_by=NOTHING)


def any_of(parts: Iterable[Clause]) -> Clause:
    return _joined("OR", parts, decided_by=ANYTHING)


def _joined(operator: str, parts: Iterable[Clause], decided_by: Joined) -> Clause:
    flat = tuple(dict.fromkeys(inner for part in parts for inner in _parts(part, operator)))
    if decided_by in flat:
        return decided_by
    return flat[0] if len(flat) == 1 else Joined(operator, flat)


def _parts(clause: Clause, operator: str) -> tuple[Clause, ...]:
    return clause.parts if isinstance(clause, Joined) and clause.operator == operator else (clause,)


def alternatives(clause: Clause, room: int, size: Callable[[str], int]) -> Iterator[str]:
    """Clauses that each fit the room, and that between them find all that this one does."""
    for part in _parts(clause, "OR"):
        if isinstance(part, str) or size(str(part)) <= room:
            yield str(part)
            continue
        # Leaving out part of an AND only widens it. The longest part is likely the rarest, so it
        # is cut up, and each cut keeps as many of the others as fit in half the room.
        *others, longest = sorted(part.parts, key=lambda inner: size(str(inner)))
        while others and size(str(all_of(others))) > room / 2:
            others.pop()
        left = room - size(f"(() AND {all_of(others)})")
        for group in packed(alternatives(longest, left, size), left, size):
            yield str(all_of([any_of(group), *others]))


def packed(clauses: Iterable[str], room: int, size: Callable[[str], int]) -> Iterator[list[str]]:
    """The clauses, each once, in as few OR groups as the room allows."""
    group: list[str] = []
    used = 0
    for clause in dict.fromkeys(clauses):
        needed = size(f"{clause} OR ")
        if group and used + needed > room:
            yield group
            group, used = [], 0
        group.append(clause)
        used += needed
    if group:
        yield group
