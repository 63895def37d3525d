"""On a schedule, report what is new for the watchlist in the bucket."""

from litcoach._lambda.invocation import lambda_handler
from litcoach._lambda.watch import run_watch

handler = lambda_handler(run_watch)
