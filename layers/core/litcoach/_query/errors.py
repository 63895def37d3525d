"""Refusing a query in a way that shows how to mend it."""

from litcoach._text.plain import excerpt

_CONTEXT = 30


class QueryError(ValueError):
    """What is wrong and where, the advice for that kind of fault, and the query corrected."""

    def __init__(self, fault: str, advice: str, corrected: str = "") -> None:
        self.fault, self.advice = fault, advice
        self.suggestion = f"try: {corrected}" if corrected else ""
        super().__init__("; ".join(filter(None, (fault, advice, self.suggestion))))


def error_at(text: str, place: int, fault: str, advice: str, corrected: str = "") -> QueryError:
    start = max(place - _CONTEXT, 0)
    shown = f"{'…' * bool(start)}{text[start:place]}▶{excerpt(text[place:], _CONTEXT)}"
    corrected = " ".join(corrected.split())
    if len(corrected) > 10 * _CONTEXT:  # only the part around the fault
        start = max(place - 5 * _CONTEXT, 0)
        corrected = f"{'…' * bool(start)}{excerpt(corrected[start:], 10 * _CONTEXT)}"
    return QueryError(f"{fault} at character {place + 1} ({shown})", advice, corrected)
