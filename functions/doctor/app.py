"""For `litcoach doctor --stack`: do the services accept requests from inside Lambda?"""

from litcoach._doctor.examine import examine
from litcoach._io.parsing import value_at
from litcoach._lambda.invocation import lambda_handler
from litcoach._scan.runtime import Runtime


@lambda_handler
def handler(event: object, runtime: Runtime) -> object:
    """Return the probes' results, and the deep checks' too if the event is `{"deep": true}`."""
    checks = examine(runtime, deep=value_at(event, "deep") is True)
    return {"checks": [check._asdict() for check in checks]}
