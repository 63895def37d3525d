"""Fetching the records of some PMIDs, in batches that overlap. Each batch is one cache entry."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from litcoach._io.background import side_by_side
from litcoach._io.store.cache import HOUR, CacheEntry, cache_key
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._sources.backoff import FailureStreak, PageSize, may_be_too_large
from litcoach._sources.client import Client
from litcoach._sources.pubmed.articles import Article, read_articles
from litcoach._sources.pubmed.eutils import ADDRESS, IN_FLIGHT, post

# As reported by PubMed's users. The second figure rests on a single report.
_SECONDS_A_REQUEST = 0.45
_SECONDS_A_RECORD = 0.014

# Smaller batches would come sooner, but each takes a turn of the rate that all workers share.
_USUAL_BATCH_SIZE = 150
MAX_BATCH_SIZE = 300
_SHORT_OF_TIME_SECONDS = 8  # with less left, a full batch might not come before the deadline
_QUICK_BATCH_SIZE = 50
_SMALLER_SIZES = (100, 20, 4, 1)  # down to the one record that PubMed may fail on
_FAILED_BATCHES_TO_GIVE_UP = 4
_SHRUNK_BATCHES_TO_GIVE_UP = 2 * IN_FLIGHT + 4  # all that are in flight may have to shrink twice
_MIN_RECORDS_TO_JUDGE = 10


class RecordBatch(NamedTuple):
    """Some PMIDs, and the articles that came for them."""

    pmids: Sequence[str]
    articles: dict[str, Article]  # by PMID
    fault: UpstreamError | None = None  # why some are missing
    has_replied: bool = True

    @property
    def missing(self) -> list[str]:
        """Return the PMIDs for which no article came."""
        return [pmid for pmid in self.pmids if pmid not in self.articles]


Efetch = Callable[[Client, Sequence[str]], RecordBatch]


class _CachedBatch(NamedTuple):
    """The sound articles of a batch, each at its PMID's position."""

    pmids: list[str]
    articles: list[Article]


def efetch(client: Client, pmids: Sequence[str], *, with_labels: bool = False) -> RecordBatch:
    """Fetch some records, and ask again for any that PubMed leaves out, as it does without a word.

    Raises UpstreamError if no usable reply came at all.
    """
    has_replied = False
    found: dict[str, Article] = {}

    def read(body: bytes) -> None:
        nonlocal has_replied
        articles = read_articles(body, with_labels=with_labels)
        _check_abstracts(list(articles.values()))
        has_replied = True
        found.update({pmid: articles[pmid] for pmid in pmids if pmid in articles})
        if len(found) < len(pmids):
            raise DoubtfulReply("left out of PubMed's reply")

    try:
        post(client, "efetch", {"id": ",".join(pmids), "retmode": "xml"}, read)
    except UpstreamError as error:
        if not has_replied:
            raise
        return RecordBatch(pmids, found, error)
    return RecordBatch(pmids, found)


def efetch_labelled(client: Client, pmids: Sequence[str]) -> RecordBatch:
    """Do as `efetch` does, and read each record's labels too, which few queries need."""
    return efetch(client, pmids, with_labels=True)


def efetch_any(client: Client, pmids: Sequence[str]) -> RecordBatch:
    """Fetch those of some records that exist. Raises UpstreamError if no usable reply came."""
    form = {"id": ",".join(pmids), "retmode": "xml"}
    articles = post(client, "efetch", form, partial(read_articles, with_labels=True))
    found = {pmid: articles[pmid] for pmid in pmids if pmid in articles}
    if articles and not found:
        raise DoubtfulReply("it sent other records than those asked for")
    return RecordBatch(pmids, found)


def _check_abstracts(articles: Sequence[Article]) -> None:
    """Doubt a reply in which none of many ordinary articles has an abstract."""
    ordinary = [article.paper for article in articles if article.usually_has_abstract]
    if len(ordinary) >= _MIN_RECORDS_TO_JUDGE and not any(paper.abstract for paper in ordinary):
        raise DoubtfulReply("all its records lack abstract")


def seconds_to_fetch(count: int) -> float:
    """Estimate how long some records take: one batch's time, and then the rest, side by side."""
    first_batch = min(count, _USUAL_BATCH_SIZE)
    rest = count - first_batch
    return _SECONDS_A_REQUEST + _SECONDS_A_RECORD * (first_batch + rest / IN_FLIGHT)


def fetch_articles(
    client: Client, groups: Sequence[Sequence[str]], efetch: Efetch = efetch
) -> Iterator[RecordBatch]:
    """Yield the records of some groups of PMIDs as they come, starting with the first group's.

    Every PMID is in one batch, with its article or else with the fault that kept it away. With
    `efetch_any`, one that PubMed does not have has neither.
    """
    is_short_of_time = client.deadline.remaining < _SHORT_OF_TIME_SECONDS
    is_contended = client.is_rate_contended
    planned = []
    for pmids in groups:
        planned += plan_batches(pmids, is_short_of_time=is_short_of_time, is_contended=is_contended)

    total = sum(len(pmids) for pmids in groups)
    done = 0
    for batches in side_by_side(_Fetcher(client, efetch).fetch, planned, IN_FLIGHT):
        for batch in batches:
            done += len(batch.articles)
            client.progress(done, total)
            yield batch


def plan_batches(
    pmids: Sequence[str], *, is_short_of_time: bool = False, is_contended: bool = False
) -> list[Sequence[str]]:
    """Deal PMIDs into batches of one size, in as few waves of IN_FLIGHT as may be.

    The same arguments always give the same batches, so a repeated scan finds them in the cache.
    """
    # Among many workers, the wait for another turn is longer than a full batch takes.
    count = math.ceil(len(pmids) / (MAX_BATCH_SIZE if is_contended else _USUAL_BATCH_SIZE))
    if is_short_of_time:
        count = math.ceil(len(pmids) / _QUICK_BATCH_SIZE)
    elif count > IN_FLIGHT:
        waves = math.ceil(len(pmids) / (MAX_BATCH_SIZE * IN_FLIGHT))
        count = waves * IN_FLIGHT
    # Each batch is a sample of them all. A run of PMIDs can be one journal's old issues, with no
    # abstracts, and a batch of only those would be doubted.
    return [pmids[index::count] for index in range(count)]


class _Fetcher:
    """Gets batches from the cache, or else from PubMed. Threads may share it."""

    def __init__(self, client: Client, efetch: Efetch) -> None:
        self._client = client
        self._efetch = efetch
        self._cache = client.cache(_CachedBatch)
        self._failures = FailureStreak(_FAILED_BATCHES_TO_GIVE_UP)
        self._shrinkings = FailureStreak(_SHRUNK_BATCHES_TO_GIVE_UP)

    def fetch(self, pmids: Sequence[str]) -> list[RecordBatch]:
        """Return the records of one planned batch. Workers that want the same one fetch it once."""
        downloaded: list[RecordBatch] = []

        def download() -> CacheEntry[_CachedBatch]:
            started = self._client.clock.now()
            downloaded.extend(self._download(pmids))
            sound = _sound_articles(downloaded)
            return CacheEntry(sound, started, life=HOUR if sound.pmids else 0)

        # The key names the way of fetching, as one leaves out labels and another doubts nothing.
        key = cache_key("pubmed", self._client.url(ADDRESS), self._efetch.__name__, ",".join(pmids))
        try:
            self._client.deadline.check()
            entry = self._cache.through(key, download)
        except UpstreamError as error:
            return [RecordBatch(pmids, {}, error, has_replied=False)]
        if downloaded:
            return downloaded

        articles = dict(zip(entry.value.pmids, entry.value.articles, strict=True))
        cached = RecordBatch(entry.value.pmids, articles)
        missing = [pmid for pmid in pmids if pmid not in articles]
        return [cached, *self.fetch(missing)] if missing else [cached]

    def _download(self, pmids: Sequence[str]) -> list[RecordBatch]:
        """Download the records in one request, or in smaller ones if that proves too large."""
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
        """Download the first `count` of the records."""
        self._failures.raise_if_down()
        self._shrinkings.raise_if_down()
        try:
            batch = self._efetch(self._client, pmids[:count])
        except UpstreamError as error:
            if count > 1 and may_be_too_large(error):
                self._shrinkings.add(error)
            else:
                self._failures.add(error)
            raise
        self._failures.reset()
        self._shrinkings.reset()
        return batch


def _sound_articles(batches: Sequence[RecordBatch]) -> _CachedBatch:
    """Gather the articles that could be read. One that could not may be sound next time."""
    sound = _CachedBatch([], [])
    for batch in batches:
        for pmid, article in batch.articles.items():
            if article.text is not None:
                sound.pmids.append(pmid)
                sound.articles.append(article)
    return sound
