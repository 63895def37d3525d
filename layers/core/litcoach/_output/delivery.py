"""Putting a response in the format asked for, and in S3 if it is too large to return."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from litcoach._io.settings import Settings
from litcoach._model.errors import Refusal
from litcoach._model.request import Options
from litcoach._model.response import Failed, Found, Response, Spilled, refused

Result = Found | Failed | Spilled | str

_WARNINGS_TAG = re.compile(r"<(?=\s*/?\s*warnings)", re.IGNORECASE)


def to_json(value: object, *, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def to_body(result: Result) -> str:
    return result if isinstance(result, str) else to_json(result)


class Channel(NamedTuple):
    """How a result travels to its caller."""

    size: Callable[[Result], int] = lambda result: len(to_body(result).encode())
    most_bytes: float = float("inf")
    gives_url: bool = True


DIRECT = Channel()


def formatted(response: Response, options: Options) -> Response | str:
    if options.format == "json" or response["status"] == "error":
        return response
    text = _WARNINGS_TAG.sub(r"\\u003c", to_json(response["records"], indent=2))
    if warnings := [_WARNINGS_TAG.sub("&lt;", warning) for warning in response["warnings"]]:
        return "\n".join((text, "<warnings>", *warnings, "</warnings>"))
    return text


def deliver(response: Response, options: Options, settings: Settings, channel: Channel) -> Result:
    """Records are never trimmed to fit: the whole response goes inline, or to S3, or nowhere."""
    result = formatted(response, options)
    limit = channel.most_bytes
    if options.max_inline_bytes is not None:
        limit = min(limit, options.max_inline_bytes)
    if limit == float("inf") or (size := channel.size(result)) <= limit:
        return result
    problem = "no bucket is set up to hold it"
    if settings.bucket:
        try:
            return _spill(response, result, settings.bucket, channel)
        except Exception as error:  # boto3's, or its absence; the scan's caller needs an answer
            problem = f"it could not be written to S3 ({type(error).__name__})"
    if response["status"] == "error" and size <= channel.most_bytes:
        return response
    message = f"the response is {size:,} bytes, over the limit of {limit:,.0f}, and {problem}"
    return refused(Refusal("result_too_large", message))


def _spill(response: Response, result: Result, bucket: str, channel: Channel) -> Spilled:
    from litcoach._io.aws import results

    key = results.save(bucket, to_body(result), is_json=not isinstance(result, str))
    pointer: Spilled = {
        "status": response["status"],
        "record_count": 0 if response["status"] == "error" else len(response["records"]),
        "warning_count": 0 if response["status"] == "error" else len(response["warnings"]),
        "result_s3": f"s3://{bucket}/{key}",
    }
    if channel.gives_url:
        pointer["result_url"] = results.presign(bucket, key)
    return pointer
