"""Citations as RIS."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from litcoach._output.citation import Citation, citation_of
from litcoach._text.plain import plain

_TYPES = {"article": "JOUR", "preprint": "UNPB", "chapter": "CHAP", "book": "BOOK"}


def entries(rows: Sequence[Mapping[str, Any]]) -> str:
    """Write records as an RIS file, with each value on one line."""
    return "".join(_entry(row) for row in rows)


def _entry(row: Mapping[str, Any]) -> str:
    """Write one entry, without the fields that are empty."""
    lines = []
    for tag, value in _fields(row):
        if value:
            lines.append(f"{tag}  - {plain(value)}\r\n")
    lines.append("ER  - \r\n\r\n")
    return "".join(lines)


def _fields(row: Mapping[str, Any]) -> Iterator[tuple[str, str | None]]:
    """Yield each tag with its value, in the order in which they are written."""
    citation = citation_of(row)
    yield "TY", _TYPES[citation.kind]
    yield "TI", citation.title
    for author in citation.authors:
        parts = (author.surname, author.initials, author.suffix)
        yield "AU", ", ".join(part for part in parts if part)
    yield "AB", row["abstract"]
    if citation.kind != "book":  # a book is its own venue
        yield "T2", citation.venue
    yield "VL", citation.volume
    yield "IS", citation.issue
    yield from zip(("SP", "EP"), citation.pages, strict=False)  # there may be no end page
    yield "PY", citation.date[0]
    yield "DA", "/".join(citation.date)
    yield "DO", row["doi"]
    yield "UR", row["url"]
    yield "L1", row["pdf_url"]
    yield "AN", row["id"]
    for keyword in _keywords(row):
        yield "KW", keyword
    yield "N1", _notes(citation)


def _keywords(row: Mapping[str, Any]) -> list[str]:
    """Return the terms that matched, then the paper's own keywords and headings, each once."""
    details = row.get("details") or {}
    own = [*(details.get("keywords") or ()), *(details.get("headings") or ())]
    keywords = list(row["matched_keywords"])
    for keyword in own:
        if keyword not in keywords:
            keywords.append(keyword)
    return keywords


def _notes(citation: Citation) -> str:
    """Return what RIS has no tag for, as one note."""
    notes = []
    if citation.standing:
        notes.append(citation.standing)
    if citation.has_more_authors:
        notes.append("The source gives only part of the author list")
    if citation.note:
        notes.append(citation.note)
    return "; ".join(notes)
