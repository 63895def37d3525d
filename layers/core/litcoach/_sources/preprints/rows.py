"""Reading a page of the /details feed: https://api.biorxiv.org/details/medrxiv/help"""

from datetime import date
from typing import NamedTuple

from litcoach._io.parsing import check_count, list_at, parse_json, text_at, value_at, whole_number
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper, find_dois
from litcoach._sources.checks import check_page
from litcoach._sources.hits import Candidate
from litcoach._sources.preprints.text import clean_abstract, clean_title
from litcoach._text.folding import searchable
from litcoach._text.names import from_given_first, from_surname_first
from litcoach._text.plain import identifier, plain
from litcoach._text.standing import standing

_AUTHORS_CUT_AT = 600


class RowPage(NamedTuple):
    """Each row is one version of a preprint."""

    total: int
    rows: list[Candidate]


def read_page(body: bytes, server: str, day: date, cursor: int) -> RowPage:
    document = parse_json(body)
    message, collection = (
        next(iter(list_at(document, "messages")), None),
        document.get("collection"),
    )
    status = text_at(message, "status")
    total = 0 if status == "no posts found" else whole_number(value_at(message, "total"))
    if status not in ("ok", "no posts found") or total is None or not isinstance(collection, list):
        raise UpstreamError("an error or an unknown reply in place of the feed (HTTP 200)")
    if not collection and (cursor or total):
        raise DoubtfulReply("a page was empty although the total promised more")
    is_last = cursor + len(collection) == total
    if not is_last and whole_number(value_at(message, "count")) not in (None, len(collection)):
        raise DoubtfulReply("a page held fewer rows than it said")
    if whole_number(value_at(message, "cursor")) not in (None, cursor):
        raise DoubtfulReply("another page than the one asked for")
    check_count(collection)
    rows = [read_row(row, server, day) for row in collection]
    check_page([row.paper for row in rows], total, cursor, day, day)
    return RowPage(total, rows)


def read_row(row: object, server: str, day: date) -> Candidate:
    paper = preprint(
        server,
        doi=text_at(row, "doi"),
        version=whole_number(value_at(row, "version")),
        title=text_at(row, "title"),
        abstract=text_at(row, "abstract"),
        day=read_day(text_at(row, "date")) or day.isoformat(),
    )
    category = plain(text_at(row, "category"))
    paper = _with_authors(paper, text_at(row, "authors"))._replace(
        links=find_dois(text_at(row, "published")),
        categories=[category] if category else [],
        withdrawn=paper.withdrawn or text_at(row, "type").lower() == "withdrawn",
        corresponding_author=from_given_first(clean_title(text_at(row, "author_corresponding"))),
    )
    if any(value_at(row, key) != text_at(row, key) for key in ("title", "abstract")):
        return Candidate(paper, None)
    return Candidate(paper, searchable(paper.title, paper.abstract, alphas_lost=True))


def preprint(
    server: str, *, doi: str, version: int | None, title: str, abstract: str, day: str
) -> Paper:
    """The DOI is used as sent, since both 10.1101 and 10.64898 occur on both servers:
    https://github.com/sciety/sciety/issues/4112"""
    doi, title, abstract = identifier(doi), clean_title(title), clean_abstract(abstract)
    url = doi and f"https://www.{server}.org/content/{doi}{f'v{version}' if version else ''}"
    withdrawn, retracted = standing(title, abstract)
    return Paper(
        source=server,
        id=doi,
        title=title,
        authors=(),
        abstract=abstract,
        date=day,
        url=url,
        doi=doi,
        pdf_url=f"{url}.full.pdf",
        version=version,
        withdrawn=withdrawn,
        retracted=retracted,
    )


def read_day(text: str) -> str | None:
    """It may be unpadded, as 2026-6-30: https://github.com/TideDra/zotero-arxiv-daily/pull/277"""
    try:
        year, month, day = map(int, text.strip()[:10].split("-"))
        return date(year, month, day).isoformat()
    except (OverflowError, ValueError):
        return None


def _with_authors(paper: Paper, text: str) -> Paper:
    names = clean_title(text).split(";")
    is_cut = len(text) == _AUTHORS_CUT_AT or (len(text) == _AUTHORS_CUT_AT - 1 and text[-1] in ",;")
    if is_cut and len(names) > 1:
        names.pop()  # half a name would pass for somebody else's
    # Old rows have "Given Surname;Given Surname". A group is a surname with nothing after it.
    read = {n: from_surname_first(n) if "," in n else from_given_first(n) for n in names}
    return paper._replace(
        authors=[read[name] for name in names if read[name]],
        group_authors=[read[name] for name in read if read[name] and name.rstrip().endswith(",")],
        authors_truncated=is_cut,
    )
