"""Showing answers and digests in the format that the flags ask for."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import cast

from litcoach._cli.streams import complain, is_standard_output, write
from litcoach._model.digest import Digest, DigestPaper
from litcoach._model.response import Spilled
from litcoach._output.delivery import as_text, json_pieces
from litcoach._output.exports import PAGE_FORMATS, ROW_FORMATS, Row, export_page, export_rows
from litcoach._scan.scanner import Answer, as_results
from litcoach._text.plain import plain

_BYTE_ORDER_MARK = "\ufeff"
_CITATION_FORMATS = ("ris", "bibtex")


class Output:
    """Where the output goes, and in what form."""

    def __init__(self, flags: Namespace) -> None:
        self._path = flags.output
        self._has_bom = flags.bom
        self._is_terminal = not flags.output and sys.stdout.isatty()
        self._shows_details = flags.details
        self._has_used_standard_output = False
        default_format = "table" if self._is_terminal else "json"
        self.format: str = flags.format or default_format

    @property
    def needs_details(self) -> bool:
        """Whether records need details. Citations and pages need the journal, asked for or not."""
        return self._shows_details or self.format in (*_CITATION_FORMATS, *PAGE_FORMATS)

    @property
    def can_take_json_error(self) -> bool:
        """Whether the format gives errors as JSON, and standard output is still unused."""
        return self.format in ("json", "text") and not self._has_used_standard_output

    def show_answers(self, answers: Sequence[Answer], *, is_batch: bool) -> None:
        """Write each query's own response, as JSON, text or rows."""
        if self.format in ROW_FORMATS:
            self._show_answers_as_rows(answers, is_batch)
        elif self.format == "json" and is_batch:
            self._write(as_json(as_results(answers)))
        elif self.format == "json":
            self._write(as_json(answers[0].delivered))
        else:
            self._write(_as_texts(answers, is_batch))

    def show_digest(
        self,
        digest: Digest,
        now: datetime,
        earlier: Callable[[], Sequence[tuple[str, DigestPaper]]] = tuple,
        added_columns: Sequence[str] = ("queries",),
    ) -> None:
        """Write a digest in any format.

        `earlier` gives the papers that a feed should still hold. `added_columns` are for CSV.
        """
        if self.format == "table":
            from litcoach._cli.terminal import table_of  # rich is slow to import.

            self._write([table_of(digest, self._shows_details, self._is_terminal)])
            return
        if self.format in PAGE_FORMATS:
            kept = earlier() if self.format == "atom" else ()
            self._write([export_page(digest, self.format, now, kept)])
        else:
            self._show_digest_as_data(digest, added_columns)
        if digest.error:
            complain(f"error: {digest.error['message']}")

    def _show_digest_as_data(self, digest: Digest, added_columns: Sequence[str]) -> None:
        """Write a digest for a program to read: as JSON, text or rows."""
        if not self.needs_details:
            digest = digest.without_details()
        if self.format == "json" or (self.format == "text" and digest.error):
            self._write(as_json(digest.as_json()))
        elif self.format == "text":
            self._write([as_text(digest.papers, digest.warning_texts), "\n"])
        elif not digest.error:  # A header alone would make an outage look like a quiet week.
            for warning in digest.warnings:
                complain(f"warning: {warning.text}")
            self._write([export_rows(digest.papers, self.format, added_columns)])

    def _show_answers_as_rows(self, answers: Sequence[Answer], is_batch: bool) -> None:
        """Write the records as an export. It holds nothing else, so the rest goes to stderr."""
        rows: list[Row] = []
        has_searched = False
        for answer in answers:
            prefix = f"{plain(answer.query)}: " if is_batch else ""
            if answer.error:
                complain(f"{prefix}error: {answer.error['message']}")
            elif answer.delivered is not answer.response or answer.response["status"] == "error":
                url = cast("Spilled", answer.delivered)["result_s3"]
                complain(f"{prefix}the response was written to {url}")
            else:
                has_searched = True
                for warning in answer.response["warnings"]:
                    complain(f"{prefix}warning: {warning}")
                for record in answer.response["records"]:
                    rows.append({"query": answer.query, **record} if is_batch else record)
        if has_searched:
            added_columns = ["query"] if is_batch else []
            self._write([export_rows(rows, self.format, added_columns)])

    def _write(self, pieces: Iterable[str]) -> None:
        if self._has_bom:
            pieces = chain([_BYTE_ORDER_MARK], pieces)
        # This is noted first, since a write that fails may have written a part.
        self._has_used_standard_output = is_standard_output(self._path)
        write(pieces, self._path)


def as_json(value: object) -> Iterator[str]:
    """Return the pieces of an indented JSON document that ends its last line."""
    return chain(json_pieces(value, indent=2), ["\n"])


def as_body(answer: Answer) -> Iterable[str]:
    """Return the pieces of an answer as it was delivered, whether as text or as JSON."""
    if isinstance(answer.delivered, str):
        return [answer.delivered, "\n"]
    return as_json(answer.delivered)


def _as_texts(answers: Sequence[Answer], is_batch: bool) -> Iterator[str]:
    """Yield each answer in the text format. In a batch, each has its query as a heading."""
    for answer in answers:
        if is_batch:
            heading = plain(answer.query).replace("<", "&lt;")  # It must not open a block.
            yield f"# {heading}\n"
        yield from as_body(answer)
