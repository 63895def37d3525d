"""Reading arXiv's Atom feed."""

import re
from xml.etree.ElementTree import Element

from litcoach._io.parsing import bounded, check_count, whole_number
from litcoach._io.xml import parse_xml
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper, find_dois
from litcoach._sources.arxiv.papers import arxiv_paper
from litcoach._text.plain import identifier, plain

_ATOM = "{http://www.w3.org/2005/Atom}"
_ARXIV = "{http://arxiv.org/schemas/atom}"
_TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"
_ID = re.compile(r"/abs/([\w./-]+?)(?:v([0-9]{1,4}))?$")  # Old ids hold a slash: hep-th/9711200


def read_entries(body: bytes) -> tuple[int, list[Paper]]:
    """Parse a feed into the search's total and this page's papers, or raise UpstreamError."""
    feed = parse_xml(body, f"{_ATOM}feed", record_tag=b"entry", id_tag=b"id")
    entries = feed.findall(f"{_ATOM}entry")
    total = whole_number(feed.findtext(_TOTAL))
    # An error comes as a feed of one entry, with a title, an author and a summary.
    is_error = any("/api/errors" in _text(entry, f"{_ATOM}id") for entry in entries)
    if total is None or is_error:
        raise UpstreamError("an error feed (HTTP 200)")
    check_count(entries)
    return total, [_paper(entry) for entry in entries]


def _paper(entry: Element) -> Paper:
    """Read one entry into a paper, which has no id if the entry's cannot be read."""
    url = identifier(_text(entry, f"{_ATOM}id"))
    match = _ID.search(url)
    number, version = match.groups() if match else ("", None)
    dois: list[str] = []
    for node in entry.iterfind(f"{_ARXIV}doi"):
        dois += find_dois(node.text or "")
    paper = arxiv_paper(
        number,
        version=whole_number(version),
        title=_text(entry, f"{_ATOM}title"),
        abstract=_text(entry, f"{_ATOM}summary"),
        comment=_text(entry, f"{_ARXIV}comment"),
        names=_names(entry),
        submitted=_text(entry, f"{_ATOM}published"),
        dois=dois,
        categories=[node.get("term", "") for node in entry.iterfind(f"{_ATOM}category")],
    )
    return paper._replace(journal=_text(entry, f"{_ARXIV}journal_ref") or None)


def _names(entry: Element) -> list[tuple[str, bool]]:
    """Return each author's name, and whether it came whole, as a group's does."""
    names = []
    for node in entry.iterfind(f"{_ATOM}author/{_ATOM}name"):
        name = bounded(node.text or "")
        is_whole = name.startswith(" ")  # One leading space marks a name without given names.
        names.append((name, is_whole))
    return names


def _text(entry: Element, tag: str) -> str:
    """Return the text of an entry's child as one plain line, or "" if there is none."""
    node = entry.find(tag)
    if node is None:
        return ""
    text = "".join(node.itertext())
    return plain(bounded(text))
