"""The functions that the package exports, with types for each way of calling them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date
from os import PathLike
from typing import Any, Literal, NotRequired, Unpack, cast, overload

from typing_extensions import TypedDict

from litcoach._api.answers import answer, answer_ids, answer_uniquely, answer_watchlist
from litcoach._api.loose_records import check_records, with_whole_details
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import ArxivDate, DedupeMode, PubmedDate
from litcoach._model.response import (
    Error,
    Record,
    SourceReport,
    Status,
    SuggestedQuery,
    error_response,
)
from litcoach._model.shorthand import expand_shorthand
from litcoach._model.warning import WarningDetail
from litcoach._output.exports import ExportFormat, export_records
from litcoach._scan.runtime import Progress, Runtime

_Query = str | Sequence[str]  # in the grammar, or as a list of synonyms


class _OptionalFields(TypedDict, total=False):
    """The fields that may always be left out."""

    dedupe: DedupeMode
    pubmed_date: PubmedDate
    arxiv_date: ArxivDate
    sources: Sequence[str] | None
    details: bool
    keep_incomplete: bool
    deadline_seconds: float | None
    max_inline_bytes: int | None


class _Keywords(_OptionalFields, total=False):
    """The keyword arguments of a scan. Give `last`, such as "7d", or both dates."""

    last: str
    window_from: str | date
    window_to: str | date
    arxiv_categories: Sequence[str] | None


class _WatchOptions(TypedDict, total=False):
    """The keyword arguments of a watch."""

    state: str | PathLike[str] | None
    dry_run: bool
    window_from: str | date | None
    window_to: str | date | None
    reread: str | date | None
    sources: Sequence[str] | None
    arxiv_categories: Sequence[str] | None
    details: bool
    deadline_seconds: float | None


class _SharedFields(_OptionalFields):
    """What a request and a watchlist share."""

    window_from: str | date
    window_to: str | date
    arxiv_categories: Sequence[str] | None


class Request(_SharedFields):
    """One query over one window, for a response in the JSON format."""

    query: _Query
    format: NotRequired[Literal["json"]]


class Watchlist(_SharedFields):
    """Many queries over one window."""

    queries: Sequence[_Query]
    format: NotRequired[Literal["json"]]


class _TextRequest(_SharedFields):
    """A request whose response is a string, unless it is an error."""

    query: _Query
    format: Literal["text"]


class Response(TypedDict):
    """What a scan found, and what may be missing.

    An error has `error` in place of `records` and `warnings`. A response that was too large has
    the two counts, its first warnings, and `result_path` or `result_s3` in place of the rest.

    Every response has `retryable`, which says whether repeating the request may give more, and
    `next_window_from`, the day on which to start the next window. That is None only for a request
    without a valid `window_from`.
    """

    status: Status
    retryable: bool
    next_window_from: str | None
    records: NotRequired[list[Record]]
    warnings: NotRequired[list[str]]
    warning_details: NotRequired[list[WarningDetail]]
    suggestions: NotRequired[list[SuggestedQuery]]
    sources: NotRequired[dict[str, SourceReport]]
    error: NotRequired[Error]
    record_count: NotRequired[int]
    warning_count: NotRequired[int]
    result_path: NotRequired[str]
    result_s3: NotRequired[str]
    result_url: NotRequired[str]


class QueryResponse(TypedDict):
    """One query of a batch."""

    query: Any  # as it was given: a string, or a list of them
    response: Response


class BatchResponse(TypedDict, total=False):
    """The responses to a watchlist, which `results` holds in the watchlist's order.

    If a shared field or a setting was bad, it has the keys of an error instead.
    """

    results: list[QueryResponse]
    status: Literal["error"]
    error: Error
    retryable: bool
    next_window_from: str | None


class GetResponse(TypedDict):
    """The papers with some ids. An error has `error` in place of the lists."""

    status: Status
    retryable: bool
    records: NotRequired[list[Record]]
    unknown: NotRequired[list[str]]
    warnings: NotRequired[list[str]]
    warning_details: NotRequired[list[WarningDetail]]
    error: NotRequired[Error]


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
def scan(*, query: _Query, format: Literal["json"] = "json", progress: Progress | None = None,
         **options: Unpack[_Keywords]) -> Response: ...
@overload
def scan(*, query: _Query, format: Literal["text"], progress: Progress | None = None,
         **options: Unpack[_Keywords]) -> str | Response: ...
# fmt: on
def scan(request: object = None, *, progress: Progress | None = None, **fields: Any) -> object:
    """Search bioRxiv, medRxiv, PubMed and arXiv for one query, and return each paper once.

    Call it with keywords, as in `scan(query="organoid", last="7d")`, or with a whole request. The
    query may also be a list of synonyms, such as `["Sgr A*", "galactic centre"]`.

    Args:
        request: A mapping as the Lambda function takes it, with `query`, `window_from`,
            `window_to` and `arxiv_categories`. `Request` lists the optional fields.
        progress: Called, from other threads, with a source's name and the share of its work
            that is done, from 0 to 1.
        **fields: The request's fields, in place of `request`. Here `arxiv_categories` may be
            left out, and `last`, such as "7d" or "2w", stands for a window that ends yesterday.

    Returns:
        A `Response`. Errors are returned, not raised, so check its "status". With "ok", all was
        searched. With "partial", "warnings" says what may be missing from "records". With
        "error", there are no records, and "error" says why. "retryable" says whether repeating
        the call may give more. With the format "text", a response that is not an error comes as
        a string.
    """
    runtime = _new_runtime(progress)
    try:
        event = _event_from(request, fields, "query", runtime)
    except LitcoachError as error:
        return error_response(error, fields or request)
    _response, delivered = answer(event, runtime)
    return delivered


# fmt: off
@overload
def batch(watchlist: Mapping[str, Any], *, unique: Literal[False] = False,
          progress: Progress | None = None) -> BatchResponse: ...
@overload
def batch(*, queries: Sequence[_Query], unique: Literal[False] = False,
          progress: Progress | None = None, **options: Unpack[_Keywords]) -> BatchResponse: ...
@overload
def batch(watchlist: Mapping[str, Any], *, unique: Literal[True],
          progress: Progress | None = None) -> dict[str, Any]: ...
@overload
def batch(*, queries: Sequence[_Query], unique: Literal[True], progress: Progress | None = None,
          **options: Unpack[_Keywords]) -> dict[str, Any]: ...
# fmt: on
def batch(
    watchlist: object = None,
    *,
    unique: bool = False,
    progress: Progress | None = None,
    **fields: Any,
) -> object:
    """Search for many queries over one window, and return a response for each.

    The queries share their downloads and searches, so this is faster than a `scan` of each. Call
    it as `batch(queries=["organoid", "gut"], last="7d")`, or with a whole watchlist.

    Args:
        watchlist: A request with a list of `queries` in place of `query`. See `Watchlist`.
        unique: List each paper once in "papers", with its "queries", in place of "results".
        progress: As for `scan`.
        **fields: The watchlist's fields, in place of `watchlist`, with the shorthand of `scan`.

    Returns:
        A `BatchResponse`, whose "results" has each "query" with its "response", in order.
        Errors are returned, not raised. A bad query has an error as its own response. A bad
        shared field or setting gives "status" and "error" in place of "results".
    """
    runtime = _new_runtime(progress)
    try:
        event = _event_from(watchlist, fields, "queries", runtime)
    except LitcoachError as error:
        return error_response(error, fields or watchlist)
    return answer_uniquely(event, runtime) if unique else answer_watchlist(event, runtime)


def get(ids: Iterable[str | int] | str) -> GetResponse:
    """Fetch the papers with some ids, as they stand today.

    Args:
        ids: One id, or up to 1,000: PMIDs, DOIs and arXiv ids, with or without their prefix,
            version or URL.

    Returns:
        A `GetResponse`, whose "records" have `details` and are in the order asked. "unknown" has
        the ids that no source has. If a source did not answer, the "status" is "partial" and
        "warnings" names its ids. Errors are returned, not raised.
    """
    is_one = isinstance(ids, str | bytes) or not isinstance(ids, Iterable)
    try:
        response = answer_ids([ids] if is_one else list(ids), Runtime())
    except LitcoachError as error:
        return cast("GetResponse", error_response(error))
    return cast("GetResponse", response)


def watch(
    path: str | PathLike[str], *, progress: Progress | None = None, **options: Unpack[_WatchOptions]
) -> AbstractContextManager[dict[str, Any]]:
    """Report what is new for a watchlist, and remember that once the `with` block has ended well.

    Use it as `with watch("lab.toml") as report:`. If the block raises, the next run gives the same
    papers again. The state is locked until the block ends.

    Args:
        path: The watchlist, a text or TOML file.
        progress: As for `scan`.
        **options: The flags of `litcoach watch`, under the request's names: `state`, `dry_run`,
            `window_from`, `window_to`, `reread`, `sources`, `arxiv_categories`, `details` and
            `deadline_seconds`.

    Returns:
        A context manager that gives the JSON of `litcoach watch`, with "status", "papers",
        "warnings" and "queries". An error is given with the "status" "error", and not raised,
        unless it is that the state cannot be saved after the block.
    """
    from litcoach._api.watching import watching  # A scan does not need it.

    return watching(path, options, _new_runtime(progress))


def export(records: Iterable[Mapping[str, Any]], format: ExportFormat) -> str:
    """Return records as the text of a file: a table, citations, or a page for reading.

    Args:
        records: Records as `scan` gives them. Only `id`, `source` and `url` are required.
            Citations are fullest if the records have `details`, which may be partial.
        format: "json", "jsonl", "csv", "ris", "bibtex", "html", "markdown", "atom" or "index".

    Returns:
        The file's text, with the records in the order given.

    Raises:
        ValueError: The format is unknown, or a record is malformed. The message gives its index.
    """
    given = list(records)
    check_records(given)
    if format in ("json", "jsonl"):  # These keep the details just as they were given.
        return export_records(given, format)
    return export_records([with_whole_details(record) for record in given], format)


def _new_runtime(progress: Progress | None) -> Runtime:
    if progress is None:
        return Runtime()
    return Runtime(progress=progress)


def _event_from(
    request: object, fields: Mapping[str, Any], query_field: str, runtime: Runtime
) -> object:
    """Return the request that was given whole, or else the one that the keywords stand for."""
    if not fields:
        return request
    if request is not None:
        raise InvalidRequest("give a request or keyword arguments, but not both", fields)
    return expand_shorthand(fields, runtime.clock.today(), [query_field])
