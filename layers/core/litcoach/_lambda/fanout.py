"""The state machine's steps. Records pass from one to the next through S3, by key."""

import json
import re
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._io.aws.clients import get_object, put_object
from litcoach._io.settings import Settings, variable
from litcoach._lambda.invocation import logger, observe, open_session, payload_size
from litcoach._model.errors import Refusal, UpstreamError
from litcoach._model.reading import check_size
from litcoach._model.request import Request, Watchlist, validate
from litcoach._model.response import refused
from litcoach._model.result import Harvest
from litcoach._output.delivery import Channel, deliver
from litcoach._scan.merge import merge
from litcoach._scan.run import harvest_all, prefetch
from litcoach._scan.scanner import Answer
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source
from litcoach._text.plain import excerpt

State = Mapping[str, Any]

_STATE_BYTES = 250_000  # of 262,144
_ATTEMPTS = 4


def plan(event: object) -> State:
    """A bad shared field refuses the whole run. A bad query gets its error as its response."""
    try:
        watchlist = validate(Watchlist, event)
        check_size(len(json.dumps(event)))
    except Refusal as refusal:
        return refused(refusal)
    options = watchlist.model_dump(mode="json", exclude={"queries"})
    run = uuid4().hex
    items: list[State] = []
    for place, query in enumerate(watchlist.queries):
        try:
            _request(options, query)
            items.append({"query": query, "key": f"runs/{run}/{place}"})
        except Refusal as refusal:
            shown = excerpt(query if isinstance(query, str) else json.dumps(query), 500)
            items.append({"query": shown, "response": refused(refusal)})
    # The Map's output holds every response, so each may take only its share of a state.
    share = (_STATE_BYTES - payload_size(items)) // len(items)
    return {"options": options, "items": items, "inline_bytes": share}


def search_together(state: State, context: LambdaContext) -> State:
    requests = [
        _request(state["options"], item["query"]) for item in state["items"] if "key" in item
    ]
    session = open_session(context)
    sent = sum(prefetch(source, requests, session) for source in SOURCES.values())
    logger.info("shared search finished", extra={"queries": len(requests), "requests": sent})
    return {"requests": sent}


def search_source(source: Source, state: State, context: LambdaContext) -> State:
    session = open_session(context)
    [[harvest]] = harvest_all([_step_request(state)], session, [source])
    attempt = state.get("outcome", {}).get("attempt", 0) + 1
    earlier = _load(state, source.name) if attempt > 1 else None
    if not earlier or _worth(harvest) >= _worth(earlier):  # a retry may fare worse
        put_object(_bucket(), _key(state, source.name), harvest.to_json())
    return {
        "source": source.name,
        "attempt": attempt,
        "again": harvest.status != "ok" and harvest.retryable and attempt < _ATTEMPTS,
        "wait_seconds": int(variable("LITCOACH_RETRY_SECONDS") or 120) * 2 ** (attempt - 1),
    }


def merge_sources(state: State) -> State:
    request = _step_request(state)
    crashes = {outcome["source"]: outcome.get("crash") for outcome in state["outcomes"]}
    harvests = [_load(state, name) or _crashed(name, crashes.get(name)) for name in SOURCES]
    response = merge(request, harvests)
    channel = Channel(payload_size, state["step"]["inline_bytes"], gives_url=False)
    result = deliver(response, request, Settings.from_environment(), channel)
    observe(request.query, Answer(response, result))
    return {"query": request.query, "response": result}


def _request(options: State, query: object) -> Request:
    return validate(Request, {**options, "query": query})


def _step_request(state: State) -> Request:
    return _request(state["step"]["options"], state["step"]["item"]["query"])


def _worth(harvest: Harvest) -> tuple[bool, bool, int]:
    return harvest.status == "ok", harvest.status == "partial", len(harvest.papers)


def _crashed(source: str, error: str | None) -> Harvest:
    cause = f"its function crashed or timed out ({excerpt(error or 'no result was saved')})"
    return Harvest(source).fail(UpstreamError(cause))


def _load(state: State, source: str) -> Harvest | None:
    saved = get_object(_bucket(), _key(state, source))
    return None if saved is None else Harvest.from_json(saved)


def _key(state: State, source: str) -> str:
    key = state["step"]["item"]["key"]
    if not re.fullmatch(r"runs/[0-9a-f]{32}/[0-9]+", key):  # a caller must not aim it at the cache
        raise ValueError("not a key that the Plan step made")
    return f"{key}/{source}.json"


def _bucket() -> str:
    if not (bucket := Settings.from_environment().bucket):
        raise RuntimeError("the state machine's steps need LITCOACH_BUCKET")
    return bucket
