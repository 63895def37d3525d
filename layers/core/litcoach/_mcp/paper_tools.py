"""find_papers and get_papers: a thin layer above the scan, within a client's limits."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from litcoach._api.answers import digest_for
from litcoach._io.store.cache import HOUR
from litcoach._mcp.replies import Cursor, ToolReply, fills_a_page, page_of, records_reply
from litcoach._mcp.search_cache import SearchCache
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import BatchRequest, validate
from litcoach._model.shorthand import expand_shorthand
from litcoach._output.responses import response_to_ids
from litcoach._scan.lookup import Answer, look_up, read_ids
from litcoach._scan.runtime import Runtime
from litcoach._sources.registry import SOURCES

# Clients wait about 60 s, and we promise 50. The rest is for merging, on cores that may be busy.
_MAX_SECONDS = 44
_SECONDS_TO_STAY_FRESH = HOUR  # as long as a record that is looked up stays in the cache
_IDS_FOR_A_PAGE = 12
_CURSOR = re.compile(r"(?P<token>\w+)-(?P<paper>[0-9]{1,9})-(?P<warning>[0-9]{1,9})")


def find_papers(arguments: Mapping[str, Any], runtime: Runtime, cache: SearchCache) -> ToolReply:
    """Search for some queries and return the first page, or return the page at a cursor.

    Raises LitcoachError for bad arguments, or if no search could be made.
    """
    if "cursor" in arguments:
        return _page_at(arguments["cursor"], cache)

    fields = expand_shorthand(arguments, runtime.clock.today(), ["queries", "cursor"])
    watchlist = validate(BatchRequest, fields, SOURCES)
    digest = digest_for(watchlist, replace(runtime, seconds=_MAX_SECONDS))
    if digest.error:
        error = digest.error
        raise LitcoachError(error["code"], error["message"], retryable=digest.retryable)
    token = cache.put(digest, runtime.clock.now())
    return page_of(digest, Cursor(token))


def get_papers(arguments: Mapping[str, Any], runtime: Runtime, cache: SearchCache) -> ToolReply:
    """Return as many of some papers' records as fit. Bad ids raise LitcoachError."""
    ids = read_ids(arguments.get("ids"))
    held = cache.recent_records(runtime.clock.now() - _SECONDS_TO_STAY_FRESH)
    answers: dict[str, Answer] = {}
    asked: dict[str, str | None] = {}
    waiting = list(ids)
    with runtime.session(_MAX_SECONDS) as session:
        while True:  # Only as many are fetched as it takes to fill the page.
            count = max(len(asked), _IDS_FOR_A_PAGE)
            asked |= {written: ids[written] for written in waiting[:count]}
            del waiting[:count]
            new = [each for each in asked.values() if each and each not in held]
            answers |= look_up([each for each in new if each not in answers], session)
            response = response_to_ids(asked, answers, held)
            if not waiting or fills_a_page(response["records"]):
                return records_reply(response, waiting)


def _page_at(cursor: object, cache: SearchCache) -> ToolReply:
    match = _CURSOR.fullmatch(str(cursor))
    if match:
        digest = cache.get(match["token"])
        if digest:
            start = Cursor(match["token"], int(match["paper"]), int(match["warning"]))
            return page_of(digest, start)
    advice = "search again, by calling find_papers with the queries and no cursor"
    raise InvalidRequest(f"cursor: it has expired, or is not one of ours; {advice}", ["cursor"])
