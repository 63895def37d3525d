"""DataCite's checks for `litcoach doctor --deep`."""

from datetime import date

from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.arxiv.cut_text import doi_of, looks_cut
from litcoach._sources.arxiv.datacite import FIRST_CURSOR, PAGE_SIZES, fetch_deposits, fetch_page
from litcoach._sources.arxiv.dois import DoiPage
from litcoach._sources.checks import check_probe
from litcoach._sources.client import Client
from litcoach._sources.deep import (
    DeepCheck,
    NotTried,
    is_far_below,
    no_papers_on,
    settled_weekdays,
)
from litcoach._text.plain import count_noun, excerpt

_SMALL_PAGE = 5
_MAX_PAGE_SECONDS = 30
_MAX_CUT_PAPERS = 50
_RESULTS = "arXiv's results for recent windows and the watch"


def deep_checks(client: Client) -> list[DeepCheck]:
    """Return DataCite's checks."""
    checks = _DataciteChecks(client)
    return [
        DeepCheck(
            "datacite: sample", checks.take_sample, f"{_RESULTS}, unless arXiv's search stands in"
        ),
        DeepCheck("datacite: cursor", checks.follow_cursor, f"{_RESULTS}, past a day's first page"),
        DeepCheck(
            "datacite: totals",
            checks.compare_totals,
            f"{_RESULTS}, which may lack papers without a warning",
        ),
        DeepCheck(
            "datacite: full page", checks.time_full_page, f"{_RESULTS}, which may be partial"
        ),
        DeepCheck(
            "datacite: cut record",
            checks.complete_cut_record,
            'matches in the arXiv texts that DataCite cuts at a "<"',
        ),
    ]


class _DataciteChecks:
    """Asks DataCite about one day of announcements."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._sample: tuple[date, DoiPage] | None = None
        self._full_page: list[Paper] = []

    def take_sample(self) -> str:
        """Fetch a small page of the newest settled weekday that was not a holiday of arXiv's."""
        days = settled_weekdays(self._client)
        for day in days:
            page = fetch_page(self._client, day, FIRST_CURSOR, _SMALL_PAGE)
            if page.total:
                check_probe(page.papers, day)
                self._sample = day, page
                return f"{len(page.papers)} of {page.total:,} papers of {day} read"
        raise no_papers_on(days)

    def follow_cursor(self) -> str:
        """Check that two small pages hold the same papers as one of twice the size."""
        day, first = self._require_sample()
        if first.total <= _SMALL_PAGE:
            raise NotTried("the day has only one small page")
        if not first.cursor:
            raise UpstreamError("there is no cursor for the next page")
        second = fetch_page(self._client, day, first.cursor, _SMALL_PAGE)
        if not second.papers:
            raise UpstreamError("the cursor led to an empty page")
        if first.total > 2 * _SMALL_PAGE and second.cursor in ("", first.cursor):
            raise UpstreamError("the second page has no cursor for the third")
        both = fetch_page(self._client, day, FIRST_CURSOR, 2 * _SMALL_PAGE)
        if _ids(first.papers + second.papers) != _ids(both.papers):
            raise UpstreamError("the cursor skipped or repeated papers")
        return "the second page goes on where the first ends"

    def compare_totals(self) -> str:
        """Count the day's DOIs by each date alone. Scans ask for those with either."""
        day, either = self._require_sample()
        created = fetch_page(self._client, day, FIRST_CURSOR, _SMALL_PAGE, ["created"]).total
        registered = fetch_page(self._client, day, FIRST_CURSOR, _SMALL_PAGE, ["registered"]).total
        seen = f"{created:,} created, {registered:,} registered, {either.total:,} either"
        if is_far_below(either.total, max(created, registered)):
            raise UpstreamError(f"{seen}: asking for either date loses papers")
        # Some DOIs are known to lack `registered`, and scans count on `created` to list those.
        if is_far_below(created, either.total) or registered < either.total / 2:
            raise UpstreamError(f"{seen}: the two dates no longer agree")
        return seen

    def time_full_page(self) -> str:
        """Fetch a page of the size that a scan asks for."""
        day, _ = self._require_sample()
        size = PAGE_SIZES[0]
        started = self._client.clock.monotonic()
        page = fetch_page(self._client, day, FIRST_CURSOR, size)
        seconds = self._client.clock.monotonic() - started
        self._full_page = page.papers
        seen = f"{len(page.papers):,} of {page.total:,} papers came in {seconds:.1f} s"
        if is_far_below(len(page.papers), min(size, page.total)):
            raise UpstreamError(f"only {seen}, in a page of {size:,}")
        check_probe(page.papers, day)
        if seconds > _MAX_PAGE_SECONDS:
            raise UpstreamError(f"{seen}, which is over {_MAX_PAGE_SECONDS} s")
        return seen

    def complete_cut_record(self) -> str:
        """Fetch the texts that look cut as they were deposited, and see whether any is longer."""
        if not self._full_page:
            raise NotTried("there is no full page")
        cut = [paper for paper in self._full_page if paper.id and looks_cut(paper)]
        cut = cut[:_MAX_CUT_PAPERS]
        if not cut:
            raise NotTried("no text of the page looks cut")
        deposits, fault = fetch_deposits(self._client, cut)
        if fault:
            raise fault

        whole = [paper for paper in cut if doi_of(paper) in deposits]
        whole = [paper for paper in whole if deposits[doi_of(paper)].abstract]
        looked_cut = f"{count_noun(len(cut), 'text')} that looked cut"
        if len(whole) < len(cut) / 2:
            raise UpstreamError(f"of {looked_cut}, {len(whole)} could be read as deposited")
        for paper in whole:
            deposit = deposits[doi_of(paper)]
            gained = len(deposit.title + deposit.abstract) - len(paper.title + paper.abstract)
            if gained > 0:
                return f"{excerpt(paper.id)} gained {count_noun(gained, 'character')}"
        raise NotTried(f"of {looked_cut}, none was longer as deposited")

    def _require_sample(self) -> tuple[date, DoiPage]:
        if self._sample is None:
            raise NotTried("there is no sample")
        return self._sample


def _ids(papers: list[Paper]) -> list[str]:
    return sorted(paper.id for paper in papers)
