"""The shorter request that flags, keyword arguments and agents may give."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from litcoach._model.days import parse_day_count
from litcoach._model.errors import InvalidRequest

_WINDOW_FIELDS = ("window_from", "window_to")


def split_list(values: Sequence[str] | None) -> list[str] | None:
    """Return the items of a flag or a URL parameter, which may be repeated or comma-separated."""
    if values is None:
        return None
    return " ".join(values).replace(",", " ").split()


def expand_shorthand(fields: Mapping[str, Any], today: date) -> dict[str, Any]:
    """Return the full request that a shorter one stands for. Raises InvalidRequest.

    `last` stands for a window that ends yesterday, and None for a field left out.
    """
    given = {name: value for name, value in fields.items() if value is not None}
    last = given.pop("last", None)
    if last is None:
        has_one_window = all(name in given for name in _WINDOW_FIELDS)
    else:
        has_one_window = not any(name in given for name in _WINDOW_FIELDS)
    if not has_one_window:
        message = "give window_from and window_to, or else last"
        raise InvalidRequest(message, (*_WINDOW_FIELDS, "last"))

    if last is not None:
        try:
            days = parse_day_count(last)
        except ValueError as error:
            raise InvalidRequest(f"last: {error}", ["last"]) from None
        given["window_from"] = str(today - timedelta(days=days))
        given["window_to"] = str(today - timedelta(days=1))
    return {"arxiv_categories": None, **given}
