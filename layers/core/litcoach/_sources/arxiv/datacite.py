"""Asking DataCite, which registers each arXiv paper's DOI on the day that it is announced."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from typing import TypeVar
from urllib.parse import urlencode

from litcoach._io.background import side_by_side
from litcoach._io.parsing import text_at
from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.days import is_weekday
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.arxiv.dois import (
    FIELDS,
    DoiPage,
    read_list,
    read_page,
    read_record,
    registered_on,
)
from litcoach._sources.backoff import PageSize, may_be_too_large
from litcoach._sources.client import Client
from litcoach._sources.feed import Download, Feed
from litcoach._sources.hits import Candidate
from litcoach._sources.lookup import check_asked_for

T = TypeVar("T")

ADDRESS = Address("datacite", "https://api.datacite.org/dois")

FIRST_DAY = date(2022, 3, 23)  # Until then, all the older papers were being registered.
PAGE_SIZES = (500, 100, 20)
FIRST_CURSOR = "1"
MAX_IDS = 100  # which keeps the URL under 4,000 characters
IN_FLIGHT = 4
_MAX_BY_NUMBER = 10_000  # Past this many records, the last numbered page silently repeats.
_MAX_PAGES = 200
_MIN_IDS_TO_DOUBT = 20
# The index may lack a DOI's `registered`: https://github.com/datacite/datacite/issues/2512
_DATE_FIELDS = ("registered", "created")


def feed(client: Client) -> Feed:
    """Return the feed of arXiv's papers, by the day on which they were announced."""
    return Feed("arxiv", [client.url(ADDRESS)], partial(_download, client))


class _DayList:
    """The papers that a day's pages have brought so far, each once."""

    def __init__(self) -> None:
        self.total = 0
        self.papers: dict[tuple[str, str], Paper] = {}  # by identity

    @property
    def is_short(self) -> bool:
        """Whether it has fewer papers than DataCite counted."""
        return len(self.papers) < self.total

    def read(self, pages: Iterable[DoiPage]) -> UpstreamError | None:
        """Take in some pages, and return the error that ended them early, if any."""
        try:
            for page in pages:
                self.total = max(self.total, page.total)
                self.papers.update({paper.identity: paper for paper in page.papers})
        except UpstreamError as error:
            return error
        return None


def _download(client: Client, day: date) -> Download:
    """Download one day's papers.

    Numbered pages are quick, as they can be asked for at once. If they fall short, the day is read
    again by cursor, which cannot skip a paper and has no ceiling:
    https://support.datacite.org/docs/pagination
    """
    listed = _DayList()
    fault = listed.read(_pages_by_number(client, day))
    is_empty_weekday = not listed.papers and is_weekday(day)
    if fault and may_be_too_large(fault):
        fault = listed.read(_pages_by_cursor(client, day, PAGE_SIZES[1:]))
    elif not fault and (listed.is_short or is_empty_weekday):
        fault = listed.read(_pages_by_cursor(client, day, PAGE_SIZES))

    papers = listed.papers.values()
    if fault and not papers:
        raise fault
    if not fault and listed.is_short:
        fault = DoubtfulReply("it listed fewer papers than it counted")
    may_fill = any(paper.may_be_cut for paper in papers) if papers else is_weekday(day)
    return Download(listed.total, [Candidate.of(paper) for paper in papers], fault, may_fill)


def _pages_by_number(client: Client, day: date) -> Iterator[DoiPage]:
    """Yield a day's first page, and then all the others as they come."""
    size = PAGE_SIZES[0]
    first = page_by_number(client, day, 1, size)
    yield first
    if first.total <= _MAX_BY_NUMBER:
        numbers = range(2, math.ceil(first.total / size) + 1)
        yield from side_by_side(partial(page_by_number, client, day, size=size), numbers, IN_FLIGHT)


def _pages_by_cursor(client: Client, day: date, sizes: Sequence[int]) -> Iterator[DoiPage]:
    """Yield a day's pages one after another, in the largest of the sizes that works."""
    page_size = PageSize(sizes, may_be_too_large)
    cursor = FIRST_CURSOR
    count = 0
    for _ in range(_MAX_PAGES):
        page = page_size.fetch(partial(page_by_cursor, client, day, cursor))
        yield page
        count += len(page.papers)
        has_next_page = page.cursor not in ("", cursor)
        if not page.papers or not has_next_page or count >= page.total:
            return
        cursor = page.cursor
    raise UpstreamError(f"over {_MAX_PAGES} pages in a day", retryable=False)


def page_by_number(client: Client, day: date, number: int, size: int) -> DoiPage:
    """Fetch a page of a day's papers, in the order of their DOIs. The usual order can shift."""
    return _page(client, day, {"sort": "name", "page[number]": number, "page[size]": size})


def page_by_cursor(client: Client, day: date, cursor: str, size: int) -> DoiPage:
    """Fetch the page of a day's papers that starts at a cursor."""
    return _page(client, day, {"page[cursor]": cursor, "page[size]": size})


def _page(client: Client, day: date, paging: Mapping[str, object]) -> DoiPage:
    # Only with `detail` does a list have each record's XML.
    parameters = {**_registered(day, day), "fields[dois]": FIELDS, "detail": "true", **paging}
    return _fetch(client, parameters, partial(read_page, day=day))


def count(client: Client, first: date, last: date, dated_by: Sequence[str] = _DATE_FIELDS) -> int:
    """Fetch how many papers have one of some days in any of the fields `dated_by`."""
    parameters = {**_registered(first, last, dated_by), "fields[dois]": "doi", "page[size]": 1}
    return _fetch(client, parameters, read_list).total


def days_of_registration(client: Client, papers: Sequence[Paper]) -> dict[str, str]:
    """Fetch the day on which each of up to `MAX_IDS` papers was registered, by the paper's id.

    A paper that DataCite does not have is left out.
    """
    ids_by_doi = {_doi_of(paper.id): paper.id for paper in papers}

    def read(body: bytes) -> dict[str, str]:
        days = {}
        for record in read_list(body).records:
            doi = text_at(record, "doi").lower()
            if doi not in ids_by_doi:
                raise DoubtfulReply("it sent other records than those asked for")
            days[ids_by_doi[doi]] = registered_on(record)
        if not any(days.values()) and len(papers) >= _MIN_IDS_TO_DOUBT:
            raise DoubtfulReply(f"it knows none of {len(papers)} papers")
        return {paper_id: day for paper_id, day in days.items() if day}

    fields = "doi,registered,created"
    parameters = {"ids": ",".join(ids_by_doi), "fields[dois]": fields, "page[size]": MAX_IDS}
    return _fetch(client, parameters, read)


def papers_with_ids(client: Client, ids: Sequence[str]) -> list[Paper]:
    """Fetch up to `MAX_IDS` papers. One that DataCite does not have is left out."""

    def read(body: bytes) -> list[Paper]:
        total, records, _ = read_list(body)
        if len(records) < total:
            raise DoubtfulReply("it listed fewer papers than it counted")
        papers = [read_record(record, None) for record in records]
        check_asked_for(papers, ids)
        return papers

    dois = ",".join(_doi_of(paper_id) for paper_id in ids)
    parameters = {"ids": dois, "fields[dois]": FIELDS, "detail": "true", "page[size]": MAX_IDS}
    return _fetch(client, parameters, read)


def _doi_of(paper_id: str) -> str:
    """Return the DOI under which DataCite files a paper, even one that shows a journal's."""
    return f"10.48550/arxiv.{paper_id.removeprefix('arxiv:')}".lower()


def _registered(first: date, last: date, dated_by: Sequence[str] = _DATE_FIELDS) -> dict[str, str]:
    """Return the parameters that select arXiv's DOIs of some days."""
    span = f"[{first}T00:00:00Z TO {last}T23:59:59Z]"
    query = " OR ".join(f"{field}:{span}" for field in dated_by)
    return {"client-id": "arxiv.content", "query": query}


def _fetch(client: Client, parameters: Mapping[str, object], read: Callable[[bytes], T]) -> T:
    url = client.url(ADDRESS)
    service = Service(
        url,
        limit_key=cache_key("datacite", url),
        accept="application/vnd.api+json, application/json",
        max_bytes=16 * 2**20,
        timeout=45,
        # Under 500 in any 5 minutes: https://support.datacite.org/docs/rate-limit
        burst=100,
        interval=300 / 390,
        in_flight=IN_FLIGHT,
        retry_stalls=False,  # a smaller page is tried instead
    )
    query_string = urlencode({**parameters, "disable-facets": "true"}, safe="/,")
    return client.fetch(service, f"?{query_string}", read)
