"""Parsing replies that may be broken or hostile. Each failure is an UpstreamError."""

import json
import re
from collections.abc import Sized
from contextlib import suppress
from itertools import accumulate
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from litcoach._model.errors import ReplyTooLarge, UpstreamError
from litcoach._text.plain import UNDECODABLE

MOST_NESTING = 64
_MOST_ROWS = 2000
_MOST_FIELD_CHARACTERS = 200_000
# A parsed node takes some 100 bytes of memory, however few it took on the wire.
_MOST_NODES = 600_000

_NOT_A_BRACKET = re.compile(rb'(?:"(?:[^"\\]++|\\.)*+"?|[^][{}"]++)++', re.DOTALL)
_ILLEGAL_IN_XML = re.compile(
    rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]"
    rb"|&#(?:x0*(?:d[89a-f]..|[0-8bcef]|1.|fff[ef])|0*(?:5[5-7]\d{3}|[0-8]|1[124-9]|2\d|3[01]));",
    re.IGNORECASE,
)
_MOST_REPAIRS = 1000


def parse_json(body: bytes) -> dict[str, Any]:
    _check_nodes(body, b"[{,")
    brackets = _NOT_A_BRACKET.sub(b"", body)
    if max(accumulate(1 if mark in b"[{" else -1 for mark in brackets), default=0) > MOST_NESTING:
        raise UpstreamError(f"the reply is nested over {MOST_NESTING} levels deep", retryable=False)
    try:
        # Not strict: PubMed puts raw line breaks inside its error strings.
        document = json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except ValueError:
        raise _not_an_answer(body, "JSON") from None
    if not isinstance(document, dict):
        raise _not_an_answer(body, "JSON")
    return document


def parse_xml(body: bytes, root_tag: str) -> Element:
    _check_nodes(body, b"<=")
    try:
        try:
            root = _parse_guarded(body)
        except ParseError:
            root = None
        if root is None:  # out here, so that the half-built tree is freed first
            root = _parse_guarded(_repaired(body))
    except DefusedXmlException:
        raise UpstreamError("the reply declares XML entities", retryable=False) from None
    except (LookupError, ParseError, ValueError):
        raise _not_an_answer(body, "XML") from None
    if root.tag != root_tag:
        raise _not_an_answer(body, "XML")
    return root


def _check_nodes(body: bytes, marks: bytes) -> None:
    if sum(map(body.count, marks)) > _MOST_NODES:
        raise ReplyTooLarge(f"the reply is over the limit of {_MOST_NODES:,} nodes")


def _repaired(body: bytes) -> bytes:
    """One bad byte should not cost the other records."""
    valid = body.decode("utf-8", "replace").encode()
    repaired = _ILLEGAL_IN_XML.sub(UNDECODABLE.encode(), valid, _MOST_REPAIRS)
    if not 0 < repaired.count(UNDECODABLE.encode()) <= _MOST_REPAIRS:
        raise ParseError("broken in some other way")
    return repaired


class _RootReached(Exception):
    pass


class _StopAtRoot:
    def start(self, *_: object) -> None:
        raise _RootReached


def _parse_guarded(body: bytes) -> Element:
    """Entities are declared before the root, so the slow, safe parser need read no further."""
    with suppress(_RootReached):
        DefusedXMLParser(target=_StopAtRoot()).feed(body)
    return ElementTree.fromstring(body)


def _not_an_answer(body: bytes, language: str) -> UpstreamError:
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


def text_at(node: object, *path: str) -> str:
    """The string at a path of keys, or "" if anything on the way has another type."""
    value = value_at(node, *path)
    return bounded(value) if isinstance(value, str) else ""


def bounded(field: str) -> str:
    """A field too long to be real counts as missing, which costs its record a warning."""
    return field if len(field) <= _MOST_FIELD_CHARACTERS else ""


def check_rows(rows: Sized) -> None:
    if len(rows) > _MOST_ROWS:
        raise ReplyTooLarge(f"a page is over the limit of {_MOST_ROWS:,} records")


def value_at(node: object, *path: str) -> object:
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return node
