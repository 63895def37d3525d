"""Replies that fit what a client will show, with status and warnings first."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from litcoach._model.digest import Digest, DigestPaper, byline, standing_of
from litcoach._text.plain import excerpt

T = TypeVar("T")
ToolReply = dict[str, Any]

MAX_CHARACTERS = 24_000

_ROOM = MAX_CHARACTERS - 500  # for the cursor and the counts
_WARNINGS_ROOM = 5000  # while there are papers to show
_AUTHORS_SHOWN = 3


class Cursor(NamedTuple):
    """Where a page starts."""

    token: str
    paper: int = 0
    warning: int = 0

    def __str__(self) -> str:
        return f"{self.token}-{self.paper}-{self.warning}"


def page_of(digest: Digest, cursor: Cursor) -> ToolReply:
    names = _short_names([query["query"] for query in digest.queries])
    counts = [{"query": names[query["query"]], "count": query["count"]} for query in digest.queries]
    parts = [part for warning in digest.warning_texts for part in _parts(warning)]
    room = _ROOM - size(counts)
    has_papers = cursor.paper < len(digest.papers)
    warnings = _fitting(parts[cursor.warning :], _WARNINGS_ROOM if has_papers else room)
    briefs = (_brief(paper, names) for paper in digest.papers[cursor.paper :])
    papers = _fitting(briefs, room - size(warnings), at_least_one=True)
    following = Cursor(cursor.token, cursor.paper + len(papers), cursor.warning + len(warnings))
    reply: ToolReply = {"status": digest.status}
    if digest.status != "ok":
        reply["retryable"] = any(report.get("retryable") for report in digest.sources.values())
    reply |= {"warnings": warnings, "warnings_on_later_pages": len(parts[following.warning :])}
    reply |= {"total": len(digest.papers), "queries": counts, "papers": papers}
    if following.paper < len(digest.papers) or following.warning < len(parts):
        reply["next_cursor"] = str(following)
    return reply


def records_of(ids: Sequence[str], known: Mapping[str, DigestPaper]) -> ToolReply:
    unknown = [_cut(name, 100) for name in ids if name not in known]
    wanted = [name for name in ids if name in known]
    records = [{k: v for k, v in known[name].items() if k != "queries"} for name in wanted]
    warnings = [
        "the ids in `unknown` are from no search that is still held; call find_papers again"
    ] * bool(unknown)
    room = _ROOM - size([*wanted, *unknown, *warnings])
    if not (fitting := _fitting(records, room)) and records:
        record, warning = _shortened(records[0], room - 500)
        fitting, warnings = [record], [*warnings, warning]
    left = wanted[len(fitting) :]
    return {
        "status": "partial" if warnings or left else "ok",
        "warnings": warnings,
        "did_not_fit": left,
        "unknown": unknown,
        "records": fitting,
    }


def size(value: object) -> int:
    """As the most wasteful client would write it."""
    return len(json.dumps(value))


def _fitting(items: Iterable[T], room: int, *, at_least_one: bool = False) -> list[T]:
    taken: list[T] = []
    for item in items:
        if (room := room - size(item) - 2) < 0 and (taken or not at_least_one):
            break
        taken.append(item)
    return taken


def _cut(text: str, most: int) -> str:
    """To a size as written in JSON, where one character may take twelve."""
    length = most
    while size(shown := excerpt(text, length)) > most:
        length = length * 3 // 4
    return shown


def _short_names(queries: Sequence[str]) -> dict[str, str]:
    """A hundred long queries would fill a page, so each is then known by its number and start."""
    most = 6000 // len(queries)
    return {
        query: query if size(query) <= most else f"#{number} {_cut(query, most - 5)}"
        for number, query in enumerate(queries, 1)
    }


def _parts(warning: str) -> list[str]:
    length = 2000 if warning.isascii() else 400
    if size(warning) < _WARNINGS_ROOM - 2:
        return [warning]
    return [
        "(continued) " * bool(at) + warning[at : at + length]
        for at in range(0, len(warning), length)
    ]


def _brief(paper: DigestPaper, names: Mapping[str, str]) -> ToolReply:
    brief = {
        "id": _cut(paper["id"], 300),
        "title": _cut(paper["title"], 1000),
        "date": paper["date"],
        "url": _cut(paper["url"], 400),
        "authors": _cut(byline(paper, _AUTHORS_SHOWN), 400),
        "queries": [names[query] for query in paper["queries"]],
    }
    return brief | ({"standing": standing} if (standing := standing_of(paper)) else {})


def _shortened(record: ToolReply, room: int) -> tuple[ToolReply, str]:
    """Its authors are cut first, and its text only if that is not enough."""
    short = {name: value for name, value in record.items() if name != "details"}
    short["authors"] = [_cut(name, 300) for name in record["authors"][:1]]
    if size(short) > room:
        short |= {"title": _cut(short["title"], 1000), "abstract": ""}
        short["matched_keywords"] = _fitting(short["matched_keywords"], 1000)
        short["abstract"] = _cut(record["abstract"], max(room - size(short), 10))
    short["authors"] += _fitting(record["authors"][1:], room - size(short))
    cut = [name for name in record if name != "authors" and record[name] != short.get(name)]
    count = f"it has the first {len(short['authors']):,} of its {len(record['authors']):,} authors"
    more = f", and its {', '.join(cut)} cut" if cut else ""
    return short, f"record {_cut(record['id'], 100)} is too large for a reply, so {count}{more}"
