"""A warning as a value. It becomes a bare string only in a response or on a page."""

from enum import Enum, auto
from typing import NamedTuple


class WarningKind(Enum):
    """What a warning is about, which decides where a digest shows it."""

    SOURCE = auto()  # a source failed or is incomplete
    SOURCE_NOTE = auto()  # a source has something to say, though it was read in full
    GAVE_UP = auto()  # a watch will not read some days again, though they came short
    WATCH = auto()  # a watch did not start where its user may expect
    NO_SEARCH = auto()  # a query could not be searched at all
    PROVISIONAL = auto()  # some days are still filling
    QUERY = auto()  # the query may not say what its writer meant
    ZERO_RESULTS = auto()  # all was searched, and nothing matched
    RECORD = auto()  # one record was dropped, or is garbled, withdrawn or retracted


class ScanWarning(NamedTuple):
    """One thing that the reader of a scan must be told."""

    kind: WarningKind
    text: str
    subject: str = ""  # the source's name or the record's id, if it is about one
