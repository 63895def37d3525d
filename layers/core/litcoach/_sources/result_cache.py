"""Caching each query's result of a search, so that only the others need share a new one."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from litcoach._io.store.cache import DAY, HOUR, CacheEntry, cache_key
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client

_MAX_PAPERS = 5000  # a larger result is rebuilt from its cached pages, in far less memory


def search_with_cache(
    name: str,
    scope: Sequence[object],
    queries: Sequence[Query],
    client: Client,
    find: Callable[[Sequence[Query]], list[SourceResult]],
) -> list[SourceResult]:
    """`scope` is the service's address, and all of the request that bears on its results."""
    cache = client.cache(SourceResult, kept_stale=7 * DAY)
    keys = {query: cache_key(name, *scope, query.text) for query in queries}
    results = {key: entry.value for key, entry in cache.fresh(list(keys.values())).items()}
    others = [query for query in queries if keys[query] not in results]
    whole = {}
    for query, result in zip(others, find(others) if others else [], strict=True):
        key = keys[query]
        if result.status == "ok" and not result.expected:
            result = _doubted(result, cache.read(key))
        if result.status == "ok" and len(result.papers) <= _MAX_PAPERS:
            whole[key] = CacheEntry(result, result.as_of or client.clock.now(), HOUR)
        results[key] = result
    cache.write(whole)
    return [results[keys[query]] for query in queries]


def _doubted(empty: SourceResult, earlier: CacheEntry[SourceResult] | None) -> SourceResult:
    """Nothing, where there was something, is more likely an outage than a change."""
    if earlier is None or not earlier.value.papers:
        return empty
    cached = datetime.fromtimestamp(earlier.fetched_at, UTC).date()
    cause = f"it now finds nothing, so these papers are from a stale cache of {cached}"
    return earlier.value._replace(shortfalls=[Shortfall(cause, True, needs_stand_in=False)])
