"""A function that is invoked with one request: validate, search, merge, deliver."""

import json
import re

from litcoach._io.parsing import text_at, value_at
from litcoach._io.settings import env_variable
from litcoach._lambda.monitoring import observe_scan
from litcoach._model.errors import LitcoachError
from litcoach._model.request import Options, ScanRequest, validate
from litcoach._model.response import DeliveredResponse, error_response
from litcoach._model.topics import Topic
from litcoach._output.delivery import Channel, deliver, deliver_refusal, error_in
from litcoach._output.responses import response_of
from litcoach._scan.handover import pack
from litcoach._scan.merge import merge
from litcoach._scan.runtime import Runtime
from litcoach._scan.search import Outcome, search
from litcoach._sources.registry import SOURCES

MAX_PAYLOAD_BYTES = 6 * 2**20

# `execution` labels the log. With `for_merge`, a response has that key, which `--stack` reads.
_KEYS_FOR_LAMBDA = ("execution", "for_merge")
_EXECUTION_ARN = re.compile(r"arn:[\w-]+:states:")


def invoke(event: object, runtime: Runtime) -> DeliveredResponse:
    """Answer a request, by way of S3 if the response is too large for Lambda to return."""
    channel = channel_for(event, runtime)
    try:
        request = validate(ScanRequest, request_in(event), SOURCES)
        [outcome] = search([Topic.of(request.query, request)], request, runtime)
    except LitcoachError as error:
        return refuse(error, event, channel)
    return merge_and_deliver(outcome, request, channel, for_merge=wants_for_merge(event))


def merge_and_deliver(
    outcome: Outcome, options: Options, channel: Channel, *, for_merge: bool = False
) -> DeliveredResponse:
    """Return what a function gives its caller for an outcome, and log how the scan went."""
    response = response_of(merge(outcome, options), options)
    if for_merge:
        response["for_merge"] = pack(outcome, options, response.get("records"))
    delivered = deliver(response, options, channel)
    observe_scan(outcome.topic.query, response, error_in(response, delivered))
    return delivered


def refuse(error: LitcoachError, request: object, channel: Channel) -> DeliveredResponse:
    """Return what a function gives its caller for a request that it cannot search, and log it.

    Even a bad request keeps to its `max_inline_bytes`. A state that selects `result_s3` would
    otherwise fail with States.Runtime, which nothing catches and which ends the whole execution.
    """
    response = error_response(error, request)
    observe_scan(value_at(request, "query"), response, response["error"])
    return deliver_refusal(response, request, channel)


def request_in(event: object) -> object:
    """Return an event without the keys that are for the function, and no part of a request."""
    if not isinstance(event, dict):
        return event
    return {key: value for key, value in event.items() if key not in _KEYS_FOR_LAMBDA}


def wants_for_merge(event: object) -> bool:
    """Say whether an event asks for the sources' own results beside the records."""
    return value_at(event, "for_merge") is True


def channel_for(event: object, runtime: Runtime) -> Channel:
    """Return the way back to the caller. A state machine gets no URL, as its history keeps all."""
    bucket = runtime.settings.bucket if runtime.settings else None
    is_from_a_state = _EXECUTION_ARN.match(text_at(event, "execution")) is not None
    # Lambda sends JSON, so a text response travels as one string with its quotes escaped.
    return Channel(bucket, payload_size, MAX_PAYLOAD_BYTES, gives_url=not is_from_a_state)


def payload_size(value: object) -> int:
    """Count the bytes that the runtime sends. Only managed ones leave non-ASCII text unescaped."""
    environment = env_variable("AWS_EXECUTION_ENV") or ""
    is_managed = environment.startswith("AWS_Lambda_python")
    pieces = json.JSONEncoder(ensure_ascii=not is_managed).iterencode(value)
    return sum(len(piece.encode(errors="replace")) for piece in pieces)
