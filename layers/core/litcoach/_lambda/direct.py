"""A function invoked directly with one request."""

from dataclasses import replace

from litcoach._io.parsing import value_at
from litcoach._lambda.invocation import (
    MAX_PAYLOAD_BYTES,
    observe_answer,
    payload_size,
    without_label,
)
from litcoach._model.response import DeliveredResponse
from litcoach._output.delivery import Channel, deliver_within
from litcoach._scan.scanner import Answer, Scanner

# The runtime sends JSON, so a text response travels as one string with its quotes escaped.
LAMBDA = Channel(size=payload_size, max_bytes=MAX_PAYLOAD_BYTES)


def invoke(event: object, scanner: Scanner) -> DeliveredResponse:
    """Answer a request, by way of S3 if the response is too large for Lambda to return."""
    answer = replace(scanner, channel=LAMBDA).answer(without_label(event))
    return hand_back(answer, event, scanner)


def hand_back(answer: Answer, request: object, scanner: Scanner) -> DeliveredResponse:
    """Log an answer, and return what the function gives its caller.

    Even a bad request keeps to its `max_inline_bytes`. A state that selects `result_s3` would
    otherwise fail with States.Runtime, which nothing catches and which ends the whole execution.
    """
    observe_answer(answer)
    is_bad_request = answer.error is not None and answer.error["code"] == "invalid_request"
    max_bytes = value_at(request, "max_inline_bytes")
    if not is_bad_request or type(max_bytes) is not int or max_bytes < 0:
        return answer.delivered
    bucket = scanner.settings.bucket if scanner.settings else None
    return deliver_within(max_bytes, answer.response, answer.response, bucket, LAMBDA)
