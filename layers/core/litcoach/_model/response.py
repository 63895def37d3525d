"""The response: its one definition. These are plain dicts; pydantic only derives their schemas."""

from collections.abc import Iterable
from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from litcoach._model.errors import LitcoachError
from litcoach._model.paper import PaperKind
from litcoach._model.request import first_day_of
from litcoach._model.warning import WarningDetail
from litcoach._query.suggesting.suggestion import Suggestion

Rule = Literal["same_id", "same_doi", "declared_link", "title_and_author", "authors_and_content"]
Precision = Literal["year", "month", "day"]
Status = Literal["ok", "partial", "error"]
SourceStatus = Literal["ok", "partial", "failed"]
_Retryable = Annotated[bool, Field(description="Repeating the request may give more.")]
_NEXT_WINDOW = Field(description="Start the next window here, to make up for what this one lacks.")
_NextWindowFrom = Annotated[str, _NEXT_WINDOW]
# A bad request may have no day to go on from.
_NextWindowFromOrNull = Annotated[str | None, _NEXT_WINDOW]
_ForMerge = Annotated[
    str, Field(description="From a source function, for the merge function to read.")
]


class Version(TypedDict):
    """Another copy of the same paper."""

    server: str
    url: str


class Merge(TypedDict):
    """A copy that was merged into the record, and the rule that merged it."""

    id: str
    source: str
    doi: str | None
    pdf_url: str | None
    rule: Rule
    standing: NotRequired[
        Annotated[Literal["withdrawn", "retracted"], Field(description="Only if that copy is.")]
    ]


class Details(TypedDict):
    """What a citation needs, and how the record came to be."""

    kind: PaperKind
    journal: str | None
    volume: str | None
    issue: str | None
    pages: str | None
    publication_date: Annotated[str | None, Field(description="What is not known is given as 01.")]
    publication_date_precision: Precision | None
    version: int | None
    categories: list[str]
    withdrawn: bool
    retracted: bool
    is_notice: Annotated[bool, Field(description="An erratum, a retraction notice or a comment.")]
    group_authors: Annotated[list[str], Field(description="Those authors that are not people.")]
    authors_truncated: bool
    declared_links: Annotated[list[str], Field(description="Ids and DOIs of its other versions.")]
    merged: list[Merge]
    # A record that an earlier release saved has none of these.
    published_as: NotRequired[
        Annotated[str | None, Field(description="A preprint's journal version, if one is known.")]
    ]
    keywords: NotRequired[Annotated[list[str], Field(description="Its authors' own keywords.")]]
    headings: NotRequired[Annotated[list[str], Field(description="Its MeSH headings.")]]
    is_retraction_notice: NotRequired[Annotated[bool, Field(description="Only if it is one.")]]
    is_concern_notice: NotRequired[Annotated[bool, Field(description="Only if it is one.")]]
    has_concern: NotRequired[
        Annotated[bool, Field(description="Only if it has an expression of concern.")]
    ]


class Record(TypedDict):
    """One paper."""

    id: Annotated[str, Field(description="A preprint's DOI, PMID:{n} or arxiv:{id}.")]
    title: str
    authors: Annotated[list[str], Field(description="Empty only with keep_incomplete.")]
    abstract: Annotated[str, Field(description="Empty only with keep_incomplete.")]
    date: Annotated[str, Field(description="The day that put the paper in the window.")]
    source: str
    url: str
    doi: str | None
    pdf_url: str | None
    matched_keywords: list[str]
    also_versions: list[Version]
    details: NotRequired[Details]


class SourceReport(TypedDict):
    """How one source fared."""

    status: SourceStatus
    query: str
    expected: Annotated[int | None, Field(description="What the service said it had, if known.")]
    fetched: int
    matched: int
    requests: int
    cache_hits: int
    seconds: float
    cause: NotRequired[str]
    retryable: NotRequired[bool]
    provisional: NotRequired[
        Annotated[bool, Field(description="The source is still filling days of the window.")]
    ]


class SuggestedQuery(TypedDict):
    """The query that was probably meant. It runs as it stands, and was not run."""

    query: str
    reason: str
    count: Annotated[
        int | None, Field(description="What it finds among the records at hand; null in an error.")
    ]


class Found(TypedDict):
    """The papers. When the status is partial, the warnings say what may be missing."""

    status: Literal["ok", "partial"]
    records: list[Record]
    warnings: list[str]
    warning_details: list[WarningDetail]
    suggestions: NotRequired[list[SuggestedQuery]]
    retryable: _Retryable
    next_window_from: _NextWindowFrom
    sources: dict[str, SourceReport]
    for_merge: NotRequired[_ForMerge]


class Error(TypedDict):
    """Why there are no records."""

    code: str
    message: str
    fields: NotRequired[list[str]]


class Failed(TypedDict):
    """No search could be made. This never means that no paper matches."""

    status: Literal["error"]
    error: Error
    suggestions: NotRequired[list[SuggestedQuery]]
    retryable: _Retryable
    next_window_from: _NextWindowFromOrNull
    sources: NotRequired[dict[str, SourceReport]]
    for_merge: NotRequired[_ForMerge]


class BriefError(TypedDict):
    """The code of an error that was stored. A bad request also has the start of the rest."""

    code: str
    message: NotRequired[str]
    fields: NotRequired[list[str]]


class Spilled(TypedDict):
    """The whole response is in S3 or in a file, as it was too large to return."""

    status: Status
    retryable: _Retryable
    next_window_from: _NextWindowFromOrNull
    error: NotRequired[BriefError]
    record_count: int
    warning_count: int
    warnings: Annotated[list[str], Field(description="The first, as far as they fit.")]
    warning_details: list[WarningDetail]
    result_path: NotRequired[Annotated[str, Field(description="A file, if there is no bucket.")]]
    result_s3: NotRequired[str]
    result_url: NotRequired[Annotated[str, Field(description="Presigned, for at most an hour.")]]


class LookedUp(TypedDict):
    """The papers with some ids. An id that is in neither list was not answered for."""

    status: Literal["ok", "partial"]
    records: list[Record]
    unknown: list[str]
    warnings: list[str]
    warning_details: list[WarningDetail]
    retryable: bool


ScanResponse = Found | Failed
DeliveredResponse = ScanResponse | Spilled | str  # a response as it is delivered


def error_response(error: LitcoachError, request: object = None) -> Failed:
    """Return the response that tells a caller of an error.

    Nothing was handed over, so the next window starts where that of `request` does, if it has one.
    """
    body: Error = {"code": error.code, "message": str(error)}
    if error.fields is not None:
        body["fields"] = error.fields
    response: Failed = {
        "status": "error",
        "error": body,
        "retryable": error.retryable,
        "next_window_from": first_day_of(request),
    }
    if error.suggestions:
        response["suggestions"] = suggested_queries(error.suggestions)
    return response


def suggested_queries(suggestions: Iterable[Suggestion]) -> list[SuggestedQuery]:
    """Return suggestions as a response gives them."""
    return [{"query": s.query, "reason": s.reason, "count": s.count} for s in suggestions]
