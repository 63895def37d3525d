"""Cutting a query into tokens. Whatever is not plainly syntax is text."""

import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

from litcoach._query.errors import Correction, QueryError, error_at
from litcoach._query.parsing.fields import PREFIXES, TAGS, UNSEARCHED_PREFIXES
from litcoach._text.plain import UNDECODABLE

# What ends a term, and so what a quoted phrase is unlikely to run across.
_END_OF_TERM = re.compile(r" (?:OR|AND|NOT|ANDNOT|\|) |\)+(?= |$)|\[|$")
_START_OF_TERM = re.compile(r"(?:^| (?:OR|AND|NOT|ANDNOT|\|) )\(*")


class TokenKind(Enum):
    """What a token is. Each kind is a named group of _TOKEN, which has examples."""

    QUOTED = auto()
    LABEL = auto()  # These are words in square brackets, which may be a tag or a term.
    SQUARE = auto()  # This is anything else in square brackets, which is never a tag.
    OR = auto()
    AND = auto()
    NOT = auto()
    PREFIX = auto()
    OPEN = auto()
    CLOSE = auto()
    TEXT = auto()


class Token(NamedTuple):
    """A stretch of the query, and the position of its first character."""

    kind: TokenKind
    text: str
    start: int

    @property
    def end(self) -> int:
        """Return the position just after the token."""
        return self.start + len(self.text)

    @property
    def tag_name(self) -> str:
        """Return a label's text as TAGS would have it: "mesh terms" for `[MeSH Terms]`."""
        return " ".join(self.text[1:-1].lower().split())


_DOUBLE_QUOTES = re.compile("[“”„‟«»＂]")
# A single quote is also an apostrophe, so it counts only around a whole term of an OR list.
_SINGLE_QUOTED = re.compile(
    r"""(?: ^ | (?<=[(|]) | (?<=[(|][ ]) | (?<=[ ]OR[ ]) | (?<=[ ]or[ ]) )
        ['‘]
        (?: (?P<term> .+? ) ['’] (?= [ ]?[)|] | [ ]OR[ ] | [ ]or[ ] | $ )
          | .* )  # If this quote is never closed, no later one is: taking the rest saves trying.
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(
    rf"""  (?P<QUOTED> "[^"]*" )
         | (?P<LABEL>  \[ (?i:[a-z][a-z /:~0-9-]+|1au) \]   # a tag, or a term: [tiab], [gut flora]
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
# A query's shape has one character a token, so that a regular expression can see a pattern in it.
# Besides these, "T" is a known tag, "o" is a word such as "or", and "-" is any other text.
_SHAPES = {
    TokenKind.QUOTED: "Q",
    TokenKind.LABEL: "L",
    TokenKind.PREFIX: "P",
    TokenKind.OPEN: "(",
    TokenKind.CLOSE: ")",
    TokenKind.OR: "O",
    TokenKind.AND: "O",
    TokenKind.NOT: "O",
}
_OPERATORS_BETWEEN_TERMS = (
    re.compile(r"[QLT]\)*+(?P<operators>[oO]{1,2})(?=\(*+[QLT])"),  # "a" or [b c]
    re.compile(r"[QT]\)*+(?P<operators>oo?)(?=\(*+(?:-[-o]*+T|P))"),  # a[ti] or b c[ti]
    re.compile(r"P-++\)*+(?P<operators>oo?)(?=\(*+P)"),  # ti:a or ti:b
)


def normalised(query: str) -> str:
    """Return the query on one line, with one kind of quote.

    Raise QueryError if it has a character that cannot be shown, or an unclosed quote.
    """
    text = on_one_line(query)
    if not is_readable(text):
        raise QueryError("holds a control or undecodable character", "retype it as UTF-8 text")
    if '"' not in text:
        text = _SINGLE_QUOTED.sub(_in_double_quotes, text)
    if text.count('"') % 2 == 1:
        lone, corrected = _with_missing_quote(text)
        raise error_at(
            text, lone, "an unclosed quote", "quotes come in pairs", Correction(corrected)
        )
    return text


def on_one_line(query: str) -> str:
    """Return the query with single spaces, and with straight double quotes."""
    return _DOUBLE_QUOTES.sub('"', " ".join(query.split()))


def _in_double_quotes(match: re.Match[str]) -> str:
    """Return a single-quoted term in double quotes. What was never closed stays as it is."""
    if match["term"] is None:
        return match[0]
    return f'"{match["term"]}"'


def is_readable(text: str) -> bool:
    """Return whether a text has no control but white space, no lone surrogate and no bad byte."""
    for character in "".join(text.split()):
        if unicodedata.category(character) in ("Cc", "Cs") or character == UNDECODABLE:
            return False
    return True


def tokenise(text: str) -> list[Token]:
    """Cut a normalised query into tokens. Spaces between them are dropped."""
    tokens = []
    for match in _TOKEN.finditer(text):
        kind = TokenKind[match.lastgroup or ""]
        tokens.append(Token(kind, match[0], match.start()))
    for index in _operators_in_any_case(tokens):
        token = tokens[index]
        tokens[index] = token._replace(kind=_LOWER_CASE_OPERATORS[token.text.lower()])
    return tokens


def _operators_in_any_case(tokens: list[Token]) -> list[int]:
    """Return the indexes of the words that can only be operators, even in lower case.

    `fight or flight` is a term, and `"fight" or "flight"` is two.
    """
    shape = "".join(_shape_of(token) for token in tokens)
    indexes = []
    for pattern in _OPERATORS_BETWEEN_TERMS:
        for match in pattern.finditer(shape):
            indexes += [index for index in range(*match.span("operators")) if shape[index] == "o"]
    return indexes


def _shape_of(token: Token) -> str:
    if token.kind is TokenKind.TEXT and token.text.lower() in _LOWER_CASE_OPERATORS:
        return "o"
    if token.kind is TokenKind.LABEL and token.tag_name in TAGS:
        return "T"
    return _SHAPES.get(token.kind, "-")


def replace_token(text: str, token: Token, replacement: str) -> str:
    """Return the query's text with something else where the token stands."""
    return text[: token.start] + replacement + text[token.end :]


def _with_missing_quote(text: str) -> tuple[int, str]:
    """Return where the quote without a partner stands, and the text with that partner added.

    In `"gene drive OR "base editing"`, it is the first one, and its phrase ends before the OR.
    """
    quotes = [index for index, character in enumerate(text) if character == '"']
    lone = quotes[-1]
    for opening, closing in zip(quotes[::2], quotes[1::2], strict=False):
        if not _opens(text, opening) or _opens(text, closing):
            lone = opening
            break

    if _opens(text, lone):
        end = _END_OF_TERM.search(text, lone)
        position = end.start() if end else len(text)
    else:
        position = max(start.end() for start in _START_OF_TERM.finditer(text, 0, lone))
    return lone, f'{text[:position]}"{text[position:]}'


def _opens(text: str, position: int) -> bool:
    """Return whether the quote at a position looks as if it starts a phrase."""
    return position == 0 or text[position - 1] in " (:|"
