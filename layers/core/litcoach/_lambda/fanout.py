"""The state machine's steps: plan, search each source for all the queries, and merge each query.

The watchlist and the sources' results pass from one step to the next through S3, by key. In the
steps' JSON, a query's "place" is its index in the watchlist.
"""

import json
import re
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from litcoach._io.aws.s3 import get_object, put_object
from litcoach._io.settings import env_variable
from litcoach._lambda.direct import merge_and_deliver, payload_size, request_in, wants_for_merge
from litcoach._lambda.invocation import bucket_of
from litcoach._lambda.monitoring import logger, observe_error, observe_scan
from litcoach._model.errors import InvalidRequest, LitcoachError, UpstreamError
from litcoach._model.request import BatchRequest, validate
from litcoach._model.response import Failed, error_response
from litcoach._model.source_result import SourceResult
from litcoach._model.topics import Topic
from litcoach._output.delivery import Channel
from litcoach._output.responses import echo_of_bad, refuse_bad_queries
from litcoach._query.parsing.synonyms import query_text
from litcoach._scan import handover
from litcoach._scan.runtime import Runtime
from litcoach._scan.search import Outcome, search, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import excerpt

Step = Mapping[str, Any]  # the JSON that a step takes or gives

_MAX_STATE_BYTES = 250_000  # Step Functions allows 262,144.
_MIN_RESPONSE_BYTES = 400  # enough for a pointer to S3
_MAX_ATTEMPTS = 4
_DEFAULT_FAN_OUT = 4
_DEFAULT_RETRY_SECONDS = 120


class _StoredRun:
    """The objects in S3 that the steps of one execution share: its watchlist, and its results."""

    def __init__(self, bucket: str, name: str) -> None:
        if not re.fullmatch(r"runs/[0-9a-f]{32}", name):  # A caller must not aim it at the cache.
            raise ValueError("not a run that the Plan step made")
        self._bucket = bucket
        self._name = name
        self.event = json.loads(get_object(bucket, f"{name}/watchlist.json") or "{}")
        self.watchlist = validate(BatchRequest, request_in(self.event), SOURCES)

    @staticmethod
    def create(bucket: str, event: object) -> str:
        """Store a watchlist as the caller gave it, and return the name of its run."""
        name = f"runs/{uuid4().hex}"
        put_object(bucket, f"{name}/watchlist.json", json.dumps(event).encode())
        return name

    def topic(self, index: int) -> Topic:
        """Return the watchlist's query at `index`."""
        return Topic.of(query_text(self.watchlist.queries[index]), self.watchlist)

    def save_result(self, index: int, source: str, outcome: Outcome) -> None:
        """Store what a source found for the query at `index`."""
        packed = handover.pack(outcome, self.watchlist)
        put_object(self._bucket, self._result_key(index, source), packed.encode())

    def load_result(self, index: int, source: str) -> SourceResult | None:
        """Fetch what a source found for the query at `index`, or None if nothing was stored."""
        saved = get_object(self._bucket, self._result_key(index, source))
        if saved is None:
            return None
        try:
            return handover.unpack(saved.decode(), self.topic(index).query, self.watchlist)[source]
        except (UpstreamError, ValueError):
            cause = "its result cannot be read, as after a deploy during the execution"
            return SourceResult.failure(UpstreamError(cause))

    def _result_key(self, index: int, source: str) -> str:
        return f"{self._name}/{index}/{source}.json"


def plan(step: Step, runtime: Runtime) -> Step:
    """Check and store the watchlist, and return a search for each source and an item a query.

    A bad shared field refuses the whole run. A bad query gets its error as its response.
    """
    try:
        runtime = runtime.with_settings()
        watchlist = validate(BatchRequest, request_in(step["watchlist"]), SOURCES)
        refusals = refuse_bad_queries(watchlist)
        items = _items(watchlist, refusals)
        inline_bytes = _bytes_for_each_response(items)
    except LitcoachError as error:
        observe_error("watchlist refused", error)
        return error_response(error, step["watchlist"])
    for index, refusal in refusals.items():
        observe_scan(watchlist.queries[index], refusal, refusal["error"])

    indexes = [index for index in range(len(items)) if index not in refusals]
    searches = []
    for source in sources_of(watchlist):
        searches.append({"source": source.name, "places": indexes, "attempt": 1})
    return {
        "run": _StoredRun.create(bucket_of(runtime), step["watchlist"]),
        "window_from": str(watchlist.window_from),
        "items": items,
        "searches": searches,
        "inline_bytes": inline_bytes,
        "fan_out": int(env_variable("LITCOACH_FAN_OUT") or _DEFAULT_FAN_OUT),
    }


def _items(watchlist: BatchRequest, refusals: Mapping[int, Failed]) -> list[Step]:
    """Return an item for each query: what the merge step needs, or a bad query's response."""
    items: list[Step] = []
    for index, query in enumerate(watchlist.queries):
        if index in refusals:
            items.append({"query": echo_of_bad(query), "response": refusals[index]})
        else:
            items.append({"query": query, "place": index})
    return items


def _bytes_for_each_response(items: list[Step]) -> int:
    """Share out the room in a state, since the output holds every query and its response."""
    share = (_MAX_STATE_BYTES - payload_size(items)) // len(items)
    if share < _MIN_RESPONSE_BYTES:
        raise InvalidRequest("queries: too long for one execution; split them", ["queries"])
    return share


def search_queries(step: Step, runtime: Runtime) -> Step:
    """Ask one source for some queries, and store each result unless an earlier one was better.

    Return the next attempt's search, whose "places" are the queries worth trying again. A
    watchlist's `deadline_seconds` covers all of a source's attempts and the waits between them,
    so each attempt hands on the "seconds_left" for the next.
    """
    source = step["search"]["source"]
    attempt = step["search"]["attempt"]
    indexes = step["search"]["places"]
    run = _StoredRun(bucket_of(runtime), step["run"])
    topics = [run.topic(index)._replace(sources=[source]) for index in indexes]
    seconds_left = step["search"].get("seconds_left", run.watchlist.deadline_seconds)
    options = run.watchlist.model_copy(update={"deadline_seconds": seconds_left})
    started = runtime.clock.monotonic()
    outcomes = search(topics, options, runtime)

    worth_retrying = []
    for index, outcome in zip(indexes, outcomes, strict=True):
        result = outcome.results[source]
        earlier = run.load_result(index, source) if attempt > 1 else None
        if earlier is None or result.quality >= earlier.quality:  # A retry may fare worse.
            run.save_result(index, source, outcome)
        if _is_worth_retrying(result, earlier):
            worth_retrying.append(index)

    first_wait = int(env_variable("LITCOACH_RETRY_SECONDS") or _DEFAULT_RETRY_SECONDS)
    wait_seconds = first_wait * 2 ** (attempt - 1)
    may_retry = attempt < _MAX_ATTEMPTS
    if seconds_left is not None:
        seconds_left -= runtime.clock.monotonic() - started + wait_seconds
        may_retry = may_retry and seconds_left > 0
    to_retry = worth_retrying if may_retry else []

    facts = {"source": source, "attempt": attempt, "again": len(to_retry)}
    logger.info("search finished", extra=facts)
    return {
        "source": source,
        "places": to_retry,
        "attempt": attempt + 1,
        "again": bool(to_retry),
        "wait_seconds": wait_seconds,
        "seconds_left": seconds_left,
    }


def _is_worth_retrying(result: SourceResult, earlier: SourceResult | None) -> bool:
    """Return whether another attempt may give more."""
    if not result.retryable:
        return False
    if earlier is None or result.has_failed or result.expected is None:
        return True
    # A service that twice gives its total and the same shortfall is not just in a bad spell.
    return result.expected != earlier.expected or result.fetched != earlier.fetched


def merge_query(step: Step, runtime: Runtime) -> Step:
    """Merge the sources' stored results for one query, and return the query with its response."""
    bucket = bucket_of(runtime)
    run = _StoredRun(bucket, step["run"])
    index = step["item"]["place"]
    crashes = {ending["source"]: ending.get("crash") for ending in step["outcomes"]}
    results = {}
    for source in sources_of(run.watchlist):
        result = run.load_result(index, source.name)
        results[source.name] = result or _result_of_crash(crashes.get(source.name))

    outcome = Outcome(run.topic(index), results)
    channel = Channel(bucket, payload_size, step["inline_bytes"], gives_url=False)
    for_merge = wants_for_merge(run.event)
    response = merge_and_deliver(outcome, run.watchlist, channel, for_merge=for_merge)
    return {"query": run.watchlist.queries[index], "response": response}


def _result_of_crash(error_name: str | None) -> SourceResult:
    reason = excerpt(error_name or "no result was saved")
    return SourceResult.failure(UpstreamError(f"its function crashed or timed out ({reason})"))
