"""A function invoked directly with one request."""

from dataclasses import replace

from litcoach._lambda.invocation import (
    MAX_PAYLOAD_BYTES,
    observe_answer,
    payload_size,
    without_label,
)
from litcoach._model.response import DeliveredResponse
from litcoach._output.delivery import Channel
from litcoach._scan.scanner import Scanner

# The runtime sends JSON, so a text response travels as one string with its quotes escaped.
_LAMBDA = Channel(size=payload_size, max_bytes=MAX_PAYLOAD_BYTES)


def invoke(event: object, scanner: Scanner) -> DeliveredResponse:
    """Answer a request, by way of S3 if the response is too large for Lambda to return."""
    answer = replace(scanner, channel=_LAMBDA).answer(without_label(event))
    observe_answer(answer)
    return answer.delivered
