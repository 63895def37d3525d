"""For `litcoach doctor --stack`: do the services accept requests from inside Lambda?"""

from litcoach._lambda.invocation import lambda_handler
from litcoach._scan.doctor import examine

handler = lambda_handler(lambda _event, scanner: list(examine(scanner)))
