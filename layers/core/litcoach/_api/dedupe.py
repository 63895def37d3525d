"""Deduping a caller's records, such as those of several scans."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from litcoach._api.loose_records import (
    LooseRecord,
    check_records,
    details_of,
    keep_earlier_merges,
    to_paper,
)
from litcoach._dedupe.collapse import Work, collapse
from litcoach._model.request import DedupeMode
from litcoach._output.responses import to_record
from litcoach._sources.registry import precedences


def dedupe(
    records: Iterable[Mapping[str, Any]], *, mode: DedupeMode = "standard"
) -> list[dict[str, Any]]:
    """Merge the copies of each paper among some records, and return one record for each paper.

    A scan's records are deduped already, so this is for joining several: `dedupe(old + new)`.
    Records with `details` merge best, as those hold the links that the sources declare.

    Args:
        records: Records as `scan` gives them. Only `id`, `source` and `url` are required. They
            are not changed.
        mode: "standard", or "thorough", which also merges a paper that was retitled.

    Returns:
        The primary record of each paper, newest first, with the other copies in its
        `also_versions`. Keys of your own stay on it. Where records have `details`, its `merged`
        names every id that was absorbed.

    Raises:
        ValueError: The mode is unknown, or a record is malformed. The message gives its index.
    """
    if mode not in get_args(DedupeMode):
        raise ValueError(f"mode must be 'standard' or 'thorough', not {mode!r}")
    given = list(records)
    check_records(given)
    papers = [to_paper(record) for record in given]
    # Two papers may be equal though their records are not, so each is known by its identity.
    record_of = {id(paper): record for paper, record in zip(papers, given, strict=True)}

    deduped = []
    for work in collapse(papers, precedences(), thorough=mode == "thorough"):
        originals = [record_of[id(paper)] for paper in work.papers]
        deduped.append(_merge_records(work, originals))
    return deduped


def _merge_records(work: Work, originals: Sequence[LooseRecord]) -> dict[str, Any]:
    """Return one record for a work. `originals` has its papers' records, the primary's first."""
    primary = originals[0]
    if not work.others or not any(details_of(original) for original in originals):
        return {**primary, **to_record(work)}

    record = to_record(work, details=True)
    keep_earlier_merges(record, originals)
    details = {**record["details"], **details_of(primary)}
    details["declared_links"] = record["details"]["declared_links"]
    details["merged"] = record["details"]["merged"]
    return {**primary, **record, "details": details}
