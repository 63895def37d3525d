"""Asking in PubMed's language: https://pubmed.ncbi.nlm.nih.gov/help/"""

import re

from litcoach._query.asking.clauses import Clause, all_of
from litcoach._query.asking.dialect import Dialect
from litcoach._query.parsing.fields import tag_of
from litcoach._query.tree import JUDGED_BY_PUBMED, Field, Term
from litcoach._sources.pubmed.fields import author_clause, judged_clause


class _PubmedDialect(Dialect):
    """PubMed's query language.

    Every word is quoted and tagged, which turns off PubMed's own guessing at what it means:
    https://github.com/mims-harvard/ToolUniverse/pull/502
    """

    judges_tags = True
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
        [tw] has no ~0, so there each word is required by itself.
        """
        words = re.sub("[.,'’]", " ", writing)
        if field is Field.TEXT_AND_HEADINGS:
            indexed = [word for word in words.split() if word not in self.stop_words]
            return all_of(f'"{word}"[tw]' for word in indexed or words.split())
        proximity = ":~0" if " " in words else ""
        return f'"{words}"[{_text_tag(field)}{proximity}]'

    def prefix(self, letters: str, field: Field) -> Clause:
        """Return a clause for a word that starts with these letters."""
        return f"{letters}*[{_text_tag(field)}]"

    def author(self, term: Term) -> Clause:
        """Return a clause for any spelling of an author's name."""
        return author_clause(term)

    def is_in_the_text(self, term: Term) -> bool:
        """Return whether a term is asked for as words of the text, and not left to PubMed."""
        return super().is_in_the_text(term) and term.field not in JUDGED_BY_PUBMED

    def other_field(self, term: Term) -> Clause:
        """Return a clause for a term that PubMed judges. Other fields find nothing."""
        return judged_clause(term)


def _text_tag(field: Field) -> str:
    """Return PubMed's tag for a field of the text. It has none for the abstract alone."""
    return tag_of(Field.TEXT if field is Field.ABSTRACT else field)


DIALECT = _PubmedDialect()
