"""For `litcoach doctor --stack`: do the services accept requests from inside Lambda?"""

from litcoach._lambda.doctor import run_checks
from litcoach._lambda.invocation import lambda_handler

handler = lambda_handler(run_checks)
