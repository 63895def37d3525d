"""From many queries' responses to one digest."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from litcoach._model.digest import Digest, DigestPaper, QueryCount
from litcoach._model.request import Options
from litcoach._model.response import Record, ScanResponse, SourceReport
from litcoach._scan.dedupe_records import grouped
from litcoach._scan.warnings import each_once

_WORST_FIRST = ("failed", "partial", "ok")


def digest_of(responses: Mapping[str, ScanResponse], options: Options) -> Digest:
    """`responses` are by query, in the watchlist's order."""
    found: list[tuple[str, Record]] = []
    warnings, errors = {}, []
    for query, response in responses.items():
        if response["status"] == "error":
            errors.append(response["error"])
            warnings[query] = [f"no search was made: {response['error']['message']}"]
        else:
            found += [(query, record) for record in response["records"]]
            warnings[query] = response["warnings"]
    papers = [
        cast(
            "DigestPaper",
            record | {"queries": list(dict.fromkeys(found[n][0] for n in sorted(places)))},
        )
        for record, places in grouped([record for _, record in found], options.dedupe)
    ]
    has_failed = len(errors) == len(responses)
    is_whole = all(response["status"] == "ok" for response in responses.values())
    window = str(options.window_from), str(options.window_to)
    return Digest(
        status="error" if has_failed else "ok" if is_whole else "partial",
        papers=papers,
        warnings=each_once(warnings),
        queries=[counted_in(papers, query, window) for query in responses],
        sources=summed(pair for r in responses.values() for pair in r.get("sources", {}).items()),
        error=errors[0] if has_failed else None,
    )


def counted_in(
    papers: Sequence[DigestPaper], query: str, window: tuple[str, str] | None
) -> QueryCount:
    first, last = window or (None, None)
    count = sum(query in paper["queries"] for paper in papers)
    return {"query": query, "count": count, "window_from": first, "window_to": last}


def summed(reports: Iterable[tuple[str, SourceReport]]) -> dict[str, SourceReport]:
    """One report for each source. Queries share its costs, so only `matched` adds up."""
    totals: dict[str, SourceReport] = {}
    for name, report in reports:
        so_far = totals.get(name, {**report, "matched": 0})
        totals[name] = {
            **min(so_far, report, key=lambda one: _WORST_FIRST.index(one["status"])),
            "matched": so_far["matched"] + report["matched"],
            "fetched": max(so_far["fetched"], report["fetched"]),
            "provisional": any(one.get("provisional") for one in (so_far, report)),
        }
    return totals
