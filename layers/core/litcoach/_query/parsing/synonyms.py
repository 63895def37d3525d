"""A query that is a list of synonyms. Each is one term, and nothing in it is syntax.

Inside litcoach such a query is the list's JSON, so that every query is a text, and two that differ
have different texts. Flags and URLs, which have no lists, give it in that form too. The grammar
refuses every query that starts with `["`, so none can be mistaken for a list. A request in JSON has
lists of its own, so there a string is always read by the grammar.
"""

import json
import re
from collections.abc import Sequence

from litcoach._query.errors import QueryError
from litcoach._query.parsing.grammar import MAX_CHARACTERS, check_characters, check_terms
from litcoach._query.parsing.tokens import is_readable
from litcoach._query.tree import Node, Or, Term

_START_OF_LIST = re.compile(r'\s*\[\s*"')
_QUOTED_ITEM = re.compile(r""" "(?:[^"\\]|\\.)*+" | '[^']*+' """, re.VERBOSE)
_LIKE_A_LIST = re.compile(
    rf"\[ (?: \s*+ (?:{_QUOTED_ITEM.pattern}) \s*+ ,? )++ \s*+ \]", re.VERBOSE
)
_MAX_JSON_CHARACTERS = 13 * MAX_CHARACTERS  # JSON may take twelve characters to escape one.


def query_text(query: object) -> str:
    """Return the text of a query that is a string or a list. Raise QueryError for a bad list."""
    if isinstance(query, str):
        return query
    if not isinstance(query, list | tuple):
        raise QueryError("must be a string, or a list of synonyms", "")
    any_synonym(query)  # This comes first, as the JSON of [18] would be a valid query.
    return json.dumps(query, ensure_ascii=False)


def quotable(query: object) -> str:
    """Return whatever was given as a query, however bad, as a text for an error to quote."""
    if isinstance(query, str):
        return query
    return json.dumps(query, ensure_ascii=False, default=repr)


def synonyms_in(text: str) -> list[object] | None:
    """Return the items, not yet checked, of a query that is a list, and None for any other."""
    if len(text) > _MAX_JSON_CHARACTERS or not _START_OF_LIST.match(text):
        return None
    try:
        return list(json.loads(text, strict=False))
    except (RecursionError, ValueError):
        return None


def as_given(text: str) -> str | list[object]:
    """Return a query as a request gives it, from a place that has only strings, such as a flag."""
    return synonyms_in(text) or text


def synonyms_meant(text: str) -> list[str] | None:
    """Return the items of a text that looks like a list in JSON or Python, or None for any other.

    There are none if some item is not in quotes.
    """
    text = text.strip()
    if not _LIKE_A_LIST.fullmatch(text):
        is_broken_list = _START_OF_LIST.match(text) and text.endswith("]") and "[" not in text[1:]
        return [] if is_broken_list else None
    return [quoted[1:-1].replace("\\", "") for quoted in _QUOTED_ITEM.findall(text)]


def any_synonym(synonyms: Sequence[object]) -> Node:
    """Return the tree that any one of the synonyms satisfies. Raise QueryError for a bad one."""
    if not synonyms:
        raise QueryError("is an empty list", 'give synonyms, such as ["CRISPR", "base editing"]')
    check_terms(len(synonyms))
    check_characters(sum(len(synonym) for synonym in synonyms if isinstance(synonym, str)))
    terms = [_term(number, synonym) for number, synonym in enumerate(synonyms, 1)]
    if len(terms) == 1:
        return terms[0]
    return Or(tuple(terms))


def _term(number: int, synonym: object) -> Term:
    """Return a synonym as a term, spelled just as it was given. `number` counts from 1."""
    if not isinstance(synonym, str):
        raise QueryError(f"synonym {number} is not a string", "put it in quotes")
    if not synonym.strip():
        raise QueryError(f"synonym {number} is blank", "leave it out")
    if not is_readable(synonym):
        fault = f"synonym {number} holds a control or undecodable character"
        raise QueryError(fault, "retype it as UTF-8 text")
    term = Term(synonym)
    if not term.pieces:
        raise QueryError(f"synonym {number} has no letter or digit", "leave it out")
    return term
