"""DataCite's checks."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta

from litcoach._doctor.checks import (
    PROBE_DAY,
    PROBE_PAGE_SIZE,
    DeepCheck,
    Misgiving,
    NotTried,
    check_lookup,
    check_probe,
    is_far_below,
    no_papers_on,
    settled_weekdays,
)
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.arxiv import datacite
from litcoach._sources.arxiv.datacite import FIRST_CURSOR, PAGE_SIZES
from litcoach._sources.arxiv.dois import DoiPage
from litcoach._sources.arxiv.papers import some_ids
from litcoach._sources.arxiv.schedule import scheduled_day
from litcoach._sources.backoff import may_be_too_large
from litcoach._sources.client import Client
from litcoach._text.plain import count_noun

_SMALL_PAGE = 5
_MAX_PAGE_SECONDS = 30
_RESULTS = "arXiv's results"


def probe(client: Client) -> str:
    """Check that DataCite still answers as expected, and say what it gave."""
    page = datacite.page_by_number(client, PROBE_DAY, 1, PROBE_PAGE_SIZE)
    check_probe(page.papers)
    return f"{len(page.papers)} of {page.total} papers read"


def deep_checks(client: Client) -> list[DeepCheck]:
    """Return DataCite's checks. The one that may be slow, and those that need it, come last."""
    checks = _DataciteChecks(client)
    unnoticed = f"{_RESULTS}, which may lack papers without a warning"
    return [
        DeepCheck("datacite: sample", checks.take_sample, f"all {_RESULTS}"),
        DeepCheck("datacite: pages", checks.turn_pages, f"{_RESULTS}, past a day's first page"),
        DeepCheck("datacite: totals", checks.compare_totals, unnoticed),
        DeepCheck("datacite: dates", checks.look_up_days, f"{_RESULTS} for over 31 days"),
        DeepCheck("datacite: by id", checks.look_up_by_id, "lookups of arXiv's ids", is_minor=True),
        DeepCheck(
            "datacite: schedule",
            checks.compare_with_schedule,
            f"{_RESULTS} after a holiday, which may be called partial",
            is_minor=True,
        ),
        DeepCheck("datacite: full page", checks.time_full_page, f"{_RESULTS} when time is short"),
        DeepCheck(
            "datacite: deposited text",
            checks.look_for_deposits,
            'matches in the arXiv texts that DataCite cuts at a "<"',
        ),
    ]


class _DataciteChecks:
    """Asks DataCite about one day of announcements."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._sample: tuple[date, DoiPage] | None = None  # the day, and its largest page so far

    def take_sample(self) -> str:
        """Fetch a small page of the newest settled weekday that was not a holiday of arXiv's."""
        days = settled_weekdays(self._client)
        for day in days:
            page = datacite.page_by_number(self._client, day, 1, 2 * _SMALL_PAGE)
            if page.total:
                check_probe(page.papers, day)
                self._sample = day, page
                return f"{len(page.papers)} of {page.total:,} papers of {day} read"
        raise no_papers_on(days)

    def turn_pages(self) -> str:
        """Check both ways of paging. A scan is whole if either works."""
        _, sample = self._require_sample()
        if sample.total <= _SMALL_PAGE:
            raise NotTried("the day has only one small page")
        faults = []
        ways: dict[str, Callable[[], None]] = {
            "by number": self._turn_by_number,
            "by cursor": self._turn_by_cursor,
        }
        for way, turn in ways.items():
            try:
                turn()
            except OutOfTime:
                raise
            except UpstreamError as error:
                faults.append(f"{way}, {error}")
        if len(faults) == len(ways):
            raise UpstreamError("; ".join(faults))
        if faults:
            raise Misgiving(f"{faults[0]}, though the other way of paging works")
        return "by number and by cursor, the second page goes on where the first ends"

    def _turn_by_number(self) -> None:
        day, both = self._require_sample()
        first = datacite.page_by_number(self._client, day, 1, _SMALL_PAGE)
        second = datacite.page_by_number(self._client, day, 2, _SMALL_PAGE)
        _check_halves(first, second, both)

    def _turn_by_cursor(self) -> None:
        day, _ = self._require_sample()
        first = datacite.page_by_cursor(self._client, day, FIRST_CURSOR, _SMALL_PAGE)
        if not first.cursor:
            raise UpstreamError("there is no cursor for the next page")
        second = datacite.page_by_cursor(self._client, day, first.cursor, _SMALL_PAGE)
        both = datacite.page_by_cursor(self._client, day, FIRST_CURSOR, 2 * _SMALL_PAGE)
        _check_halves(first, second, both)
        if first.total > 2 * _SMALL_PAGE and second.cursor in ("", first.cursor):
            raise UpstreamError("the second page has no cursor for the third")

    def compare_totals(self) -> str:
        """Count the day's DOIs by each date alone. Scans ask for those with either."""
        day, either = self._require_sample()
        created = datacite.count(self._client, day, day, ["created"])
        registered = datacite.count(self._client, day, day, ["registered"])
        seen = f"{created:,} created, {registered:,} registered, {either.total:,} either"
        if is_far_below(either.total, max(created, registered)):
            raise UpstreamError(f"{seen}: asking for either date loses papers")
        # Some DOIs are known to lack `registered`, and scans count on `created` to list those.
        if is_far_below(created, either.total) or registered < either.total / 2:
            raise UpstreamError(f"{seen}: the two dates no longer agree")
        week = datacite.count(self._client, day - timedelta(days=6), day)
        if is_far_below(week, either.total):
            raise UpstreamError(f"{seen}, but {week:,} in the week that ends on that day")
        return seen

    def look_up_days(self) -> str:
        """Ask for the sample's papers by their ids, as a long window does to date its hits."""
        _, sample = self._require_sample()
        days = datacite.days_of_registration(self._client, sample.papers)
        right = [paper for paper in sample.papers if days.get(paper.id) == paper.date]
        seen = f"{len(right)} of {len(sample.papers)} papers have the same day by their ids"
        if len(right) < len(sample.papers):
            raise UpstreamError(f"only {seen}")
        return seen

    def look_up_by_id(self) -> str:
        """Ask for whole records by their ids. If this fails, arXiv itself is asked."""

        def look_up(papers: Sequence[Paper]) -> list[str]:
            found = datacite.papers_with_ids(self._client, [paper.id for paper in papers])
            return [paper.id for paper in found]

        _, sample = self._require_sample()
        return check_lookup(sample.papers, look_up)

    def compare_with_schedule(self) -> str:
        """Check that papers say when they were submitted, by which a holiday's are known."""
        day, sample = self._require_sample()
        in_time = [paper for paper in sample.papers if "" < scheduled_day(paper) <= str(day)]
        seen = f"{len(in_time)} of {len(sample.papers)} papers were submitted in time for the day"
        if len(in_time) < len(sample.papers) / 2:
            raise UpstreamError(f"only {seen}")
        return seen

    def time_full_page(self) -> str:
        """Fetch a page of the size that a scan asks for. A scan gets past one that is too much."""
        day, _ = self._require_sample()
        size = PAGE_SIZES[0]
        started = self._client.clock.monotonic()
        try:
            page = datacite.page_by_number(self._client, day, 1, size)
        except UpstreamError as error:
            if may_be_too_large(error):
                raise Misgiving(f"{error}, so scans ask for smaller pages") from None
            raise
        seconds = self._client.clock.monotonic() - started
        check_probe(page.papers, day)
        self._sample = day, page
        seen = f"{len(page.papers):,} of {page.total:,} papers came in {seconds:.1f} s"
        if is_far_below(len(page.papers), min(size, page.total)):
            raise Misgiving(f"only {seen}, in a page of {size:,}, so scans read days twice")
        if seconds > _MAX_PAGE_SECONDS:
            raise Misgiving(f"{seen}, which is over {_MAX_PAGE_SECONDS} s")
        return seen

    def look_for_deposits(self) -> str:
        """Check that the papers came with their text as it was deposited."""
        _, page = self._require_sample()
        without = [paper for paper in page.papers if paper.may_be_cut]
        papers = count_noun(len(page.papers), "paper")
        if not without:
            return f"each of {papers} has it"
        seen = f"{len(without)} of {papers} came without it: {some_ids(without)}"
        if len(without) > len(page.papers) / 2:
            raise UpstreamError(seen)
        raise Misgiving(seen)

    def _require_sample(self) -> tuple[date, DoiPage]:
        if self._sample is None:
            raise NotTried("there is no sample")
        return self._sample


def _check_halves(first: DoiPage, second: DoiPage, both: DoiPage) -> None:
    """Raise unless two small pages hold the same papers as one of twice the size."""
    if not second.papers:
        raise UpstreamError("the second page is empty")
    if _ids(first.papers + second.papers) != _ids(both.papers):
        raise UpstreamError("the second page skipped or repeated papers")


def _ids(papers: list[Paper]) -> list[str]:
    return sorted(paper.id for paper in papers)
