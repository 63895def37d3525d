"""Putting a response in the format asked for, and in S3 or a file if it is too large to return."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from litcoach._io import result_files
from litcoach._io.aws import s3
from litcoach._io.parsing import value_at
from litcoach._io.settings import Settings
from litcoach._model.errors import LitcoachError
from litcoach._model.request import Options
from litcoach._model.response import (
    BriefError,
    DeliveredResponse,
    Error,
    Failed,
    ScanResponse,
    Spilled,
    error_response,
)
from litcoach._text.plain import excerpt

# The "<" of anything that could be read as <warnings> or </warnings>.
_WARNINGS_TAG = re.compile(r"<(?=\s*(?:/\s*)?warnings)", re.IGNORECASE)
_MAX_POINTER_BYTES = 4000
_MAX_BRIEF_MESSAGE_CHARACTERS = 500
_MAX_BRIEF_FIELDS = 12


def to_json(value: object, *, indent: int | None = None) -> str:
    """Write a value as JSON, with characters outside ASCII left as they are."""
    return json.dumps(value, ensure_ascii=False, indent=indent)


def json_pieces(value: object, *, indent: int | None = None) -> Iterator[str]:
    """Yield the text of `to_json` in pieces.

    As one string, 50,000 records would take several times their own memory.
    """
    return json.JSONEncoder(ensure_ascii=False, indent=indent).iterencode(value)


def body_pieces(result: DeliveredResponse) -> Iterator[str]:
    """Yield the text of `to_body` in pieces."""
    if isinstance(result, str):
        return iter([result])
    return json_pieces(result)


def to_body(result: DeliveredResponse) -> str:
    """Return a result as the text that is sent: itself if it is text, and otherwise its JSON."""
    if isinstance(result, str):
        return result
    return to_json(result)


def _body_bytes(result: DeliveredResponse) -> int:
    """Count the bytes of a result's body in UTF-8."""
    return sum(len(piece.encode()) for piece in body_pieces(result))


class Channel(NamedTuple):
    """The way by which a result travels to its caller.

    `size` counts a result's bytes as they travel, and `max_bytes` is the most that fit. A larger
    one goes to the `bucket`, or else to the `folder`. With `gives_url`, a pointer to S3 comes with
    a presigned URL.
    """

    bucket: str | None
    size: Callable[[DeliveredResponse], int] = _body_bytes
    max_bytes: float = math.inf
    gives_url: bool = True
    folder: Path | None = None

    @classmethod
    def within_process(cls, settings: Settings) -> "Channel":
        """Return the way to a caller that shares our files, and has no limit but its own."""
        return cls(settings.bucket, folder=settings.results_dir)


def as_text(records: object, warnings: Sequence[str]) -> str:
    """Write the text format: a JSON array of records, then a <warnings> block if there are any.

    Nothing in a record or a warning can open or close the block.
    """
    array = _WARNINGS_TAG.sub(r"\\u003c", to_json(records, indent=2))
    if not warnings:
        return array
    lines = [_WARNINGS_TAG.sub("&lt;", warning) for warning in warnings]
    return "\n".join((array, "<warnings>", *lines, "</warnings>"))


def deliver(response: ScanResponse, options: Options, channel: Channel) -> DeliveredResponse:
    """Return the response in the format asked for if it fits, or else a pointer to it, or an error.

    Records are never trimmed to fit: the whole response goes inline, or is stored, or is an error.
    """
    result: DeliveredResponse = response
    if options.format == "text" and response["status"] != "error":
        result = as_text(response["records"], response["warnings"])
    return _within(options.max_inline_bytes, response, result, channel, options)


def deliver_digest(
    document: Mapping[str, object], options: Options, channel: Channel
) -> Mapping[str, object]:
    """Return a digest's JSON if it fits, or else a pointer to it, or an error."""
    response = cast("ScanResponse", document)  # It has every key that a pointer sums up.
    delivered = _within(options.max_inline_bytes, response, response, channel, options)
    return cast("Mapping[str, object]", delivered)


def deliver_refusal(response: Failed, event: object, channel: Channel) -> DeliveredResponse:
    """Return a bad request's error, or a pointer to it if even that request has a lower limit."""
    given = value_at(event, "max_inline_bytes")
    max_inline_bytes = given if type(given) is int and given >= 0 else None
    return _within(max_inline_bytes, response, response, channel, event)


def error_in(response: ScanResponse, delivered: DeliveredResponse) -> Error | None:
    """Return the error of a response's delivery, or else its own, or else None."""
    is_inline = not isinstance(delivered, str) and not place_of(delivered)
    sent = cast("ScanResponse", delivered) if is_inline else response
    return sent["error"] if sent["status"] == "error" else None


def place_of(delivered: Mapping[str, Any]) -> str | None:
    """Return where a pointer's response is, or None for anything that is no pointer."""
    return delivered.get("result_s3") or delivered.get("result_path")


def _within(
    max_inline_bytes: int | None,
    response: ScanResponse,
    result: DeliveredResponse,
    channel: Channel,
    request: object,
) -> DeliveredResponse:
    """Return `result`, which is the response in its format, or what takes its place."""
    limit = channel.max_bytes
    if max_inline_bytes is not None:
        limit = min(limit, max_inline_bytes)
    if limit == math.inf:
        return result
    size = channel.size(result)
    if size <= limit:
        return result

    problem = "no bucket is set up to hold it"
    retryable = False
    try:
        place = _store(result, channel)
        if place:
            return _pointer(response, place, channel)
    except Exception as error:  # The disk's, boto3's, or its absence. The caller needs an answer.
        cause = getattr(error, "strerror", None) or type(error).__name__
        where = "S3" if channel.bucket else channel.folder
        problem = f"it could not be written to {where} ({cause})"
        retryable = not isinstance(error, ImportError)

    # An error that only the request's own limit holds back says more than "too large" would.
    if response["status"] == "error" and size <= channel.max_bytes:
        return response
    message = f"the response is {size:,} bytes, over the limit of {limit:,.0f}, and {problem}"
    return error_response(LitcoachError("result_too_large", message, retryable=retryable), request)


def _store(result: DeliveredResponse, channel: Channel) -> dict[str, str]:
    """Store a result, and return the keys of a pointer that say where, if there is anywhere."""
    is_json = not isinstance(result, str)
    if channel.bucket:
        key = s3.save_result(channel.bucket, body_pieces(result), is_json=is_json)
        url = {"result_url": s3.presign(channel.bucket, key)} if channel.gives_url else {}
        return {"result_s3": f"s3://{channel.bucket}/{key}", **url}
    if channel.folder:
        path = result_files.save_result(channel.folder, body_pieces(result), is_json=is_json)
        return {"result_path": str(path)}
    return {}


def _pointer(response: Mapping[str, Any], place: Mapping[str, str], channel: Channel) -> Spilled:
    """Sum up a response or a digest that has been stored, with as many of its warnings as fit."""
    warnings = response.get("warnings", [])
    pointer = {
        "status": response["status"],
        "retryable": response["retryable"],
        "next_window_from": response["next_window_from"],
        "record_count": len(response.get("records") or response.get("papers") or ()),
        "warning_count": len(warnings),
        "warnings": [],
        "warning_details": [],
        **place,
    }
    if "error" in response:
        pointer["error"] = _in_brief(response["error"])

    room = min(_MAX_POINTER_BYTES, channel.max_bytes) - len(json.dumps(pointer))
    for text, detail in zip(warnings, response.get("warning_details", []), strict=True):
        shown = excerpt(text, _MAX_BRIEF_MESSAGE_CHARACTERS)
        room -= len(json.dumps([shown, detail]))
        if room < 0:
            break
        pointer["warnings"].append(shown)
        pointer["warning_details"].append(detail)
    return cast("Spilled", pointer)


def _in_brief(error: Error) -> BriefError:
    """Return what a pointer says of an error. A caller can mend a request from this alone."""
    brief: BriefError = {"code": error["code"]}
    if "fields" in error:
        brief["message"] = excerpt(error["message"], _MAX_BRIEF_MESSAGE_CHARACTERS)
        brief["fields"] = error["fields"][:_MAX_BRIEF_FIELDS]
    return brief
