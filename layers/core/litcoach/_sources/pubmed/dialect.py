"""Asking in PubMed's language: https://pubmed.ncbi.nlm.nih.gov/help/"""

import re
from collections.abc import Iterator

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
_LONGEST_NAME = 300


class _PubmedDialect(Dialect):
    """Every word is quoted and tagged, which turns off PubMed's own guessing at what it means:
    https://github.com/mims-harvard/ToolUniverse/pull/502"""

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
        """A plain quoted phrase finds nothing unless it is in the phrase index. ~0 needs none."""
        words = re.sub("[.,']", " ", writing)
        return f'"{words}"[{_text_tag(field)}{":~0" * (" " in words)}]'

    def prefix(self, letters: str, field: Field) -> Clause:
        return f"{letters}*[{_text_tag(field)}]"

    def author(self, term: Term) -> Clause:
        return any_of(_authors(term))

    def is_in_the_text(self, term: Term) -> bool:
        return super().is_in_the_text(term) and term.field not in JUDGED_BY_PUBMED

    def other_field(self, term: Term) -> Clause:
        if term.field not in _TAGS:
            return NOTHING
        name = " ".join(re.sub(r"[^\w,./'&()-]|_", " ", term.text.lower()[:_LONGEST_NAME]).split())
        return f'"{name}"[{_TAGS[term.field]}]'


def _text_tag(field: Field) -> str:
    return "ti" if field is Field.TITLE else "tiab"


def _authors(term: Term) -> Iterator[str]:
    """Unquoted, so that `smith j` also finds Smith JA."""
    for name in names_for(term.text):
        for surname in spellings_of(name):
            words = [
                *surname.replace("'", " ").split(),
                *filter(None, ["".join(folded_words(name.initials))]),
            ]
            if {"and", "or", "not"}.isdisjoint(words):
                yield f"{' '.join(words)}[au]"
            else:  # a word that could be taken for an operator
                yield f'"{surname}"[au]'


DIALECT = _PubmedDialect()
