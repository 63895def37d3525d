"""Checking the records that a caller hands to `export` or `dedupe`."""

from collections.abc import Mapping, Sequence

_REQUIRED = ("id", "source", "url")
_STRINGS = ("id", "source", "url", "title", "abstract", "date", "doi", "pdf_url")
_LISTS = {"authors": str, "matched_keywords": str, "also_versions": dict}  # each item's type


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
    return _fault_in_versions(record.get("also_versions") or ())


def _fault_in_versions(versions: Sequence[Mapping[str, object]]) -> str | None:
    for version in versions:
        if "server" not in version or "url" not in version:
            return "each of also_versions needs a server and a url"
    return None


def _is_list_of(value: object, item_type: type) -> bool:
    if not isinstance(value, list | tuple):
        return False
    return all(isinstance(item, item_type) for item in value)
