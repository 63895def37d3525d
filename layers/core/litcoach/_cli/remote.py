"""`--stack NAME`: running on a deployed stack, and checking one."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from litcoach._io.aws.stack import Stack
from litcoach._io.clock import Clock
from litcoach._model.errors import LitcoachError, UpstreamError
from litcoach._model.request import Options
from litcoach._output.delivery import formatted
from litcoach._scan.doctor import CheckResult, run_check
from litcoach._scan.scanner import Answer
from litcoach._sources.checks import PROBE_DAY
from litcoach._text.plain import count_noun, excerpt

_SMALL_SCAN = {
    "window_from": str(PROBE_DAY),
    "window_to": str(PROBE_DAY),
    "arxiv_categories": None,
    "sources": ["pubmed"],
}
_SMALL_QUERY = "organoid"


def answers_from(name: str, queries: Sequence[str], options: Options) -> list[Answer]:
    """One query goes to the scan function, and more to the state machine."""
    fields = options.model_dump(mode="json", exclude={"query", "format"})
    with _as_refusal(name):
        stack = Stack(name)
        if len(queries) == 1:
            results = [stack.invoke("ScanFunctionName", fields | {"query": queries[0]})]
        else:
            output = stack.execute(fields | {"queries": list(queries)})
            if "results" not in output:
                raise LitcoachError(
                    output["error"]["code"],
                    output["error"]["message"],
                    output["error"].get("fields"),
                )
            results = [result["response"] for result in output["results"]]
        responses = list(map(stack.whole, results))
    return [Answer(q, r, formatted(r, options)) for q, r in zip(queries, responses, strict=True)]


def examine_stack(name: str, clock: Clock) -> Iterator[CheckResult]:
    with _as_refusal(name):
        stack = Stack(name)
    request = _SMALL_SCAN | {"query": _SMALL_QUERY}
    kept: dict[str, Any] = {}

    def probes() -> str:
        kept["findings"] = stack.invoke("DoctorFunctionName", {})
        return "the checks below ran inside Lambda"

    def invoke() -> str:
        kept["pointer"] = stack.invoke("ScanFunctionName", request | {"max_inline_bytes": 0})
        return _verdict(kept["pointer"])

    def download() -> str:
        if not (url := kept.get("pointer", {}).get("result_url")):
            raise UpstreamError("the invoke left nothing to download")
        return _verdict(json.loads(stack.download(url)))

    def execute() -> str:
        output = stack.execute(_SMALL_SCAN | {"queries": [_SMALL_QUERY]})
        return _verdict(output["results"][0]["response"] if "results" in output else output)

    yield run_check("probes", probes, clock)
    yield from (CheckResult(*fields) for fields in kept.get("findings", ()))
    yield run_check("concurrency", lambda: _concurrency(stack), clock)
    yield run_check("invoke", invoke, clock)
    yield run_check("download", download, clock)
    yield run_check("execution", execute, clock)
    yield run_check("signed call", lambda: _verdict(stack.post(request)), clock)


def _concurrency(stack: Stack) -> str:
    allowed, fan_out = stack.concurrency(), int(stack.parameters.get("FanOut", 1))
    told = f"the account runs {count_noun(allowed, 'function')} at once, and FanOut is {fan_out}"
    if allowed < fan_out:
        raise UpstreamError(f"{told}; lower it, or ask for a higher quota")
    return told


def _verdict(result: Any) -> str:
    if result["status"] != "ok":
        cause = result.get("error", {}).get("message") or "; ".join(result.get("warnings", ()))
        raise UpstreamError(f"status {result['status']}: {cause}")
    return count_noun(
        result["record_count"] if "result_s3" in result else len(result["records"]), "paper"
    )


@contextmanager
def _as_refusal(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise LitcoachError(
            "invalid_settings", '--stack needs the aws extra: pip install ".[aws]"'
        ) from None
    except LitcoachError:
        raise
    except Exception as error:  # boto3 has many, and each names its cause
        raise LitcoachError(
            "stack_failed", f"stack {excerpt(name)}: {excerpt(str(error), 400)}"
        ) from None
