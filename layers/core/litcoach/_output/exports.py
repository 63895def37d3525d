"""Records as a file: a table, citations, or a page for reading."""

import csv
import io
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, cast, get_args

from litcoach._model.digest import Digest, DigestPaper
from litcoach._output.delivery import to_json

ExportFormat = Literal["json", "jsonl", "csv", "ris", "bibtex", "html", "markdown", "atom"]
# A record. In a batch it also has its `query`, and in a digest its `queries` and `change`.
Row = Mapping[str, Any]

ROW_FORMATS = ("jsonl", "csv", "ris", "bibtex")
PAGE_FORMATS = ("html", "markdown", "atom")

_ADDED_COLUMNS = ("query", "queries", "change")
_COLUMNS = "id title authors abstract date source url doi pdf_url matched_keywords also_versions"
_DETAIL_COLUMNS = (
    "journal publication_date version categories withdrawn retracted merged "
    "kind volume issue pages publication_date_precision authors_truncated"
)
_EMPTY: Row = {"title": "", "authors": [], "abstract": "", "date": "", "doi": None, "pdf_url": None,
          "matched_keywords": [], "also_versions": []}  # fmt: skip


def export_records(records: Sequence[Row], format: str) -> str:
    if format not in get_args(ExportFormat):
        raise ValueError(
            f"format must be one of {', '.join(get_args(ExportFormat))}, not {format!r}"
        )
    if format == "json":
        return f"{to_json(records, indent=2)}\n"
    rows = [{**r, **{k: empty for k, empty in _EMPTY.items() if not r.get(k)}} for r in records]
    if format in ROW_FORMATS:
        return export_rows(rows, format, [c for c in _ADDED_COLUMNS if any(c in r for r in rows)])
    papers = [cast("DigestPaper", {"queries": [], **row}) for row in rows]
    return export_page(Digest("ok", papers), format, datetime.now(UTC))


def export_rows(rows: Sequence[Row], format: str, added_columns: Sequence[str] = ()) -> str:
    if format == "jsonl":
        return "".join(f"{to_json(row)}\n" for row in rows)
    if format == "csv":
        return _csv(rows, added_columns)
    from litcoach._output import bibtex, ris  # slow to import, and a scan needs neither

    return ris.entries(rows) if format == "ris" else bibtex.entries(rows)


def export_page(
    digest: Digest, format: str, now: datetime, earlier: Sequence[tuple[str, DigestPaper]] = ()
) -> str:
    """`earlier` has the papers that a feed should still hold, each with when it was listed."""
    from litcoach._output import pages

    return pages.render(digest, format, now, earlier)


def _csv(rows: Sequence[Row], added_columns: Sequence[str]) -> str:
    has_details = any("details" in row for row in rows)
    columns = [*added_columns, *_COLUMNS.split(), *_DETAIL_COLUMNS.split() * has_details]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)  # some spreadsheets also split at ";"
    writer.writerow(columns)
    for row in rows:
        fields = {**row, **row.get("details", {})}
        fields["also_versions"] = [version["url"] for version in row["also_versions"]]
        fields["merged"] = [
            f"{merge['id']} ({merge['rule']})" for merge in fields.get("merged", ())
        ]
        writer.writerow(_cell(fields.get(column)) for column in columns)
    return text.getvalue()


def _cell(value: object) -> str:
    text = (
        "; ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
    )
    # https://owasp.org/www-community/attacks/CSV_Injection
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
