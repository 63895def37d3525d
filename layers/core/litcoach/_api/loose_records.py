"""The records that a caller hands to `export` or `dedupe`: checking them, and reading them.

Any key but the required ones may be left out or null, in `details` too.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    ValidationError,
)

from litcoach._model.paper import Paper, PaperKind
from litcoach._model.response import Precision, Record
from litcoach._output.responses import DATE_LENGTHS
from litcoach._sources.registry import SOURCES

# A record from a caller, who may have left keys out or added their own.
LooseRecord = Mapping[str, Any]

_BLANK_IS_NONE = BeforeValidator(lambda value: value or None)  # A spreadsheet has "" for nothing.
_Required = Annotated[StrictStr, Field(min_length=1)]
_Text = StrictStr | None
_Texts = Sequence[StrictStr] | None
_Flag = StrictBool | None
# Our words for those of pydantic's errors that would name its own types.
_RULES = {
    "missing": "is required",
    "string_too_short": "is required",
    "model_type": "must be a mapping",
    "is_instance_of": "must be a list",
    "sequence_str": "must be a list",
}


class _LooseVersion(BaseModel, defer_build=True):
    server: StrictStr
    url: StrictStr


class _LooseMerge(BaseModel, defer_build=True):
    id: _Text = None
    source: _Text = None
    doi: _Text = None
    pdf_url: _Text = None
    rule: _Text = None
    standing: Literal["withdrawn", "retracted"] | None = None


class _LooseDetails(BaseModel, defer_build=True):
    kind: PaperKind | None = None
    journal: _Text = None
    volume: _Text = None
    issue: _Text = None
    pages: _Text = None
    publication_date: _Text = None
    publication_date_precision: Precision | None = None
    version: StrictInt | None = None
    categories: _Texts = None
    withdrawn: _Flag = None
    retracted: _Flag = None
    is_notice: _Flag = None
    is_retraction_notice: _Flag = None
    is_concern_notice: _Flag = None
    has_concern: _Flag = None
    published_as: _Text = None
    group_authors: _Texts = None
    authors_truncated: _Flag = None
    declared_links: _Texts = None
    merged: Sequence[_LooseMerge] | None = None
    keywords: _Texts = None
    headings: _Texts = None


class _CheckedRecord(BaseModel, defer_build=True):
    id: _Required
    source: _Required
    url: _Required
    title: _Text = None
    authors: Annotated[_Texts, _BLANK_IS_NONE] = None
    abstract: _Text = None
    date: _Text = None
    doi: _Text = None
    pdf_url: _Text = None
    matched_keywords: Annotated[_Texts, _BLANK_IS_NONE] = None
    also_versions: Annotated[Sequence[_LooseVersion] | None, _BLANK_IS_NONE] = None
    details: _LooseDetails | None = None


def check_records(records: Sequence[object]) -> None:
    """Raise ValueError for the first malformed record, naming its index and its fault."""
    for index, record in enumerate(records):
        try:
            _CheckedRecord.model_validate(record)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"])) or "it"
            rule = _RULES.get(fault["type"]) or fault["msg"].replace("Input should", "must")
            raise ValueError(f"record {index}: {place} {rule}") from None


def with_whole_details(record: LooseRecord) -> LooseRecord:
    """Return a checked record whose details, if it has any, have every key and no other.

    What was left out is None rather than false or empty, since it is not known.
    """
    if record.get("details") is None:
        return {name: value for name, value in record.items() if name != "details"}
    details = _LooseDetails.model_validate(record["details"]).model_dump()
    details["merged"] = details["merged"] or []
    for merge in details["merged"]:
        merge["id"] = merge["id"] or ""
        merge["rule"] = merge["rule"] or "unknown"
    return {**record, "details": details}


def to_paper(record: LooseRecord) -> Paper:
    """Return a record as a paper, so that it can be deduped again.

    The copies that the record has absorbed become links, so that they join it if they come again.
    After that dedupe, `keep_earlier_merges` tells the two apart once more.
    """
    details = details_of(record)
    links = list(details.get("declared_links") or ())
    for merge in merges_of(record):
        links += [merge[key] for key in ("id", "doi") if merge.get(key)]
    kind = details.get("kind")
    if not kind and record["source"] in SOURCES:
        kind = SOURCES[record["source"]].kind
    versions = record.get("also_versions") or ()
    return Paper(
        source=record["source"],
        id=record["id"],
        title=record.get("title") or "",
        authors=record.get("authors") or (),
        abstract=record.get("abstract") or "",
        date=record.get("date") or "",
        url=record["url"],
        doi=record.get("doi"),
        pdf_url=record.get("pdf_url"),
        matched_keywords=record.get("matched_keywords") or (),
        also_versions=[(version["server"], version["url"]) for version in versions],
        kind=kind,
        links=links,
        is_notice=bool(details.get("is_notice")),
        is_retraction_notice=bool(details.get("is_retraction_notice")),
        is_concern_notice=bool(details.get("is_concern_notice")),
        has_concern=bool(details.get("has_concern")),
        published_as=details.get("published_as"),
        withdrawn=bool(details.get("withdrawn")),
        retracted=bool(details.get("retracted")),
        journal=details.get("journal"),
        volume=details.get("volume"),
        issue=details.get("issue"),
        pages=details.get("pages"),
        publication_date=_unpadded_date(details),
        version=details.get("version"),
        categories=details.get("categories") or (),
        keywords=details.get("keywords") or (),
        headings=details.get("headings") or (),
        group_authors=details.get("group_authors") or (),
        authors_truncated=bool(details.get("authors_truncated")),
    )


def _unpadded_date(details: Mapping[str, Any]) -> str | None:
    """Return the publication date only as far as it is known, as a paper holds it."""
    published = details.get("publication_date")
    precision = details.get("publication_date_precision")
    if not (published and precision):
        return None
    return str(published[: DATE_LENGTHS[precision]])


def details_of(record: LooseRecord) -> Mapping[str, Any]:
    """Return a record's details, which are empty if it has none."""
    return record.get("details") or {}


def merges_of(record: LooseRecord) -> Sequence[Any]:
    """Return the entries in a record's details for the copies that were merged into it."""
    return details_of(record).get("merged") or ()


def keep_earlier_merges(record: Record, originals: Sequence[LooseRecord]) -> None:
    """Give a record that was merged from other records their declared links and their merges."""
    links: list[str] = []
    merges = list(record["details"]["merged"])
    for original in originals:
        links += details_of(original).get("declared_links") or ()
        merges += merges_of(original)
    by_id = {}
    for merge in merges:
        if merge.get("id") != record["id"]:
            # A caller's entry may have no id, and is then known by all that it does have.
            by_id[merge.get("id") or repr(merge)] = merge
    record["details"]["declared_links"] = list(dict.fromkeys(links))
    record["details"]["merged"] = list(by_id.values())
