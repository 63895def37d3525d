"""Parsing JSON that may be broken or hostile, and the limits on any reply."""

import json
import re
from collections.abc import Sized
from typing import Any

from litcoach._model.errors import ReplyTooLarge, UpstreamError

MAX_NESTING = 64
_MAX_RECORDS = 2000
_MAX_FIELD_CHARACTERS = 200_000
# A parsed node takes some 100 bytes of memory, however few it took on the wire.
_MAX_NODES = 600_000
_SNIFFED_BYTES = 1000  # This much of a reply shows what kind of thing it is.

_NOT_A_BRACKET = re.compile(
    rb"""(?: " (?: [^"\\]++ | \\. )*+ "?   # a string, whose brackets do not count
           | [^][{}"]++                    # or anything else but a bracket
         )++""",
    re.DOTALL | re.VERBOSE,
)


def parse_json(body: bytes) -> dict[str, Any]:
    """Parse a reply that should be a JSON object. Raise UpstreamError if it is not, or too big."""
    check_nodes(body, marks=b"[{,")
    _check_nesting(body)
    try:
        # It is not strict, as PubMed puts raw line breaks inside its error strings:
        # https://github.com/jannisborn/paperscraper/issues/40
        document = json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except ValueError:
        raise not_an_answer(body, "JSON") from None
    if not isinstance(document, dict):
        raise not_an_answer(body, "JSON")
    return document


def _check_nesting(body: bytes) -> None:
    """Raise UpstreamError if JSON is nested too deeply to be handed to the parser."""
    depth = 0
    for bracket in _NOT_A_BRACKET.sub(b"", body):
        depth += 1 if bracket in b"[{" else -1
        if depth > MAX_NESTING:
            raise UpstreamError(
                f"the reply is nested over {MAX_NESTING} levels deep", retryable=False
            )


def check_nodes(body: bytes, marks: bytes) -> None:
    """Raise ReplyTooLarge if a reply would parse into too many nodes.

    Each occurrence of any byte of `marks` is counted as one node.
    """
    node_count = sum(body.count(mark) for mark in marks)
    if node_count > _MAX_NODES:
        raise ReplyTooLarge(f"the reply is over the limit of {_MAX_NODES:,} nodes")


def check_count(records: Sized) -> None:
    """Raise ReplyTooLarge if a page holds too many records."""
    if len(records) > _MAX_RECORDS:
        raise ReplyTooLarge(f"a page is over the limit of {_MAX_RECORDS:,} records")


def bounded(field: str) -> str:
    """Return a field, or "" if it is too long to be real.

    It then counts as missing, which costs its record a warning.
    """
    return field if len(field) <= _MAX_FIELD_CHARACTERS else ""


def not_an_answer(body: bytes, language: str) -> UpstreamError:
    """Return an error that says what came in place of the JSON or XML, without quoting it."""
    start = body[:_SNIFFED_BYTES].strip().lower()
    if not start:
        return UpstreamError("an empty reply (HTTP 200)")
    if start.startswith((b"<html", b"<!doctype html")):
        return UpstreamError(f"an HTML page in place of {language} (HTTP 200)")
    if b"<error>" in start:
        return UpstreamError("an error document (HTTP 200)")
    return UpstreamError(f"a reply that is not the expected {language} (HTTP 200)")


def whole_number(value: object) -> int | None:
    """Return a count as an int, or None if it is not one. Services send numbers or strings."""
    if not isinstance(value, int | str):
        return None
    text = str(value).strip()
    return int(text) if re.fullmatch(r"[0-9]{1,12}", text) else None


def value_at(node: object, *path: str) -> object:
    """Return the value at a path of keys, or None if a step is missing or is not an object."""
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def text_at(node: object, *path: str) -> str:
    """Return the string at a path of keys, or "" if there is none or it is too long."""
    value = value_at(node, *path)
    return bounded(value) if isinstance(value, str) else ""


def list_at(node: object, *path: str) -> list[object]:
    """Return the list at a path of keys, or an empty one if there is none."""
    value = value_at(node, *path)
    return value if isinstance(value, list) else []
