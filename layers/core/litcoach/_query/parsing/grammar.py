"""The query grammar, by recursive descent.

    query   = clause { OR clause }
    clause  = [NOT] operand { (AND | NOT | AND NOT | nothing) operand }
    operand = [prefix:] ( "quoted" | [square] | "(" query ")" | bare words ) [ [tag] ]

PubMed reads operators from left to right, and most other tools read AND first. A query that
the two would read differently is refused.
"""

import re

from litcoach._query.categories import canonical_categories
from litcoach._query.errors import QueryError, error_at
from litcoach._query.parsing.fields import PREFIXES, TAGS, advice_on_tag
from litcoach._query.parsing.tokens import Token, TokenKind, normalised, tokenise
from litcoach._query.tree import And, Field, Node, Not, Or, Term, terms_of, wants_something
from litcoach._query.variants.pieces import MIN_PREFIX_LENGTH, wildcards_in

MAX_TERMS = 200
MAX_CHARACTERS = 8000
MAX_LEVELS = 10

_SPLIT_IT = "split it into several queries"
_OPERATORS = (TokenKind.OR, TokenKind.AND, TokenKind.NOT)
_WORDS = (TokenKind.TEXT, TokenKind.SQUARE, TokenKind.LABEL)


def parse(query: str) -> Node:
    if len(query) > MAX_CHARACTERS:
        raise QueryError(f"is over {MAX_CHARACTERS:,} characters", _SPLIT_IT)
    if not (text := normalised(query)):
        raise QueryError("is empty", 'write a phrase, or terms such as: CRISPR OR "base editing"')
    tree = _Parser(text).parse()
    if len(terms_of(tree)) > MAX_TERMS:
        raise QueryError(f"has over {MAX_TERMS} terms", _SPLIT_IT)
    if not wants_something(tree):
        raise error_at(
            text,
            max(text.find("NOT"), 0),
            "only exclusions",
            "say what to find before NOT, as in: microglia NOT mouse",
            re.sub(r"\b(?:AND)?NOT\b", "", text, count=1),
        )
    return tree


class _Parser:
    """Walks through the tokens once. `_at` is the place of the next one."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens, self._at, self._level = text, tokenise(text), 0, 0
        self._closing = self._pair_brackets()
        # In a plain list such as `(R)-ketamine OR (S)`, a term keeps its brackets as typed.
        self._is_list = not any(
            token.kind in (TokenKind.AND, TokenKind.NOT, TokenKind.PREFIX, TokenKind.LABEL)
            for token in self._tokens
        )

    def parse(self) -> Node:
        if self._closing.get(0) == len(self._tokens) - 1:
            return self._group(Field.TEXT)
        return self._query(Field.TEXT)

    def _query(self, field: Field) -> Node:
        start = self._place()
        clauses = [self._clause(field)]
        while operator := self._take(TokenKind.OR):
            if self._peek(TokenKind.NOT):
                corrected = self._text[: operator.start] + self._text[operator.end :]
                raise self._error(operator.start, "OR NOT", "it would find nearly all", corrected)
            clauses.append(self._operand(field))
            if not self._is_clause_over():
                raise self._mixed_operators(start)
        return clauses[0] if len(clauses) == 1 else Or(tuple(clauses))

    def _clause(self, field: Field) -> Node:
        parts: list[Node] = []
        while not parts or not self._is_clause_over():
            if parts:
                self._take(TokenKind.AND)  # or nothing: "a" "b"
            is_excluded = self._take(TokenKind.NOT)
            operand = self._operand(field)
            parts.append(Not(operand) if is_excluded else operand)
        return parts[0] if len(parts) == 1 else And(tuple(parts))

    def _operand(self, field: Field) -> Node:
        if prefix := self._take(TokenKind.PREFIX):
            field = self._prefixed(prefix)
        end = self._end_of_words()
        words = self._tokens[self._at : end]
        if self._peek(TokenKind.QUOTED):
            self._at += 1
            token = self._tokens[self._at - 1]
            return self._term(token.text[1:-1], token.start, self._tagged(field, self._at))
        if self._peek(TokenKind.OPEN) and (not words or self._is_only_grouping(end)):
            return self._group(field)
        if not words:
            raise self._missing_term()
        self._check_beside_syntax(words)
        self._at = end
        return self._bare_term(words, self._tagged(field, end))

    def _group(self, field: Field) -> Node:
        if self._level == MAX_LEVELS:
            raise self._error(self._place(), f"over {MAX_LEVELS} levels of brackets", "use fewer")
        opening = self._at
        field = self._tagged(field, self._closing[opening] + 1)  # `(a OR b)[ti]` covers both
        after = max(self._at, self._closing[opening] + 1)
        self._at, self._level = opening + 1, self._level + 1
        node = self._query(field)
        self._at, self._level = after, self._level - 1
        return node

    # Words

    def _end_of_words(self) -> int:
        """Where the bare words that start here end. Brackets with no syntax in them are text."""
        end = self._at
        while end < len(self._tokens):
            kind = self._tokens[end].kind
            if kind is TokenKind.OPEN and self._holds_only_words(end):
                end = self._closing[end] + 1
            elif kind in _WORDS and not (end > self._at and self._is_tag(end)):
                end += 1
                if (
                    kind is TokenKind.LABEL
                    and end == self._at + 1
                    and self._peek(TokenKind.LABEL, end)
                ):
                    break  # `[gut flora] [mouse]` is two terms
            else:
                break
        return end

    def _holds_only_words(self, opening: int) -> bool:
        inside = self._tokens[opening : self._closing[opening]]
        return all(
            token.kind in (TokenKind.TEXT, TokenKind.SQUARE, TokenKind.OPEN, TokenKind.CLOSE)
            for token in inside
        )

    def _is_only_grouping(self, end: int) -> bool:
        """Whether the brackets hold all of the words, as in `(cancer) AND (mouse)`."""
        return not self._is_list and self._closing[self._at] == end - 1

    def _bare_term(self, words: list[Token], field: Field) -> Term:
        start, text = words[0].start, self._text[words[0].start : words[-1].end]
        if separator := re.search(r"[,;] ", text):
            fault, advice = "a comma or semicolon", "join terms with OR or AND, or quote the phrase"
            corrected = re.sub(r'("[^"]*")|[,;] ', lambda m: m[1] or " OR ", self._text)
            raise self._error(start + separator.start(), fault, advice, corrected)
        if field is not Field.CATEGORY:
            self._check_wildcards(text, start)
        is_square = len(words) == 1 and words[0].kind is not TokenKind.TEXT and not self._is_list
        return self._term(text[1:-1] if is_square else text, start, field)

    def _term(self, text: str, start: int, field: Field) -> Term:
        term = Term(text.strip(), field)
        if not term.pieces:
            raise self._error(start, "a term with no letter or digit", "leave it out")
        if field is Field.CATEGORY:
            try:
                canonical_categories([term.text])
            except ValueError as error:
                raise self._error(start, "not an arXiv category", str(error)) from None
        return term

    # Fields

    def _prefixed(self, prefix: Token) -> Field:
        if field := PREFIXES.get(prefix.text[:-1].lower()):
            return field
        corrected = self._text[: prefix.start] + self._text[prefix.end :]
        advice = "the prefixes are all:, ti:, abs:, au:, jr: and cat:"
        raise self._error(prefix.start, "a field that is not searched", advice, corrected)

    def _is_tag(self, place: int) -> bool:
        """`cancer[ti]` and `cancer[nosuch]` end in a tag. In `poly[ADP] ribose` it is text."""
        if not self._peek(TokenKind.LABEL, place):
            return False
        if _name_of(self._tokens[place]) in TAGS:
            return True
        is_attached = self._tokens[place - 1].end == self._tokens[place].start
        follows_a_bare_word = self._tokens[place - 1].kind is TokenKind.TEXT
        return (is_attached or follows_a_bare_word) and not self._peek(TokenKind.TEXT, place + 1)

    def _tagged(self, field: Field, place: int) -> Field:
        """The field of the tag at `place`, which is then passed over. Without one, `field`."""
        if not self._is_tag(place):
            return field
        tag, self._at = self._tokens[place], place + 1
        if (name := _name_of(tag)) in TAGS:
            return TAGS[name]
        corrected = self._text[: tag.start] + self._text[tag.end :]
        raise self._error(tag.start, "an unknown tag", advice_on_tag(name), corrected)

    # Moving on

    def _peek(self, kind: TokenKind, place: int | None = None) -> bool:
        place = self._at if place is None else place
        return place < len(self._tokens) and self._tokens[place].kind is kind

    def _take(self, kind: TokenKind) -> Token | None:
        if not self._peek(kind):
            return None
        self._at += 1
        return self._tokens[self._at - 1]

    def _place(self) -> int:
        return self._tokens[self._at].start if self._at < len(self._tokens) else len(self._text)

    def _is_clause_over(self) -> bool:
        return (
            self._at == len(self._tokens) or self._peek(TokenKind.OR) or self._peek(TokenKind.CLOSE)
        )

    def _pair_brackets(self) -> dict[int, int]:
        closing, waiting = {}, []
        for place, token in enumerate(self._tokens):
            if token.kind is TokenKind.OPEN:
                waiting.append(place)
            elif token.kind is TokenKind.CLOSE and waiting:
                closing[waiting.pop()] = place
            elif token.kind is TokenKind.CLOSE:
                corrected = self._text[: token.start] + self._text[token.end :]
                raise self._error(token.start, "an unopened bracket", "pair them up", corrected)
        if waiting:
            start, corrected = self._tokens[waiting[0]].start, self._text + ")" * len(waiting)
            raise self._error(start, "an unclosed bracket", "pair them up", corrected)
        return closing

    # Refusals

    def _error(self, place: int, fault: str, advice: str, corrected: str = "") -> QueryError:
        return error_at(self._text, place, fault, advice, corrected)

    def _missing_term(self) -> QueryError:
        around = self._tokens[max(self._at - 1, 0) : self._at + 1]
        spare = next((token for token in reversed(around) if token.kind in _OPERATORS), None)
        corrected = self._text[: spare.start] + self._text[spare.end :] if spare else ""
        advice = "AND, OR and NOT need a term on each side, and quotes make them words"
        return self._error(self._place(), "a term is missing", advice, corrected)

    def _mixed_operators(self, start: int) -> QueryError:
        end = self._tokens[self._at - 1].end
        corrected = f"{self._text[:start]}({self._text[start:end]}){self._text[end:]}"
        advice = "tools differ on which comes first, so add brackets"
        return self._error(self._place(), "AND or NOT after OR", advice, corrected)

    def _check_wildcards(self, text: str, start: int) -> None:
        wildcards = wildcards_in(text)
        for mark in re.finditer(r"\*|\?(?=\w)", text):
            if mark.start() not in wildcards:
                advice = (
                    f"a * ends a word of {MIN_PREFIX_LENGTH} or more characters, as in neuro*, "
                    "and in quotes any other * or ? is text"
                )
                corrected = f'{self._text[:start]}"{text}"{self._text[start + len(text) :]}'
                raise self._error(start + mark.start(), "a misplaced wildcard", advice, corrected)

    def _check_beside_syntax(self, words: list[Token]) -> None:
        """In `"a" or b` and `"a" -b`, the bare words would be quietly misread as a term."""
        first, beside = self._at, []
        if first and self._tokens[first - 1].kind in (
            TokenKind.QUOTED,
            TokenKind.LABEL,
            TokenKind.CLOSE,
        ):
            beside.append(words[0])
        if any(
            self._peek(kind, first + len(words))
            for kind in (TokenKind.QUOTED, TokenKind.OPEN, TokenKind.PREFIX)
        ):
            beside.append(words[-1])
        meant = {"or": "OR", "and": "AND", "not": "NOT", "-": "NOT", ",": "OR", ";": "OR"}
        for word in beside:
            if operator := meant.get(word.text.lower()):
                corrected = f"{self._text[: word.start]} {operator} {self._text[word.end :]}"
                advice = "terms are joined by AND, OR or NOT, in capitals"
                raise self._error(word.start, f"{word.text!r} between terms", advice, corrected)


def _name_of(tag: Token) -> str:
    return " ".join(tag.text[1:-1].lower().split())
