"""The state machine's steps: plan, search each source for all the queries, and merge each query.

The watchlist and the sources' results pass from one step to the next through S3, by key.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import uuid4

from litcoach._io.aws.s3 import get_object, put_object
from litcoach._io.settings import env_variable
from litcoach._io.store.shapes import from_json
from litcoach._lambda.invocation import bucket, logger, observe, observe_answer, payload_size
from litcoach._model.errors import InvalidRequest, LitcoachError, UpstreamError
from litcoach._model.request import BatchRequest, validate
from litcoach._model.response import error_response
from litcoach._model.source_result import SourceResult
from litcoach._output.delivery import Channel
from litcoach._query.query import read_query
from litcoach._scan.run import SourceTask
from litcoach._scan.scanner import Scanner, refusals_in, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import excerpt

Step = Mapping[str, Any]

_STATE_BYTES = 250_000  # of 262,144
_POINTER_BYTES = 300
_ATTEMPTS = 4


def plan(step: Step, scanner: Scanner) -> Step:
    """A bad shared field refuses the whole run. A bad query gets its error as its response."""
    try:
        scanner.settings()
        watchlist = validate(BatchRequest, step["watchlist"], SOURCES)
        refusals = refusals_in(watchlist)
        items = [
            {"query": refusals[place].query, "response": refusals[place].result}
            if place in refusals
            else {"query": query, "place": place}
            for place, query in enumerate(watchlist.queries)
        ]
        # The output holds every query and response, so each may take only its share of a state.
        if (share := (_STATE_BYTES - payload_size(items)) // len(items)) < _POINTER_BYTES:
            raise InvalidRequest("queries: too long for one execution; split them", ["queries"])
    except LitcoachError as refusal:
        observe("watchlist refused", "error", error_response(refusal)["error"], {}, {})
        return error_response(refusal)
    for answer in refusals.values():
        observe_answer(answer)
    run = f"runs/{uuid4().hex}"
    put_object(bucket(), f"{run}/watchlist.json", json.dumps(step["watchlist"]).encode())
    places = [place for place in range(len(items)) if place not in refusals]
    return {
        "run": run,
        "items": items,
        "searches": [
            {"source": s.name, "places": places, "attempt": 1} for s in sources_of(watchlist)
        ],
        "inline_bytes": share,
        "fan_out": int(env_variable("LITCOACH_FAN_OUT") or 4),
    }


def search(step: Step, scanner: Scanner) -> Step:
    """Gives the next attempt's search, whose `places` are the queries worth trying again."""
    watchlist, name, attempt = _watchlist(step), step["search"]["source"], step["search"]["attempt"]
    queries = {place: read_query(watchlist.queries[place]) for place in step["search"]["places"]}
    [results] = scanner.run([SourceTask(SOURCES[name], watchlist, list(queries.values()))])
    again = []
    for place, query in queries.items():
        result, earlier = results[query], _load(step, place, name) if attempt > 1 else None
        if earlier is None or _worth(result) >= _worth(earlier):  # a retry may fare worse
            put_object(bucket(), _key(step, f"{place}/{name}"), json.dumps(result).encode())
        if attempt < _ATTEMPTS and _may_mend(result, earlier):
            again.append(place)
    logger.info("search finished", extra={"source": name, "attempt": attempt, "again": len(again)})
    return {
        "source": name,
        "places": again,
        "attempt": attempt + 1,
        "again": bool(again),
        "wait_seconds": int(env_variable("LITCOACH_RETRY_SECONDS") or 120) * 2 ** (attempt - 1),
    }


def merge(step: Step, scanner: Scanner) -> Step:
    watchlist, place = _watchlist(step), step["item"]["place"]
    crashes = {outcome["source"]: outcome.get("crash") for outcome in step["outcomes"]}
    results = {
        source.name: _load(step, place, source.name) or _crashed(crashes.get(source.name))
        for source in sources_of(watchlist)
    }
    channel = Channel(payload_size, step["inline_bytes"], gives_url=False)
    answer = replace(scanner, channel=channel).merged(
        read_query(watchlist.queries[place]), watchlist, results
    )
    observe_answer(answer)
    return {"query": answer.query, "response": answer.result}


def _may_mend(result: SourceResult, earlier: SourceResult | None) -> bool:
    """A service that twice gives its total and the same shortfall is not just in a bad spell."""
    if not result.retryable or earlier is None or result.has_failed or result.expected is None:
        return result.retryable
    return (result.expected, result.fetched) != (earlier.expected, earlier.fetched)


def _worth(result: SourceResult) -> tuple[bool, bool, int]:
    return result.status == "ok", result.status == "partial", len(result.papers)


def _crashed(error: str | None) -> SourceResult:
    cause = f"its function crashed or timed out ({excerpt(error or 'no result was saved')})"
    return SourceResult.failure(UpstreamError(cause))


def _watchlist(step: Step) -> BatchRequest:
    return validate(
        BatchRequest, json.loads(get_object(bucket(), _key(step, "watchlist")) or "{}"), SOURCES
    )


def _load(step: Step, place: int, source: str) -> SourceResult | None:
    saved = get_object(bucket(), _key(step, f"{place}/{source}"))
    return None if saved is None else from_json(SourceResult, json.loads(saved))


def _key(step: Step, name: str) -> str:
    if not re.fullmatch(r"runs/[0-9a-f]{32}", step["run"]):  # a caller must not aim it at the cache
        raise ValueError("not a run that the Plan step made")
    return f"{step['run']}/{name}.json"
