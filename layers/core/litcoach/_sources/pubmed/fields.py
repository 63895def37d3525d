"""Asking PubMed for what is not in the text: an author, or a term that it judges for itself."""

import re

from litcoach._query.asking.clauses import NOTHING, Clause, any_of
from litcoach._query.parsing.fields import tag_of
from litcoach._query.tree import JUDGED_BY_PUBMED, Term
from litcoach._query.variants.authors import names_for, spellings_of
from litcoach._text.folding import folded_words

_MAX_NAME_CHARACTERS = 300
_NOT_IN_A_NAME = re.compile(r"[^\w,./'&()-]|_")
_OPERATORS = {"and", "or", "not"}


def author_clause(term: Term) -> Clause:
    """Return a clause for any spelling of an author's name."""
    clauses = []
    for name in names_for(term.text):
        initials = "".join(folded_words(name.initials))
        for surname in spellings_of(name):
            clauses.append(_name_clause(surname, initials))
    return any_of(clauses)


def judged_clause(term: Term) -> Clause:
    """Return a clause for a term that PubMed judges. Other fields find nothing."""
    if term.field not in JUDGED_BY_PUBMED:
        return NOTHING
    text = term.text.lower()[:_MAX_NAME_CHARACTERS]
    words = _NOT_IN_A_NAME.sub(" ", text).split()
    name = " ".join(words)
    return f'"{name}"[{tag_of(term.field)}]'


def _name_clause(surname: str, initials: str) -> str:
    """Return a clause for one name. It is unquoted, so that `smith j` also finds Smith JA."""
    words = surname.replace("'", " ").split()
    if initials:
        words.append(initials)
    if _OPERATORS.intersection(words):  # Unquoted, such a word could be taken for an operator.
        return f'"{surname}"[au]'
    return f"{' '.join(words)}[au]"
