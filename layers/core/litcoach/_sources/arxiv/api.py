"""arXiv's own search: https://info.arxiv.org/help/api/user-manual.html"""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple
from urllib.parse import quote_plus, urlencode

from litcoach._io.http import HttpReply
from litcoach._io.settings import Address
from litcoach._io.store.cache import HOUR, CacheEntry, cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import DoubtfulReply, ReplyTooLarge, Stalled, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.arxiv.entries import read_entries
from litcoach._sources.checks import PROBE_DAY, PROBE_WORD, check_page, check_probe
from litcoach._sources.client import Client
from litcoach._sources.search import CEILING, Listing, Search, SearchSyntax

ADDRESS = Address("arxiv", "https://export.arxiv.org/api/query")

# Pages of 2,000 time out. The smaller sizes are for pages that long author lists make too large.
_PAGE_SIZES = (500, 100, 20)
_ROOM = 3750  # the request line may be 4,094 bytes, with the path, the dates and the options
_MAX_CATEGORIES = 60
_UNESCAPED = ":()*"


class ArxivSyntax(SearchSyntax):
    """Terms, days and categories, within the limit on a request line."""

    def __init__(self, categories: Sequence[str]) -> None:
        # So many would leave no room for terms. The replies are held to them in any case.
        sent = [f"cat:{code}" for code in categories] if len(categories) <= _MAX_CATEGORIES else []
        self._scope = f" AND ({' OR '.join(sent)})" if sent else ""
        self.room = _ROOM - self.size(self._scope)

    def size(self, text: str) -> int:
        return len(quote_plus(text, safe=_UNESCAPED))

    def text(self, clauses: str, days: Sequence[date]) -> str:
        # "2359" would mean 23:59:00 and lose the last minute, so the next midnight is filtered out.
        span = f"{days[0]}0000 TO {min(days[-1], date.max - timedelta(1)) + timedelta(1)}0000"
        return f"{clauses} AND submittedDate:[{span.replace('-', '')}]{self._scope}"


class _EntryPage(NamedTuple):
    """One page of a listing. One with a fault is never cached."""

    total: int
    size: int  # as asked for
    papers: list[Paper]
    fault: UpstreamError | None = None


class ArxivSearch(ArxivSyntax, Search[list[Paper]]):
    """Each page is cached apart, so repeating a scan that was cut short finishes it."""

    def __init__(self, client: Client, categories: Sequence[str] = ()) -> None:
        super().__init__(categories)
        self._client, self._cache = client, client.cache(_EntryPage)
        self._sizes: Sequence[int] = _PAGE_SIZES

    def open(self, text: str, days: Sequence[date]) -> Listing[list[Paper]]:
        first = self._page(text, days, 0)
        return Listing(first.value.total, self._pages(text, days, first.value), first.fetched_at)

    def _pages(self, text: str, days: Sequence[date], first: _EntryPage) -> Iterator[list[Paper]]:
        """The order has no tie-break, so an entry may come twice and another not at all."""
        seen: set[tuple[str, str]] = set()
        total, fault = min(first.total, CEILING), None
        for is_repeat in (False, True):
            start = 0
            while start < total:
                page = (
                    self._page(text, days, start, is_repeat).value if start or is_repeat else first
                )
                yield [paper for paper in page.papers if paper.identity not in seen]
                seen.update(paper.identity for paper in page.papers)
                total, start = max(total, min(page.total, CEILING)), start + page.size
                self._client.progress(len(seen), total)
                if (fault := page.fault or fault) and not isinstance(fault, DoubtfulReply):
                    raise fault
            if len(seen) >= total:
                return
            if fault:  # that page has been asked for again already
                raise fault
        raise DoubtfulReply("some entries came twice, and others not at all")

    def _page(
        self, text: str, days: Sequence[date], start: int, is_repeat: bool = False
    ) -> CacheEntry[_EntryPage]:
        def download() -> CacheEntry[_EntryPage]:
            started = self._client.clock.now()
            page = self._largest_page(text, days, start)
            # An empty feed may be a passing fault: https://github.com/lukasschwab/arxiv.py/issues/175
            if not page.total:
                page = self._largest_page(text, days, start)
            return CacheEntry(page, started, life=0 if page.fault else HOUR)

        return self._cache.through(self._key(text, start), download, ahead=HOUR if is_repeat else 0)

    def _key(self, text: str, start: int) -> str:
        return cache_key("arxiv", self._client.url(ADDRESS), text, start)

    def _largest_page(self, text: str, days: Sequence[date], start: int) -> _EntryPage:
        while True:
            try:
                return self.fetch(text, days, start, min(self._sizes[0], CEILING - start))
            except (ReplyTooLarge, Stalled) as error:
                if len(self._sizes) == 1:  # so it is not for want of asking for less
                    raise UpstreamError(str(error), retryable=error.retryable) from None
                self._sizes = self._sizes[1:]

    def fetch(self, text: str, days: Sequence[date], start: int, size: int) -> _EntryPage:
        """A page that stays short is given with all that its attempts brought."""
        attempts: list[_EntryPage] = []
        order = {"sortBy": "submittedDate", "sortOrder": "descending"}
        query = {"search_query": text, "start": start, "max_results": size, **order}
        read = partial(_read_page, attempts, days, start, size)
        try:
            return self._client.fetch(
                self._service(), f"?{urlencode(query, safe=_UNESCAPED)}", read
            )
        except UpstreamError as error:
            if not attempts:
                raise
            return attempts[-1]._replace(fault=error)

    def _service(self) -> Service:
        """https://info.arxiv.org/help/api/tou.html"""
        url = self._client.url(ADDRESS)
        return Service(
            url,
            limit=cache_key("arxiv", url),
            accept="application/atom+xml",
            max_bytes=16 * 2**20,
            timeout=60,
            interval=3,
            in_flight=1,
            cool_down=5,
            retry_stalls=False,  # a smaller page is tried instead
            is_throttled=_is_throttled,
        )


def _is_throttled(reply: HttpReply) -> bool:
    """Its edge refuses with 406: https://github.com/blazickjp/arxiv-mcp-server/issues/277
    It has also sent its refusal under HTTP 200."""
    return reply.status in (406, 429) or reply.body.startswith(b"Rate exceeded")


def _read_page(
    attempts: list[_EntryPage], days: Sequence[date], start: int, size: int, body: bytes
) -> _EntryPage:
    total, papers = read_entries(body)
    # It has ignored the dates before: https://github.com/lukasschwab/arxiv.py/issues/184
    check_page(papers, total, start if papers else 0, days[0], days[-1] + timedelta(1))
    if attempts:
        total, papers = max(total, attempts[-1].total), attempts[-1].papers + papers
    page = _EntryPage(total, size, list({paper.identity: paper for paper in papers}.values()))
    attempts.append(page)
    if len(page.papers) < min(size, total - start) or (start and not page.papers):
        raise DoubtfulReply("a page came short")
    return page


def probe(client: Client) -> str:
    search = ArxivSearch(client)
    page = search.fetch(search.text(f'abs:"{PROBE_WORD}"', [PROBE_DAY]), [PROBE_DAY], 0, 5)
    check_probe(page.papers)
    return f"{len(page.papers)} of {page.total} hits read"
