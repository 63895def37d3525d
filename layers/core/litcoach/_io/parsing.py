"""Parsing JSON that may be broken or hostile, and the limits on any reply."""

import json
import re
from collections.abc import Sized
from itertools import accumulate
from typing import Any

from litcoach._model.errors import ReplyTooLarge, UpstreamError

MAX_NESTING = 64
_MAX_RECORDS = 2000
_MAX_FIELD_CHARACTERS = 200_000
# A parsed node takes some 100 bytes of memory, however few it took on the wire.
_MAX_NODES = 600_000

_NOT_A_BRACKET = re.compile(
    rb"""(?: " (?: [^"\\]++ | \\. )*+ "?   # a string, whose brackets do not count
           | [^][{}"]++                    # or anything else but a bracket
         )++""",
    re.DOTALL | re.VERBOSE,
)


def parse_json(body: bytes) -> dict[str, Any]:
    check_nodes(body, marks=b"[{,")
    brackets = _NOT_A_BRACKET.sub(b"", body)
    if max(accumulate(1 if mark in b"[{" else -1 for mark in brackets), default=0) > MAX_NESTING:
        raise UpstreamError(f"the reply is nested over {MAX_NESTING} levels deep", retryable=False)
    try:
        # Not strict, as PubMed puts raw line breaks inside its error strings:
        # https://github.com/jannisborn/paperscraper/issues/40
        document = json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except ValueError:
        raise not_an_answer(body, "JSON") from None
    if not isinstance(document, dict):
        raise not_an_answer(body, "JSON")
    return document


def check_nodes(body: bytes, marks: bytes) -> None:
    if sum(map(body.count, marks)) > _MAX_NODES:
        raise ReplyTooLarge(f"the reply is over the limit of {_MAX_NODES:,} nodes")


def check_count(records: Sized) -> None:
    if len(records) > _MAX_RECORDS:
        raise ReplyTooLarge(f"a page is over the limit of {_MAX_RECORDS:,} records")


def bounded(field: str) -> str:
    """A field too long to be real counts as missing, which costs its record a warning."""
    return field if len(field) <= _MAX_FIELD_CHARACTERS else ""


def not_an_answer(body: bytes, language: str) -> UpstreamError:
    start = body[:1000].strip().lower()
    if not start:
        return UpstreamError("an empty reply (HTTP 200)")
    if start.startswith((b"<html", b"<!doctype html")):
        return UpstreamError(f"an HTML page in place of {language} (HTTP 200)")
    if b"<error>" in start:
        return UpstreamError("an error document (HTTP 200)")
    return UpstreamError(f"a reply that is not the expected {language} (HTTP 200)")


def whole_number(value: object) -> int | None:
    """The services send counts now as numbers, now as strings."""
    text = str(value).strip() if isinstance(value, int | str) else ""
    return int(text) if re.fullmatch(r"[0-9]{1,12}", text) else None


def value_at(node: object, *path: str) -> object:
    """The value at a path of keys, or None if anything on the way has another type."""
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def text_at(node: object, *path: str) -> str:
    value = value_at(node, *path)
    return bounded(value) if isinstance(value, str) else ""


def list_at(node: object, *path: str) -> list[object]:
    value = value_at(node, *path)
    return value if isinstance(value, list) else []
