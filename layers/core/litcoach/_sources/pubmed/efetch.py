"""Getting the record of each PMID once. They are cached one by one, so any query can use them."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from litcoach._io.store.cache import HOUR, CacheEntry, cache_key
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._sources.client import Client
from litcoach._sources.pubmed.articles import Article, read_articles
from litcoach._sources.pubmed.eutils import ADDRESS, post

_BATCH_SIZES = (500, 100, 20)  # a few papers with thousands of authors can make a reply too large
_BATCHES_AT_ONCE = 3
_FAILED_BATCHES_TO_GIVE_UP = 4
_FEWEST_TO_JUDGE = 10


class Batch(NamedTuple):
    """What one efetch and its retries brought, by PMID."""

    articles: dict[str, Article]
    fault: UpstreamError | None = None  # why some are missing
    has_replied: bool = True


def efetch(client: Client, pmids: Sequence[str]) -> Batch:
    """PubMed leaves records out without a word, so every PMID is accounted for."""
    found: dict[str, Article] = {}
    has_replied = False

    def read(body: bytes) -> None:
        nonlocal has_replied
        articles = read_articles(body)
        expected = [article for article in articles.values() if article.usually_has_abstract]
        if len(expected) >= _FEWEST_TO_JUDGE and not any(a.paper.abstract for a in expected):
            raise DoubtfulReply("all its records lack abstract")
        found.update({pmid: articles[pmid] for pmid in pmids if pmid in articles})
        has_replied = True
        if len(found) < len(pmids):
            raise DoubtfulReply("left out of PubMed's reply")

    try:
        post(client, "efetch", read, id=",".join(pmids), retmode="xml")
    except UpstreamError as error:
        return Batch(found, error, has_replied)
    return Batch(found)


class Fetcher:
    """Gives articles to `use` as they come, a batch at a time."""

    def __init__(self, client: Client, use: Callable[[Mapping[str, Article]], None]) -> None:
        self._client, self._use, self._cache = client, use, client.cache(Article)
        self._failures: list[UpstreamError] = []  # in a row
        self._done = self._total = 0
        self._missing: dict[str, Batch] = {}

    def fetch(self, pmids: Sequence[str]) -> Mapping[str, Batch]:
        """Returns the PMIDs that could not be had, each with the batch that says why."""
        self._total = len(pmids)
        wanted = [
            pmid for batch in _batches(pmids, _BATCH_SIZES[0]) for pmid in self._uncached(batch)
        ]
        with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
            list(pool.map(self._download_leased, _batches(wanted, _BATCH_SIZES[0])))
        return self._missing

    def _key(self, pmid: str) -> str:
        return cache_key("pubmed", self._client.url(ADDRESS), "PMID", pmid)

    def _uncached(self, pmids: Sequence[str]) -> list[str]:
        """Hands on those that the cache has, and gives the rest."""
        keys = {self._key(pmid): pmid for pmid in pmids}
        entries = self._cache.fresh(list(keys)) if self._client.deadline.remaining else {}
        self._hand_on({keys[key]: entry.value for key, entry in entries.items()})
        return [pmid for key, pmid in keys.items() if key not in entries]

    def _download_leased(self, pmids: Sequence[str]) -> None:
        try:
            with self._client.lease(self._key(",".join(pmids))):
                # Another worker may have fetched them meanwhile. One is enough to tell.
                if self._cache.read(self._key(pmids[-1])):
                    pmids = self._uncached(pmids)
                if pmids:
                    self._download(pmids)
        except UpstreamError as error:
            self._missing |= dict.fromkeys(pmids, Batch({}, error, has_replied=False))

    def _download(self, pmids: Sequence[str]) -> None:
        started = self._client.clock.now()
        if len(failures := self._failures) >= _FAILED_BATCHES_TO_GIVE_UP:
            articles, fault, has_replied = Batch({}, failures[-1].worded(str(failures[-1])), False)
        else:
            articles, fault, has_replied = efetch(self._client, pmids)
            self._failures = [*self._failures, fault] if fault and not has_replied else []
            smaller = next((size for size in _BATCH_SIZES if size < len(pmids)), None)
            # Not after a doubt, as the last few records would be too few to doubt.
            is_too_large = fault and fault.try_smaller and not isinstance(fault, DoubtfulReply)
            if is_too_large and not has_replied and smaller:
                for batch in _batches(pmids, smaller):
                    self._download(batch)
                return
        # A record that could not be read may be sound next time.
        sound = {pmid: article for pmid, article in articles.items() if article.text is not None}
        self._cache.write({self._key(p): CacheEntry(a, started, HOUR) for p, a in sound.items()})
        self._hand_on(articles)
        missing = (pmid for pmid in pmids if pmid not in articles)
        self._missing.update(dict.fromkeys(missing, Batch({}, fault, has_replied)))

    def _hand_on(self, articles: Mapping[str, Article]) -> None:
        if articles:
            self._use(articles)
            self._done += len(articles)
            self._client.progress(self._done, self._total)


def _batches(pmids: Sequence[str], size: int) -> list[Sequence[str]]:
    return [pmids[start : start + size] for start in range(0, len(pmids), size)]
