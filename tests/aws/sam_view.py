"""Print what `sam local` would run, given a template and overrides. This runs on SAM's Python."""

import json
import sys

from samcli.commands.local.lib.local_lambda import LocalLambdaRunner
from samcli.lib.providers.api_provider import ApiProvider
from samcli.lib.providers.sam_function_provider import SamFunctionProvider
from samcli.lib.providers.sam_stack_provider import SamLocalStackProvider

template, *pairs = sys.argv[1:]
overrides = dict(pair.split("=") for pair in pairs)
stacks, _ = SamLocalStackProvider.get_stacks(template, parameter_overrides=overrides)
functions = SamFunctionProvider(stacks)
function = functions.get("ApiFunction")
runner = LocalLambdaRunner(None, functions, ".", ".")
[route] = ApiProvider(stacks).routes
view = {
    "architecture": function.architecture,
    "variables": runner._make_env_vars(function).resolve(),
    "route": [route.path, sorted(route.methods), route.authorizer_object],
}
print(json.dumps(view))
