"""Why a paper is in a report, where its title and abstract do not show that."""

from collections.abc import Sequence
from contextlib import suppress

from litcoach._output.digest import DigestPaper
from litcoach._output.highlight import is_in, read_term
from litcoach._query.errors import QueryError
from litcoach._query.query import read_query
from litcoach._query.tree import IN_THE_TEXT, JUDGED_BY_PUBMED, Field, Term
from litcoach._query.variants.authors import names_for
from litcoach._text.folding import searchable
from litcoach._text.names import Person


def matched_authors(paper: DigestPaper) -> list[str]:
    """Return those of a paper's authors that its queries ask for."""
    authors: list[str] = []
    for term in _matched_terms(paper):
        if term.field in (Field.AUTHOR, Field.FIRST_AUTHOR, Field.LAST_AUTHOR):
            authors += _authors_named(term, paper)
    return authors


def reasons_for(paper: DigestPaper) -> list[str]:
    """Return a few words on each matched term that is not in the title or the abstract."""
    reasons = []
    for term in _matched_terms(paper):
        if term.field is Field.AUTHOR:
            reasons.append(f"author {', '.join(_authors_named(term, paper)) or term.text}")
        elif term.field in IN_THE_TEXT - JUDGED_BY_PUBMED:
            reasons += [_place_of(forms, paper) for forms in _unseen_parts(term, paper)]
        elif not _is_evident(term, paper):
            reasons.append(f"{term.field} “{term.text}”")
    return list(dict.fromkeys(reasons))


def _matched_terms(paper: DigestPaper) -> list[Term]:
    """Return a paper's matched terms. It has only their texts, so its queries give their fields."""
    asked: list[Term] = []
    for query in paper.get("queries", ()):
        with suppress(QueryError):  # A caller's own record may have anything there.
            asked += read_query(query).terms
    terms = []
    for text in paper["matched_keywords"]:
        alike = [term for term in asked if term.text == text] or [read_term(text)]
        if len({term.field for term in alike}) > 1:  # as in Parkinson[au] OR Parkinson[ti]
            alike.sort(key=lambda term: not _is_evident(term, paper))
        terms.append(alike[0])
    return terms


def _is_evident(term: Term, paper: DigestPaper) -> bool:
    """Return whether a term is in a paper's title and abstract or, if it is a name, its authors."""
    if term.field is Field.AUTHOR:
        return bool(_authors_named(term, paper))
    return term.field in IN_THE_TEXT and not _unseen_parts(term, paper)


def _unseen_parts(term: Term, paper: DigestPaper) -> list[Sequence[Term]]:
    """Return the parts of a term that the title and the abstract lack, each in all of its forms."""
    text = searchable(paper["title"], paper["abstract"], alphas_lost=True)
    parts = term.keyword_choices if term.is_keyword_list else [term.phrases]
    return [forms for forms in parts if not any(is_in(form, text) for form in forms)]


def _authors_named(term: Term, paper: DigestPaper) -> list[str]:
    names = names_for(term.text)
    return [
        author
        for author in dict.fromkeys(paper["authors"])
        if any(name.is_among([Person(author)]) for name in names)
    ]


def _place_of(forms: Sequence[Term], paper: DigestPaper) -> str:
    """Say where a record has a term that its title and abstract lack."""
    details = paper.get("details")
    if details:
        labels = {"keyword": details.get("keywords"), "MeSH heading": details.get("headings")}
        for kind, names in labels.items():
            for name in names or ():
                if any(is_in(form, searchable(name, "")) for form in forms):
                    return f"{kind} “{name}”"
    return f"“{forms[0].text}” in another version, or elsewhere in its record"
