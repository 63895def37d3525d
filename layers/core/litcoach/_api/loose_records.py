"""Checking the records that a caller hands to `export` or `dedupe`.

Any key but the required ones may be left out or null, in `details` too.
"""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from litcoach._model.paper import Paper, PaperKind
from litcoach._model.response import Precision, Record
from litcoach._scan.records import DATE_LENGTHS
from litcoach._sources.registry import SOURCES

# A record from a caller, who may have left keys out or added their own.
LooseRecord = Mapping[str, Any]

_REQUIRED = ("id", "source", "url")
_STRINGS = ("id", "source", "url", "title", "abstract", "date", "doi", "pdf_url")
_LISTS = {"authors": str, "matched_keywords": str, "also_versions": dict}  # each item's type

_DETAIL_TYPES = {
    "journal": str,
    "volume": str,
    "issue": str,
    "pages": str,
    "publication_date": str,
    "version": int,
    "withdrawn": bool,
    "retracted": bool,
    "is_notice": bool,
    "is_retraction_notice": bool,
    "authors_truncated": bool,
}
_DETAIL_LISTS = {
    "categories": str,
    "group_authors": str,
    "declared_links": str,
    "merged": dict,
    "keywords": str,
    "headings": str,
}
_DETAIL_CHOICES = {"kind": get_args(PaperKind), "publication_date_precision": get_args(Precision)}
_MERGE_STRINGS = ("id", "source", "doi", "pdf_url", "rule")
_TYPE_NAMES = {str: "a string", int: "a whole number", bool: "true or false"}


def check_records(records: Sequence[object]) -> None:
    """Raise ValueError for the first malformed record, naming its index and its fault."""
    for index, record in enumerate(records):
        fault = _fault_in_record(record)
        if fault:
            raise ValueError(f"record {index}: {fault}")


def _fault_in_record(record: object) -> str | None:
    if not isinstance(record, Mapping):
        return "it is not a mapping"
    for name in _REQUIRED:
        if not record.get(name):
            return f"{name} is required"
    for name in _STRINGS:
        value = record.get(name)
        if value and not isinstance(value, str):
            return f"{name} must be a string"
    for name, item_type in _LISTS.items():
        value = record.get(name)
        if value and not _is_list_of(value, item_type):
            return f"{name} must be a list of {item_type.__name__}"
    versions = record.get("also_versions") or ()
    return _fault_in_versions(versions) or _fault_in_details(record.get("details"))


def _fault_in_versions(versions: Sequence[Mapping[str, object]]) -> str | None:
    for version in versions:
        if "server" not in version or "url" not in version:
            return "each of also_versions needs a server and a url"
        if not isinstance(version["server"], str) or not isinstance(version["url"], str):
            return "the server and url of each of also_versions must be strings"
    return None


def _fault_in_details(details: object) -> str | None:
    if details is None:
        return None
    if not isinstance(details, Mapping):
        return "details must be a mapping"
    for name, value in details.items():
        if value is not None:
            fault = _fault_in_detail(name, value)
            if fault:
                return f"details.{name} {fault}"
    for merge in details.get("merged") or ():
        for name in _MERGE_STRINGS:
            if not isinstance(merge.get(name), str | None):
                return f"the {name} of each of details.merged must be a string"
    return None


def _fault_in_detail(name: str, value: object) -> str | None:
    """Say what a detail must be, if it is not. A key of the caller's own may hold anything."""
    if name in _DETAIL_TYPES:
        wanted = _DETAIL_TYPES[name]
        is_bool_for_number = wanted is int and isinstance(value, bool)
        if not isinstance(value, wanted) or is_bool_for_number:
            return f"must be {_TYPE_NAMES[wanted]}"
    if name in _DETAIL_LISTS and not _is_list_of(value, _DETAIL_LISTS[name]):
        return f"must be a list of {_DETAIL_LISTS[name].__name__}"
    if name in _DETAIL_CHOICES and value not in _DETAIL_CHOICES[name]:
        return f"must be one of {', '.join(_DETAIL_CHOICES[name])}"
    return None


def _is_list_of(value: object, item_type: type) -> bool:
    if not isinstance(value, list | tuple):
        return False
    return all(isinstance(item, item_type) for item in value)


def with_whole_details(record: LooseRecord) -> LooseRecord:
    """Return a checked record whose details, if it has any, have every key and no other.

    What was left out is None rather than false or empty, since it is not known.
    """
    if "details" not in record:
        return record
    given = record["details"]
    if given is None:
        return {name: value for name, value in record.items() if name != "details"}

    details: dict[str, Any] = {}
    for name in (*_DETAIL_TYPES, *_DETAIL_LISTS, *_DETAIL_CHOICES):
        details[name] = given.get(name)
    details["merged"] = []
    for merge in merges_of(record):
        whole = {name: merge.get(name) for name in _MERGE_STRINGS}
        whole["id"] = merge.get("id") or ""
        whole["rule"] = merge.get("rule") or "unknown"
        if merge.get("standing") in ("withdrawn", "retracted"):
            whole["standing"] = merge["standing"]
        details["merged"].append(whole)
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
