"""Citations as BibTeX."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from litcoach._output.citation import Author, Citation, citation_of
from litcoach._output.latex import from_tex, from_text
from litcoach._text.folding import folded_words

# The entry's type, and the field for its venue.
_TYPES = {
    "article": ("article", "journal"),
    "preprint": ("misc", "howpublished"),
    "chapter": ("incollection", "booktitle"),
    "book": ("book", ""),
}
_MAX_AUTHORS = 500  # BibTeX runs out of room on the largest collaborations


def entries(rows: Sequence[Mapping[str, Any]]) -> str:
    uses: Counter[str] = Counter()
    written = []
    for row in rows:
        cited = citation_of(row)
        surname = "".join(folded_words(cited.authors[0].surname))[:20] if cited.authors else ""
        key = re.sub(r"[^A-Za-z0-9.:]+", "", f"{surname}:{row['id']}")
        uses[key.lower()] += 1  # a batch may hold one paper under several queries
        key += f"-{uses[key.lower()]}" if uses[key.lower()] > 1 else ""
        fields = "".join(
            f"  {name} = {{{text}}},\n" for name, text in _fields(row, cited) if name and text
        )
        written.append(f"@{_TYPES[cited.kind][0]}{{{key},\n{fields}}}\n")
    return "\n".join(written)


def _fields(row: Mapping[str, Any], cited: Citation) -> Iterator[tuple[str, str]]:
    as_latex = from_tex if row["id"].startswith("arxiv:") else from_text
    names = list(map(_name, cited.authors[:_MAX_AUTHORS]))
    has_more = cited.has_more_authors or len(names) < len(cited.authors)
    yield "title", f"{{{as_latex(cited.title)}}}"  # the inner braces keep "RNA" in capitals
    yield "author", " and ".join(names + ["others"] * has_more)
    yield _TYPES[cited.kind][1], from_text(cited.venue)
    yield "volume", from_text(cited.volume)
    yield "number", from_text(cited.issue)
    yield "pages", "--".join(map(from_text, cited.pages))
    yield "year", from_text(cited.date[0])
    yield "date", from_text("-".join(cited.date))
    for name in ("doi", "url"):
        yield name, re.sub(r"[{}\\\s]", lambda m: f"%{ord(m[0]):02X}", row[name] or "")
    yield "pmid", from_text(cited.pmid)
    yield "eprint", from_text(cited.eprint)
    yield "archiveprefix", "arXiv" * bool(cited.eprint)
    yield "note", cited.standing
    yield "abstract", as_latex(row["abstract"], is_typeset=False)
    yield "keywords", from_text(", ".join(row["matched_keywords"]), is_typeset=False)
    yield "annote", from_text(cited.note, is_typeset=False)


def _name(author: Author) -> str:
    surname, initials, suffix = map(from_text, author)
    if not initials or re.search(r",|\band\b", surname, re.IGNORECASE):
        surname = f"{{{surname}}}"  # or "Genes and Health Team" would become two people
    return ", ".join(filter(None, (surname, suffix, initials)))
