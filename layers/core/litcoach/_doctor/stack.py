"""`litcoach doctor --stack`: the checks inside a deployed stack, and each way of calling it."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from litcoach._doctor.checks import PROBE_DAY, Misgiving
from litcoach._doctor.examine import CheckResult, run_check
from litcoach._io.aws.stack import Stack, current_region, explaining_errors
from litcoach._io.clock import Clock
from litcoach._model.errors import UpstreamError
from litcoach._text.plain import count_noun

_SMALL_SCAN = {
    "window_from": str(PROBE_DAY),
    "window_to": str(PROBE_DAY),
    "arxiv_categories": None,
    "sources": ["pubmed"],
}
_SMALL_QUERY = "organoid"
_NEW_ACCOUNT_CONCURRENCY = 10


def examine_stack(name: str, clock: Clock, *, deep: bool = False) -> Iterator[CheckResult]:
    """Run the probes inside a stack, then try each way of calling it, and yield each result."""
    with explaining_errors(name):
        checks = _StackChecks(Stack(name))
        region = current_region()

    def run(title: str, check: Callable[[], str]) -> CheckResult:
        result = run_check(title, check, clock)
        if result.is_sound:
            return result
        return result._replace(detail=f"in {region}: {result.detail}")

    yield run("probes", partial(checks.run_inside, deep=deep))
    yield from checks.results_inside
    yield run("concurrency", checks.check_concurrency)
    yield run("invoke", checks.invoke)
    yield run("download", checks.download)
    yield run("execution", checks.execute)
    yield run("signed call", checks.post)


class _StackChecks:
    """The checks of one stack. Each says what it saw, or raises."""

    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._request = _SMALL_SCAN | {"query": _SMALL_QUERY}
        self._result_url: str | None = None
        self.results_inside: list[CheckResult] = []

    def run_inside(self, *, deep: bool) -> str:
        """Have the doctor function check the services, and keep its results."""
        reply = self._stack.invoke("DoctorFunctionName", {"deep": deep})
        self.results_inside = [CheckResult(**fields) for fields in reply["checks"]]
        return "the checks below ran inside Lambda"

    def check_concurrency(self) -> str:
        """Check that the account may run as many functions at once as the stack starts."""
        allowed = self._stack.concurrency()
        fan_out = int(self._stack.parameters.get("FanOut", 1))
        functions = count_noun(allowed, "function")
        seen = f"the account runs {functions} at once, and FanOut is {fan_out}"
        if allowed < fan_out:
            raise UpstreamError(f"{seen}; lower it, or ask for a higher quota")
        if allowed <= _NEW_ACCOUNT_CONCURRENCY:
            raise Misgiving(
                f"{seen}. Lambda throttles any more than that, "
                "so keep your own workers under it, or ask for a higher quota"
            )
        return seen

    def invoke(self) -> str:
        """Invoke the scan function, and make it put its response in S3."""
        pointer = self._stack.invoke("ScanFunctionName", self._request | {"max_inline_bytes": 0})
        self._result_url = pointer.get("result_url")
        return _check_result(pointer)

    def download(self) -> str:
        """Download the response that `invoke` left in S3."""
        if not self._result_url:
            raise UpstreamError("the invoke left nothing to download")
        return _check_result(json.loads(self._stack.download(self._result_url)))

    def execute(self) -> str:
        """Run the state machine on a watchlist of one query."""
        output = self._stack.execute(_SMALL_SCAN | {"queries": [_SMALL_QUERY]})
        if "results" in output:
            return _check_result(output["results"][0]["response"])
        return _check_result(output)

    def post(self) -> str:
        """Send a signed request to the HTTP API."""
        return _check_result(self._stack.post(self._request))


def _check_result(result: Any) -> str:
    """Say how many papers a response or a pointer has. Raise unless its status is ok."""
    if result["status"] != "ok":
        message = result.get("error", {}).get("message")
        cause = message or "; ".join(result.get("warnings", ()))
        raise UpstreamError(f"status {result['status']}: {cause}")
    count = result["record_count"] if "result_s3" in result else len(result["records"])
    return count_noun(count, "paper")
