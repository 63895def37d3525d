"""Refusing a query in a way that shows how to mend it."""

from collections.abc import Sequence
from typing import NamedTuple

from litcoach._query.suggesting.suggestion import Suggestion
from litcoach._text.plain import excerpt

_CONTEXT_CHARACTERS = 30  # This much is shown on each side of a fault.


class Correction(NamedTuple):
    """A query's whole text without one of its faults."""

    text: str
    # If not, the text serves only to find the query's other faults, and is never offered.
    keeps_meaning: bool = True
    other_reading: str = ""  # This is the text for what else the writer may have meant.


class QueryError(ValueError):
    """A query that cannot be read: what is wrong and where, advice, and what to try in its place.

    The advice is the same for every fault of one kind, so a list of errors can give it once.
    """

    def __init__(
        self,
        fault: str,
        advice: str,
        *,
        brief: str = "",  # the fault without its place
        correction: Correction | None = None,
        other_faults: Sequence[str] = (),
        suggestions: Sequence[Suggestion] = (),
    ) -> None:
        self.fault = fault
        self.advice = advice
        self.brief = brief or fault
        self.correction = correction
        self.other_faults = other_faults
        self.suggestions = suggestions
        super().__init__(self.message())

    def message(self, *, with_advice: bool = True) -> str:
        """Return the fault, the advice, the query's other faults and the suggestions."""
        parts = [self.fault, self.advice if with_advice else ""]
        parts += [f"also {fault}" for fault in self.other_faults]
        parts.append("; or ".join(suggestion.offer() for suggestion in self.suggestions))
        return "; ".join(part for part in parts if part)


def error_at(
    text: str, position: int, fault: str, advice: str, correction: Correction | None = None
) -> QueryError:
    """Return an error that points at one character of the query, as in "a OR b ▶AND c"."""
    start = max(position - _CONTEXT_CHARACTERS, 0)
    before = text[start:position]
    if start > 0:
        before = f"…{before}"
    after = excerpt(text[position:], _CONTEXT_CHARACTERS)
    located = f"{fault} at character {position + 1} ({before}▶{after})"
    return QueryError(located, advice, brief=fault, correction=correction)
