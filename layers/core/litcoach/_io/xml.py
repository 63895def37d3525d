"""Parsing XML that may be broken or hostile, so that one bad record costs only itself."""

import re
from contextlib import suppress
from itertools import pairwise
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from litcoach._io.parsing import check_count, check_nodes, not_an_answer
from litcoach._model.errors import UpstreamError
from litcoach._text.plain import UNDECODABLE

_MAX_REPAIRS = 1000
# A real reply has little before its first record and after its last.
_MAX_HEAD_BYTES = 10_000
_MAX_TAIL_BYTES = 99
# This is what https://www.w3.org/TR/xml/#charsets rules out, raw or as a reference.
_ILLEGAL_CHARACTER = re.compile(
    rb"""[\x00-\x08\x0b\x0c\x0e-\x1f] | \xef\xbf[\xbe\xbf]          # controls, U+FFFE, U+FFFF
       | &\#x0* (?: [0-8bcef] | 1. | d[89a-f].. | fff[ef] ) ;       # those and surrogates, in hex
       | &\#0*  (?: [0-8] | 1[124-9] | 2\d | 3[01] | 5[5-7]\d{3} ) ; # and in decimal""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9A-Fa-f]+);)")  # "R & D"
_BARE_LESS_THAN = re.compile(rb"<(?![A-Za-z_/!?])")  # "p < 0.05"


def parse_xml(body: bytes, root_tag: str, record_tag: bytes, id_tag: bytes) -> Element:
    """Parse a reply into its root element, repairing it if need be, or raise UpstreamError.

    A record that is past repair is left with only its id, so that it is reported as dropped.
    `record_tag` and `id_tag` are regular expressions for the names of those elements.
    """
    check_nodes(body, marks=b"<=")
    try:
        root = _parse(body)
        if root is None:
            repaired = _repaired(body)
            root = _parse(repaired)
            if root is None:
                root = _parse(_without_broken_records(repaired, record_tag, id_tag))
    except DefusedXmlException:
        raise UpstreamError("the reply declares XML entities", retryable=False) from None
    if root is None or root.tag != root_tag:
        raise not_an_answer(body, "XML")
    return root


class _RootReached(Exception):
    """The signal that stops the slow parser."""


class _StopAtRoot:
    """A parser's target that lets it read only what comes before the root."""

    def start(self, *_: object) -> None:
        """Stop the parser, which calls this at the first opening tag."""
        raise _RootReached


def _parse(body: bytes) -> Element | None:
    """Return the root, or None if the XML is broken. Raise if it declares entities.

    Entities are declared before the root, so the slow, safe parser need read no further.
    """
    try:
        with suppress(_RootReached):
            DefusedXMLParser(target=_StopAtRoot()).feed(body)
        return ElementTree.fromstring(body)
    except DefusedXmlException:  # It is a ValueError too.
        raise
    except (LookupError, ParseError, ValueError):
        return None


def _repaired(body: bytes) -> bytes:
    """Replace the bytes and characters that XML does not allow, and escape a bare & or <."""
    body = body.decode("utf-8", "replace").encode()
    body = _ILLEGAL_CHARACTER.sub(UNDECODABLE.encode(), body, _MAX_REPAIRS)
    body = _BARE_AMPERSAND.sub(b"&amp;", body, _MAX_REPAIRS)
    return _BARE_LESS_THAN.sub(b"&lt;", body, _MAX_REPAIRS)


def _without_broken_records(body: bytes, record_tag: bytes, id_tag: bytes) -> bytes:
    """Put a stub in place of each record that does not parse.

    Each record is tried alone, between the document's own head and tail.
    """
    starts = [tag.start() for tag in re.finditer(rb"<(?:%s)[ >]" % record_tag, body)]
    check_count(starts)
    if not starts:
        return body
    tail_start = body.rfind(b"</")
    if starts[0] > _MAX_HEAD_BYTES or len(body) - tail_start > _MAX_TAIL_BYTES:
        return body
    head = body[: starts[0]]
    tail = body[tail_start:]
    if _parse(head + tail) is None:  # The reply was cut off, or is broken outside its records.
        return body

    records = []
    for start, end in pairwise([*starts, tail_start]):
        record = body[start:end]
        if _parse(head + record + tail) is None:
            record = _stub(record, id_tag)
        records.append(record)
    return b"".join((head, *records, tail))


def _stub(record: bytes, id_tag: bytes) -> bytes:
    """Return a broken record's own element, with nothing in it but its id if that can be found."""
    content = b""
    id_match = re.search(rb"<(%s)[^<>]{0,50}>([\w:/.-]{1,200})<" % id_tag, record)
    if id_match:
        id_name, id_text = id_match.groups()
        content = b"<%s>%s</%s>" % (id_name, id_text, id_name)
    record_name = re.split(rb"[ >]", record[1:], maxsplit=1)[0]
    return b"<%s>%s</%s>" % (record_name, content, record_name)
