"""Downloading a day of arXiv's announcements from DataCite, which registers each paper's DOI."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from urllib.parse import urlencode

from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import DoubtfulReply, OutOfTime, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.arxiv.cut_text import Deposit, doi_of, looks_cut, read_deposits
from litcoach._sources.arxiv.dois import FIELDS, DoiPage, read_page
from litcoach._sources.arxiv.schedule import is_weekday
from litcoach._sources.backoff import PageSize, may_be_too_large
from litcoach._sources.checks import PROBE_DAY, PROBE_PAGE_SIZE, check_probe
from litcoach._sources.client import Client
from litcoach._sources.feed import Download, Feed
from litcoach._sources.hits import Candidate

ADDRESS = Address("datacite", "https://api.datacite.org/dois")

PAGE_SIZES = (1000, 250, 50)
_MAX_PAGES = 60
FIRST_CURSOR = "1"
# The index may lack a DOI's `registered`: https://github.com/datacite/datacite/issues/2512
_DATE_FIELDS = ("registered", "created")
_PASSES = 2
_DOIS_A_REQUEST = 100  # which keeps the URL under 4,000 characters


def feed(client: Client) -> Feed:
    """Return the feed of arXiv's papers, by the day on which they were announced."""
    return Feed("arxiv", [client.url(ADDRESS)], partial(_download, client))


def probe(client: Client) -> str:
    """Check that DataCite still answers as expected, and say what it gave."""
    page = fetch_page(client, PROBE_DAY, FIRST_CURSOR, PROBE_PAGE_SIZE)
    check_probe(page.papers)
    if page.total > len(page.papers) and not page.cursor:
        raise UpstreamError("there is no cursor for the next page")
    return f"{len(page.papers)} of {page.total} papers read"


def _download(client: Client, day: date) -> Download:
    """Download one day's papers, and complete those whose text looks cut."""
    total, listed, fault = _list_day(client, day)
    papers = []
    cut = []
    for paper in listed:
        if looks_cut(paper):
            cut.append(paper)
        else:
            papers.append(paper)

    deposits, deposits_fault = fetch_deposits(client, cut)
    papers += [_completed(paper, deposits.get(doi_of(paper))) for paper in cut]
    # Our own lack of time must not leave the cut texts in the cache for other workers.
    if isinstance(deposits_fault, OutOfTime):
        fault = fault or deposits_fault

    is_empty_weekday = not papers and is_weekday(day)
    may_fill = is_empty_weekday or any(paper.may_be_cut for paper in papers)
    return Download(total, [Candidate.of(paper) for paper in papers], fault, may_fill)


def _list_day(client: Client, day: date) -> tuple[int, list[Paper], UpstreamError | None]:
    """Return a day's total, its papers, and why they may not be all.

    A day that comes short, or an empty weekday, is read once more.
    """
    papers: dict[tuple[str, str], Paper] = {}  # by identity
    total = 0
    fault: UpstreamError | None = None
    try:
        for _ in range(_PASSES):
            for page in _pages(client, day):
                total = max(total, page.total)
                papers.update({paper.identity: paper for paper in page.papers})
            is_empty_weekday = not papers and is_weekday(day)
            if len(papers) >= total and not is_empty_weekday:
                break
        if len(papers) < total:
            fault = DoubtfulReply("it listed fewer papers than it counted")
    except UpstreamError as error:
        if not papers:
            raise
        fault = error
    return total, list(papers.values()), fault


def _pages(client: Client, day: date) -> Iterator[DoiPage]:
    """Yield a day's pages, by cursor.

    Numbered pages can shift: https://support.datacite.org/docs/pagination
    """
    page_size = PageSize(PAGE_SIZES, may_be_too_large)
    cursor = FIRST_CURSOR
    count = 0
    for _ in range(_MAX_PAGES):
        page = page_size.fetch(partial(fetch_page, client, day, cursor))
        yield page
        count += len(page.papers)
        has_next_page = page.cursor not in ("", cursor)
        if not page.papers or not has_next_page or count >= page.total:
            return
        cursor = page.cursor
    raise UpstreamError(f"over {_MAX_PAGES} pages in a day", retryable=False)


def fetch_page(
    client: Client, day: date, cursor: str, size: int, dated_by: Sequence[str] = _DATE_FIELDS
) -> DoiPage:
    """Fetch a page of the DOIs that have the day in any of the fields `dated_by`."""
    span = f"[{day}T00:00:00Z TO {day}T23:59:59Z]"
    parameters = {
        "client-id": "arxiv.content",
        "query": " OR ".join(f"{field}:{span}" for field in dated_by),
        "fields[dois]": FIELDS,
        "disable-facets": "true",
        "page[size]": size,
        "page[cursor]": cursor,
    }
    return client.fetch(_service(client), f"?{urlencode(parameters)}", partial(read_page, day=day))


def fetch_deposits(
    client: Client, papers: Sequence[Paper]
) -> tuple[dict[str, Deposit], UpstreamError | None]:
    """Return the papers' texts as they were deposited, by DOI, and the error that cut it short."""
    dois = [doi_of(paper) for paper in papers if paper.id]
    deposits: dict[str, Deposit] = {}
    for start in range(0, len(dois), _DOIS_A_REQUEST):
        parameters = {
            "ids": ",".join(dois[start : start + _DOIS_A_REQUEST]),
            "detail": "true",
            "fields[dois]": "doi,xml",
            "disable-facets": "true",
            "page[size]": _DOIS_A_REQUEST,
        }
        path = f"?{urlencode(parameters, safe='/,')}"
        try:
            deposits |= client.fetch(_service(client), path, read_deposits)
        except UpstreamError as error:
            return deposits, error
    return deposits, None


def _completed(paper: Paper, deposit: Deposit | None) -> Paper:
    """Return a paper with its text as deposited, or else marked as perhaps cut."""
    if deposit is None:
        return paper._replace(may_be_cut=True)
    return paper._replace(title=deposit.title, abstract=deposit.abstract or paper.abstract)


def _service(client: Client) -> Service:
    url = client.url(ADDRESS)
    return Service(
        url,
        limit_key=cache_key("datacite", url),
        accept="application/vnd.api+json, application/json",
        max_bytes=16 * 2**20,
        timeout=45,
        # Under 500 in any 5 minutes: https://support.datacite.org/docs/rate-limit
        burst=100,
        interval=300 / 390,
        in_flight=4,
        retry_stalls=False,  # a smaller page is tried instead
    )
