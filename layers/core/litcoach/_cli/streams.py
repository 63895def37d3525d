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

_PIECES_A_WRITE = 10_000


def complain(message: str) -> None:
    with suppress(OSError):  # there is nowhere left to say it
        print(f"litcoach: {message}", file=sys.stderr)


def say(*lines: str) -> None:
    write(f"{line}\n" for line in lines)


def write(pieces: Iterable[str], path: Path | None = None) -> None:
    """As UTF-8, whatever the locale. It returns only once all is safely written."""
    try:
        if path is None:
            _to_standard_output(pieces)
        elif path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("wb", buffering=0) as file:
                _to_file(pieces, file)
        else:
            _replace(path.resolve(), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = path or "the output"
        raise LitcoachError("output_failed", f"cannot write {where}: {error.strerror}") from None


def _to_standard_output(pieces: Iterable[str]) -> None:
    try:
        _to_file(pieces, sys.stdout.buffer)
    except OSError:
        # Or the flush at exit would fail too, with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _replace(path: Path, pieces: Iterable[str]) -> None:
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
    for block in _blocks(iter(pieces)):
        while block:  # an unbuffered write to a filling disk takes only part, and raises nothing
            block = block[file.write(block) or 0 :]
    file.flush()
    with suppress(ValueError):  # it is not a real file
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            os.fsync(file.fileno())


def _blocks(pieces: Iterator[str]) -> Iterator[memoryview]:
    while some := list(islice(pieces, _PIECES_A_WRITE)):
        yield memoryview("".join(some).encode(errors="replace"))
