"""The commands that search: scan, batch, watch and invoke."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from litcoach._cli.arguments import options_from, scope_from
from litcoach._cli.output import Output, as_body, as_json
from litcoach._cli.streams import complain, write
from litcoach._model.digest import Digest
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import Options, ScanRequest, validate
from litcoach._model.response import error_response
from litcoach._model.user_input import MAX_REQUEST_BYTES, read_json, read_text
from litcoach._model.watchlist import read_watchlist
from litcoach._output.exports import PAGE_FORMATS
from litcoach._query.parsing.synonyms import as_given
from litcoach._scan.digest import digest_of
from litcoach._scan.scanner import Answer, Scanner, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import plain

_EXIT_OK = 0
_EXIT_FAILED = 1
_EXIT_BAD_INPUT = 2
_EXIT_PARTIAL = 3  # only with --strict


def exit_status(error_code: str) -> int:
    """Return the exit status for an error, which says whether the user's input was at fault."""
    if error_code in ("invalid_request", "invalid_settings"):
        return _EXIT_BAD_INPUT
    return _EXIT_FAILED


def invoke(flags: Namespace, scanner: Scanner) -> int:
    """Answer a JSON request from a file, and print the response as the Lambda would give it."""
    with _errors_as_json():
        event = read_json(_read_file(flags.file))
    answer = scanner.answer(event)
    write(as_body(answer))
    if answer.error:
        complain(answer.error["message"])
    return _exit_status_of([answer], is_strict=False)


def scan(flags: Namespace, scanner: Scanner) -> int:
    """Search for one query, and write what was found."""
    output = Output(flags)
    with _errors_as_json(output):
        fields = _request_fields(flags, output, scanner)
        fields["query"] = as_given(" ".join(flags.query))
        request = validate(ScanRequest, fields, SOURCES)
        answers = _search([request.query], request, flags, scanner)
        _show(answers, request, flags, output, scanner)
    return _exit_status_of(answers, flags.strict)


def batch(flags: Namespace, scanner: Scanner) -> int:
    """Search for every query of a watchlist, and write what was found."""
    output = Output(flags)
    with _errors_as_json(output):
        options = validate(Options, _request_fields(flags, output, scanner), SOURCES)
        answers = _search(_read_queries(flags), options, flags, scanner)
        _show(answers, options, flags, output, scanner)
    return _exit_status_of(answers, flags.strict)


def watch(flags: Namespace, scanner: Scanner) -> int:
    """Write what is new for a watchlist, and only then record it in the state."""
    from litcoach._watch.state_file import open_state
    from litcoach._watch.watch import Watch, watch_options

    output = Output(flags)
    with _errors_as_json(output):
        today = scanner.clock.today()
        options = watch_options(flags.window_from, flags.window_to, today, **scope_from(flags))
        queries = _read_queries(flags)
        path = _state_path(flags)
        scanner = scanner.with_settings()  # Bad ones must stop it before the state is touched.
        with open_state(path, may_create=not flags.dry_run) as state:
            with _showing_progress(scanner, options) as scanner:
                watching = Watch(queries, options, scanner)
                if not flags.dry_run:
                    watching.begin(state)
                run = watching.read(state)
            digest, written_at, earlier = run.report
            output.show_digest(digest, written_at, earlier, added_columns=("queries", "change"))
            if not flags.dry_run:
                run.save(state)
    return _exit_status_of([digest], flags.strict)


def _request_fields(flags: Namespace, output: Output, scanner: Scanner) -> dict[str, Any]:
    """Return all the fields of a request but its query, with what the output will need."""
    is_digest = _is_digest(flags, output)
    fields = options_from(flags, scanner.clock.today())
    fields["format"] = "text" if output.format == "text" and not is_digest else "json"
    fields["details"] = output.needs_details or is_digest
    return fields


def _is_digest(flags: Namespace, output: Output) -> bool:
    """Return whether the output lists each paper once, rather than each query's response."""
    is_unique = flags.command == "batch" and flags.unique
    return is_unique or output.format in ("table", *PAGE_FORMATS)


def _search(
    queries: Sequence[str], options: Options, flags: Namespace, scanner: Scanner
) -> list[Answer]:
    """Answer the queries, here or on a stack."""
    if flags.stack:
        from litcoach._cli.remote import answers_from

        return answers_from(flags.stack, queries, options)
    with _showing_progress(scanner, options) as scanner:
        return scanner.answer_each(queries, options)


def _show(
    answers: Sequence[Answer], options: Options, flags: Namespace, output: Output, scanner: Scanner
) -> None:
    """Write the answers, either as they are or as one digest."""
    if not _is_digest(flags, output):
        output.show_answers(answers, is_batch=flags.command == "batch")
        return
    if flags.stack:
        from litcoach._cli.remote import digest_of_stack

        digest = digest_of_stack(answers, options)
    else:
        digest = digest_of(answers, options)
    output.show_digest(digest, datetime.fromtimestamp(scanner.clock.now(), UTC))


def _exit_status_of(outcomes: Sequence[Answer | Digest], is_strict: bool) -> int:
    statuses = [exit_status(outcome.error["code"]) for outcome in outcomes if outcome.error]
    if statuses:
        return max(statuses)
    if is_strict and any(outcome.status == "partial" for outcome in outcomes):
        return _EXIT_PARTIAL
    return _EXIT_OK


@contextmanager
def _errors_as_json(output: Output | None = None) -> Iterator[None]:
    """Print an error as JSON too, for a program that reads JSON, and raise it on.

    Standard output never gets two documents, so an error after the report is not printed there.
    """
    try:
        yield
    except LitcoachError as error:
        if output is None or output.can_take_json_error:
            write(as_json(error_response(error)))
        raise


@contextmanager
def _showing_progress(scanner: Scanner, options: Options) -> Iterator[Scanner]:
    """Give a scanner that draws a bar for each source, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield scanner
        return
    from litcoach._cli.terminal import live_progress  # rich is slow to import.

    with live_progress([source.name for source in sources_of(options)]) as progress:
        yield replace(scanner, progress=progress)


def _read_queries(flags: Namespace) -> list[str]:
    """Read and check the watchlist that the command names."""
    if flags.output and flags.output.resolve() == Path(flags.file).resolve():
        raise InvalidRequest("--output would overwrite the watchlist")
    return read_watchlist(read_text(_read_file(flags.file)))


def _state_path(flags: Namespace) -> Path:
    if flags.file == "-" and not flags.state:
        raise InvalidRequest("a watchlist on standard input needs --state")
    path: Path = flags.state or Path(f"{flags.file}.state")
    if flags.output and flags.output.resolve() == path.resolve():
        raise InvalidRequest("--output would overwrite the state")
    return path


def _read_file(name: str) -> bytes:
    """Read a file, or standard input for "-". One byte past the limit shows that it is too long."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1)
        with Path(name).open("rb") as file:
            return file.read(MAX_REQUEST_BYTES + 1)
    except OSError as error:
        raise InvalidRequest(f"cannot read {plain(name)}: {error.strerror}") from None
