"""What the sources found for one query in, one response out."""

from litcoach._lambda.by_source import merge_responses
from litcoach._lambda.fanout import merge_query
from litcoach._lambda.invocation import lambda_handler
from litcoach._scan.runtime import Runtime


@lambda_handler
def handler(event: object, runtime: Runtime) -> object:
    """Merge a query of our own state machine's run, or else the responses that a caller gives."""
    if isinstance(event, dict) and "run" in event:
        return merge_query(event, runtime)
    return merge_responses(event, runtime)
