"""The state machine's first step: validate the watchlist, and say what there is to do."""

from litcoach._lambda.fanout import plan
from litcoach._lambda.invocation import lambda_handler

handler = lambda_handler(plan)
