"""The query grammar, by recursive descent.

    query   = clause { OR clause }
    clause  = [NOT] operand { (AND | NOT | AND NOT | nothing) operand }
    operand = [prefix:] ( "quoted" | [square] | "(" query ")" | bare words ) [ [tag] ]

Four or more bare words with no field, outside any exclusion, are a list of keywords.

PubMed reads operators from left to right, and most other tools read AND first. A query that
the two would read differently is refused.
"""

from functools import lru_cache

from litcoach._query.categories import canonical_categories
from litcoach._query.errors import QueryError, error_at
from litcoach._query.parsing import mistakes
from litcoach._query.parsing.cursor import TokenCursor
from litcoach._query.parsing.fields import ALSO_TERMS, PREFIXES, TAGS
from litcoach._query.parsing.tokens import Token, TokenKind, normalised
from litcoach._query.tree import (
    JUDGED_BY_PUBMED,
    And,
    Field,
    Node,
    Not,
    Or,
    Term,
    terms_of,
    wants_something,
)

MAX_TERMS = 200
MAX_CHARACTERS = 8000
MAX_LEVELS = 32  # PubMed's builder adds one for each term.

_SPLIT_IT = "split it into several queries"
_WORDS = (TokenKind.TEXT, TokenKind.SQUARE, TokenKind.LABEL)
_NO_SYNTAX = (TokenKind.TEXT, TokenKind.SQUARE, TokenKind.OPEN, TokenKind.CLOSE)
_NOT_IN_A_PLAIN_LIST = (TokenKind.AND, TokenKind.NOT, TokenKind.PREFIX, TokenKind.LABEL)


def parse(query: str) -> Node:
    """Parse a query into its tree. Raise QueryError if it cannot be read, or is too large."""
    # The length is checked first, so that no other work is done on a huge text.
    check_characters(len(query))
    text = normalised(query)
    if not text:
        raise QueryError("is empty", 'write a phrase, or terms such as: CRISPR OR "base editing"')
    tree = _Parser(text).parse()
    check_terms(len(terms_of(tree)))
    if not wants_something(tree):
        raise mistakes.only_exclusions(text)
    return tree


def check_characters(count: int) -> None:
    """Raise QueryError if a query may not have this many characters."""
    if count > MAX_CHARACTERS:
        raise QueryError(f"is over {MAX_CHARACTERS:,} characters", _SPLIT_IT)


def check_terms(count: int) -> None:
    """Raise QueryError if a query may not have this many terms."""
    if count > MAX_TERMS:
        raise QueryError(f"has over {MAX_TERMS} terms", _SPLIT_IT)


@lru_cache(maxsize=4 * MAX_TERMS)  # Mending a query parses its terms again for each fault.
def _has_pieces(text: str) -> bool:
    return bool(Term(text).pieces)


class _Parser:
    """Walks through the tokens once, with a method for each rule of the grammar.

    Each such method reads from the cursor on, and leaves the cursor after what it has read. Its
    `field` is for the terms that do not name a field of their own. It is None where bare words
    may be a list of keywords.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._cursor = TokenCursor(text)
        self._level = 0  # This many groups are open around the cursor.
        # In a plain list such as `(R)-ketamine OR (S)`, a term keeps its brackets as typed.
        kinds = {token.kind for token in self._cursor.tokens}
        self._is_plain_list = kinds.isdisjoint(_NOT_IN_A_PLAIN_LIST)

    def parse(self) -> Node:
        """Read the whole query. Brackets around all of it are a group, even in a plain list."""
        last_index = len(self._cursor.tokens) - 1
        if self._cursor.closing_index.get(0) == last_index:
            return self._group(None)
        return self._query(None)

    # The rules of the grammar

    def _query(self, field: Field | None) -> Node:
        """Read clauses joined by OR. Only the first may have an AND or a NOT outside brackets."""
        cursor = self._cursor
        clauses = [self._clause(field)]
        while or_token := cursor.take(TokenKind.OR):
            if cursor.next_kind is TokenKind.NOT:
                raise mistakes.or_not(self._text, or_token)
            clauses.append(self._operand(field))
            if not self._is_clause_over():
                raise mistakes.mixed_operators(cursor)
        if len(clauses) == 1:
            return clauses[0]
        return Or(tuple(clauses))

    def _clause(self, field: Field | None) -> Node:
        """Read operands joined by AND or NOT."""
        parts = [self._operand_or_exclusion(field)]
        while not self._is_clause_over():
            self._cursor.take(TokenKind.AND)  # The AND may be left out: "a" "b".
            parts.append(self._operand_or_exclusion(field))
        if len(parts) == 1:
            return parts[0]
        return And(tuple(parts))

    def _is_clause_over(self) -> bool:
        return self._cursor.next_kind in (None, TokenKind.OR, TokenKind.CLOSE)

    def _operand_or_exclusion(self, field: Field | None) -> Node:
        if self._cursor.take(TokenKind.NOT):
            return Not(self._operand(field or Field.TEXT))
        return self._operand(field)

    def _operand(self, field: Field | None) -> Node:
        """Read a quoted phrase, a group or bare words, with any prefix and tag."""
        cursor = self._cursor
        field = self._take_prefix() or field
        if quoted := cursor.take(TokenKind.QUOTED):
            field = self._take_tag() or field or Field.TEXT
            return self._term(quoted.text[1:-1], quoted.start, field, is_quoted=True)

        words = cursor.tokens[cursor.index : self._end_of_words()]
        if self._starts_a_group(words):
            return self._group(field)
        if not words:
            raise mistakes.missing_term(cursor)
        mistakes.check_no_minus(cursor, words)
        mistakes.check_no_stray_operator(cursor, words)
        cursor.index += len(words)
        field = self._take_tag() or field
        term = self._bare_term(words, field or Field.TEXT)
        return term if field or term.is_quoted else term.as_bare_words()

    def _group(self, field: Field | None) -> Node:
        """Read a query in round brackets."""
        cursor = self._cursor
        if self._level == MAX_LEVELS:
            fault = f"over {MAX_LEVELS} levels of brackets"
            raise error_at(self._text, cursor.position, fault, "use fewer")

        # The tag of `(a OR b)[ti]` covers the terms inside, so it is read before them.
        opening = cursor.index
        cursor.index = cursor.closing_index[opening] + 1
        field = self._take_tag() or field
        after_group = cursor.index

        cursor.index = opening + 1
        self._level += 1
        node = self._query(field)
        self._level -= 1
        cursor.index = after_group
        return node

    # Bare words

    def _end_of_words(self) -> int:
        """Return the index at which the bare words that start at the cursor end.

        Brackets with no syntax in them are text, as in `poly(A) tail`.
        """
        cursor = self._cursor
        start = cursor.index
        if cursor.next_kind is TokenKind.LABEL and cursor.kind_at(start + 1) is TokenKind.LABEL:
            return start + 1  # `[gut flora] [mouse]` is two terms.
        end = start
        while True:
            kind = cursor.kind_at(end)
            is_tag = end > start and self._is_tag(end)
            if kind is TokenKind.OPEN and self._holds_no_syntax(end):
                end = cursor.closing_index[end] + 1
            elif kind in _WORDS and not is_tag:
                end += 1
            else:
                return end

    def _holds_no_syntax(self, opening: int) -> bool:
        """Return whether the brackets that open at this index hold only words and brackets."""
        inside = self._cursor.tokens[opening : self._cursor.closing_index[opening]]
        return all(token.kind in _NO_SYNTAX for token in inside)

    def _starts_a_group(self, words: list[Token]) -> bool:
        """Return whether a group opens at the cursor, given the bare words that start there."""
        cursor = self._cursor
        if cursor.next_kind is not TokenKind.OPEN:
            return False
        if not words:
            return True  # The brackets have syntax in them.
        # Brackets around all of the words only group them, as in `(cancer) AND (mouse)`.
        last_word_index = cursor.index + len(words) - 1
        return not self._is_plain_list and cursor.closing_index[cursor.index] == last_word_index

    def _bare_term(self, words: list[Token], field: Field) -> Term:
        """Return the term that some unquoted words make."""
        start = words[0].start
        end = words[-1].end
        is_a_name = field is Field.AUTHOR or field in JUDGED_BY_PUBMED  # as in `Smith, Jane[au]`
        mistakes.check_not_a_list(self._text, start, end, may_have_commas=is_a_name)
        if field is not Field.CATEGORY:
            mistakes.check_wildcards(self._text, start, end)
        text = self._text[start:end]
        is_in_square_brackets = len(words) == 1 and words[0].kind is not TokenKind.TEXT
        if is_in_square_brackets and not self._is_plain_list:
            text = text[1:-1]  # They serve as quotes: `[gut flora] AND [mouse]`.
        return self._term(text, start, field, is_quoted=is_in_square_brackets)

    def _term(self, text: str, position: int, field: Field, *, is_quoted: bool) -> Term:
        """Return a term, or raise an error at `position` if it could never match."""
        term = Term(text.strip(), field, is_quoted=is_quoted)
        if not _has_pieces(term.text):
            raise error_at(self._text, position, "a term with no letter or digit", "leave it out")
        if field is Field.CATEGORY:
            try:
                canonical_categories([term.text])
            except ValueError as error:
                raise error_at(self._text, position, "not an arXiv category", str(error)) from None
        return term

    # Fields

    def _take_prefix(self) -> Field | None:
        """Move past a prefix such as `ti:`, if one is at the cursor, and return its field."""
        prefix = self._cursor.take(TokenKind.PREFIX)
        if prefix is None:
            return None
        name = prefix.text.removesuffix(":").lower()
        if name not in PREFIXES:
            raise mistakes.unsearched_prefix(self._text, prefix)
        return PREFIXES[name]

    def _take_tag(self) -> Field | None:
        """Move past a tag such as `[ti]`, if one is at the cursor, and return its field."""
        cursor = self._cursor
        if not self._is_tag(cursor.index):
            return None
        tag = cursor.tokens[cursor.index]
        cursor.index += 1
        name = tag.tag_name
        if name not in TAGS:
            raise mistakes.unknown_tag(cursor, cursor.index - 1)
        return TAGS[name]

    def _is_tag(self, index: int) -> bool:
        """Return whether the token at this index was meant as a tag, known or not.

        `cancer[ti]` and `cancer[nosuch]` end in a tag. In `poly[ADP] ribose` it is text.
        """
        cursor = self._cursor
        if cursor.kind_at(index) is not TokenKind.LABEL:
            return False
        label = cursor.tokens[index]
        before = cursor.tokens[index - 1]
        is_attached = before.end == label.start
        if label.tag_name in TAGS:
            # `[brain] [volume]` is two terms.
            follows_a_square_term = before.kind is TokenKind.LABEL and not is_attached
            return not (follows_a_square_term and label.tag_name in ALSO_TERMS)
        if cursor.kind_at(index + 1) is TokenKind.TEXT:
            return False
        return is_attached or before.kind is TokenKind.TEXT
