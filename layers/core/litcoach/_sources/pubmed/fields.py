"""Asking PubMed for what is not in the text: an author, or a term that it judges for itself."""

import re
from collections.abc import Iterable

from litcoach._query.asking.clauses import NOTHING, Clause, any_of
from litcoach._query.parsing.fields import TAGS, tag_of
from litcoach._query.tree import JUDGED_BY_PUBMED, Field, Term
from litcoach._query.variants.authors import names_for, spellings_of
from litcoach._text.folding import folded_words

_PEOPLE = {
    Field.FIRST_AUTHOR,
    Field.LAST_AUTHOR,
    Field.EDITOR,
    Field.INVESTIGATOR,
    Field.PERSON_AS_SUBJECT,
}
_AFFILIATIONS = {Field.AFFILIATION, Field.AFFILIATION_WORDS}
_MAX_NAME_CHARACTERS = 300
# A star before a name only marks a major topic, as in "Asthma/*therapy".
_NOT_IN_A_NAME = re.compile(r"[^\w,./'&()*-]|_|(?<![^\W_])\*")
_OPERATORS = {"and", "or", "not"}


def author_clause(term: Term) -> Clause:
    """Return a clause for any spelling of an author's name."""
    clauses = []
    for name in names_for(term.text):
        initials = "".join(folded_words(name.initials))
        if name.given:  # The paper may leave out a middle name.
            initials = initials[:1]
        for surname in spellings_of(name):
            clauses.append(_name_clause(surname, initials))
    return any_of(clauses)


def judged_clause(term: Term) -> Clause:
    """Return a clause for a term that PubMed judges. Other fields find nothing."""
    if term.field not in JUDGED_BY_PUBMED:
        return NOTHING
    text = term.text.lower().replace("’", "'")[:_MAX_NAME_CHARACTERS]
    words = _NOT_IN_A_NAME.sub(" ", text).split()
    name = re.sub(" ?/ ?", "/", " ".join(words))
    tag = tag_of(term.field)

    if term.field in _PEOPLE:
        # It is unquoted, so that `smith j` also finds Smith JA.
        words = re.findall(r"\w+\*?", name)
        if words and _OPERATORS.isdisjoint(words):
            return f"{' '.join(words)}[{tag}]"
    if term.field in _AFFILIATIONS:
        # A plain quoted phrase finds nothing unless it is in the phrase index. ~0 needs none.
        is_phrase = len(folded_words(name)) > 1 and "*" not in name
        tag = "ad:~0" if is_phrase else "ad"
    return f'"{name}"[{tag}]'


def is_reported(term: Term, not_found: Iterable[str]) -> bool:
    """Return whether a term is among the parts of a search that PubMed says it did not find.

    It gives them with or without their quotes and their tag, which it may spell out.
    """
    for part in not_found:
        name, _, tag = part.lower().removesuffix("]").partition("[")
        if folded_words(name) != folded_words(term.text):
            continue
        if not tag or TAGS.get(tag) is term.field:
            return True
        if term.field in _AFFILIATIONS and TAGS.get(tag) in _AFFILIATIONS:
            return True
    return False


def _name_clause(surname: str, initials: str) -> str:
    """Return a clause for one name. It is unquoted, so that `smith j` also finds Smith JA."""
    words = surname.replace("'", " ").split()
    if initials:
        words.append(initials)
    if _OPERATORS.intersection(words):  # Unquoted, such a word could be taken for an operator.
        return f'"{surname}"[au]'
    return f"{' '.join(words)}[au]"
