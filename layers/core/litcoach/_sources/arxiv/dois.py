"""Reading a page of DataCite's DOIs: https://support.datacite.org/docs/api-get-lists"""

import re
from datetime import date
from typing import NamedTuple
from urllib.parse import parse_qs

from litcoach._io.parsing import check_count, list_at, parse_json, text_at, value_at, whole_number
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper, find_dois
from litcoach._sources.arxiv.papers import arxiv_paper, in_utc
from litcoach._sources.checks import check_page
from litcoach._text.plain import identifier, plain, without_entities

FIELDS = (
    "doi,identifiers,titles,creators,descriptions,subjects,dates,version,"
    "relatedIdentifiers,registered"
)


class DoiPage(NamedTuple):
    """Each paper is dated by its registration."""

    total: int
    papers: list[Paper]
    cursor: str  # of the next page, or "" at the end


def read_page(body: bytes, day: date) -> DoiPage:
    document = parse_json(body)
    total, records = whole_number(value_at(document, "meta", "total")), document.get("data")
    if total is None or not isinstance(records, list):
        raise UpstreamError("an error or an unknown reply in place of the list (HTTP 200)")
    check_count(records)
    papers = [_paper(value_at(record, "attributes"), day) for record in records]
    check_page(papers, total, 0, day, day)
    # Only the cursor is taken from the link, so that a reply cannot send us to another host.
    following = parse_qs(text_at(document, "links", "next").partition("?")[2])
    return DoiPage(total, papers, identifier(following.get("page[cursor]", [""])[0]))


def _paper(record: object, day: date) -> Paper:
    def having(name: str, key: str, value: str) -> list[object]:
        return [item for item in list_at(record, name) if text_at(item, key) == value]

    def first(items: list[object], key: str) -> str:
        return without_entities(text_at(items[0], key)) if items else ""

    number = first(having("identifiers", "identifierType", "arXiv"), "identifier")
    number = identifier(number or text_at(record, "doi").partition("/arxiv.")[2])
    version = whole_number(value_at(record, "version"))
    submissions = having("dates", "dateType", "Submitted")
    related = having("relatedIdentifiers", "relationType", "IsVersionOf")
    subjects = (text_at(item, "subject") for item in having("subjects", "subjectScheme", "arXiv"))
    paper = arxiv_paper(
        number if re.fullmatch(r"[\w./-]+", number) else "",
        version=version,
        title=first(list_at(record, "titles"), "title"),
        abstract=first(having("descriptions", "descriptionType", "Abstract"), "description"),
        comment=first(having("descriptions", "descriptionType", "Other"), "description"),
        names=map(_name, list_at(record, "creators")),
        submitted=min((text_at(item, "date") for item in submissions), default=""),
        dois=[doi for item in related for doi in find_dois(text_at(item, "relatedIdentifier"))],
        # "Machine Learning (cs.LG)"
        categories=[subject.rpartition("(")[2].rstrip(") ") for subject in subjects],
    )
    # A withdrawal is annotated "v2; the reason". A later version may undo it.
    notes = (text_at(item, "dateInformation") for item in having("dates", "dateType", "Withdrawn"))
    withdrawals = (whole_number(note.partition(";")[0].lstrip("v")) for note in notes)
    return paper._replace(
        date=in_utc(text_at(record, "registered"))[:10] or str(day),
        withdrawn=paper.withdrawn or any(n is None or n >= (version or 0) for n in withdrawals),
    )


def _name(creator: object) -> tuple[str, bool]:
    """Put back together as arXiv's own feed has it, so that both routes read it alike."""
    given, family = text_at(creator, "givenName"), text_at(creator, "familyName")
    if given and family:
        return without_entities(f"{given} {family}"), False
    return plain(without_entities(family or text_at(creator, "name"))), True
