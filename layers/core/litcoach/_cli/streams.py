"""Writing output, and knowing for certain whether it was written."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from litcoach._model.errors import LitcoachError

_PIECES_PER_WRITE = 10_000


def complain(message: str) -> None:
    """Print a message on standard error."""
    with suppress(OSError):  # There is nowhere left to say it.
        print(f"litcoach: {message}", file=sys.stderr)


def say(line: str) -> None:
    """Print a line on standard output."""
    write([line, "\n"])


def write(pieces: Iterable[str], path: Path | None = None) -> None:
    """Write text to a file or else to standard output, as UTF-8 whatever the locale.

    It returns only once all is safely written, and otherwise raises LitcoachError.
    """
    try:
        if path is None:
            _to_standard_output(pieces)
        elif path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("wb", buffering=0) as file:
                _to_file(pieces, file)
        else:
            _replace(full_path(path), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = path or "the output"
        raise LitcoachError("output_failed", f"cannot write {where}: {error.strerror}") from None


def full_path(path: Path | str) -> Path:
    """Return a path with its links followed. Unlike `Path.resolve`, it takes a loop of links."""
    return Path(os.path.realpath(path))


def is_standard_output(path: Path | None) -> bool:
    """Return whether `write` sends this path's text to standard output, as for /dev/stdout."""
    if path is None:
        return True
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError):  # One of the two is not a real file.
        return False


def _to_standard_output(pieces: Iterable[str]) -> None:
    try:
        _to_file(pieces, sys.stdout.buffer)
    except OSError:
        # Or the flush at exit would fail too, with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _replace(path: Path, pieces: Iterable[str]) -> None:
    """Write a file whole or not at all, and keep its permissions."""
    draft = path.with_name(f".litcoach-{token_hex(4)}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            _to_file(pieces, file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _to_file(pieces: Iterable[str], file: BinaryIO) -> None:
    """Write all the pieces, and see that they have reached the disk."""
    for block in _blocks(iter(pieces)):
        # An unbuffered write to a filling disk takes only part, and raises nothing.
        while block:
            written = file.write(block) or 0
            block = block[written:]
    file.flush()
    with suppress(ValueError):  # It is not a real file.
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            os.fsync(file.fileno())


def _blocks(pieces: Iterator[str]) -> Iterator[memoryview]:
    """Yield the pieces as bytes, many at a time, since JSON comes in very small ones."""
    while True:
        batch = list(islice(pieces, _PIECES_PER_WRITE))
        if not batch:
            return
        yield memoryview("".join(batch).encode(errors="replace"))
