"""On a schedule, renew the feeds' recent days before they expire."""

from litcoach._lambda.invocation import lambda_handler
from litcoach._lambda.warm import warm

handler = lambda_handler(lambda _event, runtime: warm(runtime))
