"""Reading one day of the feed from one host, page by page."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import count
from typing import NamedTuple

from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import UpstreamError
from litcoach._sources.preprints.rows import Page, Row, read_page
from litcoach._sources.source import Job

IN_FLIGHT = 4

_MOST_PAGES = 100  # a busy day needs 14
_MOST_DAY_CHARACTERS = 8_000_000


class Day(NamedTuple):
    total: int | None
    rows: list[Row]
    fault: str | None = None  # why the rows may not be all
    retryable: bool = True
    stale_since: float | None = None


def hosts(server: str, job: Job) -> list[Service]:
    """api.medrxiv.org first: it serves both servers, at 100 rows a page against 30."""
    urls = job.settings.medrxiv_url, job.settings.biorxiv_url
    first = Service(
        urls[0],
        limit=cache_key(server, *urls),
        accept="application/json",
        most_bytes=4 * 2**20,
        timeout=min(max(job.deadline.remaining / 3, 10), 30),  # a page takes about 5 s
        in_flight=IN_FLIGHT,
        retry_stalls=False,  # the time is better spent on the other host
    )
    return [first, replace(first, url=urls[1], retry_stalls=True)]


def fetch_page(job: Job, host: Service, server: str, day: date, cursor: int) -> Page:
    path = f"/details/{server}/{day}/{day}/{cursor}/json"
    return job.fetch(host, path, partial(read_page, server=server, day=day, cursor=cursor))


def download_day(job: Job, host: Service, server: str, day: date, pool: Executor) -> Day:
    """Raises UpstreamError if not even the first page came."""
    pages_read = count(1)

    def page_at(cursor: int) -> Page:
        if next(pages_read) > _MOST_PAGES:
            raise UpstreamError(f"over {_MOST_PAGES} pages in a day", retryable=False)
        return fetch_page(job, host, server, day, cursor)

    first = pool.submit(page_at, 0).result()
    rows, stride = list(first.rows), len(first.rows) or 1  # the page size has changed before
    fault: UpstreamError | None = None
    # In waves, so that an inflated total costs a few empty pages and not thousands.
    for wave in range(stride, first.total, stride * IN_FLIGHT):
        starts = range(wave, min(wave + stride * IN_FLIGHT, first.total), stride)
        before = len(rows)
        for span, error in pool.map(partial(_read_span, page_at, first), starts):
            rows += span
            fault = fault or error
        if sum(len(row.text or "") for row in rows) > _MOST_DAY_CHARACTERS:
            return Day(first.total, rows, "the day is over the size limit", retryable=False)
        if len(rows) == before:
            break
    return Day(first.total, rows, str(fault), fault.retryable) if fault else Day(first.total, rows)


def _read_span(
    page_at: Callable[[int], Page], first: Page, start: int
) -> tuple[list[Row], UpstreamError | None]:
    """A first page's worth of rows. Any cursor is accepted, so a shorter page is made up for."""
    size = min(len(first.rows), first.total - start)
    span: list[Row] = []
    try:
        while len(span) < size:
            page = page_at(start + len(span))
            if len(page.rows) > 1 and page.rows == first.rows:
                raise UpstreamError("the same page came twice")
            span += page.rows
            if page.total != first.total:  # new rows shift the others from page to page
                raise UpstreamError("the day changed while it was being read")
    except UpstreamError as error:
        return span, error
    return span[:size], None
