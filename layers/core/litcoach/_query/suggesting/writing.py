"""Writing a tree as a query."""

import re

from litcoach._query.parsing.fields import tag_of
from litcoach._query.tree import And, Field, Node, Not, Term

_PLAIN_WORDS = re.compile(r"\w[\w'’.+*/ -]*")
_MAY_BE_AN_OPERATOR = re.compile(
    r"\b(?:AND|OR|NOT|ANDNOT)\b|(?i:^(?:and|or|not)\b|\b(?:and|or|not)$)"
)


def write(node: Node) -> str:
    """Return a query that is read as this tree."""
    if isinstance(node, Term):
        return _write_term(node)
    if isinstance(node, Not):
        return f"NOT {_write_operand(node.part)}"
    text = _write_operand(node.parts[0])
    for part in node.parts[1:]:
        if isinstance(part, Not):
            text += f" {write(part)}"
        else:
            text += " AND " if isinstance(node, And) else " OR "
            text += _write_operand(part)
    return text


def _write_operand(node: Node) -> str:
    """Write a part of a larger query, with brackets if it is a group."""
    if isinstance(node, Term | Not):
        return write(node)
    return f"({write(node)})"


def _write_term(term: Term) -> str:
    text = term.text
    if term.field is Field.CATEGORY:
        return f"cat:{text}"
    if term.is_keyword_list and term.field is Field.TEXT:
        return text  # It was typed without quotes, and they would make it a phrase.
    is_plain = _PLAIN_WORDS.fullmatch(text) and not _MAY_BE_AN_OPERATOR.search(text)
    would_be_a_list = term.field is Field.TEXT and term.as_bare_words().is_keyword_list
    if term.is_quoted or not is_plain or would_be_a_list:
        text = f'"{text}"'
    if term.field is Field.TEXT:
        return text
    return f"{text}[{tag_of(term.field)}]"
