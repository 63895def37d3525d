"""The functions' log and metrics."""

from collections.abc import Mapping

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from litcoach._model.errors import LitcoachError
from litcoach._model.response import Error, ScanResponse, SourceReport, error_response
from litcoach._query.parsing.synonyms import quotable
from litcoach._text.plain import excerpt

_MAX_QUERY_CHARACTERS = 500

# Under this name it also formats what the package's own loggers say.
logger = Logger(service="litcoach")


def count(metric: str, **metadata: str) -> None:
    """Add one to a metric that counts something that went wrong."""
    metrics = EphemeralMetrics(namespace="litcoach")
    metrics.add_metric(metric, MetricUnit.Count, 1)
    for key, value in metadata.items():
        metrics.add_metadata(key, value)
    metrics.flush_metrics()


def observe_scan(query: object, response: ScanResponse, error: Error | None) -> None:
    """Log how one query's scan went, and emit its metrics. `error` may be that of its delivery."""
    record_count = None if response["status"] == "error" else len(response["records"])
    facts = {"query": excerpt(quotable(query), _MAX_QUERY_CHARACTERS), "records": record_count}
    observe("scan finished", response["status"], error, response.get("sources", {}), facts)


def observe_error(message: str, error: LitcoachError) -> None:
    """Log an error that stopped a whole run, and emit its metric."""
    observe(message, "error", error_response(error)["error"], sources={}, facts={})


def observe(
    message: str,
    status: str,
    error: Error | None,
    sources: Mapping[str, SourceReport],
    facts: Mapping[str, object],
) -> None:
    """Write one log line about an outcome, and emit its metrics."""
    reports = {}
    for name, report in sources.items():
        # What the service was sent can be very long.
        reports[name] = {key: value for key, value in report.items() if key != "query"}
    summary = {**facts, "status": status, "error": error, "sources": reports}
    if status == "ok" and not error:
        logger.info(message, extra=summary)
    else:
        logger.warning(message, extra=summary)

    if error and error["code"] == "invalid_request":
        count("BadRequest")  # It is the caller's to mend, so no alarm watches it.
    elif error:
        count("ErrorOutcome", code=error["code"])
    if any(report["status"] == "failed" for report in sources.values()):
        count("AnySourceFailed")
    for name, report in sources.items():
        _emit_source_metrics(name, report)


def _emit_source_metrics(name: str, report: SourceReport) -> None:
    metrics = EphemeralMetrics(namespace="litcoach")
    metrics.add_dimension("source", name)
    metrics.add_metric("SourceFailed", MetricUnit.Count, int(report["status"] == "failed"))
    metrics.add_metric("SourcePartial", MetricUnit.Count, int(report["status"] == "partial"))
    metrics.add_metric("SourceMatched", MetricUnit.Count, report["matched"])
    metrics.add_metric("SourceSeconds", MetricUnit.Seconds, report["seconds"])
    metrics.flush_metrics()
