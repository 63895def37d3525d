"""A paper as one source knows it."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple
from urllib.parse import unquote

from litcoach._text.names import Person
from litcoach._text.plain import identifier

REQUIRED_FIELDS = ("id", "title", "authors", "abstract", "date", "source", "url")

_MAY_BE_EMPTY = frozenset({"abstract", "authors"})

PaperKind = Literal["preprint", "article", "chapter", "book"]

_DOI = re.compile(r"10\.\d{1,9}(?:\.\d{1,9}){0,5}/\S+")
# arXiv's field can hold a list: https://github.com/inspirehep/inspirehep/issues/1650
_SEPARATOR_BEFORE_DOI = re.compile(r"[,;](?=10\.\d{4,}/)")


class Paper(NamedTuple):
    """One source's copy of a paper."""

    source: str
    id: str
    title: str
    authors: Sequence[str]
    abstract: str
    date: str
    url: str
    doi: str | None = None
    pdf_url: str | None = None
    matched_keywords: Sequence[str] = ()
    also_versions: Sequence[tuple[str, str]] = ()  # server and URL, from an earlier dedupe

    kind: PaperKind | None = None  # None for the kind that its source declares
    links: Sequence[str] = ()  # DOIs and ids that the source declares to be the same paper
    published_as: str | None = None  # the DOI or the id of a preprint's journal version, if known
    is_notice: bool = False  # an erratum, retraction, comment or reply
    is_retraction_notice: bool = False
    is_concern_notice: bool = False  # an expression of concern about another paper
    has_concern: bool = False  # its journal has published an expression of concern about it
    withdrawn: bool = False
    retracted: bool = False
    may_be_cut: bool = False  # its text is from an index that cuts some, as there was no other

    journal: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    publication_date: str | None = None  # only as far as is known: 2026, 2026-06 or 2026-06-01
    submitted_at: str = ""  # UTC
    version: int | None = None
    categories: Sequence[str] = ()
    keywords: Sequence[str] = ()  # the paper's own, as its authors gave them
    headings: Sequence[str] = ()  # MeSH headings, such as "Asthma/drug therapy"

    group_authors: Sequence[str] = ()  # those of the authors that are not people
    authors_truncated: bool = False
    corresponding_author: str = ""
    given_names: Sequence[str] = ()  # those of each author, if the source has any
    corresponding_given_names: str = ""

    @property
    def missing_fields(self) -> list[str]:
        """Return the names of the required fields that are empty."""
        return [name for name in REQUIRED_FIELDS if not getattr(self, name)]

    def is_dropped(self, *, keep_incomplete: bool) -> bool:
        """Tell whether it is left out for the fields that it lacks.

        With `keep_incomplete`, a match may lack its abstract and its authors.
        """
        missing = self.missing_fields
        # A source hands an unreadable paper to every query, with no terms, as it may have matched.
        is_match = bool(self.matched_keywords)
        is_kept = keep_incomplete and is_match and _MAY_BE_EMPTY.issuperset(missing)
        return bool(missing) and not is_kept

    def completed_from(self, other: "Paper") -> "Paper":
        """Return the paper with the fields that it lacks taken from another version."""
        return self._replace(**{name: getattr(other, name) for name in self.missing_fields})

    @property
    def is_gone(self) -> bool:
        """Whether it has been withdrawn or retracted."""
        return self.withdrawn or self.retracted

    @property
    def known_authors(self) -> Sequence[str]:
        """Return the authors and the corresponding author, whom a truncated list may lack."""
        if self.corresponding_author:
            return [*self.authors, self.corresponding_author]
        return self.authors

    @property
    def known_people(self) -> list[Person]:
        """Return the known authors, each with the given names that the source has."""
        pairs = zip_longest(self.authors, self.given_names, fillvalue="")
        people = [Person(name, given) for name, given in pairs]
        if self.corresponding_author:
            people.append(Person(self.corresponding_author, self.corresponding_given_names))
        return people

    @property
    def identity(self) -> tuple[str, str]:
        """Return what tells this row of a listing from the others, even if it has no id."""
        if self.url:
            return self.url, ""
        return "", self.title


def find_dois(text: str) -> list[str]:
    """Return the DOIs in a list, a citation or a URL, in their own letter case."""
    if "doi.org/" in text.lower():
        text = unquote(text)
    words = _SEPARATOR_BEFORE_DOI.sub(" ", text).split()
    visible_text = " ".join(identifier(word) for word in words)
    return [doi.rstrip(".,;") for doi in _DOI.findall(visible_text)]
