"""Checking the records that a caller hands to `export` or `dedupe`.

Any key but the required ones may be left out or null, in `details` too.
"""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from litcoach._model.paper import PaperKind
from litcoach._model.response import Precision
from litcoach._scan.records import LooseRecord, merges_of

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
