"""Reading a page of DataCite's DOIs: https://support.datacite.org/docs/api-get-lists"""

import base64
import re
from datetime import date
from typing import NamedTuple
from urllib.parse import parse_qs
from xml.etree.ElementTree import Element

from litcoach._io.parsing import (
    bounded,
    check_count,
    list_at,
    parse_json,
    text_at,
    value_at,
    whole_number,
)
from litcoach._io.xml import parse_xml
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper, find_dois
from litcoach._sources.arxiv.papers import arxiv_paper, in_utc
from litcoach._sources.checks import check_page
from litcoach._text.plain import identifier, plain, without_entities

FIELDS = (
    "doi,identifiers,titles,creators,descriptions,subjects,dates,version,"
    "relatedIdentifiers,registered,created,xml"
)

_RESOURCE = "{http://datacite.org/schema/kernel-4}resource"


class DoiPage(NamedTuple):
    """A page of a day's DOIs, and the day's total. Each paper is dated by its registration."""

    total: int
    papers: list[Paper]
    cursor: str  # of the next page, or "" at the end


class DoiList(NamedTuple):
    """A reply of DataCite, whose records have not been read yet."""

    total: int
    records: list[object]  # each DOI's attributes
    cursor: str


def read_list(body: bytes) -> DoiList:
    """Parse any list of DOIs. Raise UpstreamError if it is not one."""
    document = parse_json(body)
    total = whole_number(value_at(document, "meta", "total"))
    items = document.get("data")
    if total is None or not isinstance(items, list):
        raise UpstreamError("an error or an unknown reply in place of the list (HTTP 200)")
    check_count(items)
    records = [value_at(item, "attributes") for item in items]
    return DoiList(total, records, _next_cursor(document))


def read_page(body: bytes, day: date) -> DoiPage:
    """Parse a page of the DOIs registered on a day. Raise UpstreamError if it is not one."""
    total, records, cursor = read_list(body)
    papers = [read_record(record, day) for record in records]
    check_page(papers, total, 0, day, day)
    return DoiPage(total, papers, cursor)


def registered_on(record: object) -> str:
    """Return the UTC day on which a DOI was registered, or "" if it cannot be read."""
    moment = in_utc(text_at(record, "registered")) or in_utc(text_at(record, "created"))
    day, _, _ = moment.partition("T")
    return day


def _next_cursor(document: object) -> str:
    """Return the cursor in the link to the next page, or "" if there is none.

    Only the cursor is taken from the link, so that a reply cannot send us to another host.
    """
    _, _, query = text_at(document, "links", "next").partition("?")
    cursors = parse_qs(query).get("page[cursor]")
    return identifier(cursors[0]) if cursors else ""


def read_record(record: object, day: date | None) -> Paper:
    """Read one DOI's attributes into a paper. `day` stands in for a bad date of registration."""
    version = whole_number(value_at(record, "version"))
    abstracts = _items_with(record, "descriptions", "descriptionType", "Abstract")
    comments = _items_with(record, "descriptions", "descriptionType", "Other")
    submissions = _items_with(record, "dates", "dateType", "Submitted")
    submission_times = [text_at(item, "date") for item in submissions]
    whole_title, whole_abstract = _deposited_text(record)
    title = whole_title or _first_text(list_at(record, "titles"), "title")
    abstract = whole_abstract or _first_text(abstracts, "description")
    paper = arxiv_paper(
        _arxiv_number(record),
        version=version,
        title=title,
        abstract=abstract,
        comment=_first_text(comments, "description"),
        names=[_name(creator) for creator in list_at(record, "creators")],
        submitted=min(submission_times, default=""),
        dois=_published_dois(record),
        categories=_categories(record),
    )
    return paper._replace(
        date=registered_on(record) or str(day or ""),
        withdrawn=paper.withdrawn or _is_withdrawn(record, version),
        may_be_cut=(title, abstract) != (whole_title, whole_abstract),
    )


def _deposited_text(record: object) -> tuple[str, str]:
    """Return the title and the abstract as arXiv sent them, or "" for one that cannot be read.

    DataCite's own copies have been through an HTML sanitiser, which takes a "<" before a letter
    for a tag. So "$T<T_c$ and $T>T_c$" becomes "$TT_c$", often with no sign of the cut.
    """
    encoded = value_at(record, "xml")
    if not isinstance(encoded, str):
        return "", ""
    try:
        xml = base64.b64decode(encoded)
        resource = parse_xml(xml, _RESOURCE, record_tag=b"title", id_tag=b"identifier")
    except (UpstreamError, ValueError):
        return "", ""
    title = resource.find("{*}titles/{*}title")
    abstract = resource.find("{*}descriptions/{*}description[@descriptionType='Abstract']")
    return _text_of(title), _text_of(abstract)


def _text_of(node: Element | None) -> str:
    if node is None:
        return ""
    return plain(bounded(" ".join(node.itertext())))  # Its only inner element is a line break.


def _items_with(record: object, list_name: str, key: str, value: str) -> list[object]:
    """Return the items of one of a record's lists whose `key` has this value."""
    return [item for item in list_at(record, list_name) if text_at(item, key) == value]


def _first_text(items: list[object], key: str) -> str:
    """Return the first item's text under `key`, or "" if there are no items."""
    return without_entities(text_at(items[0], key)) if items else ""


def _arxiv_number(record: object) -> str:
    """Return the arXiv number among the identifiers, or else in the DOI, or "" if it is bad."""
    identifiers = _items_with(record, "identifiers", "identifierType", "arXiv")
    number = _first_text(identifiers, "identifier")
    if not number:
        _, _, number = text_at(record, "doi").partition("/arxiv.")
    number = identifier(number)
    return number if re.fullmatch(r"[\w./-]+", number) else ""


def _published_dois(record: object) -> list[str]:
    """Return the DOIs under which the paper has been published elsewhere."""
    dois: list[str] = []
    for item in _items_with(record, "relatedIdentifiers", "relationType", "IsVersionOf"):
        dois += find_dois(text_at(item, "relatedIdentifier"))
    return dois


def _categories(record: object) -> list[str]:
    """Return the code in each of arXiv's subjects: cs.LG for "Machine Learning (cs.LG)"."""
    codes = []
    for item in _items_with(record, "subjects", "subjectScheme", "arXiv"):
        _, _, code = text_at(item, "subject").rpartition("(")
        codes.append(code.rstrip(") "))
    return codes


def _is_withdrawn(record: object, version: int | None) -> bool:
    """Return whether the record lists a withdrawal that no later version has undone."""
    for item in _items_with(record, "dates", "dateType", "Withdrawn"):
        # A withdrawal is annotated "v2; the reason".
        label, _, _ = text_at(item, "dateInformation").partition(";")
        withdrawn_version = whole_number(label.lstrip("v"))
        if withdrawn_version is None or withdrawn_version >= (version or 0):
            return True
    return False


def _name(creator: object) -> tuple[str, bool]:
    """Return a creator's name, and whether it came whole, as a group's does.

    It is put back together as arXiv's own feed has it, so that both routes read it alike.
    """
    given = text_at(creator, "givenName")
    family = text_at(creator, "familyName")
    if given and family:
        return without_entities(f"{given} {family}"), False
    whole_name = family or text_at(creator, "name")
    return plain(without_entities(whole_name)), True
