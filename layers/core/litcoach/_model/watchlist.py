"""Reading a watchlist: one query a line."""

import re
from collections.abc import Iterable
from dataclasses import replace

from litcoach._model.errors import InvalidRequest
from litcoach._model.request import MAX_QUERIES
from litcoach._query.errors import QueryError
from litcoach._query.parsing.synonyms import query_text, quotable
from litcoach._query.query import read_query
from litcoach._text.plain import excerpt

_MAX_QUOTED_CHARACTERS = 40
_CLOSING_QUOTES = {'"': '"', "“": "”"}
_QUOTE_OR_COMMENT = re.compile(r'["“]|(?:^|\s)#')  # "C#" and "F#" are not comments


def read_watchlist(text: str) -> list[str]:
    """Return a watchlist's queries, without comments and blank lines. Raises InvalidRequest."""
    queries = []
    for number, line in enumerate(text.split("\n"), 1):
        # Files that were joined together may each have brought a BOM.
        query = without_comment(line.lstrip("\ufeff")).strip()
        if query:
            queries.append((f"line {number}", query))
    return check_queries(queries)


def without_comment(line: str) -> str:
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


def check_queries(queries: Iterable[tuple[str, object]], field: str = "query") -> list[str]:
    """Check that there are not too many queries and that each parses, and return their texts.

    Each comes after a label, such as "line 3". Raises InvalidRequest for `field`, naming every bad
    query by its label.
    """
    labelled = list(queries)
    if not 1 <= len(labelled) <= MAX_QUERIES:
        message = f"a watchlist holds 1 to {MAX_QUERIES} queries, and this has {len(labelled)}"
        raise InvalidRequest(message, [field])

    texts = []
    faults = []
    suggestions = []
    advice_given = set()
    for label, query in labelled:
        try:
            texts.append(read_query(query_text(query)).text)
        except QueryError as error:
            # The same advice is given only once, however many queries need it.
            message = error.message(with_advice=error.advice not in advice_given)
            advice_given.add(error.advice)
            quoted = excerpt(quotable(query), _MAX_QUOTED_CHARACTERS)
            faults.append(f"{label} ({quoted}): {message}")
            for suggestion in error.suggestions:
                suggestions.append(replace(suggestion, reason=f"{label}: {suggestion.reason}"))
    if faults:
        raise InvalidRequest("\n".join(faults), [field], suggestions)
    return texts
