"""The shorter request that flags, keyword arguments and agents may give."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from litcoach._model.days import parse_day_count
from litcoach._model.errors import InvalidRequest

_WINDOW = ("window_from", "window_to")


def split_list(values: Sequence[str] | None) -> list[str] | None:
    """From a flag or a URL parameter, which may be repeated or comma-separated."""
    return None if values is None else " ".join(values).replace(",", " ").split()


def expand_shorthand(fields: Mapping[str, Any], today: date) -> dict[str, Any]:
    """`last` stands for a window that ends yesterday, and None for a field left out."""
    given = {name: value for name, value in fields.items() if value is not None}
    last, dates = given.pop("last", None), [name for name in _WINDOW if name in given]
    if len(dates) != (0 if last is not None else 2):
        raise InvalidRequest("give window_from and window_to, or else last", (*_WINDOW, "last"))
    if last is not None:
        try:
            given["window_from"] = str(today - timedelta(parse_day_count(last)))
        except ValueError as error:
            raise InvalidRequest(f"last: {error}", ["last"]) from None
        given["window_to"] = str(today - timedelta(1))
    return {"arxiv_categories": None, **given}
