"""Telling a caller which field they meant by a name that a request does not have."""

import re
from collections.abc import Collection
from difflib import get_close_matches

_MIN_SIMILARITY = 0.75  # one slip in a name of four letters

# What other tools call each field, or callers guess that it is called.
_OTHER_NAMES = {
    "query": "queries q keyword keywords term terms search search_query search_term synonyms topic "
    "pubmed_query query_string",
    "queries": "query q keyword keywords term terms search search_queries topics watchlist",
    "window_from": "from start since after begin from_date start_date date_from date_start "
    "min_date window_start start_time",
    "window_to": "to end until before to_date end_date date_to date_end max_date window_end "
    "end_time",
    "last": "days last_days days_back window period date dates date_range date_filter",
    "arxiv_categories": "categories category cat cats arxiv_cats category_filter",
    "sources": "source servers databases source_filter",
    "format": "output output_format",
    "dedupe": "dedup deduplicate",
    "keep_incomplete": "incomplete include_incomplete",
    "deadline_seconds": "deadline timeout timeout_seconds time_limit deadline_ms timeout_ms",
    "cursor": "next_cursor page",
}
_ASKS_FOR_MORE_THAN_A_SEARCH = re.compile(
    "rank|sort|order|score|relevan|filter|summar|extract|cluster|limit|maxresults|^top[kn]?$"
)


def describe_unknown_field(key: str, fields: Collection[str]) -> str:
    """Say that a key is none of these fields, in words that follow it, and what to give instead."""
    spelling = _bare(key)
    meanings = _meanings_by_spelling(fields)
    all_fields = f"its fields are {', '.join(fields)}"
    if spelling not in meanings and _ASKS_FOR_MORE_THAN_A_SEARCH.search(spelling):
        return (
            "unknown field; litcoach only searches, and does not rank, filter or summarise "
            f"({all_fields})"
        )
    close = get_close_matches(spelling, meanings, n=1, cutoff=_MIN_SIMILARITY)
    if not close:
        return f"unknown field of the request ({all_fields})"

    meant = meanings[close[0]]
    if meant == "query" and close[0] == "queries":
        # Renaming the key is not enough if its list holds separate queries.
        return "unknown field; use query, where a list is one query's synonyms, or else a batch"
    if meant == "deadline_seconds" and spelling.endswith("ms"):
        return "unknown field; use deadline_seconds, which is in seconds and not milliseconds"
    return f"unknown field; use {meant}"


def _meanings_by_spelling(fields: Collection[str]) -> dict[str, str]:
    """Return the field that is meant by each name that a caller may have had in mind."""
    meanings = {}
    # A whole request has no `last`, and takes the two dates in its place.
    for name in ("last", *_OTHER_NAMES["last"].split()):
        meanings[_bare(name)] = "window_from and window_to"
    for field in fields:
        for name in (field, *_OTHER_NAMES.get(field, "").split()):
            meanings[_bare(name)] = field
    return meanings


def _bare(name: str) -> str:
    """Return a name without its capitals and separators, so that windowFrom is window_from."""
    return re.sub(r"[\W_]", "", name.lower())
