"""Correcting all of a query's faults at once, by parsing it again after each correction."""

from collections.abc import Sequence
from typing import NamedTuple

from litcoach._query.errors import QueryError
from litcoach._query.parsing.fields import TAGS
from litcoach._query.parsing.grammar import MAX_CHARACTERS, parse
from litcoach._query.parsing.synonyms import synonyms_meant
from litcoach._query.parsing.tokens import TokenKind, on_one_line, tokenise
from litcoach._query.suggesting.foreign import translate, without_gaps
from litcoach._query.suggesting.notes import has_line_numbers
from litcoach._query.suggesting.suggestion import Suggestion
from litcoach._query.suggesting.writing import write
from litcoach._query.tree import Node, Or, Term
from litcoach._text.plain import excerpt

_MAX_CORRECTIONS = 250  # enough for a fault in every term
_MAX_OTHER_FAULTS_NAMED = 8
_MAX_FOREIGN_NAMED = 3

_OPERATORS = (TokenKind.OR, TokenKind.AND, TokenKind.NOT)


class Runnable(NamedTuple):
    """A query's text that is known to parse, and its tree."""

    text: str
    tree: Node


class Mended(NamedTuple):
    """What was wrong with a query, and the query without it all, if its meaning could be kept."""

    query: Runnable | None
    faults: dict[str, str]  # the advice on each fault, by the fault in brief
    foreign: list[str]  # the parts that are in another tool's syntax


def mend(text: str, *, the_other_way: bool = False) -> Mended:
    """Correct each fault of a query, and rewrite or leave out its dates and foreign syntax.

    Where a fault has two readings, the likelier is taken, unless `the_other_way` is asked for.
    """
    faults: dict[str, str] = {}
    text, foreign, dates, keeps_meaning = translate(on_one_line(text))
    if dates:
        faults["a date"] = "dates belong in the window"

    for _ in range(_MAX_CORRECTIONS):
        try:
            tree = parse(text)
        except QueryError as error:
            faults[error.brief] = error.advice
            if error.correction is None:
                break
            text = error.correction.text
            if the_other_way and error.correction.other_reading:
                text = error.correction.other_reading
            keeps_meaning = keeps_meaning and error.correction.keeps_meaning
        else:
            return Mended(_finish(text, tree) if keeps_meaning else None, faults, foreign)
    return Mended(None, faults, foreign)


def _finish(text: str, tree: Node) -> Runnable | None:
    """Return a corrected query without the clauses that must go, if they can."""
    kept = without_gaps(tree)
    if kept is tree:
        return Runnable(" ".join(text.split()), tree)
    return runnable(kept) if kept else None


def runnable(tree: Node) -> Runnable | None:
    """Write a tree as a query. Return None if that would be refused, as for being too long."""
    text = write(tree)
    try:
        return Runnable(text, parse(text))
    except QueryError:
        return None


def as_one_query(synonyms: Sequence[str]) -> Runnable | None:
    """Join a list's synonyms with OR. One that holds syntax is read as a query of its own."""
    parts: list[Node] = []
    for synonym in synonyms:
        if synonym.startswith("NOT "):
            return None  # It may be meant for all the others, or for the one before it.
        meant = mend(synonym).query if holds_syntax(synonym) else None
        if meant is None:
            parts.append(Term(" ".join(synonym.replace('"', " ").split()), is_quoted=True))
        elif isinstance(meant.tree, Or):
            parts += meant.tree.parts
        else:
            parts.append(meant.tree)
    if len(parts) > 1:
        return runnable(Or(tuple(parts)))
    return runnable(parts[0]) if parts else None


def holds_syntax(synonym: str) -> bool:
    """Return whether a synonym has an operator in capitals between its words, or a field."""
    tokens = tokenise(on_one_line(synonym))
    for index, token in enumerate(tokens):
        is_inside = 0 < index < len(tokens) - 1
        is_operator = token.kind in _OPERATORS and token.text.isupper() and is_inside
        is_tag = token.kind is TokenKind.LABEL and token.tag_name in TAGS and index > 0
        if is_operator or is_tag or token.kind is TokenKind.PREFIX:
            return True
    return False


def describe_foreign(parts: list[str]) -> str:
    """Say that these parts of a query are not litcoach's syntax."""
    named = [excerpt(part) for part in dict.fromkeys(parts)]
    shown = ", ".join(named[:_MAX_FOREIGN_NAMED])
    if len(named) > _MAX_FOREIGN_NAMED:
        shown += " and more"
    return f"another tool's syntax is searched as text here: {shown}"


def with_suggestion(text: str, error: QueryError) -> QueryError:
    """Return a query's first error, with its other faults and the query that has none of them."""
    if len(text) > MAX_CHARACTERS:
        return error
    synonyms = synonyms_meant(text)
    if synonyms is not None:
        return _for_list_in_a_string(synonyms)

    mended = mend(text)
    others = []
    for fault, advice in mended.faults.items():
        if fault != error.brief:
            others.append(fault if advice == error.advice else f"{fault} ({advice})")
    if len(others) > _MAX_OTHER_FAULTS_NAMED:
        count = len(others) - _MAX_OTHER_FAULTS_NAMED
        others[_MAX_OTHER_FAULTS_NAMED:] = [f"{count} more"]

    suggestions = []
    if mended.query and not has_line_numbers(text):
        reasons = list(dict.fromkeys(mended.faults.values()))
        if mended.foreign:
            reasons.append(describe_foreign(mended.foreign))
        readings = filter(None, (mended.query, mend(text, the_other_way=True).query))
        for query in dict.fromkeys(reading.text for reading in readings):
            suggestions.append(Suggestion(query, "; ".join(reasons) or error.advice))
    return QueryError(error.fault, error.advice, other_faults=others, suggestions=suggestions)


def _for_list_in_a_string(synonyms: list[str]) -> QueryError:
    """Return the error for a string that holds a list, with its synonyms joined by OR."""
    advice = 'send a list as JSON, such as ["CRISPR", "base editing"], or join its terms with OR'
    query = as_one_query(synonyms)
    suggestions = [Suggestion(query.text, advice)] if query else []
    return QueryError("is a list written as a string", advice, suggestions=suggestions)
