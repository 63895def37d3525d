"""The feed of the other servers' preprints, by the day on which Europe PMC indexed them.

That is one to four days after they were posted, so a scan by the day of posting would miss some.
"""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from litcoach._model.days import is_weekday
from litcoach._model.errors import DoubtfulReply, OutOfTime, UpstreamError
from litcoach._sources.checks import check_page
from litcoach._sources.client import Client
from litcoach._sources.europepmc import api
from litcoach._sources.europepmc.api import ADDRESS, FIRST_CURSOR, ResultPage
from litcoach._sources.europepmc.records import NAME, read_result
from litcoach._sources.feed import FILLING, Download, Feed
from litcoach._sources.hits import Candidate

_OWN_SOURCES = ("bioRxiv", "medRxiv", "arXiv")
NOT_OUR_OTHER_SOURCES = " ".join(f'NOT PUBLISHER:"{name}"' for name in _OWN_SOURCES)

_PAGE_SIZE = 1000
_MAX_PAGES = 50  # A usual day has one, but a server's back files may come in bulk.
_DAYS_AROUND = timedelta(days=14)
# With no more papers than this in those days, as in the early years, a weekday may have none.
_FEW_AROUND = 100


def feed(client: Client) -> Feed:
    """Return the feed of every preprint that Europe PMC has, and no other source of ours."""
    return Feed(NAME, [client.url(ADDRESS)], partial(_download, client))


def search_for(first: date, last: date) -> str:
    """Return the search for the preprints that were indexed on some days."""
    return f"SRC:PPR AND FIRST_IDATE:[{first} TO {last}] {NOT_OUR_OTHER_SOURCES}"


def _download(client: Client, day: date) -> Download:
    """Download one day's preprints, a page after another."""
    fetch = partial(_fetch_page, client, day, day, _PAGE_SIZE)
    first = fetch(FIRST_CURSOR)
    if not first.total:
        return _check_empty_day(client, day)
    candidates, fault = _read_on(first, fetch)
    if not fault:
        check_page([candidate.paper for candidate in candidates], len(candidates), 0, day, day)
    # The search selected them by this day, so one with no date or another must not be left out.
    dated = [each._replace(paper=each.paper._replace(date=str(day))) for each in candidates]
    return Download(first.total, dated, fault)


def _read_on(
    page: ResultPage, fetch: Callable[[str], ResultPage]
) -> tuple[list[Candidate], UpstreamError | None]:
    """Return the results of a first page and of the later ones, and why they may not be all."""
    total = page.total
    found = {}
    cursor = FIRST_CURSOR
    try:
        for _ in range(_MAX_PAGES):
            found.update({candidate.paper.identity: candidate for candidate in page.candidates})
            if len(found) >= total:
                return list(found.values()), None
            if not page.candidates or page.cursor in ("", cursor):
                raise DoubtfulReply("it listed fewer papers than it counted")
            cursor = page.cursor
            page = fetch(cursor)
        raise DoubtfulReply(f"over {_MAX_PAGES} pages in a day")
    except UpstreamError as error:
        return list(found.values()), error


def _check_empty_day(client: Client, day: date) -> Download:
    """Judge a day without papers by those around it. A search that it misreads finds none too."""
    first, last = day - _DAYS_AROUND, day + _DAYS_AROUND
    around = _fetch_page(client, first, last, size=_FEW_AROUND, cursor=FIRST_CURSOR)
    if not around.total:
        raise DoubtfulReply("it lists no papers for that day, nor for the weeks around it")
    if len(around.candidates) == around.total <= _FEW_AROUND:  # Then the page has any of the day's.
        own = [candidate for candidate in around.candidates if candidate.paper.date == str(day)]
        return Download(len(own), own, may_fill=True)
    is_due = is_weekday(day) and client.clock.today() - day >= FILLING
    fault = DoubtfulReply("it lists no papers for a weekday") if is_due else None
    return Download(0, [], fault)


def _fetch_page(client: Client, first: date, last: date, size: int, cursor: str) -> ResultPage:
    def read(body: bytes) -> ResultPage:
        page = api.read_results(body, read_result)
        if page.total <= size:  # One page of a bulk load may well be all without abstracts.
            check_page(page.papers, page.total, 0, first, last)
        if sum(paper.journal in _OWN_SOURCES for paper in page.papers) > len(page.papers) / 2:
            raise DoubtfulReply("it sent the papers of servers that were to be left out")
        return page

    ask = partial(api.fetch, client, search_for(first, last), cursor, size, read)
    try:
        return ask()
    except UpstreamError as error:
        if isinstance(error, OutOfTime) or not error.retryable:
            raise
        # One reply in five can lack its results, so the usual attempts fail one day in a hundred.
        return ask()
