"""The commands that search: scan, batch, watch and invoke."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from litcoach._cli.arguments import options_from
from litcoach._cli.output import Output, as_body, as_json
from litcoach._cli.streams import complain, write
from litcoach._model.digest import Digest
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import Options, ScanRequest, validate
from litcoach._model.response import error_response
from litcoach._model.shorthand import split_list
from litcoach._model.user_input import MAX_REQUEST_BYTES, read_json, read_text
from litcoach._model.watchlist import read_watchlist
from litcoach._output.exports import PAGE_FORMATS
from litcoach._scan.digest import digest_of
from litcoach._scan.scanner import Answer, Scanner, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import plain

_PARTIAL = 3


def exit_status(error_code: str) -> int:
    return 2 if error_code.startswith("invalid_") else 1


def invoke(flags: Namespace, scanner: Scanner) -> int:
    with _refusals_as_json():
        answer = scanner.answer(read_json(_read_file(flags.file)))
    write(as_body(answer))
    if answer.error:
        complain(answer.error["message"])
    return _status_of([answer], is_strict=False)


def scan(flags: Namespace, scanner: Scanner) -> int:
    output = Output(flags)
    with _refusals_as_json(output):
        request = validate(
            ScanRequest, _fields(flags, output, scanner) | {"query": " ".join(flags.query)}, SOURCES
        )
        answers = _answers([request.query], request, flags, scanner)
    return _show(answers, request, flags, output, scanner)


def batch(flags: Namespace, scanner: Scanner) -> int:
    output = Output(flags)
    with _refusals_as_json(output):
        options = validate(Options, _fields(flags, output, scanner), SOURCES)
        answers = _answers(_watchlist(flags), options, flags, scanner)
    return _show(answers, options, flags, output, scanner)


def watch(flags: Namespace, scanner: Scanner) -> int:
    from litcoach._watch.state import open_state
    from litcoach._watch.watch import Watch, watch_options

    output = Output(flags)
    with _refusals_as_json(output):
        scope = {name: split_list(getattr(flags, name)) for name in ("sources", "arxiv_categories")}
        options = watch_options(flags.window_from, flags.window_to, scanner.clock.today(), **scope)
        queries, path = _watchlist(flags), _state_path(flags)
        scanner = scanner.with_settings()  # bad ones must stop it before the state is touched
    with open_state(path, may_create=not flags.dry_run) as state:
        with _progress(scanner, options) as shown:
            watching = Watch(queries, options, shown)
            if not flags.dry_run:
                watching.begin(state)
            look = watching.read(state)
        output.show_digest(*look.report, added_columns=("queries", "change"))
        if not flags.dry_run:
            look.save(state)
    return _status_of([look.report.digest], flags.strict)


def _fields(flags: Namespace, output: Output, scanner: Scanner) -> dict[str, Any]:
    is_digest = _is_digest(flags, output)
    return options_from(flags, scanner.clock.today()) | {
        "format": "text" if output.format == "text" and not is_digest else "json",
        "details": output.needs_details or is_digest,
    }


def _is_digest(flags: Namespace, output: Output) -> bool:
    return getattr(flags, "unique", False) or output.format in ("table", *PAGE_FORMATS)


def _answers(
    queries: Sequence[str], options: Options, flags: Namespace, scanner: Scanner
) -> list[Answer]:
    if flags.stack:
        from litcoach._cli.remote import answers_from

        return answers_from(flags.stack, queries, options)
    with _progress(scanner, options) as shown:
        return shown.answer_each(queries, options)


def _show(
    answers: Sequence[Answer], options: Options, flags: Namespace, output: Output, scanner: Scanner
) -> int:
    if _is_digest(flags, output):
        digest = _digest(answers, options, flags)
        output.show_digest(digest, datetime.fromtimestamp(scanner.clock.now(), UTC))
    else:
        output.show_answers(answers, is_batch=flags.command == "batch")
    return _status_of(answers, flags.strict)


def _digest(answers: Sequence[Answer], options: Options, flags: Namespace) -> Digest:
    if flags.stack:
        from litcoach._cli.remote import digest_of_stack

        return digest_of_stack(answers, options)
    return digest_of(answers, options)


def _status_of(outcomes: Sequence[Answer | Digest], is_strict: bool) -> int:
    if codes := [outcome.error["code"] for outcome in outcomes if outcome.error]:
        return max(map(exit_status, codes))
    return _PARTIAL * (is_strict and any(outcome.status == "partial" for outcome in outcomes))


@contextmanager
def _refusals_as_json(output: Output | None = None) -> Iterator[None]:
    """A program that reads JSON gets its error as JSON, too."""
    try:
        yield
    except LitcoachError as refusal:
        if output is None or output.format in ("json", "text"):
            write(as_json(error_response(refusal)))
        raise


@contextmanager
def _progress(scanner: Scanner, options: Options) -> Iterator[Scanner]:
    if not sys.stderr.isatty():
        yield scanner
        return
    from litcoach._cli.terminal import live_progress  # rich is slow to import

    with live_progress([source.name for source in sources_of(options)]) as progress:
        yield replace(scanner, progress=progress)


def _watchlist(flags: Namespace) -> list[str]:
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
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            return file.read(MAX_REQUEST_BYTES + 1)
    except OSError as error:
        raise InvalidRequest(f"cannot read {plain(name)}: {error.strerror}") from None
