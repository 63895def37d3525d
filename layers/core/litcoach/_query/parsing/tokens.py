"""Cutting a query into tokens. Whatever is not plainly syntax is text."""

import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

from litcoach._query.errors import QueryError, error_at
from litcoach._query.parsing.fields import PREFIXES, UNSEARCHED_PREFIXES


class TokenKind(Enum):
    """Each is a group of _TOKEN."""

    QUOTED = auto()
    LABEL = auto()
    SQUARE = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    PREFIX = auto()
    OPEN = auto()
    CLOSE = auto()
    TEXT = auto()


class Token(NamedTuple):
    """A stretch of the query."""

    kind: TokenKind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


_DOUBLE_QUOTES = re.compile("[“”„‟«»＂]")
# A single quote is also an apostrophe, so it counts only around a whole term of an OR list.
_SINGLE_QUOTED = re.compile(
    r"""(?: ^ | (?<=[(|]) | (?<=[(|][ ]) | (?<=[ ]OR[ ]) | (?<=[ ]or[ ]) )
        ['‘] ([^"]+?) ['’]
        (?= [ ]?[)|] | [ ]OR[ ] | [ ]or[ ] | $ )""",
    re.VERBOSE,
)
_TOKEN = re.compile(
    rf"""  (?P<QUOTED> "[^"]*" )
         | (?P<LABEL>  \[ (?i:[a-z][a-z /:~0-9-]+) \]       # a tag, or a term: [tiab], [gut flora]
                       (?: (?![\w-]) | (?=(?:AND|NOT)\b) ) )
         | (?P<SQUARE> \[ (?: (?!\bOR\b) [^][()"|] | \([\w+-]*\) )+ \] )   # [18F], [poly(A) tail]
         | (?P<OR>     \|\|? | (?<![^ ")]) OR (?![^ "(]) )
         | (?P<NOT>    (?<![^ "()\]]) (?:AND)?NOT (?![^ "()\[]) )
         | (?P<AND>    && | (?<![^ "()\]]) AND (?![^ "()\[]) )
         | (?P<PREFIX> (?<![^ "(|]) (?i:{"|".join((*PREFIXES, *UNSEARCHED_PREFIXES))}): )
         | (?P<OPEN>   \( )
         | (?P<CLOSE>  \) )
         | (?P<TEXT>   \w+ | \S )""",
    re.VERBOSE,
)
_LOWER_CASE_OPERATORS = {
    "or": TokenKind.OR,
    "and": TokenKind.AND,
    "not": TokenKind.NOT,
    "andnot": TokenKind.NOT,
}


def normalised(query: str) -> str:
    """One line, with one kind of quote."""
    text = " ".join(query.split())
    if any(unicodedata.category(c) in ("Cc", "Cs") or c == "\ufffd" for c in text):
        raise QueryError("holds a control or undecodable character", "retype it as UTF-8 text")
    text = _DOUBLE_QUOTES.sub('"', text)
    if '"' not in text:
        text = _SINGLE_QUOTED.sub(r'"\1"', text)
    if text.count('"') % 2:
        raise error_at(
            text, text.rindex('"'), "an unclosed quote", "quotes come in pairs", f'{text}"'
        )
    return text


def tokenise(text: str) -> list[Token]:
    tokens = [Token(TokenKind[m.lastgroup or ""], m[0], m.start()) for m in _TOKEN.finditer(text)]
    for first, last in _lower_case_operators(tokens):
        for place in range(first, last):
            token = tokens[place]
            tokens[place] = token._replace(
                kind=_LOWER_CASE_OPERATORS.get(token.text.lower(), token.kind)
            )
    return tokens


def _lower_case_operators(tokens: list[Token]) -> list[tuple[int, int]]:
    """`fight or flight` is a term, and `"fight" or "flight"` is two."""
    # One letter a token, so that a regular expression can see the pattern.
    shapes = {
        TokenKind.QUOTED: "T",
        TokenKind.LABEL: "T",
        TokenKind.OPEN: "(",
        TokenKind.CLOSE: ")",
    }
    outline = "".join(
        "o" if token.text.lower() in _LOWER_CASE_OPERATORS else shapes.get(token.kind, "-")
        for token in tokens
    )
    return [match.span(1) for match in re.finditer(r"T\)*+(oo?)(?=\(*+T)", outline)]
