"""Reading the bytes that a user hands in, as their editor saved them."""

import io
import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from litcoach._model.errors import InvalidRequest
from litcoach._text.plain import excerpt, plain

MAX_REQUEST_BYTES = 2**20


def check_once_each(fields: Iterable[str]) -> None:
    """Raise InvalidRequest if the name of any field is given more than once."""
    repeated = [excerpt(name) for name, count in Counter(fields).items() if count > 1]
    if repeated:
        raise InvalidRequest(f"given more than once: {', '.join(repeated)}", repeated)


def read_text(data: bytes) -> str:
    """Decode a user's file into text whose lines end in a newline. Raises InvalidRequest.

    It may be UTF-8, UTF-16 or UTF-32, with or without a BOM, and with any line ending.
    """
    if len(data) > MAX_REQUEST_BYTES:
        raise InvalidRequest(f"the input is over the limit of {MAX_REQUEST_BYTES:,} bytes")
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidRequest(f"line {line} is not valid text; save the file as UTF-8") from None
    return io.StringIO(text, newline=None).read()


def read_json(data: bytes) -> object:
    """Parse a user's file as JSON, in which no key may be repeated. Raises InvalidRequest."""
    text = read_text(data)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}"
        raise InvalidRequest(f"not valid JSON at {position}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InvalidRequest("the JSON is nested too deeply, or holds a huge number") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and refuse a repeated key.

    Plain JSON keeps the last of two `query` keys, and the first would be lost in silence.
    """
    check_once_each(key for key, _ in pairs)
    return dict(pairs)


def read_file(name: str) -> bytes:
    """Read a file, or standard input for "-". One byte past the limit shows that it is too long."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1)
        with Path(name).open("rb") as file:
            return file.read(MAX_REQUEST_BYTES + 1)
    except OSError as error:
        raise InvalidRequest(f"cannot read {plain(name)}: {error.strerror}") from None
