"""The state machine's last step: merge what the sources found for one query."""

from litcoach._lambda.fanout import merge
from litcoach._lambda.invocation import lambda_handler

handler = lambda_handler(merge)
