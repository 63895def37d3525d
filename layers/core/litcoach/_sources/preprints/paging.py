"""Reading one day of the feed from one host, page by page."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from itertools import count

from litcoach._io.transport import Service
from litcoach._model.errors import UpstreamError
from litcoach._sources.client import Client
from litcoach._sources.feed import Download
from litcoach._sources.hits import Candidate
from litcoach._sources.preprints.rows import RowPage, read_page

IN_FLIGHT = 4

_MAX_PAGES = 100  # a busy day needs 14
_MAX_DAY_CHARACTERS = 8_000_000


def fetch_page(client: Client, host: Service, server: str, day: date, cursor: int) -> RowPage:
    path = f"/details/{server}/{day}/{day}/{cursor}/json"
    return client.fetch(host, path, partial(read_page, server=server, day=day, cursor=cursor))


def download_day(client: Client, host: Service, server: str, day: date) -> Download:
    """Raises UpstreamError if not even the first page came."""
    pages_read = count(1)

    def page_at(cursor: int) -> RowPage:
        if next(pages_read) > _MAX_PAGES:
            raise UpstreamError(f"over {_MAX_PAGES} pages in a day", retryable=False)
        return fetch_page(client, host, server, day, cursor)

    first = page_at(0)
    # The page size has changed before: https://github.com/ropensci/medrxivr/issues/47
    rows, stride = list(first.rows), len(first.rows) or 1
    fault: UpstreamError | None = None
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        # In waves, so that an inflated total costs a few empty pages and not thousands:
        # https://github.com/ropensci/medrxivr/issues/19
        for wave in range(stride, first.total, stride * IN_FLIGHT):
            starts = range(wave, min(wave + stride * IN_FLIGHT, first.total), stride)
            before = len(rows)
            for span, error in pool.map(partial(_read_span, page_at, first), starts):
                rows += span
                fault = fault or error
            if sum(len(row.text or "") for row in rows) > _MAX_DAY_CHARACTERS:
                fault = UpstreamError("the day is over the size limit", retryable=False)
                break
            if len(rows) == before:
                break
    return Download(first.total, rows, fault)


def _read_span(
    page_at: Callable[[int], RowPage], first: RowPage, start: int
) -> tuple[list[Candidate], UpstreamError | None]:
    """A first page's worth of rows. Any cursor is accepted, so a shorter page is made up for."""
    size = min(len(first.rows), first.total - start)
    span: list[Candidate] = []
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
