"""Likely mistakes in a query, each with an error that offers the query corrected.

A `check_` function raises QueryError if it finds its mistake. The others return the error for a
mistake that the parser has found.
"""

import re

from litcoach._query.errors import QueryError, error_at
from litcoach._query.parsing.cursor import TokenCursor
from litcoach._query.parsing.fields import advice_on_tag
from litcoach._query.parsing.tokens import Token, TokenKind, replace_token
from litcoach._query.variants.runs import MIN_PREFIX_LENGTH, wildcards_in

_OPERATORS = (TokenKind.OR, TokenKind.AND, TokenKind.NOT)
_ENDS_AN_OPERAND = (TokenKind.QUOTED, TokenKind.LABEL, TokenKind.CLOSE)
_STARTS_AN_OPERAND = (TokenKind.QUOTED, TokenKind.OPEN, TokenKind.PREFIX)
_OPERATOR_MEANT = {"or": "OR", "and": "AND", "not": "NOT", "-": "NOT", ",": "OR", ";": "OR"}

_LIST_SEPARATOR = re.compile(r"[,;] ")
_SEMICOLON = re.compile("; ")
_QUOTED_OR_LIST_SEPARATOR = re.compile(r'(?P<quoted>"[^"]*")|[,;] ')
_MEANT_AS_WILDCARD = re.compile(r"\*|\?(?=\w)")


def check_no_stray_operator(cursor: TokenCursor, words: list[Token]) -> None:
    """Refuse the bare words at the cursor if the first or last was meant as an operator.

    In `"a" or b` and `"a" -b`, the bare words would be quietly misread as a term.
    """
    suspects = []
    if cursor.kind_at(cursor.index - 1) in _ENDS_AN_OPERAND:
        suspects.append(words[0])
    if cursor.kind_at(cursor.index + len(words)) in _STARTS_AN_OPERAND:
        suspects.append(words[-1])
    for word in suspects:
        if operator := _OPERATOR_MEANT.get(word.text.lower()):
            fault = f"{word.text!r} between terms"
            advice = "terms are joined by AND, OR or NOT, in capitals"
            corrected = replace_token(cursor.text, word, f" {operator} ")
            raise error_at(cursor.text, word.start, fault, advice, corrected)


def check_not_a_list(text: str, start: int, end: int, *, may_have_commas: bool) -> None:
    """Refuse the bare term at `text[start:end]` if it looks like a list, as `a, b` does."""
    separators = _SEMICOLON if may_have_commas else _LIST_SEPARATOR
    separator = separators.search(text, start, end)
    if separator:
        advice = "join terms with OR or AND, or quote the phrase"
        corrected = _QUOTED_OR_LIST_SEPARATOR.sub(lambda match: match["quoted"] or " OR ", text)
        raise error_at(text, separator.start(), "a comma or semicolon", advice, corrected)


def check_wildcards(text: str, start: int, end: int) -> None:
    """Refuse the bare term at `text[start:end]` if it has a * or ? that cannot be a wildcard."""
    term = text[start:end]
    wildcards = set(wildcards_in(term))
    for mark in _MEANT_AS_WILDCARD.finditer(term):
        if mark.start() not in wildcards:
            advice = (
                f"a * ends a word of {MIN_PREFIX_LENGTH} or more characters, as in neuro*, "
                "and in quotes any other * or ? is text"
            )
            corrected = f'{text[:start]}"{term}"{text[end:]}'
            raise error_at(text, start + mark.start(), "a misplaced wildcard", advice, corrected)


def missing_term(cursor: TokenCursor) -> QueryError:
    """Return the error for an operand that should be at the cursor and is not."""
    corrected = ""
    for index in (cursor.index, cursor.index - 1):
        if cursor.kind_at(index) in _OPERATORS:
            corrected = replace_token(cursor.text, cursor.tokens[index], "")
            break
    advice = "AND, OR and NOT need a term on each side, and quotes make them words"
    return error_at(cursor.text, cursor.position, "a term is missing", advice, corrected)


def mixed_operators(cursor: TokenCursor, start: int) -> QueryError:
    """Return the error for `a OR b AND c`, where the OR list runs from `start` to the cursor."""
    text = cursor.text
    end = cursor.tokens[cursor.index - 1].end
    corrected = f"{text[:start]}({text[start:end]}){text[end:]}"
    advice = "tools differ on which comes first, so add brackets"
    return error_at(text, cursor.position, "AND or NOT after OR", advice, corrected)


def or_not(text: str, or_token: Token) -> QueryError:
    """Return the error for `a OR NOT b`."""
    corrected = replace_token(text, or_token, "")
    return error_at(text, or_token.start, "OR NOT", "it would find nearly all", corrected)


def only_exclusions(text: str) -> QueryError:
    """Return the error for a query such as `NOT a`, which does not say what to find."""
    position = max(text.find("NOT"), 0)
    advice = "say what to find before NOT, as in: microglia NOT mouse"
    corrected = re.sub(r"\b(?:AND)?NOT\b", "", text, count=1)
    return error_at(text, position, "only exclusions", advice, corrected)


def unsearched_prefix(text: str, prefix: Token) -> QueryError:
    """Return the error for a prefix such as `doi:`, whose field is not searched."""
    advice = "the prefixes are all:, ti:, abs:, au:, jr: and cat:"
    corrected = replace_token(text, prefix, "")
    return error_at(text, prefix.start, "a field that is not searched", advice, corrected)


def unknown_tag(text: str, tag: Token, name: str) -> QueryError:
    """Return the error for a tag such as `[dp]`, whose name is no field's."""
    corrected = replace_token(text, tag, "")
    return error_at(text, tag.start, "an unknown tag", advice_on_tag(name), corrected)
