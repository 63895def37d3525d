"""Parsing XML that may be broken or hostile, so that one bad record costs only itself."""

import re
from contextlib import suppress
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from litcoach._io.parsing import check_count, check_nodes, not_an_answer
from litcoach._model.errors import UpstreamError
from litcoach._text.plain import UNDECODABLE

_MAX_REPAIRS = 1000
# What https://www.w3.org/TR/xml/#charsets rules out, raw or as a reference.
_ILLEGAL_CHARACTER = re.compile(
    rb"""[\x00-\x08\x0b\x0c\x0e-\x1f] | \xef\xbf[\xbe\xbf]          # controls, U+FFFE, U+FFFF
       | &\#x0* (?: [0-8bcef] | 1. | d[89a-f].. | fff[ef] ) ;       # those and surrogates, in hex
       | &\#0*  (?: [0-8] | 1[124-9] | 2\d | 3[01] | 5[5-7]\d{3} ) ; # and in decimal""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9A-Fa-f]+);)")  # "R & D"
_BARE_LESS_THAN = re.compile(rb"<(?![A-Za-z_/!?])")  # "p < 0.05"


def parse_xml(body: bytes, root_tag: str, record_tag: bytes, id_tag: bytes) -> Element:
    """A record that is past repair is left with only its id, so that it is reported as dropped.

    `record_tag` and `id_tag` are regular expressions for the names of those elements.
    """
    check_nodes(body, marks=b"<=")
    try:
        root = _parse(body)
        if root is None:
            root = _parse(repaired := _repaired(body))
        if root is None:
            root = _parse(_without_broken_records(repaired, record_tag, id_tag))
    except DefusedXmlException:
        raise UpstreamError("the reply declares XML entities", retryable=False) from None
    if root is None or root.tag != root_tag:
        raise not_an_answer(body, "XML")
    return root


class _RootReached(Exception):
    """Stops the slow parser."""


class _StopAtRoot:
    """A parser's target that lets it read only what comes before the root."""

    def start(self, *_: object) -> None:
        raise _RootReached


def _parse(body: bytes) -> Element | None:
    """Entities are declared before the root, so the slow, safe parser need read no further."""
    try:
        with suppress(_RootReached):
            DefusedXMLParser(target=_StopAtRoot()).feed(body)
        return ElementTree.fromstring(body)
    except DefusedXmlException:  # it is a ValueError too
        raise
    except (LookupError, ParseError, ValueError):
        return None


def _repaired(body: bytes) -> bytes:
    body = body.decode("utf-8", "replace").encode()
    body = _ILLEGAL_CHARACTER.sub(UNDECODABLE.encode(), body, _MAX_REPAIRS)
    body = _BARE_AMPERSAND.sub(b"&amp;", body, _MAX_REPAIRS)
    return _BARE_LESS_THAN.sub(b"&lt;", body, _MAX_REPAIRS)


def _without_broken_records(body: bytes, record_tag: bytes, id_tag: bytes) -> bytes:
    """Try each record alone, between the document's own head and tail."""
    starts = [tag.start() for tag in re.finditer(rb"<(?:%s)[ >]" % record_tag, body)]
    tail_at = body.rfind(b"</")
    check_count(starts)
    if not starts or starts[0] > 10_000 or not 0 < len(body) - tail_at < 100:
        return body
    head, tail = body[: starts[0]], body[tail_at:]
    if _parse(head + tail) is None:  # the reply was cut off, or is broken outside its records
        return body
    records = []
    for start, end in zip(starts, [*starts[1:], tail_at], strict=True):
        if _parse(head + (record := body[start:end]) + tail) is None:
            own_id = re.search(rb"<(%s)[^<>]{0,50}>([\w:/.-]{1,200})<" % id_tag, record)
            inner = b"<%s>%s</%s>" % (own_id[1], own_id[2], own_id[1]) if own_id else b""
            name = re.split(rb"[ >]", record[1:], maxsplit=1)[0]
            record = b"<%s>%s</%s>" % (name, inner, name)
        records.append(record)
    return b"".join((head, *records, tail))
