"""Parsing replies that may be broken or hostile. Each failure is an UpstreamError."""

import json
import re
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from litcoach._errors import ReplyTooLarge, UpstreamError
from litcoach._text import UNDECODABLE

MOST_NESTING = 64
# A parsed node takes some 100 bytes of memory, however few it took on the wire.
_MOST_JSON_CONTAINERS = 250_000
_MOST_XML_MARKS = 800_000

_ILLEGAL_IN_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:x0*(?:d[89a-f]..|[0-8bcef]|1.|fff[ef])|0*(?:5[5-7]\d{3}|[0-8]|1[124-9]|2\d|3[01]));",
    re.IGNORECASE,
)


def parse_json(body: bytes) -> dict[str, Any]:
    if body.count(b"[") + body.count(b"{") > _MOST_JSON_CONTAINERS:
        raise ReplyTooLarge(f"the reply has over {_MOST_JSON_CONTAINERS:,} JSON containers")
    try:
        # Not strict: PubMed puts raw line breaks inside its error strings.
        document = json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except RecursionError:
        raise _too_deep() from None
    except ValueError:
        raise _not_an_answer(body, "JSON") from None
    if not isinstance(document, dict):
        raise _not_an_answer(body, "JSON")
    level: list[Any] = [document]
    for _ in range(MOST_NESTING):
        children = (c for node in level for c in (node.values() if type(node) is dict else node))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return document
    raise _too_deep()


def parse_xml(body: bytes, root_tag: str) -> Element:
    if body.count(b"<") + body.count(b'="') + body.count(b"='") > _MOST_XML_MARKS:
        raise ReplyTooLarge(f"the reply has over {_MOST_XML_MARKS:,} XML tags and attributes")
    try:
        try:
            root = _parse_guarded(body)
        except ParseError:  # one bad byte should not cost the other records
            text = _ILLEGAL_IN_XML.sub(UNDECODABLE, body.decode("utf-8", "replace"))
            root = _parse_guarded(text.encode())
    except DefusedXmlException:
        raise UpstreamError("the reply declares XML entities", retryable=False) from None
    except (LookupError, ParseError, ValueError):
        raise _not_an_answer(body, "XML") from None
    if root.tag != root_tag:
        raise _not_an_answer(body, "XML")
    return root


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


def _too_deep() -> UpstreamError:
    return UpstreamError(f"the reply is nested over {MOST_NESTING} levels deep", retryable=False)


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
    return value if isinstance(value, str) else ""


def value_at(node: object, *path: str) -> object:
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return node
