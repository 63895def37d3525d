"""The `litcoach` command."""

import gc
import logging
import sys
import threading
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from litcoach._cli import get_command, info_commands, search_commands
from litcoach._cli.arguments import parse_flags
from litcoach._cli.streams import complain
from litcoach._model.errors import LitcoachError
from litcoach._scan.runtime import Runtime

# These are what a shell gives for a program that SIGINT or SIGPIPE ended.
_EXIT_INTERRUPTED = 130
_EXIT_PIPE_CLOSED = 141

_THREAD_STACK_BYTES = 2 * 2**20  # The usual 8 MiB add up under `ulimit -v`.
# Papers hold no cycles, and at the default of 700 the collector keeps rereading them.
_OBJECTS_PER_COLLECTION = 50_000


def main(argv: Sequence[str] | None = None, runtime: Runtime | None = None) -> int:
    """Run the command that the arguments name, and return its exit status."""
    with suppress(AttributeError):  # --help must print, whatever the locale.
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    flags = parse_flags(sys.argv[1:] if argv is None else argv)
    logging.basicConfig(format="litcoach: %(message)s")
    threading.stack_size(_THREAD_STACK_BYTES)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        return _run(flags, runtime or Runtime())
    except LitcoachError as error:
        complain(str(error))
        return search_commands.exit_status(error.code)
    except KeyboardInterrupt:
        complain("stopped; the days already fetched stay cached")
        return _EXIT_INTERRUPTED
    except BrokenPipeError:
        return _EXIT_PIPE_CLOSED


def _run(flags: Namespace, runtime: Runtime) -> int:
    commands = {
        "scan": search_commands.scan,
        "batch": search_commands.batch,
        "watch": _use_state,
        "report": _use_state,
        "get": get_command.get,
        "why": _why,
        "invoke": search_commands.invoke,
        "explain": info_commands.explain,
        "doctor": _doctor,
        "schema": info_commands.schema,
        "cache": info_commands.cache,
        "mcp": _serve_mcp,
    }
    return commands[flags.command](flags, runtime)


def _use_state(flags: Namespace, runtime: Runtime) -> int:
    from litcoach._cli import watch_commands  # A scan does not need it.

    command = watch_commands.watch if flags.command == "watch" else watch_commands.report
    return command(flags, runtime)


def _why(flags: Namespace, runtime: Runtime) -> int:
    from litcoach._cli.why_command import why  # A scan does not need it.

    return why(flags, runtime)


def _doctor(flags: Namespace, runtime: Runtime) -> int:
    from litcoach._cli.doctor_command import doctor  # A scan does not need it.

    return doctor(flags, runtime)


def _serve_mcp(_flags: Namespace, runtime: Runtime) -> int:
    try:
        from litcoach._mcp.server import serve
    except ImportError:
        message = 'this needs the mcp extra: pip install ".[mcp]"'
        raise LitcoachError("invalid_settings", message) from None
    serve(runtime)
    return 0
