"""Reading a watchlist: one query a line."""

import re
from collections.abc import Iterable

from litcoach._model.errors import InvalidRequest
from litcoach._model.request import MAX_QUERIES
from litcoach._query.errors import QueryError
from litcoach._query.query import read_query
from litcoach._text.plain import excerpt

_CLOSING_QUOTES = {'"': '"', "“": "”"}
_QUOTE_OR_COMMENT = re.compile(r'["“]|(?:^|\s)#')  # "C#" and "F#" are not comments


def read_watchlist(text: str) -> list[str]:
    lines = (_without_comment(line.lstrip("\ufeff")).strip() for line in text.split("\n"))
    return check_queries([(f"line {number}", line) for number, line in enumerate(lines, 1) if line])


def _without_comment(line: str) -> str:
    """Cut a line at its comment. A "#" between a pair of quotes does not start one."""
    # Looking ahead for the partner of every unclosed quote would take quadratic time.
    last_closing = {opening: line.rfind(closing) for opening, closing in _CLOSING_QUOTES.items()}
    end_of_quote = 0
    for match in _QUOTE_OR_COMMENT.finditer(line):
        mark, position = match[0], match.start()
        if position < end_of_quote:
            continue
        if mark.endswith("#"):
            return line[:position]
        if position < last_closing[mark]:
            end_of_quote = line.index(_CLOSING_QUOTES[mark], position + 1) + 1
    return line


def check_queries(queries: Iterable[tuple[str, str]], field: str = "query") -> list[str]:
    """Each comes with its place. Raises InvalidRequest, naming every bad one."""
    listed = list(queries)
    if not 1 <= len(listed) <= MAX_QUERIES:
        count = f"a watchlist holds 1 to {MAX_QUERIES} queries, and this has {len(listed)}"
        raise InvalidRequest(count, [field])
    faults, advice_given = [], set()
    for place, query in listed:
        try:
            read_query(query)
        except QueryError as error:
            advice = "" if error.advice in advice_given else error.advice
            advice_given.add(error.advice)
            told = "; ".join(filter(None, (error.fault, advice, error.suggestion)))
            faults.append(f"{place} ({excerpt(query, 40)}): {told}")
    if faults:
        raise InvalidRequest("\n".join(faults), [field])
    return [query for _, query in listed]
