"""The shorter request that flags, keyword arguments and agents may give."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from litcoach._model.days import parse_day_count
from litcoach._model.errors import InvalidRequest
from litcoach._model.field_names import describe_unknown_field
from litcoach._model.request import MAX_KEYS, Options, printable_key

_WINDOW_FIELDS = ("window_from", "window_to")


def split_list(values: Sequence[str] | None) -> list[str] | None:
    """Return the items of a flag or a URL parameter, which may be repeated or comma-separated."""
    if values is None:
        return None
    return " ".join(values).replace(",", " ").split()


def expand_shorthand(
    fields: Mapping[str, Any], today: date, own_names: Collection[str] = ()
) -> dict[str, Any]:
    """Return the full request that a shorter one stands for. Raises InvalidRequest.

    `last` stands for a window that ends yesterday, and None for a field left out. `own_names`
    are what the entry point takes besides `last` and the options, such as "query".
    """
    given = {name: value for name, value in fields.items() if value is not None}
    last = given.pop("last", None)
    if last is None:
        has_one_window = all(name in given for name in _WINDOW_FIELDS)
    else:
        has_one_window = not any(name in given for name in _WINDOW_FIELDS)
    if not has_one_window:
        raise _no_window(given, [*own_names, "last", *Options.model_fields])

    if last is not None:
        try:
            days = parse_day_count(last)
        except ValueError as error:
            raise InvalidRequest(f"last: {error}", ["last"]) from None
        given["window_from"] = str(today - timedelta(days=days))
        given["window_to"] = str(today - timedelta(days=1))
    return {"arxiv_categories": None, **given}


def _no_window(keys: Iterable[str], known: Collection[str]) -> InvalidRequest:
    """Return the error for a request without one window. It may be under names that we lack."""
    unknown = [printable_key(key) for key in keys if key not in known][:MAX_KEYS]
    faults = ["give window_from and window_to, or else last"]
    for key in unknown:
        faults.append(f"{key}: {describe_unknown_field(key, known)}")
    return InvalidRequest(". ".join(faults), [*_WINDOW_FIELDS, "last", *unknown])
