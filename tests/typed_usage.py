"""A user's code, for mypy to check. It is never run."""

from collections.abc import Mapping
from datetime import date
from typing import Any, assert_type

import litcoach


def written_for_0_1(request: Mapping[str, Any], loose: dict[str, str | None]) -> dict[str, Any]:
    literal: dict[str, Any] = litcoach.scan(
        {
            "query": "x",
            "window_from": "2026-06-01",
            "window_to": "2026-06-07",
            "arxiv_categories": None,
        }
    )
    litcoach.dedupe(literal["records"] + litcoach.scan(loose)["records"], mode="thorough")
    return litcoach.scan(request=request)


def typed(request: litcoach.Request, watchlist: litcoach.Watchlist) -> None:
    response = litcoach.scan(query="organoid", last="7d", sources=["pubmed"])
    assert_type(response["records"], list[litcoach.Record])
    assert_type(litcoach.scan(request), litcoach.Response)
    assert_type(litcoach.batch(watchlist)["results"][0]["response"], litcoach.Response)
    assert_type(litcoach.export(response["records"], "ris"), str)
    text = litcoach.scan(query="x", window_from=date.min, window_to=date.max, format="text")
    litcoach.scan(
        query="x", last="7d", deadline_seconds=2.5, keep_incomplete=True, arxiv_categories=["all"]
    )
    assert_type(litcoach.scan(query=["Sgr A*", "Sagittarius A*"], last="7d"), litcoach.Response)
    litcoach.batch(queries=["gut", ["liver", "hepatic"]], last="7d")
    assert_type(response["retryable"], bool)
    assert_type(text, str | litcoach.Response)

    litcoach.scan(query=[5], last="7d")  # type: ignore[list-item]
    litcoach.scan(qeury="organoid", last="7d")  # type: ignore[call-overload]
    litcoach.scan(query="organoid", lats="7d")  # type: ignore[call-overload]
    litcoach.scan(query="organoid", last="7d", dedupe="fast")  # type: ignore[call-overload]
    litcoach.export([], "docx")  # type: ignore[arg-type]
    print(response["recrods"])  # type: ignore[typeddict-item]
    print(response["records"][0]["titel"])  # type: ignore[typeddict-item]
