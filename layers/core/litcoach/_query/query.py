"""A query as it was read, and what else its writer may have meant."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from litcoach._query.errors import QueryError
from litcoach._query.parsing.grammar import parse
from litcoach._query.parsing.synonyms import any_synonym, refuse_malformed_list, synonyms_in
from litcoach._query.tree import IN_THE_TEXT, MESH_FIELDS, Node, Not, Term, terms_of
from litcoach._query.variants.capitals import is_not_lower_case
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._text.plain import count_noun, excerpt

_MAX_KEYWORDS = 20  # More words than this are not taken for a list of keywords.
_MAX_SHOWN_ACRONYM_CHARACTERS = 100
_MAX_SHOWN_QUERY_CHARACTERS = 300

# These two match what is in double quotes first, so that it can be left alone.
_LOWER_CASE_OPERATOR = re.compile(r'(?P<quoted>"[^"]*")|(?<= )(?i:and|or|not)(?= )')
_MINUS = re.compile(r'(?P<quoted>"[^"]*")|(?<= )-(?=[^\W\d])')
_OPERATOR_BETWEEN_SINGLE_QUOTES = re.compile(r"' (?:AND|NOT) '")
_SINGLE_QUOTE_AT_WORD_EDGE = re.compile(r"(?<!\w)'|'(?!\w)")


class AlternativeReading(NamedTuple):
    """Another way to read a query. The papers that only it finds are counted, for a warning."""

    tree: Node
    warning: str  # It has a {} where the count goes.
    only_if_nothing_found: bool = True

    def warning_for(self, count: int) -> str:
        """Return the warning that this many papers were found only by the alternative."""
        return self.warning.replace("{}", count_noun(count, "paper"), 1)


@dataclass(frozen=True)
class Query:
    """A query's text, and what it was parsed into. Two are equal if they were typed the same.

    The text of a list of synonyms is its JSON, as `synonyms.query_text` writes it.
    """

    text: str

    @cached_property
    def tree(self) -> Node:
        """Return the parsed query. Raise QueryError if it cannot be read."""
        synonyms = synonyms_in(self.text)
        if synonyms is not None:
            return any_synonym(synonyms)
        refuse_malformed_list(self.text)
        return parse(self.text)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Return each term once, in the order typed, with the excluded ones among them."""
        return terms_of(self.tree)

    @property
    def notes(self) -> list[str]:
        """Return the warnings that the query earns whatever it finds."""
        if not any(term.field in MESH_FIELDS for term in self.terms):
            return []
        return [
            "new PubMed records have no MeSH headings yet, so a heading misses them; "
            "also give its words, as in: x[mh] OR x[tiab]"
        ]

    @cached_property
    def other_readings(self) -> tuple[AlternativeReading, ...]:
        """Return what else the query's writer may have meant."""
        alternatives = [self._with_acronyms_in_any_case(), self._with_operators()]
        return tuple(alternative for alternative in alternatives if alternative is not None)

    def _with_acronyms_in_any_case(self) -> AlternativeReading | None:
        """Return the alternative in which SET finds "set" too, if there is such an acronym."""
        wanted = terms_of(self.tree, excluded_too=False)
        acronyms = [term for term in wanted if _refuses_lower_case(term)]
        if not acronyms:
            return None
        names = ", ".join(term.text for term in acronyms)
        shown = excerpt(names, _MAX_SHOWN_ACRONYM_CHARACTERS)
        warning = (
            f"{{}} left out for having {shown} only in lower case; "
            "write the term in lower case to have them"
        )
        tree = _ignoring_case(self.tree, acronyms)
        return AlternativeReading(tree, warning, only_if_nothing_found=False)

    def _with_operators(self) -> AlternativeReading | None:
        """Return the alternative in which what was read as a phrase is several terms, if any."""
        if synonyms_in(self.text) is not None:
            return None  # Its writer has said where each term ends.
        text = " ".join(self.text.split())
        meant, reason = self._guess_operators(text)
        if meant == text:
            return None
        try:
            tree = parse(meant)
        except QueryError:
            return None
        shown = excerpt(meant, _MAX_SHOWN_QUERY_CHARACTERS)
        return AlternativeReading(tree, f"{reason}; {{}} at hand would match: {shown}")

    def _guess_operators(self, text: str) -> tuple[str, str]:
        """Return the text as it may have been meant, and why it was not read so.

        With no guess, the text comes back unchanged.
        """
        if _OPERATOR_BETWEEN_SINGLE_QUOTES.search(text):
            return _SINGLE_QUOTE_AT_WORD_EDGE.sub('"', text), "quotes are double"

        meant = _LOWER_CASE_OPERATOR.sub(lambda match: match["quoted"] or match[0].upper(), text)
        meant = _MINUS.sub(lambda match: match["quoted"] or "NOT ", meant)
        if meant != text:
            return meant, "operators are AND, OR and NOT, in capitals"

        is_one_bare_phrase = isinstance(self.tree, Term) and self.tree.text == text
        keywords = [word for word in text.split() if word.lower() not in FUNCTION_WORDS]
        if is_one_bare_phrase and 2 <= len(keywords) <= _MAX_KEYWORDS:
            return " AND ".join(keywords), "words side by side are one phrase"
        return text, ""


@lru_cache(maxsize=256)
def read_query(text: str) -> Query:
    """Parse a query. Raise QueryError if it cannot be read."""
    query = Query(text)
    _ = query.tree  # Parsing here raises any error at once, and not on first use.
    return query


def _refuses_lower_case(term: Term) -> bool:
    """Return whether a term has an acronym that is also a word, as SET is."""
    if term.field not in IN_THE_TEXT:
        return False
    return any(is_not_lower_case in piece.checks for piece in term.pieces)


def _ignoring_case(node: Node, terms: list[Term]) -> Node:
    """Return a copy of the tree in which these terms match in lower case too, unless excluded."""
    if isinstance(node, Term):
        return replace(node, respects_capitals=False) if node in terms else node
    if isinstance(node, Not):
        return node
    parts = tuple(_ignoring_case(part, terms) for part in node.parts)
    return replace(node, parts=parts)
