"""What a citation says of a record, whichever format it is written in."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from litcoach._model.paper import PaperKind
from litcoach._sources.registry import SOURCES, server_of
from litcoach._text.names import split_name

_DATE_LENGTHS = {"year": len("YYYY"), "month": len("YYYY-MM")}  # by precision
# "737-48", "S12-S19" or "e1002-5". A range with more after it is left as it is.
_PAGE_RANGE = re.compile(r"(?P<letters>[A-Za-z]*)(?P<first>\d+)[-–][A-Za-z]*(?P<last>\d+)")
_ENDS_IN_ABBREVIATION = re.compile(r"(?:\b(?:[A-Za-z]\.[A-Za-z]|spp?|nov|etc|al|Inc)|\.)\.$")


class Author(NamedTuple):
    """An author's name in its parts. A group has only a `surname`, which is its whole name."""

    surname: str
    initials: str = ""  # "A. B."
    suffix: str = ""


class Citation(NamedTuple):
    """The facts that a citation gives of a paper, each blank where it is not known."""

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
    standing: str  # such as "Retracted"
    note: str


def citation_of(row: Mapping[str, Any]) -> Citation:
    """Gather the facts for a record's citation, which is fullest if the record has `details`."""
    details = row.get("details") or {}
    source = SOURCES.get(row["source"])
    source_kind = source.kind if source else "article"
    if source_kind == "preprint":
        title = row["title"]
        venue = server_of(row["source"], details.get("journal"))
    else:
        title = _without_full_stop(row["title"])
        venue = details.get("journal") or ""
    # The record's own id comes before those of the versions merged into it.
    ids = [row["id"]] + [merge["id"] for merge in details.get("merged", ())]
    return Citation(
        kind=details.get("kind") or source_kind,
        title=title,
        authors=[_author(name, details.get("group_authors")) for name in row["authors"]],
        has_more_authors=bool(details.get("authors_truncated")),
        venue=venue,
        date=_date_parts(row, details),
        volume=details.get("volume") or "",
        issue=details.get("issue") or "",
        pages=_pages(details.get("pages") or ""),
        pmid=_id_after("PMID:", ids),
        eprint=_id_after("arxiv:", ids),
        standing=_standing(details),
        note=_note(row),
    )


def _without_full_stop(title: str) -> str:
    """Drop a title's closing full stop, unless it ends an abbreviation or an ellipsis.

    PubMed closes each title with one, and so does a citation style.
    """
    if _ENDS_IN_ABBREVIATION.search(title):
        return title
    return title.removesuffix(".")


def _author(name: str, groups: list[str] | None) -> Author:
    """Split a name into its parts, unless it is one of the record's `groups`.

    A record without details has None for those, and only it is judged by the look of its names.
    """
    if groups is not None and name in groups:
        return Author(name)
    surname, letters, suffix = split_name(name, is_person=groups is not None)
    initials = " ".join(f"{letter}." for letter in letters)
    initials = initials.replace(" -. ", "-")  # C-A becomes C.-A.
    return Author(surname, initials, suffix)


def _date_parts(row: Mapping[str, Any], details: Mapping[str, Any]) -> list[str]:
    """Return the year, month and day of publication, as far as they are known."""
    published: str = details.get("publication_date") or row["date"]
    precision = details.get("publication_date_precision")
    if precision in _DATE_LENGTHS:
        published = published[: _DATE_LENGTHS[precision]]
    return published.split("-")


def _pages(text: str) -> list[str]:
    """Return the first and last page of a range, or else the text as it is.

    PubMed shortens the last page: 737-48 is 737 to 748.
    """
    if not text:
        return []
    match = _PAGE_RANGE.fullmatch(text)
    if not match:
        return [text]
    letters, first, last = match.groups()
    missing_digits = len(first) - len(last)
    if missing_digits > 0:
        last = first[:missing_digits] + last
    return [letters + first, letters + last]


def _id_after(prefix: str, ids: list[str]) -> str:
    """Return the rest of the first id that starts with the prefix, or "" if none does."""
    for paper_id in ids:
        if paper_id.startswith(prefix):
            return paper_id.removeprefix(prefix)
    return ""


def _standing(details: Mapping[str, Any]) -> str:
    """Return the gravest thing that is known against a paper, or "" if there is none."""
    if details.get("retracted"):
        return "Retracted"
    if details.get("withdrawn"):
        return "Withdrawn"
    if details.get("has_concern"):
        return "Has an expression of concern"
    return ""


def _note(row: Mapping[str, Any]) -> str:
    """Say which queries found a record, and where its other versions are."""
    queries = row.get("queries") or []
    if not queries and row.get("query"):
        queries = [row["query"]]
    notes = [f"Query: {query}" for query in queries]
    notes += [f"Also at {version['url']}" for version in row["also_versions"]]
    published_as = (row.get("details") or {}).get("published_as")
    if published_as and published_as != row["doi"]:
        notes.append(f"Published as {published_as}")
    return "; ".join(notes)
