"""Getting the record of each PMID once. They are cached one by one, so any query can use them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from litcoach._io.store.cache import HOUR, CacheEntry, cache_key
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._sources.backoff import FailureStreak, PageSize, may_be_too_large
from litcoach._sources.client import Client
from litcoach._sources.pubmed.articles import Article, read_articles
from litcoach._sources.pubmed.eutils import ADDRESS, post
from litcoach._sources.threads import side_by_side

_BATCH_SIZE = 500
_SMALLER_SIZES = (100, 20)
_BATCHES_AT_ONCE = 3
_FAILED_BATCHES_TO_GIVE_UP = 4
_MIN_RECORDS_TO_JUDGE = 10


class RecordBatch(NamedTuple):
    """Some PMIDs, and the articles that came for them."""

    pmids: Sequence[str]
    articles: dict[str, Article]  # by PMID
    fault: UpstreamError | None = None  # why some are missing
    has_replied: bool = True


def efetch(client: Client, pmids: Sequence[str]) -> RecordBatch:
    """Fetch some records, and ask again if PubMed leaves any out, as it does without a word.

    Raises UpstreamError if no usable reply came at all.
    """
    has_replied = False
    found: dict[str, Article] = {}

    def read(body: bytes) -> None:
        nonlocal has_replied
        articles = read_articles(body)
        _check_abstracts(list(articles.values()))
        has_replied = True
        found.update({pmid: articles[pmid] for pmid in pmids if pmid in articles})
        if len(found) < len(pmids):
            raise DoubtfulReply("left out of PubMed's reply")

    try:
        post(client, "efetch", read, id=",".join(pmids), retmode="xml")
    except UpstreamError as error:
        if not has_replied:
            raise
        return RecordBatch(pmids, found, error)
    return RecordBatch(pmids, found)


def _check_abstracts(articles: Sequence[Article]) -> None:
    """Doubt a reply in which none of many ordinary articles has an abstract."""
    ordinary = [article.paper for article in articles if article.usually_has_abstract]
    if len(ordinary) >= _MIN_RECORDS_TO_JUDGE and not any(paper.abstract for paper in ordinary):
        raise DoubtfulReply("all its records lack abstract")


def fetch_articles(client: Client, pmids: Sequence[str]) -> Iterator[RecordBatch]:
    """Yield the records of some PMIDs in batches: the cached ones, and then the rest as they come.

    Every PMID is in one batch, with its article or else with the fault that kept it away.
    """
    fetcher = _Fetcher(client)
    done = 0
    uncached: list[str] = []
    for chunk in _chunks(pmids):
        cached = fetcher.read_cached(chunk)
        uncached += [pmid for pmid in chunk if pmid not in cached.articles]
        done += len(cached.articles)
        client.progress(done, len(pmids))
        yield cached

    for batches in side_by_side(fetcher.download, _chunks(uncached), _BATCHES_AT_ONCE):
        for batch in batches:
            done += len(batch.articles)
            client.progress(done, len(pmids))
            yield batch


class _Fetcher:
    """Reads articles from the cache, and downloads them into it. Threads may share it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._cache = client.cache(Article)
        self._failures = FailureStreak(_FAILED_BATCHES_TO_GIVE_UP)

    def read_cached(self, pmids: Sequence[str]) -> RecordBatch:
        """Return a batch of those PMIDs that the cache has."""
        articles = {}
        if self._client.deadline.remaining:
            pmids_by_key = {self._key(pmid): pmid for pmid in pmids}
            for key, entry in self._cache.fresh(list(pmids_by_key)).items():
                articles[pmids_by_key[key]] = entry.value
        return RecordBatch(list(articles), articles)

    def download(self, pmids: Sequence[str]) -> list[RecordBatch]:
        """Download some records under a lease, so that workers with one query fetch them once."""
        try:
            with self._client.lease(self._key(",".join(pmids))):
                # Another worker may have fetched them meanwhile. One is enough to tell.
                if not self._cache.read(self._key(pmids[-1])):
                    return self._download_in_batches(pmids)
                cached = self.read_cached(pmids)
                uncached = [pmid for pmid in pmids if pmid not in cached.articles]
                return [cached, *self._download_in_batches(uncached)]
        except UpstreamError as error:
            return [RecordBatch(pmids, {}, error, has_replied=False)]

    def _download_in_batches(self, pmids: Sequence[str]) -> list[RecordBatch]:
        """Download the records in one batch, or in smaller ones if that proves too large."""
        smaller_sizes = [size for size in _SMALLER_SIZES if size < len(pmids)]
        page_size = PageSize([len(pmids), *smaller_sizes], may_be_too_large)
        batches = []
        while pmids:
            try:
                batch = page_size.fetch(partial(self._download_first, pmids))
            except UpstreamError as error:
                batch = RecordBatch(pmids[: page_size.current], {}, error, has_replied=False)
            batches.append(batch)
            pmids = pmids[len(batch.pmids) :]
        return batches

    def _download_first(self, pmids: Sequence[str], count: int) -> RecordBatch:
        """Download and cache the first `count` of the records."""
        self._failures.raise_if_down()
        started = self._client.clock.now()
        try:
            batch = efetch(self._client, pmids[:count])
        except UpstreamError as error:
            self._failures.add(error)
            raise
        self._failures.reset()

        entries = {}
        for pmid, article in batch.articles.items():
            if article.text is not None:  # a record that could not be read may be sound next time
                entries[self._key(pmid)] = CacheEntry(article, started, HOUR)
        self._cache.write(entries)
        return batch

    def _key(self, pmid: str) -> str:
        return cache_key("pubmed", self._client.url(ADDRESS), "PMID", pmid)


def _chunks(pmids: Sequence[str]) -> list[Sequence[str]]:
    return [pmids[start : start + _BATCH_SIZE] for start in range(0, len(pmids), _BATCH_SIZE)]
