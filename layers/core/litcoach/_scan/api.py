"""The functions that the package exports, with types for each way of calling them."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, NotRequired, Unpack, overload

from typing_extensions import TypedDict

from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import ArxivDate, DedupeMode, PubmedDate
from litcoach._model.response import Error, Record, SourceReport, Status, error_response
from litcoach._model.shorthand import expand_shorthand
from litcoach._output.exports import ExportFormat, export_records
from litcoach._scan.dedupe_records import check_records
from litcoach._scan.run import Progress
from litcoach._scan.scanner import Scanner, as_results


class _OptionalFields(TypedDict, total=False):
    """The fields that may always be left out."""

    dedupe: DedupeMode
    pubmed_date: PubmedDate
    arxiv_date: ArxivDate
    sources: Sequence[str] | None
    details: bool
    max_inline_bytes: int | None


class _Keywords(_OptionalFields, total=False):
    """Give `last`, such as "7d", or both dates."""

    last: str
    window_from: str | date
    window_to: str | date
    arxiv_categories: Sequence[str] | None


class _Whole(_OptionalFields):
    """What a request and a watchlist share."""

    window_from: str | date
    window_to: str | date
    arxiv_categories: Sequence[str] | None


class Request(_Whole):
    """One query over one window, for a response in the JSON format."""

    query: str
    format: NotRequired[Literal["json"]]


class Watchlist(_Whole):
    """Many queries over one window."""

    queries: Sequence[str]
    format: NotRequired[Literal["json"]]


class _TextRequest(_Whole):
    """A request whose response is a string, unless it is an error."""

    query: str
    format: Literal["text"]


class Response(TypedDict):
    """An error has `error` in place of `records` and `warnings`. A response that was too large
    has the two counts and `result_s3` in place of them all."""

    status: Status
    records: NotRequired[list[Record]]
    warnings: NotRequired[list[str]]
    sources: NotRequired[dict[str, SourceReport]]
    error: NotRequired[Error]
    record_count: NotRequired[int]
    warning_count: NotRequired[int]
    result_s3: NotRequired[str]
    result_url: NotRequired[str]


class QueryResponse(TypedDict):
    """One query of a batch."""

    query: str
    response: Response


class BatchResponse(TypedDict, total=False):
    """Has `results`, in the watchlist's order. If a shared field was bad, it has the other two."""

    results: list[QueryResponse]
    status: Literal["error"]
    error: Error


# fmt: off
@overload
def scan(request: _TextRequest, *, progress: Progress | None = None) -> str | dict[str, Any]: ...
@overload
def scan(request: dict[str, Any], *, progress: Progress | None = None) -> dict[str, Any]: ...
@overload
def scan(request: Request, *, progress: Progress | None = None) -> Response: ...
@overload
def scan(request: Mapping[str, Any], *, progress: Progress | None = None) -> dict[str, Any]: ...
@overload
def scan(*, query: str, format: Literal["json"] = "json", progress: Progress | None = None,
         **options: Unpack[_Keywords]) -> Response: ...
@overload
def scan(*, query: str, format: Literal["text"], progress: Progress | None = None,
         **options: Unpack[_Keywords]) -> str | Response: ...
# fmt: on
def scan(request: object = None, *, progress: Progress | None = None, **fields: Any) -> object:
    """Search for one query: `scan(query="organoid", last="7d")`, or `scan(request)`.

    Errors are returned, not raised: check the response's "status". With the format "text", a
    response that is not an error comes as a string. `progress` is called, from other threads, with
    a source's name and the share of its work that is done.
    """
    scanner = Scanner(progress=progress) if progress else Scanner()
    try:
        return scanner.answer(_event(request, fields, scanner)).result
    except LitcoachError as refusal:
        return error_response(refusal)


@overload
def batch(watchlist: Mapping[str, Any], *, progress: Progress | None = None) -> BatchResponse: ...
@overload
def batch(
    *, queries: Sequence[str], progress: Progress | None = None, **options: Unpack[_Keywords]
) -> BatchResponse: ...
def batch(watchlist: object = None, *, progress: Progress | None = None, **fields: Any) -> object:
    """As `scan`, for many `queries`, which share their downloads and searches."""
    scanner = Scanner(progress=progress) if progress else Scanner()
    try:
        return as_results(scanner.answer_watchlist(_event(watchlist, fields, scanner)))
    except LitcoachError as refusal:
        return error_response(refusal)


def export(records: Iterable[Mapping[str, Any]], format: ExportFormat) -> str:
    """Records as the text of a file. Citations are fullest if the records have `details`.

    Raises ValueError for an unknown format or a malformed record.
    """
    check_records(listed := list(records))
    return export_records(listed, format)


def _event(whole: object, fields: Mapping[str, Any], scanner: Scanner) -> object:
    if fields and whole is not None:
        raise InvalidRequest("give a request or keyword arguments, but not both", fields)
    return expand_shorthand(fields, scanner.clock.today()) if fields else whole
