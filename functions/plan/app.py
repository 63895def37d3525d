"""The state machine's first state: validate the watchlist, and make an item of each query."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._lambda.fanout import plan
from litcoach._lambda.invocation import logger


@logger.inject_lambda_context
def handler(event: object, context: LambdaContext) -> object:
    return plan(event)
