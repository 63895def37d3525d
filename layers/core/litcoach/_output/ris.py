"""Citations as RIS."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from litcoach._output.citation import citation_of
from litcoach._text.plain import plain

_TYPES = {"article": "JOUR", "preprint": "UNPB", "chapter": "CHAP", "book": "BOOK"}


def entries(rows: Sequence[Mapping[str, Any]]) -> str:
    return "".join(
        "".join(f"{tag}  - {plain(value)}\r\n" for tag, value in _fields(row) if value)
        + "ER  - \r\n\r\n"
        for row in rows
    )


def _fields(row: Mapping[str, Any]) -> Iterator[tuple[str, str | None]]:
    cited = citation_of(row)
    yield "TY", _TYPES[cited.kind]
    yield "TI", cited.title
    yield from (("AU", ", ".join(filter(None, author))) for author in cited.authors)
    yield "AB", row["abstract"]
    yield "T2", "" if cited.kind == "book" else cited.venue
    yield "VL", cited.volume
    yield "IS", cited.issue
    yield from zip(("SP", "EP"), cited.pages, strict=False)
    yield "PY", cited.date[0]
    yield "DA", "/".join(cited.date)
    yield "DO", row["doi"]
    yield "UR", row["url"]
    yield "L1", row["pdf_url"]
    yield "AN", row["id"]
    yield from (("KW", keyword) for keyword in row["matched_keywords"])
    more_authors = "The source gives only part of the author list" * cited.has_more_authors
    yield "N1", "; ".join(filter(None, (cited.standing, more_authors, cited.note)))
