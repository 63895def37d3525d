"""What a citation says of a record, whichever format it is written in."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from litcoach._model.paper import PaperKind
from litcoach._sources.registry import SOURCES, label_of
from litcoach._text.names import split_name

_LENGTHS = {"year": 4, "month": 7}
# "737-48", "S12-S19" or "e1002-5". A range with more after it is left as it is.
_PAGE_RANGE = re.compile(r"(?P<letters>[A-Za-z]*)(?P<first>\d+)[-–][A-Za-z]*(?P<last>\d+)")
_ENDS_IN_ABBREVIATION = re.compile(r"(?:\b(?:[A-Za-z]\.[A-Za-z]|spp?|nov|etc|al|Inc)|\.)\.$")


class Author(NamedTuple):
    """A group has only the first part."""

    surname: str
    initials: str = ""  # "A. B."
    suffix: str = ""


class Citation(NamedTuple):
    """Blank where it is not known."""

    kind: PaperKind
    title: str
    authors: list[Author]
    has_more_authors: bool
    venue: str  # a journal, a book or a preprint server
    date: list[str]  # the year, and then only as much as is known
    volume: str
    issue: str
    pages: list[str]  # the first, and the last if there is one
    pmid: str
    eprint: str
    standing: str  # "Retracted" or "Withdrawn"
    note: str


def citation_of(row: Mapping[str, Any]) -> Citation:
    details, source = row.get("details") or {}, SOURCES.get(row["source"])
    is_server = source is not None and source.kind == "preprint"
    published = details.get("publication_date") or row["date"]
    queries = row.get("queries") or filter(None, [row.get("query")])
    notes = [f"Query: {query}" for query in queries]
    notes += [f"Also at {version['url']}" for version in row["also_versions"]]
    return Citation(
        kind=details.get("kind") or (source.kind if source else "article"),
        title=row["title"] if is_server else _without_full_stop(row["title"]),
        authors=[_author(name, details.get("group_authors")) for name in row["authors"]],
        has_more_authors=bool(details.get("authors_truncated")),
        venue=label_of(row["source"]) if is_server else details.get("journal") or "",
        date=published[: _LENGTHS.get(details.get("publication_date_precision", ""))].split("-"),
        volume=details.get("volume") or "",
        issue=details.get("issue") or "",
        pages=_pages(details.get("pages") or ""),
        pmid=_number(row, "PMID:"),
        eprint=_number(row, "arxiv:"),
        standing=next((s.title() for s in ("retracted", "withdrawn") if details.get(s)), ""),
        note="; ".join(notes),
    )


def _without_full_stop(title: str) -> str:
    """PubMed closes each title with one, and so does a citation style."""
    return title if _ENDS_IN_ABBREVIATION.search(title) else title.removesuffix(".")


def _author(name: str, groups: list[str] | None) -> Author:
    """Only a record without details is judged by the look of its names."""
    if groups is not None and name in groups:
        return Author(name)
    surname, initials, suffix = split_name(name, is_person=groups is not None)
    return Author(surname, " ".join(f"{letter}." for letter in initials), suffix)


def _pages(text: str) -> list[str]:
    """PubMed shortens the last page: 737-48 is 737 to 748."""
    if not (match := _PAGE_RANGE.fullmatch(text)):
        return [text] if text else []
    letters, first, last = match.groups()
    return [letters + first, letters + first[: max(len(first) - len(last), 0)] + last]


def _number(row: Mapping[str, Any], prefix: str) -> str:
    """The record's own, or else that of a version merged into it."""
    ids = (row["id"], *(merge["id"] for merge in (row.get("details") or {}).get("merged", ())))
    return next((str(name).removeprefix(prefix) for name in ids if name.startswith(prefix)), "")
