"""Noticing the titles and abstracts that DataCite has cut, and reading them as they were deposited.

DataCite passes both through an HTML sanitiser, which takes a "<" before a letter for the start of
a tag. So "$T<T_c$, where…" loses all that follows the T, up to the next ">" or the end. The XML
that arXiv deposited is left as it was.
"""

import base64
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from litcoach._io.parsing import bounded, check_count, parse_json, text_at, value_at
from litcoach._io.xml import parse_xml
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._text.plain import plain

_KERNEL = "{http://datacite.org/schema/kernel-4}"
_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"))
_CLOSING_MARKS = "\"')]}”’$ "
_WEB_ADDRESS = re.compile(r"https?://|www\.")
# What tends to stand before a "<": a number, a symbol such as T or Tc, or a sign.
_LEFT_OF_COMPARISON = re.compile(r"[(\[]?(?:[\d.-]+|[^\W\d_][a-z\d]?)|.*[=,:~+-]")


class Deposit(NamedTuple):
    """A paper's text as arXiv sent it to DataCite."""

    title: str
    abstract: str


def looks_cut(paper: Paper) -> bool:
    """Say whether a paper's title or abstract may have been cut. About one in forty looks so.

    A cut that ends at a later ">" may leave no sign at all.
    """
    if not paper.title or not paper.abstract:
        return True
    if _is_left_open(paper.title) or _is_left_open(paper.abstract):
        return True
    return _title_breaks_off(paper.title) or _abstract_breaks_off(paper.abstract)


def _is_left_open(text: str) -> bool:
    """Say whether a formula or a bracket is opened and never closed."""
    dollars = text.count("$") - text.count(r"\$")
    if dollars % 2 == 1:
        return True
    return any(text.count(opening) > text.count(closing) for opening, closing in _BRACKETS)


def _title_breaks_off(title: str) -> bool:
    last_word = title.rpartition(" ")[2]
    return last_word in FUNCTION_WORDS or bool(_LEFT_OF_COMPARISON.fullmatch(last_word))


def _abstract_breaks_off(abstract: str) -> bool:
    """Say whether an abstract ends with neither a full stop nor a link."""
    if abstract.rstrip(_CLOSING_MARKS).endswith((".", "!", "?")):
        return False
    last_word = abstract.rpartition(" ")[2]
    return not _WEB_ADDRESS.search(last_word)


def doi_of(paper: Paper) -> str:
    """Return the DOI under which DataCite files a paper, even one that shows a journal's."""
    return f"10.48550/arxiv.{paper.id.removeprefix('arxiv:')}".lower()


def read_deposits(body: bytes) -> dict[str, Deposit]:
    """Parse a list of DOIs with their XML, by DOI. One whose XML cannot be read is left out."""
    records = parse_json(body).get("data")
    if not isinstance(records, list):
        raise UpstreamError("an error or an unknown reply in place of the list (HTTP 200)")
    check_count(records)
    deposits = {}
    for record in records:
        deposit = _read_deposit(value_at(record, "attributes", "xml"))
        if deposit:
            deposits[text_at(record, "attributes", "doi").lower()] = deposit
    return deposits


def _read_deposit(encoded: object) -> Deposit | None:
    if not isinstance(encoded, str):
        return None
    try:
        xml = base64.b64decode(encoded)
        resource = parse_xml(xml, f"{_KERNEL}resource", record_tag=b"title", id_tag=b"identifier")
    except (UpstreamError, ValueError):
        return None
    title = _text(resource, "{*}titles/{*}title")
    abstract = _text(resource, "{*}descriptions/{*}description[@descriptionType='Abstract']")
    return Deposit(title, abstract) if title else None


def _text(resource: Element, path: str) -> str:
    node = resource.find(path)
    if node is None:
        return ""
    return plain(bounded(" ".join(node.itertext())))  # its only inner element is a line break
