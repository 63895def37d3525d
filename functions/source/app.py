"""One source, asked by the state machine or alone with a request."""

import os

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._lambda.direct import invoke
from litcoach._lambda.fanout import search_source
from litcoach._lambda.invocation import logger
from litcoach._sources.registry import SOURCES


@logger.inject_lambda_context
def handler(event: object, context: LambdaContext) -> object:
    source = SOURCES[os.environ["LITCOACH_SOURCE"]]
    if isinstance(event, dict) and "step" in event and "query" not in event:
        return search_source(source, event, context)
    return invoke(event, context, [source])
