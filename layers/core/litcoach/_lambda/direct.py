"""A function invoked directly with one request."""

from dataclasses import replace

from litcoach._lambda.invocation import PAYLOAD_BYTES, observe_answer, payload_size
from litcoach._model.response import DeliveredResponse
from litcoach._output.delivery import Channel
from litcoach._scan.scanner import Scanner

# The runtime sends JSON, so a text response travels as one string with its quotes escaped.
_LAMBDA = Channel(size=payload_size, max_bytes=PAYLOAD_BYTES)


def invoke(event: object, scanner: Scanner) -> DeliveredResponse:
    answer = replace(scanner, channel=_LAMBDA).answer(event)
    observe_answer(answer)
    return answer.result
