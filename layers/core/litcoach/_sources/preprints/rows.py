"""Reading a page of the /details feed."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from litcoach._io.parsing import check_rows, parse_json, text_at, value_at, whole_number
from litcoach._model.errors import ShortReply, UpstreamError
from litcoach._model.paper import Paper, find_dois
from litcoach._sources.preprints.text import clean_abstract, clean_title
from litcoach._text.folding import searchable
from litcoach._text.names import from_given_first, from_surname_first
from litcoach._text.plain import plain

_AUTHORS_CUT_AT = 600
_WITHDRAWAL = re.compile(
    r"withdrawn:|withdrawal statement|(?:the authors?|(?:bio|med)rxiv) ha(?:ve|s) withdrawn"
    r"|this (?:manuscript|preprint) has been withdrawn",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """One version of a preprint, ready to match."""

    paper: Paper
    text: str | None  # None if unreadable, so that there is no telling whether it matches


class Page(NamedTuple):
    total: int
    rows: list[Row]


def read_page(body: bytes, server: str, day: date, cursor: int) -> Page:
    document = parse_json(body)
    messages, collection = document.get("messages"), document.get("collection")
    message = messages[0] if isinstance(messages, list) and messages else None
    status = text_at(message, "status")
    total = 0 if status == "no posts found" else whole_number(value_at(message, "total"))
    if status not in ("ok", "no posts found") or total is None or not isinstance(collection, list):
        raise UpstreamError("an error or an unknown reply in place of the feed (HTTP 200)")
    if not collection and (cursor or total):
        raise ShortReply("a page was empty although the total promised more")
    is_last = cursor + len(collection) == total
    if not is_last and whole_number(value_at(message, "count")) not in (None, len(collection)):
        raise ShortReply("a page held fewer rows than it said")
    if whole_number(value_at(message, "cursor")) not in (None, cursor):
        raise UpstreamError("another page than the one asked for")
    check_rows(collection)
    rows = [read_row(row, server, day) for row in collection]
    if len(rows) >= 5 and all(row.text is None for row in rows):
        raise UpstreamError("no row has a readable title and abstract")
    return Page(total, rows)


def read_row(row: object, server: str, day: date) -> Row:
    paper = preprint(
        server,
        doi=text_at(row, "doi"),
        version=whole_number(value_at(row, "version")),
        title=text_at(row, "title"),
        abstract=text_at(row, "abstract"),
        authors=_authors(text_at(row, "authors")),
        day=read_day(text_at(row, "date")) or day.isoformat(),
    )
    category = plain(text_at(row, "category"))
    paper = paper._replace(
        links=find_dois(plain(text_at(row, "published"))),
        categories=[category] if category else [],
        withdrawn=paper.withdrawn or text_at(row, "type").lower() == "withdrawn",
    )
    return to_row(
        paper, all(value_at(row, key) == text_at(row, key) for key in ("title", "abstract"))
    )


def to_row(paper: Paper, is_readable: bool) -> Row:
    text = searchable(paper.title, paper.abstract, alphas_lost=True) if is_readable else None
    return Row(paper, text)


def preprint(
    server: str,
    *,
    doi: str,
    version: int | None,
    title: str,
    abstract: str,
    authors: Sequence[str],
    day: str,
) -> Paper:
    """The DOI is used as sent: both 10.1101 and 10.64898 occur, on both servers."""
    doi, title, abstract = plain(doi), clean_title(title), clean_abstract(abstract)
    url = doi and f"https://www.{server}.org/content/{doi}{f'v{version}' if version else ''}"
    return Paper(
        source=server,
        id=doi,
        title=title,
        authors=authors,
        abstract=abstract,
        date=day,
        url=url,
        doi=doi,
        pdf_url=f"{url}.full.pdf",
        version=version,
        withdrawn=bool(_WITHDRAWAL.match(title) or _WITHDRAWAL.match(abstract)),
    )


def read_day(text: str) -> str | None:
    """The feed has sent dates unpadded, such as 2026-6-30."""
    try:
        year, month, day = map(int, text.strip()[:10].split("-"))
        return date(year, month, day).isoformat()
    except (OverflowError, ValueError):
        return None


def _authors(text: str) -> list[str]:
    names = clean_title(text).split(";")
    if len(text) == _AUTHORS_CUT_AT and len(names) > 1 and "," not in names[-1]:
        names.pop()  # cut in mid-surname, it would pass for somebody else's
    # Old rows have "Given Surname;Given Surname".
    read = (from_surname_first(n) if "," in n else from_given_first(n) for n in names)
    return list(filter(None, read))
