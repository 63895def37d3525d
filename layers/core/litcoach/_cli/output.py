"""Showing responses and digests in the format that the flags ask for."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, cast

from litcoach._cli.streams import complain, full_path, is_standard_output, write
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.response import DeliveredResponse, error_response
from litcoach._model.topics import Topic
from litcoach._output.delivery import as_text, json_pieces, place_of
from litcoach._output.digest import Digest
from litcoach._output.exports import PAGE_FORMATS, ROW_FORMATS, Row, export_page, export_rows
from litcoach._text.plain import plain

Answers = Sequence[tuple[Topic, DeliveredResponse]]

_BYTE_ORDER_MARK = "\ufeff"
_CITATION_FORMATS = ("ris", "bibtex")
_FORMATS_BY_SUFFIX = {
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".atom": "atom",
    ".xml": "atom",
    ".index": "index",
    ".jsonl": "jsonl",
    ".csv": "csv",
    ".ris": "ris",
    ".bib": "bibtex",
}


def outputs_of(flags: Namespace) -> list["Output"]:
    """Return an output for each path that the flags give, or else one for standard output."""
    paths = list(dict.fromkeys(flags.output or [None]))
    outputs = []
    for path in paths:
        format = flags.format or _usual_format(path)
        # Beside a spreadsheet, the mark would only break the other files.
        has_bom = flags.bom and (len(paths) == 1 or format == "csv")
        outputs.append(Output(path, format, has_bom=has_bom, shows_details=flags.details))
    return outputs


def _usual_format(path: Path | None) -> str:
    """Return the format for an output that has no --format."""
    if path:
        return _FORMATS_BY_SUFFIX.get(path.suffix.lower(), "json")
    return "table" if sys.stdout.isatty() else "json"


def refuse_to_overwrite(flags: Namespace, path: Path | str, name: str) -> None:
    """Raise InvalidRequest if any --output is this file, which the error calls by `name`."""
    for output in flags.output or ():
        if full_path(output) == full_path(path):
            raise InvalidRequest(f"--output would overwrite {name}")


@contextmanager
def errors_as_json(outputs: Sequence["Output"] = (), request: object = None) -> Iterator[None]:
    """Print an error as JSON too, for a program that reads JSON, and raise it on.

    Standard output never gets two documents, so an error after the report is not printed there.
    """
    try:
        yield
    except LitcoachError as error:
        wants_json = not outputs or any(output.format in ("json", "text") for output in outputs)
        if wants_json and not any(output.has_used_standard_output for output in outputs):
            write(as_json(error_response(error, request)))
        raise


class Output:
    """One place where the output goes, and its format there."""

    def __init__(
        self, path: Path | None, format: str, *, has_bom: bool, shows_details: bool
    ) -> None:
        self.format = format
        self.has_used_standard_output = False
        self._path = path
        self._has_bom = has_bom
        self._is_terminal = not path and sys.stdout.isatty()
        self._shows_details = shows_details

    @property
    def place(self) -> str | None:
        """The full path of the file that is there now, if it is of a kind that people open."""
        is_for_people = self.format in (*PAGE_FORMATS, *_CITATION_FORMATS, "csv")
        if is_for_people and self._path and os.path.isfile(self._path):  # noqa: PTH113 (it never raises)
            return str(full_path(self._path))
        return None

    @property
    def needs_details(self) -> bool:
        """Whether records need details. Citations and pages need the journal, asked for or not."""
        return self._shows_details or self.format in (*_CITATION_FORMATS, *PAGE_FORMATS)

    def show_answers(self, answers: Answers, *, is_batch: bool) -> None:
        """Write each topic's own response, as JSON, text or rows."""
        if self.format in ROW_FORMATS:
            self._show_answers_as_rows(answers, is_batch)
        elif self.format == "json" and is_batch:
            self.write(as_json({"results": [_as_result(*answer) for answer in answers]}))
        else:
            self.write(_as_texts(answers, is_batch))

    def show_digest(
        self, digest: Digest, now: datetime, added_columns: Sequence[str] = ("queries",)
    ) -> None:
        """Write a digest in any format. `added_columns` are for CSV."""
        if self.format == "table":
            from litcoach._cli.terminal import table_of  # rich is slow to import.

            self.write([table_of(digest, self._shows_details, self._is_terminal)])
        elif self.format in PAGE_FORMATS:
            self.write([export_page(digest, self.format, now)])
        else:
            self._show_digest_as_data(digest, added_columns)

    def _show_digest_as_data(self, digest: Digest, added_columns: Sequence[str]) -> None:
        """Write a digest for a program to read: as JSON, text or rows."""
        if not self.needs_details:
            digest = digest.without_details()
        if self.format == "csv" and any("name" in query for query in digest.queries):
            added_columns = [*added_columns, "topics"]
        if self.format == "json" or (self.format == "text" and digest.error):
            self.write(as_json(digest.as_json()))
        elif self.format == "text":
            self.write([as_text(digest.papers, digest.warning_texts), "\n"])
        elif not digest.error:  # A header alone would make an outage look like a quiet week.
            for warning in digest.warnings:
                complain(f"warning: {warning.text}")
            self.write([export_rows(digest.papers, self.format, added_columns)])

    def _show_answers_as_rows(self, answers: Answers, is_batch: bool) -> None:
        """Write the records as an export. It holds nothing else, so the rest goes to stderr."""
        rows: list[Row] = []
        added: dict[str, str] | None = None  # the keys that say which query found a record
        for topic, delivered in answers:
            prefix = f"{plain(topic.label)}: " if is_batch else ""
            response = cast("Mapping[str, Any]", delivered)  # Rows are never asked for as text.
            if place_of(response):
                complain(f"{prefix}the response was written to {place_of(response)}")
            elif "error" in response:
                complain(f"{prefix}error: {response['error']['message']}")
            else:
                for warning in response["warnings"]:
                    complain(f"{prefix}warning: {warning}")
                added = {"query": topic.shown_query} if is_batch else {}
                if topic.name:
                    added["topic"] = topic.name
                rows += [{**added, **record} for record in response["records"]]
        if added is not None:  # A header alone would make an outage look like a quiet week.
            self.write([export_rows(rows, self.format, list(added))])

    def write(self, pieces: Iterable[str]) -> None:
        """Write text that is already in this output's format."""
        if self._has_bom:
            pieces = chain([_BYTE_ORDER_MARK], pieces)
        # This is noted first, since a write that fails may have written a part.
        self.has_used_standard_output = is_standard_output(self._path)
        write(pieces, self._path)


def as_json(value: object) -> Iterator[str]:
    """Return the pieces of an indented JSON document that ends its last line."""
    return chain(json_pieces(value, indent=2), ["\n"])


def as_body(delivered: DeliveredResponse) -> Iterable[str]:
    """Return the pieces of a response as it was delivered, whether as text or as JSON."""
    if isinstance(delivered, str):
        return [delivered, "\n"]
    return as_json(delivered)


def _as_result(topic: Topic, delivered: DeliveredResponse) -> dict[str, object]:
    """Return a topic's entry in a batch's JSON, which has the state machine's shape."""
    name = {"name": topic.name} if topic.name else {}
    return {**name, "query": topic.shown_query, "response": delivered}


def _as_texts(answers: Answers, is_batch: bool) -> Iterator[str]:
    """Yield each response as it was delivered. In a batch, each has its query as a heading."""
    for topic, delivered in answers:
        if is_batch:
            heading = plain(topic.label).replace("<", "&lt;")  # It must not open a block.
            yield f"# {heading}\n"
        yield from as_body(delivered)
