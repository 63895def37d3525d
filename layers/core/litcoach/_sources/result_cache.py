"""Caching each query's result of a search, so that only the other queries need a new one."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from litcoach._io.store.cache import DAY, HOUR, CacheEntry, cache_key
from litcoach._model.errors import UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client

_MAX_PAPERS = 5000  # a larger result is rebuilt from its cached pages, in far less memory


def search_with_cache(
    name: str,
    scope: Sequence[object],
    queries: Sequence[Query],
    client: Client,
    search: Callable[[Sequence[Query]], list[SourceResult]],
) -> list[SourceResult]:
    """Return each query's result, calling `search` once for those that are not cached.

    `scope` is the service's address, and all of the request that bears on its results.
    """
    cache = client.cache(SourceResult, kept_stale=7 * DAY)
    keys = {query: cache_key(name, *scope, query.text) for query in queries}
    cached = cache.fresh(list(keys.values()))

    results = {}
    uncached = []
    for query, key in keys.items():
        if key in cached:
            results[query] = cached[key].value
        else:
            uncached.append(query)

    if uncached:
        new_entries = {}
        for query, result in zip(uncached, _results_of(search, uncached), strict=True):
            if result.status == "ok" and not result.expected:
                result = _doubt_empty(result, cache.read(keys[query]))
            if result.status == "ok" and len(result.papers) <= _MAX_PAPERS:
                fetched_at = result.as_of or client.clock.now()
                new_entries[keys[query]] = CacheEntry(result, fetched_at, HOUR)
            results[query] = result
        cache.write(new_entries)
    return [results[query] for query in queries]


def _results_of(
    search: Callable[[Sequence[Query]], list[SourceResult]], queries: Sequence[Query]
) -> list[SourceResult]:
    """Search. An error fails only these queries, and not those whose results were cached."""
    try:
        return search(queries)
    except UpstreamError as error:
        return [SourceResult.failure(error)] * len(queries)


def _doubt_empty(empty: SourceResult, earlier: CacheEntry[SourceResult] | None) -> SourceResult:
    """Return the earlier papers, if there were any: an outage is likelier than their removal."""
    if earlier is None or not earlier.value.papers:
        return empty
    cached_on = datetime.fromtimestamp(earlier.fetched_at, UTC).date()
    cause = f"it now finds nothing, so these papers are from a stale cache of {cached_on}"
    shortfall = Shortfall(cause, retryable=True, needs_stand_in=False)
    return earlier.value._replace(shortfalls=[shortfall])
