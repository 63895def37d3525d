"""Putting a response in the format asked for, and in S3 if it is too large to return."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from litcoach._io.aws import s3
from litcoach._model.errors import LitcoachError
from litcoach._model.request import Options
from litcoach._model.response import DeliveredResponse, ScanResponse, Spilled, error_response

_WARNINGS_TAG = re.compile(r"<(?=\s*(?:/\s*)?warnings)", re.IGNORECASE)


def to_json(value: object, *, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def json_pieces(value: object, *, indent: int | None = None) -> Iterator[str]:
    """As one string, 50,000 records would take several times their own memory."""
    return json.JSONEncoder(ensure_ascii=False, indent=indent).iterencode(value)


def body_pieces(result: DeliveredResponse) -> Iterator[str]:
    return iter([result]) if isinstance(result, str) else json_pieces(result)


def to_body(result: DeliveredResponse) -> str:
    return result if isinstance(result, str) else to_json(result)


def _size(result: DeliveredResponse) -> int:
    return sum(len(piece.encode()) for piece in body_pieces(result))


class Channel(NamedTuple):
    """How a result travels to its caller."""

    size: Callable[[DeliveredResponse], int] = _size
    max_bytes: float = float("inf")
    gives_url: bool = True


DIRECT = Channel()


def formatted(response: ScanResponse, options: Options) -> ScanResponse | str:
    if options.format == "json" or response["status"] == "error":
        return response
    return as_text(response["records"], response["warnings"])


def as_text(records: object, warnings: Sequence[str]) -> str:
    """Nothing in a record or a warning can open or close the block."""
    text = _WARNINGS_TAG.sub(r"\\u003c", to_json(records, indent=2))
    if lines := [_WARNINGS_TAG.sub("&lt;", warning) for warning in warnings]:
        return "\n".join((text, "<warnings>", *lines, "</warnings>"))
    return text


def deliver(
    response: ScanResponse, options: Options, bucket: str | None, channel: Channel
) -> DeliveredResponse:
    """Records are never trimmed to fit: the whole response goes inline, or to S3, or nowhere."""
    result = formatted(response, options)
    limit = channel.max_bytes
    if options.max_inline_bytes is not None:
        limit = min(limit, options.max_inline_bytes)
    if limit == float("inf") or (size := channel.size(result)) <= limit:
        return result
    problem = "no bucket is set up to hold it"
    if bucket:
        try:
            return _spill(response, result, bucket, channel)
        except Exception as error:  # boto3's, or its absence; the scan's caller needs an answer
            problem = f"it could not be written to S3 ({type(error).__name__})"
    if response["status"] == "error" and size <= channel.max_bytes:
        return response
    message = f"the response is {size:,} bytes, over the limit of {limit:,.0f}, and {problem}"
    return error_response(LitcoachError("result_too_large", message))


def _spill(
    response: ScanResponse, result: DeliveredResponse, bucket: str, channel: Channel
) -> Spilled:
    key = s3.save_result(bucket, body_pieces(result), is_json=not isinstance(result, str))
    pointer: Spilled = {
        "status": response["status"],
        "record_count": 0 if response["status"] == "error" else len(response["records"]),
        "warning_count": 0 if response["status"] == "error" else len(response["warnings"]),
        "result_s3": f"s3://{bucket}/{key}",
    }
    if channel.gives_url:
        pointer["result_url"] = s3.presign(bucket, key)
    return pointer
