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
_ID = re.compile(r"/abs/([\w./-]+?)(?:v([0-9]{1,4}))?$")  # old ids hold a slash: hep-th/9711200


def read_entries(body: bytes) -> tuple[int, list[Paper]]:
    """The search's total, and this page's papers."""
    feed = parse_xml(body, f"{_ATOM}feed", record_tag=b"entry", id_tag=b"id")
    entries = feed.findall(f"{_ATOM}entry")
    total = whole_number(feed.findtext(_TOTAL))
    # An error comes as a feed of one entry, with a title, an author and a summary.
    if total is None or any("/api/errors" in _text(entry, f"{_ATOM}id") for entry in entries):
        raise UpstreamError("an error feed (HTTP 200)")
    check_count(entries)
    return total, list(map(_paper, entries))


def _paper(entry: Element) -> Paper:
    match = _ID.search(identifier(_text(entry, f"{_ATOM}id")))
    number, version = match.groups() if match else ("", None)
    names = (bounded(node.text or "") for node in entry.iterfind(f"{_ATOM}author/{_ATOM}name"))
    return arxiv_paper(
        number,
        version=whole_number(version),
        title=_text(entry, f"{_ATOM}title"),
        abstract=_text(entry, f"{_ATOM}summary"),
        comment=_text(entry, f"{_ARXIV}comment"),
        # One leading space marks a name without given names, such as a group's.
        names=[(name, name.startswith(" ")) for name in names],
        submitted=_text(entry, f"{_ATOM}published"),
        dois=[doi for node in entry.iterfind(f"{_ARXIV}doi") for doi in find_dois(node.text or "")],
        categories=[node.get("term", "") for node in entry.iterfind(f"{_ATOM}category")],
    )._replace(journal=_text(entry, f"{_ARXIV}journal_ref") or None)


def _text(entry: Element, tag: str) -> str:
    node = entry.find(tag)
    return "" if node is None else plain(bounded("".join(node.itertext())))
