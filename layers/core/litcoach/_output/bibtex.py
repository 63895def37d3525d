"""Citations as BibTeX."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from litcoach._output.citation import Author, Citation, citation_of
from litcoach._output.latex import from_tex, from_text
from litcoach._text.folding import folded_words

_ENTRY_TYPES = {"article": "article", "preprint": "misc", "chapter": "incollection", "book": "book"}
_VENUE_FIELDS = {"article": "journal", "preprint": "howpublished", "chapter": "booktitle"}
_MAX_AUTHORS = 500  # BibTeX runs out of room on the largest collaborations
_MAX_KEY_SURNAME_LETTERS = 20
_UNSAFE_IN_KEY = re.compile(r"[^A-Za-z0-9.:]+")
_UNSAFE_IN_LINK = re.compile(r"[{}\\\s]")
_NAME_SEPARATOR = re.compile(r",|\band\b", re.IGNORECASE)


def entries(rows: Sequence[Mapping[str, Any]]) -> str:
    """Write records as a BibTeX file, in which every entry has a key of its own."""
    key_uses: Counter[str] = Counter()
    written = []
    for row in rows:
        citation = citation_of(row)
        key = _key(row, citation)
        key_uses[key.lower()] += 1
        uses = key_uses[key.lower()]
        if uses > 1:  # a batch may hold one paper under several queries
            key = f"{key}-{uses}"
        written.append(_entry(key, row, citation))
    return "\n".join(written)


def _key(row: Mapping[str, Any], citation: Citation) -> str:
    """Return a key made of the first author's surname and the record's id."""
    surname = ""
    if citation.authors:
        surname = "".join(folded_words(citation.authors[0].surname))
    return _UNSAFE_IN_KEY.sub("", f"{surname[:_MAX_KEY_SURNAME_LETTERS]}:{row['id']}")


def _entry(key: str, row: Mapping[str, Any], citation: Citation) -> str:
    """Write one entry, without the fields that are empty."""
    lines = [f"@{_ENTRY_TYPES[citation.kind]}{{{key},\n"]
    for name, text in _fields(row, citation).items():
        if text:
            lines.append(f"  {name} = {{{text}}},\n")
    lines.append("}\n")
    return "".join(lines)


def _fields(row: Mapping[str, Any], citation: Citation) -> dict[str, str]:
    """Return the text of each field as LaTeX, in the order in which they are written."""
    as_latex = from_tex if row["id"].startswith("arxiv:") else from_text
    fields = {
        "title": "{" + as_latex(citation.title) + "}",  # the inner braces keep "RNA" in capitals
        "author": _author_list(citation),
    }
    if citation.kind in _VENUE_FIELDS:  # a book is its own venue
        fields[_VENUE_FIELDS[citation.kind]] = from_text(citation.venue)
    return fields | {
        "volume": from_text(citation.volume),
        "number": from_text(citation.issue),
        "pages": "--".join(from_text(page) for page in citation.pages),
        "year": from_text(citation.date[0]),
        "date": from_text("-".join(citation.date)),
        "doi": _link(row["doi"] or ""),
        "url": _link(row["url"] or ""),
        "pmid": from_text(citation.pmid),
        "eprint": from_text(citation.eprint),
        "archiveprefix": "arXiv" if citation.eprint else "",
        "note": citation.standing,
        "abstract": as_latex(row["abstract"], is_typeset=False),
        "keywords": from_text(", ".join(row["matched_keywords"]), is_typeset=False),
        "annote": from_text(citation.note, is_typeset=False),
    }


def _author_list(citation: Citation) -> str:
    """Join the names with "and". A list that the source or we cut short ends in "and others"."""
    names = [_name(author) for author in citation.authors[:_MAX_AUTHORS]]
    if citation.has_more_authors or len(citation.authors) > _MAX_AUTHORS:
        names.append("others")
    return " and ".join(names)


def _name(author: Author) -> str:
    """Write one author as "Surname, Suffix, Initials"."""
    surname = from_text(author.surname)
    suffix = from_text(author.suffix)
    initials = from_text(author.initials)
    if not initials or _NAME_SEPARATOR.search(surname):
        surname = "{" + surname + "}"  # or "Genes and Health Team" would become two people
    return ", ".join(part for part in (surname, suffix, initials) if part)


def _link(text: str) -> str:
    """Percent-encode what would break a field in a DOI or a URL, which is not read as LaTeX."""
    return _UNSAFE_IN_LINK.sub(lambda match: f"%{ord(match[0]):02X}", text)
