"""POST /scan and GET /scan."""

from litcoach._lambda.api import respond
from litcoach._lambda.invocation import lambda_handler

handler = lambda_handler(respond)
