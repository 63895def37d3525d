"""The state machine's second step: ask one source for all of a watchlist's queries."""

from litcoach._lambda.fanout import search_queries
from litcoach._lambda.invocation import lambda_handler

handler = lambda_handler(search_queries)
