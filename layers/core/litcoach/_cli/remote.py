"""`--stack NAME`: running on a deployed stack, and checking one."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from litcoach._io.aws.stack import Stack
from litcoach._io.clock import Clock
from litcoach._model.digest import Digest
from litcoach._model.errors import LitcoachError, UpstreamError
from litcoach._model.request import Options
from litcoach._model.response import Record
from litcoach._output.delivery import formatted
from litcoach._scan.digest import digest_of
from litcoach._scan.doctor import CheckResult, run_check
from litcoach._scan.records import keep_earlier_merges, to_paper
from litcoach._scan.scanner import Answer
from litcoach._scan.warnings import parse_warning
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


def digest_of_stack(answers: Sequence[Answer], options: Options) -> Digest:
    """Return the digest of a stack's answers, whose records and warnings are first read back."""
    records_by_id: defaultdict[str, list[Record]] = defaultdict(list)
    read_back = []
    for answer in answers:
        if answer.response["status"] == "error":
            read_back.append(answer)
            continue
        papers = []
        for record in answer.response["records"]:
            records_by_id[record["id"]].append(record)
            papers.append(to_paper(record))
        warnings = [parse_warning(text) for text in answer.response["warnings"]]
        read_back.append(answer._replace(papers=papers, warnings=warnings))

    digest = digest_of(read_back, options)
    # A paper cannot hold the copies that the stack had merged into its record already.
    for paper in digest.papers:
        originals = list(records_by_id[paper["id"]])
        for merge in paper["details"]["merged"]:
            originals += records_by_id[merge["id"]]
        keep_earlier_merges(paper, originals)
    return digest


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
