"""Ask arXiv for all of a watchlist's queries together, and fill the cache."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._lambda.fanout import State, search_together
from litcoach._lambda.invocation import logger


@logger.inject_lambda_context
def handler(event: State, context: LambdaContext) -> object:
    return search_together(event, context)
