"""Showing answers and digests in the format that the flags ask for."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import cast

from litcoach._cli.streams import complain, write
from litcoach._model.digest import Digest, DigestPaper
from litcoach._model.response import Spilled
from litcoach._output.delivery import as_text, json_pieces
from litcoach._output.exports import PAGE_FORMATS, ROW_FORMATS, Row, export_page, export_rows
from litcoach._scan.scanner import Answer, as_results
from litcoach._text.plain import plain


class Output:
    """Where the output goes, and in what form."""

    def __init__(self, flags: Namespace) -> None:
        self._path, self._start = flags.output, "\ufeff" * flags.bom
        self._is_terminal = not flags.output and sys.stdout.isatty()
        self._shows_details = flags.details
        self.format: str = flags.format or ("table" if self._is_terminal else "json")

    @property
    def needs_details(self) -> bool:
        """Citations and pages need the journal, whether or not the details were asked for."""
        return self._shows_details or self.format in ("ris", "bibtex", *PAGE_FORMATS)

    def show_answers(self, answers: Sequence[Answer], *, is_batch: bool) -> None:
        if self.format in ROW_FORMATS:
            self._show_rows(answers, is_batch)
        elif self.format == "json":
            self._write(as_json(as_results(answers) if is_batch else answers[0].result))
        else:
            self._write(_as_texts(answers, is_batch))

    def show_digest(
        self,
        digest: Digest,
        now: datetime,
        earlier: Callable[[], Sequence[tuple[str, DigestPaper]]] = tuple,
        added_columns: Sequence[str] = ("queries",),
    ) -> None:
        if self.format in PAGE_FORMATS:
            kept = earlier() if self.format == "atom" else ()
            self._write([export_page(digest, self.format, now, kept)])
        elif self.format == "table":
            from litcoach._cli.terminal import table_of  # rich is slow to import

            self._write([table_of(digest, self._shows_details, self._is_terminal)])
        else:
            digest = digest if self.needs_details else digest.without_details()
            if self.format == "json" or (self.format == "text" and digest.error):
                self._write(as_json(digest.as_json()))
            elif self.format == "text":
                self._write([as_text(digest.papers, digest.warning_texts), "\n"])
            elif not digest.error:  # a header alone would make an outage look like a quiet week
                for warning in digest.warning_texts:
                    complain(f"warning: {warning}")
                self._write([export_rows(digest.papers, self.format, added_columns)])
        if digest.error and self.format != "table":
            complain(f"error: {digest.error['message']}")

    def _show_rows(self, answers: Sequence[Answer], is_batch: bool) -> None:
        """An export has no place for anything but records, so the rest goes to standard error."""
        rows: list[Row] = []
        has_records = False
        for answer in answers:
            prefix = f"{plain(answer.query)}: " if is_batch else ""
            if answer.error:
                complain(f"{prefix}error: {answer.error['message']}")
            elif answer.result is not answer.response or answer.response["status"] == "error":
                where = cast("Spilled", answer.result)["result_s3"]
                complain(f"{prefix}the response was written to {where}")
            else:
                has_records = True
                for warning in answer.response["warnings"]:
                    complain(f"{prefix}warning: {warning}")
                rows += [
                    {"query": answer.query, **r} if is_batch else r
                    for r in answer.response["records"]
                ]
        if has_records:
            self._write([export_rows(rows, self.format, ["query"] * is_batch)])

    def _write(self, pieces: Iterable[str]) -> None:
        write(chain([self._start], pieces), self._path)


def as_json(value: object) -> Iterator[str]:
    return chain(json_pieces(value, indent=2), "\n")


def as_body(answer: Answer) -> Iterable[str]:
    return [answer.result, "\n"] if isinstance(answer.result, str) else as_json(answer.result)


def _as_texts(answers: Sequence[Answer], is_batch: bool) -> Iterator[str]:
    for answer in answers:
        if is_batch:
            yield f"# {plain(answer.query).replace('<', '&lt;')}\n"
        yield from as_body(answer)
