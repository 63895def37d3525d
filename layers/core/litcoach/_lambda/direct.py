"""A function invoked directly with one request."""

from collections.abc import Iterable
from functools import partial

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._io.parsing import value_at
from litcoach._lambda.invocation import PAYLOAD_BYTES, observe, open_session, payload_size
from litcoach._output.delivery import Channel, Result
from litcoach._scan.scanner import answer
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source

# The runtime sends JSON, so a text response travels as one string with its quotes escaped.
_LAMBDA = Channel(size=payload_size, most_bytes=PAYLOAD_BYTES)


def invoke(
    event: object, context: LambdaContext, sources: Iterable[Source] = SOURCES.values()
) -> Result:
    answered = answer(event, partial(open_session, context), _LAMBDA, sources)
    observe(value_at(event, "query"), answered)
    return answered.result
