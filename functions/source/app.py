"""One request in, one source's papers out."""

import os

from litcoach._lambda.direct import invoke
from litcoach._lambda.invocation import lambda_handler
from litcoach._scan.scanner import Scanner


@lambda_handler
def handler(event: object, scanner: Scanner) -> object:
    own = {"sources": [os.environ["LITCOACH_SOURCE"]]}
    return invoke(event | own if isinstance(event, dict) else event, scanner)
