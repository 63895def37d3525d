"""The `litcoach` command."""

import gc
import logging
import sys
import threading
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from litcoach._cli import info_commands, search_commands
from litcoach._cli.arguments import build_parser
from litcoach._cli.streams import complain
from litcoach._model.errors import LitcoachError
from litcoach._scan.scanner import Scanner

_INTERRUPTED, _PIPE_CLOSED = 130, 141
_M_ARENA_MAX = -8
# Papers hold no cycles, and at the default of 700 the collector keeps rereading them.
_OBJECTS_A_COLLECTION = 50_000


def main(argv: Sequence[str] | None = None, scanner: Scanner | None = None) -> int:
    with suppress(AttributeError):  # for --help, whatever the locale
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    flags = build_parser().parse_args(argv)
    logging.basicConfig(format="litcoach: %(message)s")
    _reserve_less_memory()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    try:
        return _run(flags, scanner or Scanner())
    except LitcoachError as refusal:
        complain(str(refusal))
        return search_commands.exit_status(refusal.code)
    except KeyboardInterrupt:
        complain("stopped; the days already fetched stay cached")
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED


def _reserve_less_memory() -> None:
    """glibc reserves 72 MB of address space a thread, and `ulimit -v` counts it all."""
    threading.stack_size(2 * 2**20)
    with suppress(AttributeError, ImportError, OSError, TypeError):  # another C library
        import ctypes

        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _run(flags: Namespace, scanner: Scanner) -> int:
    commands = {
        "scan": search_commands.scan,
        "batch": search_commands.batch,
        "watch": search_commands.watch,
        "invoke": search_commands.invoke,
        "explain": info_commands.explain,
        "doctor": info_commands.doctor,
        "schema": info_commands.schema,
        "cache": info_commands.cache,
        "mcp": _mcp,
    }
    return commands[flags.command](flags, scanner)


def _mcp(_flags: Namespace, scanner: Scanner) -> int:
    try:
        from litcoach._mcp.server import serve
    except ImportError:
        raise LitcoachError(
            "invalid_settings", 'this needs the mcp extra: pip install ".[mcp]"'
        ) from None
    serve(scanner)
    return 0
