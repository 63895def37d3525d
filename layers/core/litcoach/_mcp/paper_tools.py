"""find_papers and get_papers: a thin layer above the scan, within a client's limits."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeGuard

from litcoach._mcp.replies import Cursor, ToolReply, page_of, records_reply
from litcoach._mcp.search_cache import SearchCache
from litcoach._mcp.tools import MAX_IDS, with_categories, with_lists
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import BatchRequest, validate
from litcoach._model.shorthand import expand_shorthand
from litcoach._model.topics import Topic
from litcoach._model.watchlist import check_queries
from litcoach._output.digest import digest_of
from litcoach._scan.merge import merge
from litcoach._scan.runtime import Runtime
from litcoach._scan.search import search
from litcoach._sources.registry import SOURCES

# Clients wait about 60 s, and we promise 50. The rest is for merging, on cores that may be busy.
_MAX_SECONDS = 44
_CURSOR = re.compile(r"(?P<token>\w+)-(?P<paper>[0-9]{1,9})-(?P<warning>[0-9]{1,9})")


def find_papers(arguments: Mapping[str, Any], runtime: Runtime, cache: SearchCache) -> ToolReply:
    """Search for some queries and return the first page, or return the page at a cursor.

    Raises LitcoachError for bad arguments, or if no search could be made.
    """
    given = with_lists(arguments)
    if "cursor" in given:
        return _page_at(given["cursor"], cache)

    fields = expand_shorthand(with_categories(given), runtime.clock.today(), ["queries", "cursor"])
    watchlist = validate(BatchRequest, fields, SOURCES)
    labelled = [(f"query {number}", query) for number, query in enumerate(watchlist.queries, 1)]
    queries = check_queries(labelled, "queries")

    topics = [Topic.of(query, watchlist) for query in queries]
    outcomes = search(topics, watchlist, replace(runtime, seconds=_MAX_SECONDS))
    digest = digest_of([merge(outcome, watchlist) for outcome in outcomes], watchlist)
    if digest.error:
        error = digest.error
        raise LitcoachError(error["code"], error["message"], retryable=digest.retryable)
    token = cache.put(digest, shows_details=watchlist.details)
    return page_of(digest, Cursor(token))


def get_papers(arguments: Mapping[str, Any], cache: SearchCache) -> ToolReply:
    """Return the whole records of papers that find_papers listed. Bad ids raise LitcoachError."""
    ids = with_lists(arguments).get("ids")
    if not _is_list_of_strings(ids) or len(ids) > MAX_IDS:
        raise InvalidRequest(f"ids: must be a list of 1 to {MAX_IDS} ids from find_papers", ["ids"])
    return records_reply(list(dict.fromkeys(ids)), cache.records(set(ids)))


def _page_at(cursor: object, cache: SearchCache) -> ToolReply:
    match = _CURSOR.fullmatch(str(cursor))
    if match:
        digest = cache.get(match["token"])
        if digest:
            start = Cursor(match["token"], int(match["paper"]), int(match["warning"]))
            return page_of(digest, start)
    advice = "search again, by calling find_papers with the queries and no cursor"
    raise InvalidRequest(f"cursor: it has expired, or is not one of ours; {advice}", ["cursor"])


def _is_list_of_strings(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
