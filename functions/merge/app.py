"""Merge what the source functions found for one query."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._lambda.fanout import State, merge_sources
from litcoach._lambda.invocation import logger


@logger.inject_lambda_context
def handler(event: State, context: LambdaContext) -> object:
    return merge_sources(event)
