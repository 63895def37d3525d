"""The `litcoach` command."""

import io
import logging
import os
import sys
import threading
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from litcoach._cli import housekeeping, searching
from litcoach._cli.arguments import build_parser
from litcoach._cli.doctor import doctor
from litcoach._model.errors import Refusal

_INTERRUPTED, _PIPE_CLOSED = 130, 141
_M_ARENA_MAX = -8


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale, files get UTF-8
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    flags = build_parser().parse_args(argv)
    logging.basicConfig(format="litcoach: %(message)s")
    _reserve_less_memory()
    try:
        status = _run(flags)
        sys.stdout.flush()
    except Refusal as refusal:
        print(f"litcoach: {refusal}", file=sys.stderr)
        return searching.exit_status(refusal.code)
    except KeyboardInterrupt:
        print("litcoach: stopped; the days already fetched stay cached", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        # Or the flush at exit would fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    return status


def _reserve_less_memory() -> None:
    """glibc reserves 72 MB of address space a thread, and `ulimit -v` counts it all."""
    threading.stack_size(2 * 2**20)
    with suppress(AttributeError, ImportError, OSError, TypeError):  # another C library
        import ctypes

        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _run(flags: Namespace) -> int:
    if flags.command == "mcp":
        try:
            from litcoach._mcp.server import serve
        except ImportError:
            raise Refusal(
                "invalid_settings", 'this needs the mcp extra: pip install ".[mcp]"'
            ) from None
        return serve()
    if flags.command == "doctor":
        return doctor()
    if flags.command == "schema":
        return housekeeping.schema(flags.part)
    if flags.command == "cache":
        return housekeeping.cache(flags.action)
    return searching.search(flags)
