"""On a schedule, fetch the recent days of preprints that are stale."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._lambda.invocation import logger
from litcoach._lambda.warm import warm


@logger.inject_lambda_context
def handler(event: object, context: LambdaContext) -> object:
    return warm(context)
