"""A query as it was read, and what else its writer may have meant."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from litcoach._query.errors import QueryError
from litcoach._query.parsing.grammar import parse
from litcoach._query.parsing.synonyms import any_synonym, synonyms_in
from litcoach._query.suggesting.hints import Hints
from litcoach._query.suggesting.mending import with_suggestion
from litcoach._query.suggesting.notes import comes_with_indexing, notes_on
from litcoach._query.tree import Field, Node, Term, terms_of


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
        return parse_or_suggest(self.text)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Return each term once, in the order typed, with the excluded ones among them."""
        return terms_of(self.tree)

    @property
    def notes(self) -> list[str]:
        """Return the warnings that the query earns whatever it finds."""
        return [] if self._is_list else notes_on(self.text, self.tree)

    @property
    def gains_by_indexing(self) -> bool:
        """Return whether a record may come to match only once PubMed has indexed it."""
        return any(
            comes_with_indexing(term) or term.field is Field.TEXT_AND_HEADINGS
            for term in terms_of(self.tree, excluded_too=False)
        )

    @cached_property
    def hints(self) -> Hints:
        """Return what else the query's writer may have meant."""
        return Hints(self.text, self.tree, is_list=self._is_list)

    @property
    def _is_list(self) -> bool:
        return synonyms_in(self.text) is not None


def parse_or_suggest(text: str) -> Node:
    """Parse a query that is not a list. Raise QueryError with all its faults, and a suggestion."""
    try:
        return parse(text)
    except QueryError as error:
        raise with_suggestion(text, error) from None


@lru_cache(maxsize=256)
def read_query(text: str) -> Query:
    """Parse a query. Raise QueryError if it cannot be read."""
    query = Query(text)
    _ = query.tree  # Parsing here raises any error at once, and not on first use.
    return query
