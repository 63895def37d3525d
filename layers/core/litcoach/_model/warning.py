"""A warning as a value. docs/warnings.md explains each code."""

from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field
from typing_extensions import TypedDict

# Callers and state files hold these words, so none may change.
SourceCode = Literal["source_failed", "source_incomplete", "source_note", "gave_up"]
RecordCode = Literal[
    "dropped_record",
    "incomplete_record",
    "fuller_version",
    "withdrawn",
    "retracted",
    "concern",
    "undecodable_text",
    "record_cut",
]
QueryCode = Literal["suggestion", "query_advice", "zero_results", "no_search", "bad_query"]
WatchCode = Literal["new_state", "lookup_failed", "unused_from", "wrong_clock", "old_report"]
WarningCode = Literal[SourceCode, RecordCode, QueryCode, WatchCode, "provisional", "unknown_ids"]

SOURCE_CODES = get_args(SourceCode)
RECORD_CODES = get_args(RecordCode)


class ScanWarning(NamedTuple):
    """One thing that the reader of a scan must be told."""

    code: WarningCode
    text: str
    about: str | None = None  # the source's name or the record's id, if it is about one


class WarningDetail(TypedDict):
    """What a warning is, for a program."""

    # A later release may add a code, so the schema does not list them.
    code: Annotated[str, Field(description="Such as source_failed, provisional or retracted.")]
    about: Annotated[str | None, Field(description="The source's name, or the record's id.")]


def details_of_warnings(warnings: Iterable[ScanWarning]) -> list[WarningDetail]:
    """Return the `warning_details` that go with some warnings, in the same order."""
    return [{"code": warning.code, "about": warning.about} for warning in warnings]
