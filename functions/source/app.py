"""One request in, one source's papers out."""

import os

from litcoach._lambda.direct import invoke
from litcoach._lambda.invocation import lambda_handler
from litcoach._scan.scanner import Scanner


@lambda_handler
def handler(event: object, scanner: Scanner) -> object:
    """Answer a request from this function's own source, whatever sources it names."""
    source = os.environ["LITCOACH_SOURCE"]
    if isinstance(event, dict):
        event = event | {"sources": [source]}
    return invoke(event, scanner)
