"""`--stack NAME`: running on a deployed stack, and checking one."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from litcoach._api.loose_records import keep_earlier_merges, to_paper
from litcoach._io.aws.stack import Stack, current_region
from litcoach._io.clock import Clock
from litcoach._model.errors import LitcoachError, UpstreamError
from litcoach._model.request import Options
from litcoach._model.response import Record
from litcoach._model.topics import Topic
from litcoach._model.warning import ScanWarning
from litcoach._output.delivery import formatted
from litcoach._output.digest import Digest
from litcoach._query.parsing.synonyms import as_given
from litcoach._scan.digest import digest_of
from litcoach._scan.doctor import CheckResult, run_check
from litcoach._scan.runtime import Answer
from litcoach._sources.checks import PROBE_DAY
from litcoach._sources.deep import Misgiving
from litcoach._text.plain import count_noun, excerpt

_SMALL_SCAN = {
    "window_from": str(PROBE_DAY),
    "window_to": str(PROBE_DAY),
    "arxiv_categories": None,
    "sources": ["pubmed"],
}
_SMALL_QUERY = "organoid"
_MAX_ERROR_CHARACTERS = 400
_NEW_ACCOUNT_CONCURRENCY = 10


def answers_for_topics(name: str, topics: Sequence[Topic], options: Options) -> list[Answer]:
    """Have a stack answer a watchlist's topics. Those that have the same scope go together."""
    indexes_by_scope: defaultdict[str, list[int]] = defaultdict(list)
    for index, topic in enumerate(topics):
        indexes_by_scope[f"{topic.sources} {topic.arxiv_categories}"].append(index)

    answers = {}
    for indexes in indexes_by_scope.values():
        first = topics[indexes[0]]
        scope = {"sources": first.sources, "arxiv_categories": first.arxiv_categories}
        queries = [topics[index].query for index in indexes]
        replies = answers_from(name, queries, options.model_copy(update=scope))
        for index, answer in zip(indexes, replies, strict=True):
            answers[index] = answer._replace(
                query=topics[index].shown_query, name=topics[index].name
            )
    return [answers[index] for index in range(len(topics))]


def answers_from(name: str, queries: Sequence[str], options: Options) -> list[Answer]:
    """Have a stack answer the queries. One goes to its scan function, and more to its machine."""
    # Defaults are left out, since a stack of an earlier release refuses a field that it lacks.
    fields = options.model_dump(mode="json", exclude={"query", "format"}, exclude_defaults=True)
    with _explaining_errors(name):
        stack = Stack(name)
        if len(queries) == 1:
            results = [stack.invoke("ScanFunctionName", fields | {"query": as_given(queries[0])})]
        else:
            results = _execute(stack, fields | {"queries": [as_given(query) for query in queries]})
        responses = [stack.whole(result) for result in results]

    answers = []
    for query, response in zip(queries, responses, strict=True):
        answers.append(Answer(query, response, formatted(response, options)))
    return answers


def _execute(stack: Stack, watchlist: dict[str, Any]) -> list[Any]:
    """Run the state machine, and return each query's result. Raise if it refuses the watchlist."""
    output = stack.execute(watchlist)
    if "results" not in output:
        error = output["error"]
        raise LitcoachError(error["code"], error["message"], error.get("fields"))
    return [result["response"] for result in output["results"]]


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
        pairs: Any = zip(
            answer.response["warnings"], answer.response["warning_details"], strict=True
        )
        warnings = [ScanWarning(detail["code"], text, detail["about"]) for text, detail in pairs]
        read_back.append(answer._replace(papers=papers, warnings=warnings))

    digest = digest_of(read_back, options)
    # A paper cannot hold the copies that the stack had merged into its record already.
    for paper in digest.papers:
        originals = list(records_by_id[paper["id"]])
        for merge in paper["details"]["merged"]:
            originals += records_by_id[merge["id"]]
        keep_earlier_merges(paper, originals)
    return digest


def examine_stack(name: str, clock: Clock, *, deep: bool = False) -> Iterator[CheckResult]:
    """Run the probes inside a stack, then try each way of calling it, and yield each result."""
    with _explaining_errors(name):
        checks = _StackChecks(Stack(name))
        region = current_region()

    def run(title: str, check: Callable[[], str]) -> CheckResult:
        result = run_check(title, check, clock)
        if result.is_sound:
            return result
        return result._replace(detail=f"in {region}: {result.detail}")

    yield run("probes", checks.run_deep_checks if deep else checks.run_probes)
    for fields in checks.probe_results:
        yield CheckResult(*fields)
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
        self.probe_results: list[Any] = []

    def run_probes(self) -> str:
        """Have the doctor function probe the services, and keep its results."""
        self.probe_results = self._stack.invoke("DoctorFunctionName", {})
        return "the checks below ran inside Lambda"

    def run_deep_checks(self) -> str:
        """Have the doctor function run the deep checks as well, and keep its results."""
        reply = self._stack.invoke("DoctorFunctionName", {"deep": True})
        if isinstance(reply, list):
            self.probe_results = reply
            raise UpstreamError("the stack is too old for --deep and only probed; deploy it again")
        self.probe_results = reply["checks"]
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


@contextmanager
def _explaining_errors(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in using a stack into a LitcoachError."""
    try:
        yield
    except ImportError:
        message = '--stack needs the aws extra: pip install ".[aws]"'
        raise LitcoachError("invalid_settings", message) from None
    except LitcoachError:
        raise
    except Exception as error:  # boto3 has many, and each names its cause.
        message = f"{_describe_stack(name)}: {excerpt(str(error), _MAX_ERROR_CHARACTERS)}"
        raise LitcoachError("stack_failed", message) from None


def _describe_stack(name: str) -> str:
    """Name a stack and its region, since a stack that seems missing is often in another one."""
    stack = f"stack {excerpt(name)}"
    try:
        region = current_region()
    except Exception:  # The profile cannot be read, which the error itself will say.
        return stack
    if region is None:
        return f"{stack}, with no region (set AWS_REGION)"
    return f"{stack} in {excerpt(region)}"
