"""Deduping records again: those of several scans, or of several queries."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, get_args

from litcoach._dedupe.collapse import Work, collapse
from litcoach._model.paper import Paper
from litcoach._model.request import DedupeMode
from litcoach._scan.records import to_record
from litcoach._sources.registry import SOURCES, precedences

Loose = Mapping[str, Any]  # a record from a caller, who may have left keys out or added their own


def dedupe(records: Iterable[Loose], *, mode: DedupeMode = "standard") -> list[dict[str, Any]]:
    """Collapse the copies of each paper among canonical records, newest first.

    Keys of your own stay on the primary record. Where records have `details`, its `merged` names
    every id that was absorbed. Raises ValueError for a malformed record.
    """
    return [record for record, _ in grouped(list(records), mode)]


def grouped(records: Sequence[Loose], mode: DedupeMode) -> list[tuple[dict[str, Any], list[int]]]:
    """Each merged record, with the places of those that it was made from."""
    if mode not in get_args(DedupeMode):
        raise ValueError(f"mode must be 'standard' or 'thorough', not {mode!r}")
    check_records(records)
    papers = list(map(_to_paper, records))
    place_of = {id(paper): place for place, paper in enumerate(papers)}
    groups = []
    for work in collapse(papers, precedences(), thorough=mode == "thorough"):
        places = [place_of[id(paper)] for paper in work.papers]
        groups.append((_merged(work, [records[place] for place in places]), places))
    return groups


def check_records(records: Sequence[object]) -> None:
    for place, record in enumerate(records):
        if fault := _fault_in(record):
            raise ValueError(f"record {place}: {fault}")


def _merged(work: Work, records: Sequence[Loose]) -> dict[str, Any]:
    """The primary's record comes first."""
    has_details = bool(work.others) and any(map(_details_of, records))
    record: dict[str, Any] = {**records[0], **to_record(work, details=has_details)}
    if has_details:
        merges = (*record["details"]["merged"], *_all("merged", records))
        absorbed = {merge["id"]: merge for merge in merges if merge["id"] != record["id"]}
        record["details"] |= {
            **_details_of(records[0]),
            "declared_links": list(dict.fromkeys(_all("declared_links", records))),
            "merged": list(absorbed.values()),
        }
    return record


def _all(detail: str, records: Sequence[Loose]) -> list[Any]:
    return [item for record in records for item in _details_of(record).get(detail, ())]


def _details_of(record: Loose) -> Loose:
    return record["details"] if isinstance(record.get("details"), Mapping) else {}


def _to_paper(record: Loose) -> Paper:
    details, source = _details_of(record), SOURCES.get(record["source"])
    absorbed = (merge.get(key) for merge in details.get("merged", ()) for key in ("id", "doi"))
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
        also_versions=tuple((v["server"], v["url"]) for v in record.get("also_versions") or ()),
        kind=details.get("kind") or (source.kind if source else None),
        links=[*details.get("declared_links", ()), *filter(None, absorbed)],
        is_notice=bool(details.get("is_notice")),
    )


def _fault_in(record: object) -> str | None:
    if not isinstance(record, Mapping):
        return "it is not a mapping"
    for name in ("id", "source", "url"):
        if not record.get(name):
            return f"{name} is required"
    for name in ("id", "source", "url", "title", "abstract", "date", "doi", "pdf_url"):
        if not isinstance(record.get(name) or "", str):
            return f"{name} must be a string"
    for name, kind in (("authors", str), ("matched_keywords", str), ("also_versions", dict)):
        values = record.get(name)
        if values and not (
            type(values) in (list, tuple) and all(map(isinstance, values, repeat(kind)))
        ):
            return f"{name} must be a list of {kind.__name__}"
    if not all({"server", "url"} <= v.keys() for v in record.get("also_versions") or ()):
        return "each of also_versions needs a server and a url"
    return None
