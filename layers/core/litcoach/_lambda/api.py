"""POST /scan and GET /scan behind API Gateway."""

import base64
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayRestResolver, Response
from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._io.parsing import text_at, value_at, whole_number
from litcoach._io.settings import is_sam_local
from litcoach._lambda.direct import (
    channel_for,
    merge_and_deliver,
    payload_size,
    refuse,
)
from litcoach._model.errors import LitcoachError
from litcoach._model.request import ScanRequest, validate
from litcoach._model.response import DeliveredResponse
from litcoach._model.shorthand import split_list
from litcoach._model.topics import Topic
from litcoach._model.user_input import check_once_each, read_json
from litcoach._output.delivery import body_pieces, to_body
from litcoach._query.parsing.synonyms import as_given
from litcoach._scan.runtime import Runtime
from litcoach._scan.search import search
from litcoach._sources.registry import SOURCES

# The gateway answers 504 after 29 s. The rest is for merging, spilling and the way back.
_MAX_SECONDS = 25
_MAX_COLD_START_SECONDS = 10
_STATUS_CODES = {"invalid_request": 400, "sources_failed": 502}  # Any other error is a 500.
_QUOTES_BYTES = len('""')
_ENVELOPE_BYTES = 1024  # for the status and the headers
_DECIMAL = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")

_resolver = APIGatewayRestResolver()


def respond(event: dict[str, Any], runtime: Runtime) -> object:
    """Answer one event from the gateway, within its limits on time and size."""
    seconds = min(runtime.seconds, _MAX_SECONDS - _seconds_waited(event, runtime))
    _resolver.context["runtime"] = replace(runtime, seconds=seconds)
    return _resolver.resolve(event, LambdaContext())


def _seconds_waited(event: dict[str, Any], runtime: Runtime) -> float:
    """Return the time since the gateway took the request, as a cold start counts against it."""
    # `sam local start-api` stamps every request with the time at which it was itself started.
    if is_sam_local():
        return 0
    taken_at_millis = value_at(event, "requestContext", "requestTimeEpoch")
    if not isinstance(taken_at_millis, int):
        return 0
    waited = runtime.clock.now() - taken_at_millis / 1000
    return min(max(waited, 0), _MAX_COLD_START_SECONDS)


def _size_in_envelope(result: DeliveredResponse) -> int:
    """Count the body's bytes as a string inside the proxy's JSON, where it is escaped twice."""
    escaped_bytes = sum(payload_size(piece) - _QUOTES_BYTES for piece in body_pieces(result))
    return escaped_bytes + _QUOTES_BYTES


@_resolver.post("/scan")
def _post() -> Response[str]:
    return _answer(_request_in_body)


@_resolver.get("/scan")
def _get() -> Response[str]:
    return _answer(_request_in_query_string)


def _answer(read_request: Callable[[], object]) -> Response[str]:
    """Read the request, scan, and return the HTTP response, even if the request is unreadable."""
    runtime: Runtime = _resolver.context["runtime"]
    channel = channel_for(None, runtime)
    channel = channel._replace(
        size=_size_in_envelope, max_bytes=channel.max_bytes - _ENVELOPE_BYTES
    )
    event = None
    try:
        event = read_request()
        request = validate(ScanRequest, event, SOURCES)
        [outcome] = search([Topic.of(request.query, request)], request, runtime)
    except LitcoachError as error:
        # The status code needs no pointer, so the error comes inline whatever the request's limit.
        result = refuse(error, event, channel._replace(bucket=None))
    else:
        result = merge_and_deliver(outcome, request, channel)
    error_code = text_at(result, "error", "code")
    return Response(
        status_code=_STATUS_CODES.get(error_code, 500) if error_code else 200,
        content_type="text/plain; charset=utf-8" if isinstance(result, str) else "application/json",
        headers={"X-Content-Type-Options": "nosniff"},
        body=to_body(result),
    )


def _request_in_body() -> object:
    event = _resolver.current_event
    body = (event.body or "").encode(errors="surrogatepass")
    if event.is_base64_encoded:
        body = base64.b64decode(body)
    return read_json(body)


def _request_in_query_string() -> dict[str, Any]:
    """Turn the URL's parameters into a request. Only the two lists may be given more than once."""
    event = _resolver.current_event
    parameters = {name: [value] for name, value in (event.query_string_parameters or {}).items()}
    parameters |= event.multi_value_query_string_parameters or {}
    categories = split_list(parameters.pop("arxiv_categories", None))
    sources = split_list(parameters.pop("sources", None))

    names = []
    for name, values in parameters.items():
        names += [name] * len(values)
    check_once_each(names)
    request: dict[str, Any] = {name: values[0] for name, values in parameters.items()}

    if isinstance(request.get("query"), str):
        request["query"] = as_given(request["query"])

    # What does not convert stays a string, for validation to name.
    for name in ("details", "keep_incomplete"):
        if request.get(name) in ("true", "false"):
            request[name] = request[name] == "true"
    if _DECIMAL.fullmatch(request.get("deadline_seconds") or ""):
        request["deadline_seconds"] = float(request["deadline_seconds"])
    size = whole_number(request.get("max_inline_bytes"))
    if size is not None:
        request["max_inline_bytes"] = size
    return request | {"arxiv_categories": categories, "sources": sources}
