"""A query as it was read, and what else its writer may have meant."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from litcoach._query.errors import QueryError
from litcoach._query.parsing.grammar import parse
from litcoach._query.tree import IN_THE_TEXT, MESH_FIELDS, Node, Not, Term, terms_of
from litcoach._query.variants.capitals import is_not_lower_case
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._text.plain import count_noun, excerpt

_MAX_KEYWORDS = 20
# Each leaves what is in double quotes alone.
_LOWER_CASE_OPERATOR = re.compile(r'"[^"]*"|(?<= )((?i:and|or|not))(?= )')
_MINUS = re.compile(r'"[^"]*"|(?<= )(-)(?=[^\W\d])')


class AlternativeReading(NamedTuple):
    """Another way to read a query. The papers that only it finds are counted, for a warning."""

    tree: Node
    warning: str  # with a {} for the count
    only_if_nothing_found: bool = True

    def warning_for(self, count: int) -> str:
        return self.warning.replace("{}", count_noun(count, "paper"), 1)


@dataclass(frozen=True)
class Query:
    """Two are equal if they were typed the same."""

    text: str

    @cached_property
    def tree(self) -> Node:
        return parse(self.text)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return terms_of(self.tree)

    @property
    def notes(self) -> list[str]:
        if not any(term.field in MESH_FIELDS for term in self.terms):
            return []
        return [
            "new PubMed records have no MeSH headings yet, so a heading misses them; "
            "also give its words, as in: x[mh] OR x[tiab]"
        ]

    @cached_property
    def other_readings(self) -> tuple[AlternativeReading, ...]:
        return (*self._in_lower_case(), *self._with_operators())

    def _in_lower_case(self) -> Iterator[AlternativeReading]:
        acronyms = [
            term
            for term in terms_of(self.tree, excluded_too=False)
            if term.field in IN_THE_TEXT
            and any(is_not_lower_case in piece.checks for piece in term.pieces)
        ]
        if acronyms:
            names = excerpt(", ".join(term.text for term in acronyms), 100)
            warning = (
                f"{{}} left out for having {names} only in lower case; "
                "write the term in lower case to have them"
            )
            yield AlternativeReading(
                _ignoring_case(self.tree, acronyms), warning, only_if_nothing_found=False
            )

    def _with_operators(self) -> Iterator[AlternativeReading]:
        text = " ".join(self.text.split())
        meant = _LOWER_CASE_OPERATOR.sub(lambda m: m[0].upper() if m[1] else m[0], text)
        meant = _MINUS.sub(lambda m: "NOT " if m[1] else m[0], meant)
        reason = "operators are AND, OR and NOT, in capitals"
        if re.search(r"' (?:AND|NOT) '", text):
            meant, reason = re.sub(r"(?<!\w)'|'(?!\w)", '"', text), "quotes are double"
        elif meant == text and isinstance(self.tree, Term) and self.tree.text == text:
            words = [word for word in text.split() if word.lower() not in FUNCTION_WORDS]
            if 2 <= len(words) <= _MAX_KEYWORDS:
                meant, reason = " AND ".join(words), "words side by side are one phrase"
        if meant != text:
            with suppress(QueryError):
                warning = f"{reason}; {{}} at hand would match: {excerpt(meant, 300)}"
                yield AlternativeReading(parse(meant), warning)


@lru_cache(maxsize=256)
def read_query(text: str) -> Query:
    """Raises QueryError."""
    query = Query(text)
    _ = query.tree
    return query


def _ignoring_case(node: Node, terms: list[Term]) -> Node:
    if isinstance(node, Term):
        return replace(node, respects_capitals=False) if node in terms else node
    if isinstance(node, Not):
        return node
    return type(node)(tuple(_ignoring_case(part, terms) for part in node.parts))
