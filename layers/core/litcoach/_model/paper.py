"""A paper as one source knows it."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

REQUIRED_FIELDS = ("id", "title", "authors", "abstract", "date", "source", "url")

_DOI = re.compile(r"10\.\d{1,9}(?:\.\d{1,9}){0,5}/\S+")


class Paper(NamedTuple):
    """Cached as a JSON array, so a change here needs a new `cache.FORMAT`."""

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

    links: Sequence[str] = ()  # DOIs and ids that the source declares to be the same paper
    is_notice: bool = False  # an erratum, retraction, comment or reply
    is_preprint_copy: bool = False  # an index's record of a preprint

    journal: str | None = None
    publication_date: str | None = None
    version: int | None = None
    categories: Sequence[str] = ()
    withdrawn: bool = False
    retracted: bool = False

    @property
    def missing_fields(self) -> list[str]:
        return [name for name in REQUIRED_FIELDS if not getattr(self, name)]


def find_dois(text: str) -> list[str]:
    """The DOIs in a list, a citation or a URL, in their own letter case."""
    if "doi.org/" in text.lower():
        text = unquote(text)
    listed = re.sub(r"[,;](?=10\.\d{4,}/)", " ", text)
    return [doi.rstrip(".,;") for doi in _DOI.findall(listed)]
