"""Refusing a query in a way that shows how to mend it."""

from litcoach._text.plain import excerpt

_CONTEXT_CHARACTERS = 30  # This much is shown on each side of a fault.
_MAX_CORRECTED_CHARACTERS = 300


class QueryError(ValueError):
    """A query that cannot be read: what is wrong and where, advice, and the query corrected.

    The advice is the same for every fault of one kind, so a list of errors can give it once.
    """

    def __init__(self, fault: str, advice: str, corrected: str = "") -> None:
        self.fault = fault
        self.advice = advice
        self.suggestion = f"try: {corrected}" if corrected else ""
        parts = [part for part in (fault, advice, self.suggestion) if part]
        super().__init__("; ".join(parts))


def error_at(text: str, position: int, fault: str, advice: str, corrected: str = "") -> QueryError:
    """Return an error that points at one character of the query, as in "a OR b ▶AND c"."""
    start = max(position - _CONTEXT_CHARACTERS, 0)
    before = text[start:position]
    if start > 0:
        before = f"…{before}"
    after = excerpt(text[position:], _CONTEXT_CHARACTERS)
    located = f"{fault} at character {position + 1} ({before}▶{after})"
    return QueryError(located, advice, _part_around(position, corrected))


def _part_around(position: int, corrected: str) -> str:
    """Return the corrected query with single spaces, or if it is long, the part near the fault."""
    corrected = " ".join(corrected.split())
    if len(corrected) <= _MAX_CORRECTED_CHARACTERS:
        return corrected
    start = max(position - _MAX_CORRECTED_CHARACTERS // 2, 0)
    part = excerpt(corrected[start:], _MAX_CORRECTED_CHARACTERS)
    return f"…{part}" if start > 0 else part
