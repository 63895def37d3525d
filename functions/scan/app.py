"""One request in, deduped papers from all the sources out."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._lambda.direct import invoke
from litcoach._lambda.invocation import logger


@logger.inject_lambda_context
def handler(event: object, context: LambdaContext) -> object:
    return invoke(event, context)
