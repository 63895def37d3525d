"""Listing the PMIDs that a search finds."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from litcoach._io.parsing import list_at, parse_json, text_at, value_at, whole_number
from litcoach._io.store.cache import HOUR, CacheEntry, cache_key
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.request import Options
from litcoach._sources.client import Client
from litcoach._sources.pubmed.eutils import ADDRESS, post
from litcoach._sources.search import CEILING, Listing, Search, SearchSyntax
from litcoach._text.plain import excerpt

# Not [edat], which is set back for a late record: https://github.com/wcmc-its/ReCiter/issues/450
_DATE_TAGS = {"added": "crdt", "published": "dp"}
_ONLY_DATES = re.compile(r"[\d/]+:[\d/]+\[[^\]]+\]")


class Hits(NamedTuple):
    """One reply."""

    total: int
    pmids: list[str]
    ignored: list[str]  # parts of the query that PubMed left out, which changes its meaning

    def is_short(self, most: int = CEILING) -> bool:
        return len(self.pmids) < min(self.total, most)


class PubmedSyntax(SearchSyntax):
    """PubMed documents no limit on a query's length. One that it refuses is split."""

    room = 20_000

    def __init__(self, options: Options) -> None:
        self._tag = _DATE_TAGS[options.pubmed_date]

    def text(self, clauses: str, days: Sequence[date]) -> str:
        return f"{clauses} AND {f'{days[0]}:{days[-1]}'.replace('-', '/')}[{self._tag}]"


class PubmedSearch(PubmedSyntax, Search[list[str]]):
    """A listing is one page of PMIDs."""

    def __init__(self, options: Options, client: Client) -> None:
        super().__init__(options)
        self._client, self._cache = client, client.cache(Hits)

    def open(self, text: str, days: Sequence[date]) -> Listing[list[str]]:
        def download() -> CacheEntry[Hits]:
            started, hits = self._client.clock.now(), esearch(self._client, text, CEILING)
            return CacheEntry(hits, started, life=0 if hits.is_short() else HOUR)

        entry = self._cache.through(cache_key("pubmed", self._client.url(ADDRESS), text), download)
        hits = entry.value
        notes = [f"it ignored part of the query: {', '.join(hits.ignored)}"] if hits.ignored else []
        return Listing(hits.total, _one_page(hits), entry.fetched_at, notes)


def _one_page(hits: Hits) -> Iterator[list[str]]:
    yield hits.pmids
    if hits.is_short():
        raise DoubtfulReply("the search listed fewer ids than it counted")


def esearch(client: Client, term: str, most: int) -> Hits:
    """An id list shorter than the count is asked for again, and returned as it is in the end."""
    replies: list[Hits] = []

    def read(body: bytes) -> Hits:
        replies.append(hits := _read_hits(body, most))
        if hits.is_short(most):
            raise DoubtfulReply("the search listed fewer ids than it counted")
        return hits

    try:
        return post(client, "esearch", read, term=term, retmode="json", retmax=most)
    except UpstreamError:
        if not replies:
            raise
        return max(replies, key=lambda hits: len(hits.pmids))


def _read_hits(body: bytes, most: int) -> Hits:
    result = parse_json(body).get("esearchresult")
    total, listed = whole_number(value_at(result, "count")), value_at(result, "idlist")
    # It comes under HTTP 200: https://github.com/cyanheads/pubmed-mcp-server/issues/95
    if value_at(result, "ERROR") or total is None or not isinstance(listed, list):
        raise UpstreamError("the search backend reported an error (HTTP 200)", try_smaller=True)
    if len(listed) > total:
        raise DoubtfulReply(f"it sent more ids than its count of {total:,}")
    # PubMed can drop a word that it does not know from an AND, which would leave only the dates.
    if _ONLY_DATES.fullmatch(text_at(result, "querytranslation")):
        return Hits(0, [], ["every term, as it knows none of them"])
    pmids = dict.fromkeys(str(pmid) for pmid in map(whole_number, listed[:most]) if pmid)
    # "Not found" is harmless here: of a term's variants, most are expected not to occur.
    ignored = (
        *list_at(result, "warninglist", "phrasesignored")[:5],
        *list_at(result, "errorlist", "fieldsnotfound")[:5],
    )
    return Hits(total, list(pmids), [excerpt(str(item)) for item in ignored])
