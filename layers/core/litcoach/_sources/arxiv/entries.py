"""Reading arXiv's Atom feed."""

import re
from datetime import UTC, datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element

from litcoach._io.parsing import bounded, check_rows, parse_xml, whole_number
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper, find_dois
from litcoach._text.names import from_given_first
from litcoach._text.plain import plain

_ATOM = "{http://www.w3.org/2005/Atom}"
_ARXIV = "{http://arxiv.org/schemas/atom}"
_TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"
_ID = re.compile(r"/abs/([\w./-]+?)(?:v([0-9]{1,4}))?$")  # old ids hold a slash: hep-th/9711200
# There is no flag for it: authors say so in the comment, and sometimes in the abstract.
_WORK = "(?:article|draft|manuscript|paper|preprint|submission|this|version|work)"
_WITHDRAWAL = re.compile(
    rf"(?:^\W*withdrawn|\b{_WORK} (?:has been |is (?:being )?|was )?withdrawn"
    rf"|\b(?:we|i|authors?) (?:\w+ ){{0,3}}withdr[ae]w(?:n|ing|s)? (?:this|the|our) {_WORK})"
    r"\b(?! from (?!arxiv))",  # withdrawn from a conference is not withdrawn
    re.IGNORECASE,
)


class Page(NamedTuple):
    total: int
    papers: list[Paper]


def read_page(body: bytes) -> Page:
    feed = parse_xml(body, f"{_ATOM}feed")
    entries = feed.findall(f"{_ATOM}entry")
    total = whole_number(feed.findtext(_TOTAL))
    # An error comes as a feed of one entry, with a title, an author and a summary.
    if total is None or any("/api/errors" in _text(entry, f"{_ATOM}id") for entry in entries):
        raise UpstreamError("an error feed (HTTP 200)")
    check_rows(entries)
    return Page(total, list(map(_paper, entries)))


def _paper(entry: Element) -> Paper:
    """URLs are built from the id, as the feed's own links have gone missing before."""
    match = _ID.search(_text(entry, f"{_ATOM}id"))
    number, version = match.groups() if match else ("", None)
    abstract = _text(entry, f"{_ATOM}summary")
    dois = [doi for node in entry.iterfind(f"{_ARXIV}doi") for doi in find_dois(node.text or "")]
    names = (bounded(node.text or "") for node in entry.iterfind(f"{_ATOM}author/{_ATOM}name"))
    codes = (node.get("term", "") for node in entry.iterfind(f"{_ATOM}category"))
    return Paper(
        source="arxiv",
        id=number and f"arxiv:{number}",
        title=_text(entry, f"{_ATOM}title"),
        authors=list(filter(None, map(_author, names))),
        abstract=abstract,
        date=_utc_day(_text(entry, f"{_ATOM}published")),
        url=number and f"https://arxiv.org/abs/{number}",
        doi=dois[0] if dois else f"10.48550/arXiv.{number}",
        pdf_url=f"https://arxiv.org/pdf/{number}",
        links=dois[1:],
        journal=_text(entry, f"{_ARXIV}journal_ref") or None,
        version=whole_number(version),
        categories=[code for code in codes if re.fullmatch(r"[a-z-]+(?:\.[A-Za-z-]+)?", code)],
        withdrawn=any(map(_WITHDRAWAL.search, (_text(entry, f"{_ARXIV}comment"), abstract[:80]))),
    )


def _text(entry: Element, tag: str) -> str:
    node = entry.find(tag)
    return "" if node is None else plain(bounded("".join(node.itertext())))


def _author(name: str) -> str:
    """One leading space marks a name without given names, such as a group's."""
    is_whole = name.startswith(" ") and any(map(str.isalnum, name))
    return plain(name) if is_whole else from_given_first(name)


def _utc_day(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text)
        return (moment.astimezone(UTC) if moment.tzinfo else moment).date().isoformat()
    except (OverflowError, ValueError):
        return ""
