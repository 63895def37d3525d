"""What every function needs of Lambda: its deadline, its NCBI key, its log and its metrics."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, wraps
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._io.aws.clients import client, drop_sockets
from litcoach._io.parsing import text_at
from litcoach._io.session import Session
from litcoach._io.settings import Settings, env_variable
from litcoach._model.response import Error, SourceReport
from litcoach._scan.scanner import Answer, Scanner
from litcoach._text.plain import excerpt

PAYLOAD_BYTES = 6 * 2**20

_MARGIN_SECONDS = 3  # for spilling the response and returning it
_KEY_SECONDS = 900

# Under this name it also formats what the package's own loggers say.
logger = Logger(service="litcoach")


def lambda_handler(function: Callable[[Any, Scanner], object]) -> Callable[..., object]:
    """Makes a handler of a function that takes the event and a scanner for this invocation."""

    @wraps(function)
    def handler(event: object, context: LambdaContext, scanner: Scanner | None = None) -> object:
        drop_sockets()
        if execution := text_at(event, "execution"):
            logger.append_keys(execution=excerpt(execution, 300))
        sessions: list[Session] = []
        try:
            return function(event, _scanner_for(context, scanner or Scanner(), sessions))
        finally:
            if any(session.store.was_lost for session in sessions):
                count("StoreLost")

    return logger.inject_lambda_context(handler, clear_state=True)


def _scanner_for(context: LambdaContext, scanner: Scanner, sessions: list[Session]) -> Scanner:
    key = _stored_ncbi_key()  # first, as it takes some of the time
    remaining = context.get_remaining_time_in_millis() / 1000
    seconds = remaining - min(_MARGIN_SECONDS, remaining / 4)
    return replace(scanner, seconds=seconds, ncbi_api_key=key, on_session=sessions.append)


def payload_size(value: object) -> int:
    """The bytes that the runtime sends. Only the managed ones leave non-ASCII text unescaped."""
    is_managed = (env_variable("AWS_EXECUTION_ENV") or "").startswith("AWS_Lambda_python")
    pieces = json.JSONEncoder(ensure_ascii=not is_managed).iterencode(value)
    return sum(len(piece.encode(errors="replace")) for piece in pieces)


def bucket() -> str:
    if not (name := Settings.from_environment().bucket):
        raise RuntimeError("this function needs LITCOACH_BUCKET")
    return name


def _stored_ncbi_key() -> str | None:
    """Without the key PubMed is only slower, so failing to read it does not fail the scan."""
    parameter = env_variable("LITCOACH_NCBI_KEY_PARAMETER")
    secret = env_variable("LITCOACH_NCBI_KEY_SECRET")
    if not (parameter or secret):
        return None
    from aws_lambda_powertools.utilities import parameters  # it imports boto3

    try:
        if parameter:
            ssm = _provider(parameters.SSMProvider, "ssm")
            return str(ssm.get(parameter, max_age=_KEY_SECONDS, decrypt=True)).strip() or None
        secrets = _provider(parameters.SecretsProvider, "secretsmanager")
        return str(secrets.get(secret, max_age=_KEY_SECONDS)).strip() or None
    except Exception as error:
        logger.warning("going on without the NCBI key", extra={"error": type(error).__name__})
        return None


@cache
def _provider(kind: Callable[..., Any], service: str) -> Any:
    """One for the process, as a provider holds the cached value."""
    return kind(boto3_client=client(service))


def count(metric: str, **metadata: str) -> None:
    """One more of something that an alarm watches."""
    metrics = EphemeralMetrics(namespace="litcoach")
    metrics.add_metric(metric, MetricUnit.Count, 1)
    for key, value in metadata.items():
        metrics.add_metadata(key, value)
    metrics.flush_metrics()


def observe_answer(answer: Answer) -> None:
    response = answer.response
    records = None if response["status"] == "error" else len(response["records"])
    facts = {"query": excerpt(answer.query, 500), "records": records}
    observe("scan finished", answer.status, answer.error, response.get("sources", {}), facts)


def observe(
    message: str,
    status: str,
    error: Error | None,
    sources: Mapping[str, SourceReport],
    facts: Mapping[str, object],
) -> None:
    """One log line, and the metrics."""
    reports = {
        name: {k: v for k, v in report.items() if k != "query"} for name, report in sources.items()
    }
    summary = {**facts, "status": status, "error": error, "sources": reports}
    (logger.info if status == "ok" and not error else logger.warning)(message, extra=summary)
    if error:
        count("ErrorOutcome", code=error["code"])
    if any(report["status"] == "failed" for report in sources.values()):
        count("AnySourceFailed")
    for name, report in sources.items():
        metrics = EphemeralMetrics(namespace="litcoach")
        metrics.add_dimension("source", name)
        metrics.add_metric("SourceFailed", MetricUnit.Count, int(report["status"] == "failed"))
        metrics.add_metric("SourcePartial", MetricUnit.Count, int(report["status"] == "partial"))
        metrics.add_metric("SourceMatched", MetricUnit.Count, report["matched"])
        metrics.add_metric("SourceSeconds", MetricUnit.Seconds, report["seconds"])
        metrics.flush_metrics()
