"""find_papers and get_papers: a thin layer above the scan, within a client's limits."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from litcoach._mcp.replies import Cursor, ToolReply, page_of, records_of
from litcoach._mcp.search_cache import SearchCache
from litcoach._mcp.tools import MAX_IDS, with_categories, with_lists
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import BatchRequest, validate
from litcoach._model.shorthand import expand_shorthand
from litcoach._model.watchlist import check_queries
from litcoach._scan.digest import digest_of
from litcoach._scan.scanner import Scanner
from litcoach._sources.registry import SOURCES

# Clients wait about 60 s, and we promise 50. The rest is for merging, on cores that may be busy.
_SECONDS = 44


def find_papers(arguments: Mapping[str, Any], scanner: Scanner, shelf: SearchCache) -> ToolReply:
    """Raises LitcoachError."""
    given = with_lists(arguments)
    if "cursor" in given:
        return _next_page(given["cursor"], shelf)
    fields = expand_shorthand(with_categories(given), scanner.clock.today())
    watchlist = validate(BatchRequest, fields, SOURCES)
    if not all(isinstance(query, str) for query in watchlist.queries):
        raise InvalidRequest("queries: each must be a string", ["queries"])
    queries = check_queries(
        ((f"query {n}", q) for n, q in enumerate(watchlist.queries, 1)), "queries"
    )
    options = watchlist.model_copy(update={"format": "json", "max_inline_bytes": None})
    answers = replace(scanner, seconds=_SECONDS).answer_each(queries, options)
    digest = digest_of(answers, options)
    if not options.details:
        digest = digest.without_details()
    if digest.error:
        raise LitcoachError(digest.error["code"], digest.error["message"])
    return page_of(digest, Cursor(shelf.put(digest)))


def get_papers(arguments: Mapping[str, Any], shelf: SearchCache) -> ToolReply:
    """Raises LitcoachError."""
    ids = with_lists(arguments).get("ids")
    if not (isinstance(ids, list) and len(ids) <= MAX_IDS and all(isinstance(i, str) for i in ids)):
        raise InvalidRequest(f"ids: must be a list of 1 to {MAX_IDS} ids from find_papers", ["ids"])
    return records_of(list(dict.fromkeys(ids)), shelf.papers(set(ids)))


def _next_page(cursor: object, shelf: SearchCache) -> ToolReply:
    parts = re.fullmatch(r"(\w+)-([0-9]{1,9})-([0-9]{1,9})", str(cursor))
    if not parts or not (digest := shelf.get(parts[1])):
        advice = "search again, by calling find_papers with the queries and no cursor"
        raise InvalidRequest(f"cursor: it has expired, or is not one of ours; {advice}", ["cursor"])
    return page_of(digest, Cursor(parts[1], int(parts[2]), int(parts[3])))
