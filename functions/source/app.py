"""One request in, one source's papers out."""

import os

from litcoach._lambda.by_source import search_source
from litcoach._lambda.invocation import lambda_handler
from litcoach._scan.runtime import Runtime


@lambda_handler
def handler(event: object, runtime: Runtime) -> object:
    """Answer a request from this function's own source."""
    return search_source(os.environ["LITCOACH_SOURCE"], event, runtime)
