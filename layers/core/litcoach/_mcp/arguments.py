"""Reading a tool's arguments as clients and their proxies really send them.

Some fill in every option, if only with a blank. Some cannot send null, or send all as strings.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from litcoach._model.shorthand import split_list
from litcoach._query.parsing.synonyms import as_given
from litcoach._text.ids import split_ids

_NUMBERS_AND_FLAGS = ("details", "keep_incomplete", "deadline_seconds", "max_inline_bytes")
# How each list is read from a string that is no JSON array.
_LISTS: dict[str, Callable[[str], object]] = {
    "queries": lambda text: [text],  # A query may hold spaces and commas.
    "ids": split_ids,
    "sources": lambda text: split_list([text]),
    "arxiv_categories": lambda text: split_list([text]),
}


def as_meant(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments without blank ones or blank items, each in its own type."""
    meant = {}
    for name, sent in arguments.items():
        value = _from_string(name, sent) if isinstance(sent, str) and sent.strip() else sent
        if name == "queries" and isinstance(value, list):
            value = [as_given(query) if isinstance(query, str) else query for query in value]
        blank_words = ("",) if name in ("query", "queries") else ("", "null")  # It is a word too.
        if isinstance(value, list):
            value = [item for item in value if not _is_blank(item, blank_words)]
        if not _is_blank(value, blank_words):
            meant[name] = value
    return meant


def _is_blank(value: object, blank_words: tuple[str, ...]) -> bool:
    if isinstance(value, list):
        return all(_is_blank(item, blank_words) for item in value)
    if isinstance(value, str):
        return value.strip() in blank_words
    return not value


def _from_string(name: str, text: str) -> object:
    """Return what a string stands for, as the value of the argument with this name."""
    if name == "query":
        return as_given(text)
    try:
        parsed = json.loads(text)
    except (RecursionError, ValueError):
        parsed = text
    if name in _NUMBERS_AND_FLAGS or (name in _LISTS and isinstance(parsed, list)):
        return parsed
    return _LISTS[name](text) if name in _LISTS else text
