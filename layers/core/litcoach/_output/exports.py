"""Records as a file: a table, citations, or a page for reading."""

import csv
import io
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, cast, get_args

from litcoach._output.delivery import to_json
from litcoach._output.digest import Digest, DigestPaper

ExportFormat = Literal["json", "jsonl", "csv", "ris", "bibtex", "html", "markdown", "atom", "index"]
# A record. In a batch it also has its `query`, and in a digest its `queries` and `change`.
Row = Mapping[str, Any]

ROW_FORMATS = ("jsonl", "csv", "ris", "bibtex")
PAGE_FORMATS = ("html", "markdown", "atom", "index")

_ADDED_COLUMNS = ("query", "queries", "change")
_COLUMNS = "id title authors abstract date source url doi pdf_url matched_keywords also_versions"
_DETAIL_COLUMNS = (
    "journal publication_date version categories withdrawn retracted merged "
    "kind volume issue pages publication_date_precision authors_truncated"
)
# A caller's own record may leave these out.
_EMPTY_FIELDS: Row = {
    "title": "",
    "authors": [],
    "abstract": "",
    "date": "",
    "doi": None,
    "pdf_url": None,
    "matched_keywords": [],
    "also_versions": [],
}
# A spreadsheet runs a cell that starts so: https://owasp.org/www-community/attacks/CSV_Injection
_FORMULA_STARTS = ("=", "+", "-", "@")


def export_records(records: Sequence[Row], format: str) -> str:
    """Write a caller's records as a file of any format. Raises ValueError for an unknown one."""
    known_formats = get_args(ExportFormat)
    if format not in known_formats:
        raise ValueError(f"format must be one of {', '.join(known_formats)}, not {format!r}")
    if format == "json":
        return f"{to_json(records, indent=2)}\n"

    rows = [_with_every_field(record) for record in records]
    if format != "jsonl":
        rows = [_with_queries_as_text(row) for row in rows]
    if format in ROW_FORMATS:
        added_columns = []
        for column in _ADDED_COLUMNS:
            if any(column in row for row in rows):
                added_columns.append(column)
        return export_rows(rows, format, added_columns)

    papers = [cast("DigestPaper", {**row, "topics": []}) for row in rows]
    return export_page(Digest("ok", papers), format, datetime.now(UTC))


def _with_every_field(record: Row) -> Row:
    """Return a copy of a record with an empty value for each field that it lacks."""
    row = dict(record)
    for name, empty in _EMPTY_FIELDS.items():
        if not row.get(name):
            row[name] = empty
    return row


def _with_queries_as_text(row: Row) -> Row:
    """Return a record whose `queries`, if it has that key, are a list of strings.

    A caller may have a key of their own by that name, which can hold anything.
    """
    if "queries" not in row:
        return row
    queries = row["queries"] or []
    if not isinstance(queries, list | tuple):
        queries = [queries]
    return {**row, "queries": [str(query) for query in queries]}


def export_rows(rows: Sequence[Row], format: str, added_columns: Sequence[str] = ()) -> str:
    """Write records in one of ROW_FORMATS. In CSV, `added_columns` come before the usual ones."""
    if format == "jsonl":
        return "".join(f"{to_json(row)}\n" for row in rows)
    if format == "csv":
        return _csv(rows, added_columns)
    from litcoach._output import bibtex, ris  # slow to import, and a scan needs neither

    if format == "ris":
        return ris.entries(rows)
    return bibtex.entries(rows)


def export_page(
    digest: Digest, format: str, now: datetime, earlier: Sequence[tuple[str, DigestPaper]] = ()
) -> str:
    """Write a digest in one of PAGE_FORMATS.

    `earlier` has the papers that a feed should still hold, each with when it was listed.
    """
    from litcoach._output import index, pages  # slow to import, and a scan needs neither

    if format == "index":
        return index.index_of(digest)
    return pages.render(digest, format, now, earlier)


def _csv(rows: Sequence[Row], added_columns: Sequence[str]) -> str:
    """Write records as CSV, with columns for details if any record has them."""
    from litcoach._output.citation import citation_of  # a scan does not need it

    columns = [*added_columns, *_COLUMNS.split()]
    if any("details" in row for row in rows):
        columns += _DETAIL_COLUMNS.split()
    columns.append("year")  # Last, since callers may read the other columns by position.
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)  # some spreadsheets also split at ";"
    writer.writerow(columns)
    for row in rows:
        fields = {**row, **row.get("details", {})}
        fields["also_versions"] = [version["url"] for version in row["also_versions"]]
        merges = fields.get("merged", ())
        fields["merged"] = [f"{merge['id']} ({merge['rule']})" for merge in merges]
        fields["year"] = citation_of(row).date[0]
        writer.writerow(_cell(fields.get(column)) for column in columns)
    return text.getvalue()


def _cell(value: object) -> str:
    """Return a value as the text of a cell, which no spreadsheet will take for a formula."""
    if value is None:
        return ""
    text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    if text.lstrip().startswith(_FORMULA_STARTS):
        return f"'{text}"
    return text
