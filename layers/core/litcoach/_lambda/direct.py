"""A function invoked directly with one request."""

import json
import re
from dataclasses import replace

from litcoach._io.parsing import text_at, value_at
from litcoach._io.settings import env_variable
from litcoach._lambda.invocation import without_label
from litcoach._lambda.monitoring import observe_answer
from litcoach._model.response import DeliveredResponse
from litcoach._output.delivery import Channel, deliver_within
from litcoach._scan.runtime import Answer, Runtime

MAX_PAYLOAD_BYTES = 6 * 2**20

_EXECUTION_ARN = re.compile(r"arn:[\w-]+:states:")


def invoke(event: object, runtime: Runtime) -> DeliveredResponse:
    """Answer a request, by way of S3 if the response is too large for Lambda to return."""
    runtime = replace(runtime, channel=channel_for(event))
    return hand_back(runtime.answer(without_label(event)), event, runtime)


def channel_for(event: object) -> Channel:
    """Return the way back to the caller. A state machine gets no URL, as its history keeps all."""
    is_from_a_state = _EXECUTION_ARN.match(text_at(event, "execution")) is not None
    # The runtime sends JSON, so a text response travels as one string with its quotes escaped.
    return Channel(size=payload_size, max_bytes=MAX_PAYLOAD_BYTES, gives_url=not is_from_a_state)


def hand_back(answer: Answer, request: object, runtime: Runtime) -> DeliveredResponse:
    """Log an answer, and return what the function gives its caller.

    Even a bad request keeps to its `max_inline_bytes`. A state that selects `result_s3` would
    otherwise fail with States.Runtime, which nothing catches and which ends the whole execution.
    """
    observe_answer(answer)
    is_bad_request = answer.error is not None and answer.error["code"] == "invalid_request"
    max_bytes = value_at(request, "max_inline_bytes")
    if not is_bad_request or type(max_bytes) is not int or max_bytes < 0:
        return answer.delivered
    bucket = runtime.settings.bucket if runtime.settings else None
    return deliver_within(
        max_bytes, answer.response, answer.response, bucket, runtime.channel, request
    )


def payload_size(value: object) -> int:
    """Count the bytes that the runtime sends. Only managed ones leave non-ASCII text unescaped."""
    environment = env_variable("AWS_EXECUTION_ENV") or ""
    is_managed = environment.startswith("AWS_Lambda_python")
    pieces = json.JSONEncoder(ensure_ascii=not is_managed).iterencode(value)
    return sum(len(piece.encode(errors="replace")) for piece in pieces)
