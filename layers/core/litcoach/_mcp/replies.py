"""Replies that fit what a client will show, with status and warnings first.

Every size and room here is in characters of JSON, as `_size` counts them.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from litcoach._model.errors import LitcoachError
from litcoach._model.response import LookedUp, Record, error_response
from litcoach._model.warning import ScanWarning, WarningDetail, details_of_warnings
from litcoach._output.digest import Digest, DigestPaper
from litcoach._output.entries import byline, standing_of
from litcoach._text.plain import excerpt

T = TypeVar("T")
ToolReply = dict[str, Any]

MAX_REPLY_CHARACTERS = 24_000

_CONTENT_ROOM = MAX_REPLY_CHARACTERS - 500  # The rest is for the cursor and the counts.
_WARNINGS_ROOM = 5000  # while there are papers to show
_MAX_WARNING_SIZE = 4500  # which leaves room for its details
_SUGGESTIONS_ROOM = 5000
_IDS_ROOM = 6000  # for each list of them
_MAX_ERROR_CHARACTERS = 3500
_QUERY_NAMES_ROOM = 6000
_QUERY_NUMBER_ROOM = len("#100 ")
_SHORTENED_WARNING_ROOM = 850
_SEPARATOR_SIZE = len(", ")

# The parts of a long warning, in characters of text. JSON may need twelve for one beyond ASCII.
_ASCII_PART_LENGTH = 2000
_UNICODE_PART_LENGTH = 360

_MAX_AUTHORS_SHOWN = 3
_MAX_ID_SIZE = 300
_MAX_QUOTED_ID_SIZE = 100
_MAX_TITLE_SIZE = 1000
_MAX_URL_SIZE = 400
_MAX_BYLINE_SIZE = 400
_MAX_AUTHOR_SIZE = 300
_MAX_KEYWORDS_SIZE = 1000
_MIN_ABSTRACT_SIZE = 10


class Cursor(NamedTuple):
    """Where a page starts: the search's token, and the index of its first paper and warning."""

    token: str
    paper: int = 0
    warning: int = 0

    def __str__(self) -> str:
        return f"{self.token}-{self.paper}-{self.warning}"


def page_of(digest: Digest, cursor: Cursor) -> ToolReply:
    """Return as many of a digest's warnings and papers as fit, from the cursor on."""
    names = _short_names([query["query"] for query in digest.queries])
    counts = []
    for query in digest.queries:
        count = None if "error" in query else query["count"]  # Or it would look like a quiet week.
        counts.append({"query": names[query["query"]], "count": count})
    is_first_page = cursor.paper == cursor.warning == 0
    suggestions = _suggestions(digest, names) if is_first_page else []
    room = _CONTENT_ROOM - _size(counts) - _size(suggestions)

    all_warnings = []
    for warning in digest.warnings:
        all_warnings += [_in_reply(warning._replace(text=part)) for part in _parts_of(warning.text)]
    has_papers = cursor.paper < len(digest.papers)
    warnings_room = _WARNINGS_ROOM if has_papers else room
    warnings = _take_what_fits(all_warnings[cursor.warning :], warnings_room)

    summaries = (_summarize(paper, names) for paper in digest.papers[cursor.paper :])
    papers = _take_what_fits(summaries, room - _size(warnings), at_least_one=True)
    next_cursor = Cursor(cursor.token, cursor.paper + len(papers), cursor.warning + len(warnings))
    later_warnings = all_warnings[next_cursor.warning :]

    reply: ToolReply = {"status": digest.status}
    if digest.status != "ok":
        reply["retryable"] = digest.retryable
    reply |= _warning_fields(warnings)
    reply["warnings_on_later_pages"] = len(later_warnings)
    if suggestions:
        reply["suggestions"] = suggestions
    reply["next_window_from"] = digest.next_window_from
    reply["total"] = len(digest.papers)
    reply["queries"] = counts
    reply["papers"] = papers
    if next_cursor.paper < len(digest.papers) or later_warnings:
        reply["next_cursor"] = str(next_cursor)
    return reply


def _in_reply(warning: ScanWarning) -> tuple[str, WarningDetail]:
    """Return a warning's text and its details, which take up room together."""
    [detail] = details_of_warnings([warning])
    return warning.text, {**detail, "about": warning.about and _cut(warning.about, _MAX_ID_SIZE)}


def _warning_fields(warnings: Sequence[tuple[str, WarningDetail]]) -> ToolReply:
    return {
        "warnings": [text for text, _ in warnings],
        "warning_details": [detail for _, detail in warnings],
    }


def _suggestions(digest: Digest, query_names: Mapping[str, str]) -> list[dict[str, Any]]:
    """Return the suggestions that fit, each with the query that it would replace."""
    suggestions = []
    for query in digest.queries:
        for suggestion in query.get("suggestions", ()):
            suggestions.append({**suggestion, "instead_of": query_names[query["query"]]})
    return _take_what_fits(suggestions, _SUGGESTIONS_ROOM)


def error_reply(error: LitcoachError, request: object) -> ToolReply:
    """Return an error's response, with as much of its message and suggestions as fits."""
    response = error_response(error, request)
    response["error"]["message"] = excerpt(str(error), _MAX_ERROR_CHARACTERS)
    if "suggestions" in response:
        room = _CONTENT_ROOM - _size(response["error"])
        response["suggestions"] = _take_what_fits(response["suggestions"], room)
    return dict(response)


def fills_a_page(records: Sequence[Record]) -> bool:
    """Return whether there is no room for more records than these."""
    return _size(records) >= _CONTENT_ROOM


def records_reply(response: LookedUp, not_asked: Sequence[str]) -> ToolReply:
    """Return as many of a lookup's records as fit, and name the ids that are left for later."""
    whole = response["records"]
    later = [*(record["id"] for record in whole), *not_asked]
    unknown = _take_what_fits(_quoted(response["unknown"]), _IDS_ROOM)
    warnings = []
    for text, detail in zip(response["warnings"], response["warning_details"], strict=True):
        warnings.append((_cut(text, _MAX_WARNING_SIZE // 2), detail))
    warnings = _take_what_fits(warnings, _WARNINGS_ROOM)

    room = _CONTENT_ROOM - _size([*unknown, *warnings]) - min(_size(_quoted(later)), _IDS_ROOM)
    records: list[Mapping[str, Any]] = _take_what_fits(whole, room)
    if whole and not records:  # The first is too large even alone.
        records.append(_shorten(whole[0], room - _SHORTENED_WARNING_ROOM))
        text = _say_what_was_cut(whole[0], records[0])
        warnings.append(_in_reply(ScanWarning("record_cut", text, whole[0]["id"])))

    left_out = {record["id"] for record in whole[len(records) :]}
    warnings = [warning for warning in warnings if warning[1]["about"] not in left_out]
    did_not_fit = _take_what_fits(_quoted(later[len(records) :]), _IDS_ROOM)
    reply = {
        "status": response["status"],
        "retryable": response["retryable"],
        **_warning_fields(warnings),
        "did_not_fit": did_not_fit,
        "unknown": unknown,
        "records": records,
    }
    unnamed = len(later) - len(records) - len(did_not_fit)
    if unnamed:
        reply["later_ids_that_did_not_fit"] = unnamed
    return reply


def _quoted(ids: Iterable[str]) -> list[str]:
    return [_cut(paper_id, _MAX_ID_SIZE) for paper_id in ids]


def _size(value: object) -> int:
    """Count a value's characters as the most wasteful client would write it."""
    return len(json.dumps(value))


def _take_what_fits(items: Iterable[T], room: int, *, at_least_one: bool = False) -> list[T]:
    """Return the first items, as many as a JSON list of this size can hold."""
    taken: list[T] = []
    for item in items:
        room -= _size(item) + _SEPARATOR_SIZE
        must_take = at_least_one and not taken
        if room < 0 and not must_take:
            break
        taken.append(item)
    return taken


def _cut(text: str, max_size: int) -> str:
    """Cut a text to a size as written in JSON, where one character may take twelve."""
    length = max_size
    shown = excerpt(text, length)
    while _size(shown) > max_size:
        length = length * 3 // 4
        shown = excerpt(text, length)
    return shown


def _short_names(queries: Sequence[str]) -> dict[str, str]:
    """Return what a page calls each query: its text, or its number and start if it is long.

    A hundred long queries would otherwise fill the page.
    """
    max_size = _QUERY_NAMES_ROOM // len(queries)
    names = {}
    for number, query in enumerate(queries, 1):
        if _size(query) <= max_size:
            names[query] = query
        else:
            names[query] = f"#{number} {_cut(query, max_size - _QUERY_NUMBER_ROOM)}"
    return names


def _parts_of(text: str) -> list[str]:
    """Split a warning that would not fit on a page into parts that do."""
    if _size(text) < _MAX_WARNING_SIZE:
        return [text]
    length = _ASCII_PART_LENGTH if text.isascii() else _UNICODE_PART_LENGTH
    parts = [text[:length]]
    for start in range(length, len(text), length):
        parts.append(f"(continued) {text[start : start + length]}")
    return parts


def _summarize(paper: DigestPaper, query_names: Mapping[str, str]) -> dict[str, Any]:
    """Return a paper's entry on a page, which has no abstract."""
    summary = {
        "id": _cut(paper["id"], _MAX_ID_SIZE),
        "title": _cut(paper["title"], _MAX_TITLE_SIZE),
        "date": paper["date"],
        "url": _cut(paper["url"], _MAX_URL_SIZE),
        "authors": _cut(byline(paper, _MAX_AUTHORS_SHOWN), _MAX_BYLINE_SIZE),
        "queries": [query_names[query] for query in paper["queries"]],
    }
    standing = standing_of(paper)
    if standing:
        summary["standing"] = standing
    return summary


def _shorten(record: Mapping[str, Any], room: int) -> dict[str, Any]:
    """Fit a record in the room. Its details and authors go first, and its text only if need be."""
    short = {name: value for name, value in record.items() if name != "details"}
    short["authors"] = [_cut(name, _MAX_AUTHOR_SIZE) for name in record["authors"][:1]]
    if _size(short) > room:
        short["title"] = _cut(record["title"], _MAX_TITLE_SIZE)
        short["matched_keywords"] = _take_what_fits(record["matched_keywords"], _MAX_KEYWORDS_SIZE)
        short["abstract"] = ""
        abstract_room = max(room - _size(short), _MIN_ABSTRACT_SIZE)
        short["abstract"] = _cut(record["abstract"], abstract_room)
    short["authors"] += _take_what_fits(record["authors"][1:], room - _size(short))
    return short


def _say_what_was_cut(whole: Mapping[str, Any], short: Mapping[str, Any]) -> str:
    warning = (
        f"record {_cut(whole['id'], _MAX_QUOTED_ID_SIZE)} is too large for a reply, so it has "
        f"the first {len(short['authors']):,} of its {len(whole['authors']):,} authors"
    )
    cut_fields = [name for name in whole if name != "authors" and whole[name] != short.get(name)]
    if cut_fields:
        warning += f", and its {', '.join(cut_fields)} cut"
    return warning
