"""A query in a service's own language, and cutting it into parts that the service will take."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass

# This is not the OR between words, a prefix such as "ti:", or a tag such as "[tiab]".
_SEARCH_WORD = re.compile(r"(?<![\w\[~])(?!OR |AND )\w++(?!:)")


@dataclass(frozen=True)
class Joined:
    """Clauses joined by one operator."""

    operator: str
    parts: tuple["Clause", ...]

    def __str__(self) -> str:
        """Write the group as a service takes it, always in brackets.

        PubMed reads operators from left to right, and arXiv nests them to the right. Brackets
        around every group make the two agree.
        """
        inside = f" {self.operator} ".join([str(part) for part in self.parts])
        return f"({inside})"


Clause = str | Joined

ANYTHING = Joined("AND", ())  # It requires nothing, so every paper satisfies it.
NOTHING = Joined("OR", ())  # It offers no choice, so no paper satisfies it.


def all_of(parts: Iterable[Clause]) -> Clause:
    """Join clauses with AND. With no parts, the result is ANYTHING."""
    return _join("AND", parts, decided_by=NOTHING)


def any_of(parts: Iterable[Clause]) -> Clause:
    """Join clauses with OR. With no parts, the result is NOTHING."""
    return _join("OR", parts, decided_by=ANYTHING)


def at_least_either(first: Clause, second: Clause) -> Clause:
    """Return a clause that finds all that either of two similar ANDs does, in the room of one.

    (a AND b) OR (A AND B) becomes (a OR A) AND (b OR B). Any pairing is wide enough, and pairing
    the parts that share the most words keeps it from being much wider.
    """
    parts = operands(first, "AND")
    if not parts:
        return ANYTHING
    pairs = []
    for wanted in operands(second, "AND"):
        shared = [len(_words_in(part) & _words_in(wanted)) for part in parts]
        closest = parts[shared.index(max(shared))]
        pairs.append(any_of([closest, wanted]))
    return all_of(pairs)


def _words_in(clause: Clause) -> set[str]:
    """Return the words that a clause asks for, without its operators and fields."""
    return set(_SEARCH_WORD.findall(str(clause)))


def _join(operator: str, parts: Iterable[Clause], decided_by: Joined) -> Clause:
    """Join clauses without repeats or needless brackets.

    `decided_by` is the part that makes all the others irrelevant, as NOTHING does in an AND.
    """
    flat: list[Clause] = []
    for part in parts:
        flat += operands(part, operator)
    unique = tuple(dict.fromkeys(flat))
    if decided_by in unique:
        return decided_by
    if len(unique) == 1:
        return unique[0]
    return Joined(operator, unique)


def operands(clause: Clause, operator: str) -> tuple[Clause, ...]:
    """Return the clause's parts if this operator joins them, and otherwise the clause alone."""
    if isinstance(clause, Joined) and clause.operator == operator:
        return clause.parts
    return (clause,)


def follows_from(clause: Clause, satisfied: Set[Clause]) -> bool:
    """Return whether a paper that satisfies these clauses is sure to satisfy this one."""
    if isinstance(clause, str):
        return clause in satisfied
    verdicts = [follows_from(part, satisfied) for part in clause.parts]
    return all(verdicts) if clause.operator == "AND" else any(verdicts)


def alternatives(clause: Clause, room: int, size: Callable[[str], int]) -> Iterator[str]:
    """Yield clauses that each fit the room, and that between them find all that this one does.

    `size` measures a clause in the unit of `room`, such as characters of a URL.
    """
    for part in operands(clause, "OR"):
        if isinstance(part, str) or size(str(part)) <= room:
            yield str(part)
        else:
            yield from _cut_up(part, room, size)


def _cut_up(and_group: Joined, room: int, size: Callable[[str], int]) -> Iterator[str]:
    """Yield alternatives for an AND that is too long for the room.

    Leaving out part of an AND only widens it. The longest part is likely the rarest, so it is cut
    up, and each cut keeps as many of the others as fit in half the room.
    """
    *others, longest = sorted(and_group.parts, key=lambda part: size(str(part)))
    while others and size(str(all_of(others))) > room / 2:
        others.pop()
    room_left = room - size(f"(() AND {all_of(others)})")
    cuts = alternatives(longest, room_left, size)
    for group in packed(cuts, room_left, size):
        yield str(all_of([any_of(group), *others]))


def packed(clauses: Iterable[str], room: int, size: Callable[[str], int]) -> Iterator[list[str]]:
    """Yield the clauses, each once, in as few OR groups as the room allows."""
    group: list[str] = []
    used = 0
    for clause in dict.fromkeys(clauses):
        needed = size(f"{clause} OR ")
        if group and used + needed > room:
            yield group
            group = []
            used = 0
        group.append(clause)
        used += needed
    if group:
        yield group
