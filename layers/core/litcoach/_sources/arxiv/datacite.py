"""arXiv's announcements as a daily feed. DataCite registers each paper on the day it appears."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import partial
from itertools import groupby
from urllib.parse import urlencode

from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.days import at_hour
from litcoach._model.errors import DoubtfulReply, ReplyTooLarge, Stalled, UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.source_result import SourceResult
from litcoach._sources.arxiv.dois import FIELDS, DoiPage, read_page
from litcoach._sources.arxiv.schedule import is_weekday, next_weekday
from litcoach._sources.checks import PROBE_DAY, check_probe
from litcoach._sources.client import Client
from litcoach._sources.feed import DayOutcome, Download, Feed, read_days, summary_of
from litcoach._sources.hits import Candidate, Candidates

ADDRESS = Address("datacite", "https://api.datacite.org/dois")
FIRST_DAY = date(2022, 3, 1)  # all older papers were registered together, early in 2022
TOO_EARLY = "DataCite's feed begins in March 2022"

_PAGE_SIZES = (1000, 250, 50)
_MAX_PAGES = 60
_SETTLED_BY_HOUR = 9  # UTC. Papers are registered from about 02:00 to 04:45
_EMPTY_WEEKDAYS_IN_AN_OUTAGE = 3  # one or two may be arXiv's holidays


def feed(client: Client) -> Feed:
    return Feed("arxiv", [client.url(ADDRESS)], partial(_download, client))


def settled_at(day: date) -> datetime:
    return at_hour(day, _SETTLED_BY_HOUR)


def read(days: Sequence[date], client: Client, use: Callable[[Candidates], None]) -> SourceResult:
    """All of a result but its papers, which go to `use`."""
    in_feed = [day for day in days if day >= FIRST_DAY]
    read = dict.fromkeys(days, DayOutcome(None, 0, TOO_EARLY, retryable=False))
    read |= read_days(feed(client), in_feed, client, use)
    waiting_from = None
    for run, is_followed_by_papers in _empty_weekdays(read, client):
        if len(run) >= _EMPTY_WEEKDAYS_IN_AN_OUTAGE:
            outage = DayOutcome(0, 0, "DataCite lists no paper on three weekdays in a row")
            read |= {day: outage for day in run if day in read}
        elif not is_followed_by_papers:
            waiting_from = waiting_from or str(run[0])
    summary = summary_of(
        read, f"DataCite registered:[{days[0]} TO {days[-1]}], by day, matched locally"
    )
    has_failed = bool(summary.shortfalls) and not summary.fetched  # an empty weekend is no reply
    return summary._replace(provisional_from=waiting_from, has_failed=has_failed)


def probe(client: Client) -> str:
    page = _fetch(client, PROBE_DAY, "1", 5)
    check_probe(page.papers)
    if page.total > len(page.papers) and not page.cursor:
        raise UpstreamError("there is no cursor for the next page")
    return f"{len(page.papers)} of {page.total} papers read"


def _empty_weekdays(
    read: Mapping[date, DayOutcome], client: Client
) -> Iterator[tuple[list[date], bool]]:
    """Each run of them, and whether a later day has papers. It looks past the window to tell."""

    def is_due(day: date) -> bool:
        return is_weekday(day) and settled_at(day).timestamp() <= client.clock.now()

    def is_empty(day: date) -> bool:
        return not days[day].count_read and not days[day].fault

    days = {day: outcome for day, outcome in read.items() if is_due(day)}
    for _ in range(_EMPTY_WEEKDAYS_IN_AN_OUTAGE - 1):
        if days and is_empty(last := max(days)) and is_due(following := next_weekday(last)):
            days |= read_days(feed(client), [following], client, lambda _candidates: None)
    for are_empty, group in groupby(days, key=is_empty):
        if are_empty and (run := list(group))[0] in read:
            yield run, any(outcome.count_read for day, outcome in days.items() if day > run[-1])


def _download(client: Client, day: date) -> Download:
    papers: dict[tuple[str, str], Paper] = {}
    total, fault = None, None
    for _attempt in range(2):
        try:
            for page in _pages(client, day):
                total = max(total or 0, page.total)
                papers |= {paper.identity: paper for paper in page.papers}
        except UpstreamError as error:
            if not papers:
                raise
            fault = error
            break
        is_short = len(papers) < (total or 0)
        fault = DoubtfulReply("it listed fewer papers than it counted") if is_short else None
        if not fault and (papers or not is_weekday(day)):
            break  # an empty weekday is asked for once more, too
    candidates = list(map(Candidate.of, papers.values()))
    return Download(total, candidates, fault, may_fill=not papers and is_weekday(day))


def _pages(client: Client, day: date) -> Iterator[DoiPage]:
    """By cursor, as numbered pages can shift: https://support.datacite.org/docs/pagination"""
    cursor, sizes, count = "1", list(_PAGE_SIZES), 0
    for _ in range(_MAX_PAGES):
        try:
            page = _fetch(client, day, cursor, sizes[0])
        except (ReplyTooLarge, Stalled):
            if not (sizes := sizes[1:]):
                raise
            continue
        yield page
        count += len(page.papers)
        if not page.papers or page.cursor in ("", cursor) or count >= page.total:
            return
        cursor = page.cursor
    raise UpstreamError(f"over {_MAX_PAGES} pages in a day", retryable=False)


def _fetch(client: Client, day: date, cursor: str, size: int) -> DoiPage:
    url = client.url(ADDRESS)
    service = Service(
        url,
        limit=cache_key("datacite", url),
        accept="application/vnd.api+json, application/json",
        max_bytes=16 * 2**20,
        timeout=45,
        # Under 500 in any 5 minutes: https://support.datacite.org/docs/rate-limit
        burst=100,
        interval=300 / 390,
        in_flight=4,
        retry_stalls=False,  # a smaller page is tried instead
    )
    query = {
        "client-id": "arxiv.content",
        "query": f"registered:[{day}T00:00:00Z TO {day}T23:59:59Z]",
        "fields[dois]": FIELDS,
        "disable-facets": "true",
        "page[size]": size,
        "page[cursor]": cursor,
    }
    return client.fetch(service, f"?{urlencode(query)}", partial(read_page, day=day))
