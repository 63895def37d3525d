"""One request in, deduped papers from all the sources out."""

from litcoach._lambda.direct import invoke
from litcoach._lambda.invocation import lambda_handler

handler = lambda_handler(invoke)
