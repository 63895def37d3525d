"""Asking in PubMed's language: https://pubmed.ncbi.nlm.nih.gov/help/"""

import re

from litcoach._query.asking.clauses import NOTHING, Clause, any_of
from litcoach._query.asking.dialect import Dialect
from litcoach._query.tree import JUDGED_BY_PUBMED, Field, Term
from litcoach._query.variants.authors import names_for, spellings_of
from litcoach._text.folding import folded_words

_TAGS = {
    Field.JOURNAL: "ta",
    Field.TYPE: "pt",
    Field.MESH: "mh",
    Field.MAJOR_MESH: "majr",
    Field.EXACT_MESH: "mh:noexp",
}
_MAX_NAME_CHARACTERS = 300
_NOT_IN_A_NAME = re.compile(r"[^\w,./'&()-]|_")
_OPERATORS = {"and", "or", "not"}


class _PubmedDialect(Dialect):
    """PubMed's query language.

    Every word is quoted and tagged, which turns off PubMed's own guessing at what it means:
    https://github.com/mims-harvard/ToolUniverse/pull/502
    """

    stop_words = frozenset(
        "a about again all almost also although always among an and another any are as at be "
        "because been before being between both but by can could did do does done due during each "
        "either enough especially etc for found from further had has have having here how however "
        "i if in into is it its itself just kg km made mainly make may mg might ml mm most mostly "
        "must nearly neither no nor not obtained of often on or our overall perhaps pmid quite "
        "rather really regarding seem seen several should show showed shown shows significantly "
        "since so some such than that the their theirs them then there therefore these they this "
        "those through thus to upon use used using various very was we were what when which while "
        "with within without would".split()
    )

    def phrase(self, writing: str, field: Field) -> Clause:
        """Return a clause for words side by side.

        A plain quoted phrase finds nothing unless it is in the phrase index. ~0 needs none.
        """
        words = re.sub("[.,']", " ", writing)
        proximity = ":~0" if " " in words else ""
        return f'"{words}"[{_text_tag(field)}{proximity}]'

    def prefix(self, letters: str, field: Field) -> Clause:
        """Return a clause for a word that starts with these letters."""
        return f"{letters}*[{_text_tag(field)}]"

    def author(self, term: Term) -> Clause:
        """Return a clause for any spelling of an author's name."""
        clauses = []
        for name in names_for(term.text):
            initials = "".join(folded_words(name.initials))
            for surname in spellings_of(name):
                clauses.append(_author_clause(surname, initials))
        return any_of(clauses)

    def is_in_the_text(self, term: Term) -> bool:
        """Return whether a term is asked for as words of the text, and not left to PubMed."""
        return super().is_in_the_text(term) and term.field not in JUDGED_BY_PUBMED

    def other_field(self, term: Term) -> Clause:
        """Return a clause for a journal, a type or a MeSH heading. Other fields find nothing."""
        if term.field not in _TAGS:
            return NOTHING
        text = term.text.lower()[:_MAX_NAME_CHARACTERS]
        words = _NOT_IN_A_NAME.sub(" ", text).split()
        name = " ".join(words)
        return f'"{name}"[{_TAGS[term.field]}]'


def _text_tag(field: Field) -> str:
    """Return PubMed's tag for the title, or for the title and abstract together."""
    return "ti" if field is Field.TITLE else "tiab"


def _author_clause(surname: str, initials: str) -> str:
    """Return a clause for one name. It is unquoted, so that `smith j` also finds Smith JA."""
    words = surname.replace("'", " ").split()
    if initials:
        words.append(initials)
    if _OPERATORS.intersection(words):  # Unquoted, such a word could be taken for an operator.
        return f'"{surname}"[au]'
    return f"{' '.join(words)}[au]"


DIALECT = _PubmedDialect()
