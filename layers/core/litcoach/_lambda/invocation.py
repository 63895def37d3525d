"""What every function needs of Lambda: its deadline, its NCBI key, its log and its metrics."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._io.aws.clients import client
from litcoach._io.session import Session
from litcoach._io.settings import Settings, variable
from litcoach._scan.scanner import Answer
from litcoach._text.plain import excerpt

PAYLOAD_BYTES = 6 * 2**20

_MARGIN_SECONDS = 3  # for spilling the response and returning it
_KEY_SECONDS = 900

# Under this name it also formats what the package's own loggers say.
logger = Logger(service="litcoach")


def payload_size(value: object) -> int:
    """The bytes that the runtime sends. Only the managed ones leave non-ASCII text unescaped."""
    is_managed = (variable("AWS_EXECUTION_ENV") or "").startswith("AWS_Lambda_python")
    return len(json.dumps(value, ensure_ascii=not is_managed).encode())


def open_session(context: LambdaContext, *, seconds: float = float("inf")) -> Session:
    before = context.get_remaining_time_in_millis() / 1000
    settings = Settings.from_environment()
    settings = replace(settings, ncbi_api_key=settings.ncbi_api_key or _stored_ncbi_key())
    remaining = context.get_remaining_time_in_millis() / 1000
    margin = min(_MARGIN_SECONDS, remaining / 4)
    return Session(settings, seconds=min(remaining - margin, seconds - (before - remaining)))


def _stored_ncbi_key() -> str | None:
    """Without the key PubMed is only slower, so failing to read it does not fail the scan."""
    parameter = variable("LITCOACH_NCBI_KEY_PARAMETER")
    secret = variable("LITCOACH_NCBI_KEY_SECRET")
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


def observe(query: object, answered: Answer) -> None:
    """One log line for the scan, and metrics for each source."""
    response = answered.response
    sources = response.get("sources", {})
    summary = {
        "query": excerpt(query, 500) if isinstance(query, str) else None,
        "status": response["status"],
        "error": answered.error,
        "records": None if response["status"] == "error" else len(response["records"]),
        "sources": {
            name: {key: value for key, value in report.items() if key != "query"}
            for name, report in sources.items()
        },
    }
    (logger.info if response["status"] == "ok" else logger.warning)("scan finished", extra=summary)
    for name, report in sources.items():
        metrics = EphemeralMetrics(namespace="litcoach")
        metrics.add_dimension("source", name)
        metrics.add_metric("SourceFailed", MetricUnit.Count, int(report["status"] == "failed"))
        metrics.add_metric("SourcePartial", MetricUnit.Count, int(report["status"] == "partial"))
        metrics.add_metric("SourceMatched", MetricUnit.Count, report["matched"])
        metrics.add_metric("SourceSeconds", MetricUnit.Seconds, report["seconds"])
        metrics.flush_metrics()
