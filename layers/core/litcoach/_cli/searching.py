"""The commands that search: invoke, scan and batch."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from litcoach._cli.arguments import options_from
from litcoach._io.clock import Clock
from litcoach._io.session import Progress, Session, no_progress
from litcoach._model.errors import InvalidRequest, Refusal
from litcoach._model.reading import MOST_REQUEST_BYTES, read_json, read_text
from litcoach._model.request import MOST_QUERIES, Options, Request, validate
from litcoach._model.response import Found, refused
from litcoach._output import exports
from litcoach._output.delivery import DIRECT, deliver, to_json
from litcoach._query.grammar import QueryError, parse_query
from litcoach._scan.run import run_all
from litcoach._scan.scanner import Answer
from litcoach._text.plain import excerpt, plain

_COMMENT = re.compile(r'("[^"]*"|“[^”]*”)|(?:^|\s)#.*')  # "C#" and "F#" are not comments


def exit_status(error_code: str | None) -> int:
    return 0 if error_code is None else 2 if error_code.startswith("invalid_") else 1


def search(flags: Namespace) -> int:
    output = getattr(flags, "format", "json") or ("table" if sys.stdout.isatty() else "json")
    try:
        requests = _requests(flags)
        with _progress(shown=flags.command != "invoke") as progress:
            session = Session(progress=progress)
            responses = run_all(requests, session)
    except Refusal as refusal:
        if output in ("json", "text"):
            print(to_json(refused(refusal), indent=2))
        raise
    answers = [
        (request.query, Answer(response, deliver(response, request, session.settings, DIRECT)))
        for request, response in zip(requests, responses, strict=True)
    ]
    _show(answers, output, is_batch=flags.command == "batch")
    return max(exit_status(answer.error_code) for _, answer in answers)


def _requests(flags: Namespace) -> list[Request]:
    if flags.command == "invoke":
        return [validate(Request, read_json(_read_file(flags.file)))]
    options = options_from(flags, Clock().today())
    if flags.command == "scan":
        return [validate(Request, options | {"query": " ".join(flags.query)})]
    validate(Options, options)
    queries = _watchlist(read_text(_read_file(flags.file)))
    return [validate(Request, options | {"query": query}) for query in queries]


def _read_file(name: str) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            return file.read(MOST_REQUEST_BYTES + 1)
    except OSError as error:
        raise InvalidRequest(f"cannot read {plain(name)}: {error.strerror}") from None


def _watchlist(text: str) -> list[str]:
    queries, faults = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if query := _COMMENT.sub(r"\1", line.lstrip("\ufeff")).strip():
            queries.append(query)
            try:
                parse_query(query)
            except QueryError as error:
                faults.append(f"line {number} ({excerpt(query, 40)}): {error}")
    if not 1 <= len(queries) <= MOST_QUERIES:
        faults.append(f"a watchlist holds 1 to {MOST_QUERIES} queries, and this has {len(queries)}")
    if faults:
        raise InvalidRequest("\n".join(faults), ["query"])
    return queries


def _progress(*, shown: bool) -> AbstractContextManager[Progress]:
    if not (shown and sys.stderr.isatty()):
        return nullcontext(no_progress)
    from litcoach._cli.terminal import live_progress  # rich is slow to import

    return live_progress()


def _show(answers: Sequence[tuple[str, Answer]], output: str, *, is_batch: bool) -> None:
    if output == "table":
        from litcoach._cli.terminal import print_answer

        for query, answer in answers:
            print_answer(query, answer)
    elif output in exports.WRITERS:
        found = list(_with_notes_on_stderr(answers, is_batch=is_batch))
        rows = [(query if is_batch else None, r) for query, f in found for r in f["records"]]
        if found:  # a header alone would make an outage look like a quiet week
            sys.stdout.write(exports.WRITERS[output](rows, is_batch))
    elif is_batch and output == "json":
        results = [{"query": query, "response": answer.result} for query, answer in answers]
        print(to_json({"results": results}, indent=2))
    else:
        for query, (_, result) in answers:
            if is_batch:
                print(f"# {plain(query).replace('<', '&lt;')}")
            print(result if isinstance(result, str) else to_json(result, indent=2))


def _with_notes_on_stderr(
    answers: Sequence[tuple[str, Answer]], *, is_batch: bool
) -> Iterator[tuple[str, Found]]:
    """The answers that have records. An export has no place for anything else."""
    for query, answer in answers:
        prefix = f"litcoach: {plain(query)}:" if is_batch else "litcoach:"
        if found := answer.found:
            for warning in found["warnings"]:
                print(f"{prefix} warning: {warning}", file=sys.stderr)
            yield query, found
        else:
            print(f"{prefix} {answer.in_place_of_records}", file=sys.stderr)
