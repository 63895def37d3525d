"""POST /scan and GET /scan."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._lambda.api import resolver
from litcoach._lambda.invocation import logger


@logger.inject_lambda_context
def handler(event: dict[str, Any], context: LambdaContext) -> object:
    return resolver.resolve(event, context)
