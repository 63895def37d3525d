"""arXiv's own search: https://info.arxiv.org/help/api/user-manual.html"""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple
from urllib.parse import quote_plus, urlencode

from litcoach._io.http import HttpReply
from litcoach._io.settings import Address
from litcoach._io.store.cache import HOUR, CacheEntry, cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import DoubtfulReply, ReplyTooLarge, Stalled, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.arxiv.entries import read_entries
from litcoach._sources.backoff import PageSize
from litcoach._sources.checks import check_page
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate
from litcoach._sources.lookup import check_asked_for
from litcoach._sources.search import COMMON_WORD, Listing, Search, SearchSyntax
from litcoach._sources.search_parts import CEILING

ADDRESS = Address("arxiv", "https://export.arxiv.org/api/query")

PAGE_SIZES = (500, 100, 20)  # pages of 2,000 time out
MAX_IDS = 200
_ROOM = 3750  # the request line may be 4,094 bytes, with the path, the dates and the options
_SECONDS_AN_ENTRY = 0.013
_MAX_CATEGORIES = 60
_UNESCAPED = ":()*"
_ONE_DAY = timedelta(days=1)


class ArxivSyntax(SearchSyntax):
    """Writes terms, days and categories, within arXiv's limit on a request line."""

    def __init__(self, categories: Sequence[str]) -> None:
        self._category_filter = ""
        # More would leave no room for terms. The replies are held to the categories in any case.
        if 0 < len(categories) <= _MAX_CATEGORIES:
            any_category = " OR ".join(f"cat:{code}" for code in categories)
            self._category_filter = f" AND ({any_category})"
        self.room = _ROOM - self.size(self._category_filter)

    def size(self, text: str) -> int:
        """Return the length of a text once it is escaped for the URL."""
        return len(quote_plus(text, safe=_UNESCAPED))

    def text(self, clauses: str, days: Sequence[date]) -> str:
        """Return the search for some clauses, from one midnight to another.

        An end of "2359" would mean 23:59:00 and lose the last minute. So the search ends at the
        next midnight, and a paper of that very second is left out later.
        """
        day_after = min(days[-1], date.max - _ONE_DAY) + _ONE_DAY
        span = f"{days[0]}0000 TO {day_after}0000".replace("-", "")
        return f"{clauses} AND submittedDate:[{span}]{self._category_filter}"


class _EntryPage(NamedTuple):
    """One page of a listing. One with a fault is never cached."""

    total: int
    size: int  # as asked for
    papers: list[Paper]
    fault: UpstreamError | None = None


class ArxivSearch(ArxivSyntax, Search[Candidate]):
    """arXiv's search. Each page is cached apart, so repeating a scan cut short finishes it."""

    def __init__(self, client: Client, categories: Sequence[str] = ()) -> None:
        super().__init__(categories)
        self._client = client
        self._cache = client.cache(_EntryPage)
        self._page_size = PageSize(PAGE_SIZES)

    def open(self, text: str, days: Sequence[date]) -> Listing[Candidate]:
        """Fetch a search's first page, and return a listing that fetches the rest on demand."""
        first = self._cached_page(text, days, 0)
        return Listing(first.value.total, self._pages(text, days, first.value), first.fetched_at)

    def seconds_to_read(self, total: int) -> float:
        """Estimate the time for a listing's pages, the first of which has come already."""
        return max(total - PAGE_SIZES[0], 0) * _SECONDS_AN_ENTRY

    def ping(self, days: Sequence[date]) -> None:
        """Search for one common word."""
        fault = fetch_page(self._client, self.text(f'abs:"{COMMON_WORD}"', days), days, 0, 1).fault
        if fault:
            raise fault

    def _pages(
        self, text: str, days: Sequence[date], first: _EntryPage
    ) -> Iterator[list[Candidate]]:
        """Yield each page's papers that have not come before. Raise if some never come.

        arXiv's order has no tie-break, so a paper can slip between two pages. If the count is
        short after one pass, a second pass reads every page again, past the cache.
        """
        seen: set[tuple[str, str]] = set()
        total = min(first.total, CEILING)
        for is_second_pass in (False, True):
            doubt = None
            start = 0
            while start < total:
                if start == 0 and not is_second_pass:
                    page = first
                else:
                    page = self._cached_page(text, days, start, renew=is_second_pass).value
                yield [Candidate.of(paper) for paper in page.papers if paper.identity not in seen]
                seen.update(paper.identity for paper in page.papers)
                total = max(total, min(page.total, CEILING))  # it may grow as we read
                start += page.size
                self._client.progress(len(seen), total)

                if isinstance(page.fault, DoubtfulReply):
                    doubt = page.fault  # later pages may still make up for a short one
                elif page.fault:
                    raise page.fault
            if len(seen) >= total:
                return
            if doubt:  # the transport has retried that page already
                raise doubt
        raise DoubtfulReply("some entries came twice, and others not at all")

    def _cached_page(
        self, text: str, days: Sequence[date], start: int, *, renew: bool = False
    ) -> CacheEntry[_EntryPage]:
        def download() -> CacheEntry[_EntryPage]:
            started = self._client.clock.now()
            page = self._largest_page(text, days, start)
            # An empty feed may be a passing fault: https://github.com/lukasschwab/arxiv.py/issues/175
            if not page.total:
                page = self._largest_page(text, days, start)
            return CacheEntry(page, started, life=0 if page.fault else HOUR)

        key = cache_key("arxiv", self._client.url(ADDRESS), text, start)
        return self._cache.through(key, download, ahead=HOUR if renew else 0)

    def _largest_page(self, text: str, days: Sequence[date], start: int) -> _EntryPage:
        def fetch(size: int) -> _EntryPage:
            return fetch_page(self._client, text, days, start, min(size, CEILING - start))

        try:
            return self._page_size.fetch(fetch)
        except (ReplyTooLarge, Stalled) as error:
            # Even the smallest page failed, so a search with fewer terms would do no better.
            raise UpstreamError(str(error), retryable=error.retryable) from None


def fetch_page(
    client: Client, text: str, days: Sequence[date], start: int, size: int
) -> _EntryPage:
    """Fetch one page. One that stays short comes with its fault, and all that its tries brought."""
    totals: list[int] = []
    papers_by_identity: dict[tuple[str, str], Paper] = {}

    def read(body: bytes) -> None:
        total, papers = read_entries(body)
        # It has ignored the dates before: https://github.com/lukasschwab/arxiv.py/issues/184
        check_page(papers, total, start if papers else 0, days[0], days[-1] + _ONE_DAY)
        totals.append(total)
        papers_by_identity.update({paper.identity: paper for paper in papers})

        expected = min(size, max(totals) - start)
        if start:
            expected = max(expected, 1)  # we ask for a later page only if it has something
        if len(papers_by_identity) < expected:
            raise DoubtfulReply("a page came short")

    parameters = {
        "search_query": text,
        "start": start,
        "max_results": size,
        "sortBy": "submittedDate",
        "sortOrder": "descending",
    }
    fault = None
    try:
        client.fetch(_service(client), f"?{urlencode(parameters, safe=_UNESCAPED)}", read)
    except UpstreamError as error:
        if not totals:
            raise
        fault = error
    return _EntryPage(max(totals), size, list(papers_by_identity.values()), fault)


def papers_with_ids(client: Client, ids: Sequence[str]) -> list[Paper]:
    """Fetch up to `MAX_IDS` papers. One that arXiv does not have is left out."""

    def read(body: bytes) -> list[Paper]:
        _, entries = read_entries(body)
        papers = [paper for paper in entries if paper.id]  # An unknown id may get a blank entry.
        check_asked_for(papers, ids)
        return papers

    numbers = ",".join(paper_id.removeprefix("arxiv:") for paper_id in ids)
    parameters = urlencode({"id_list": numbers, "max_results": len(ids)}, safe="/,")
    return client.fetch(_service(client), f"?{parameters}", read)


def _service(client: Client) -> Service:
    """Return arXiv's rules: https://info.arxiv.org/help/api/tou.html"""
    url = client.url(ADDRESS)
    return Service(
        url,
        limit_key=cache_key("arxiv", url),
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
    """Say whether arXiv refused us for asking too often. It has done so under HTTP 200 too.

    Its edge refuses with 406: https://github.com/blazickjp/arxiv-mcp-server/issues/277
    """
    return reply.status in (406, 429) or reply.body.startswith(b"Rate exceeded")
