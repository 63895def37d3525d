"""Reading one day of the feed from one host, page by page."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from itertools import count

from litcoach._io.transport import Service
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._sources.client import Client
from litcoach._sources.feed import Download
from litcoach._sources.hits import Candidate
from litcoach._sources.preprints.rows import RowPage, read_page

IN_FLIGHT = 4

_MAX_PAGES = 100  # a busy day needs 14
_MAX_DAY_CHARACTERS = 8_000_000


def fetch_page(client: Client, host: Service, server: str, day: date, cursor: int) -> RowPage:
    """Fetch the page of a day that starts at row number `cursor`."""
    path = f"/details/{server}/{day}/{day}/{cursor}/json"
    return client.fetch(host, path, partial(read_page, server=server, day=day, cursor=cursor))


def download_day(client: Client, host: Service, server: str, day: date) -> Download:
    """Download a day's first page, and then the others side by side.

    Raises UpstreamError if not even the first page came.
    """
    page_numbers = count(1)

    def page_at(cursor: int) -> RowPage:
        if next(page_numbers) > _MAX_PAGES:
            raise UpstreamError(f"over {_MAX_PAGES} pages in a day", retryable=False)
        return fetch_page(client, host, server, day, cursor)

    first = page_at(0)
    rows = list(first.rows)
    # The page size has changed before: https://github.com/ropensci/medrxivr/issues/47
    page_size = len(first.rows) or 1
    cursors = range(page_size, first.total, page_size)

    fault: UpstreamError | None = None
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        # In waves, so that an inflated total costs a few empty pages and not thousands:
        # https://github.com/ropensci/medrxivr/issues/19
        for wave_start in range(0, len(cursors), IN_FLIGHT):
            wave = cursors[wave_start : wave_start + IN_FLIGHT]
            count_before = len(rows)
            for new_rows, error in pool.map(partial(_read_rows, page_at, first), wave):
                rows += new_rows
                fault = fault or error
            if sum(len(row.text or "") for row in rows) > _MAX_DAY_CHARACTERS:
                fault = UpstreamError("the day is over the size limit", retryable=False)
                break
            if len(rows) == count_before:
                break
    return Download(first.total, rows, fault)


def _read_rows(
    page_at: Callable[[int], RowPage], first: RowPage, cursor: int
) -> tuple[list[Candidate], UpstreamError | None]:
    """Return a first page's worth of rows from `cursor` on, and the error that cut them short.

    The hosts accept any cursor, so a page that is smaller than the first is made up for.
    """
    wanted = min(len(first.rows), first.total - cursor)
    rows: list[Candidate] = []
    try:
        while len(rows) < wanted:
            page = page_at(cursor + len(rows))
            if len(page.rows) > 1 and page.rows == first.rows:
                raise DoubtfulReply("the same page came twice")
            rows += page.rows
            if page.total != first.total:  # new rows shift the others from page to page
                raise UpstreamError("the day changed while it was being read")
    except UpstreamError as error:
        return rows, error
    return rows[:wanted], None
