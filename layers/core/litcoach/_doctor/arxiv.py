"""The checks of arXiv's own search.

Each request takes a turn of 3 s, so a sound service is sent seven.
"""

from collections.abc import Sequence
from datetime import date
from functools import partial

from litcoach._doctor.checks import (
    PROBE_DAY,
    PROBE_PAGE_SIZE,
    DeepCheck,
    Misgiving,
    NotTried,
    check_lookup,
    check_probe,
)
from litcoach._doctor.search_checks import SearchChecks, SearchListing
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.paper import Paper
from litcoach._query.categories import canonical_categories
from litcoach._sources.arxiv.api import PAGE_SIZES, ArxivSyntax, fetch_page, papers_with_ids
from litcoach._sources.arxiv.dialect import DIALECT
from litcoach._sources.client import Client
from litcoach._sources.search import COMMON_WORD

_SAMPLE_SIZE = 50
_RESULTS = "arXiv's results for long windows or when DataCite fails"


def probe(client: Client) -> str:
    """Check that the search still answers as expected, and say what it gave."""
    text = ArxivSyntax(()).text(f'abs:"{COMMON_WORD}"', [PROBE_DAY])
    page = fetch_page(client, text, [PROBE_DAY], 0, PROBE_PAGE_SIZE)
    check_probe(page.papers)
    return f"{len(page.papers)} of {page.total} hits read"


def deep_checks(client: Client) -> list[DeepCheck]:
    """Return the checks of arXiv's search.

    The long query differs on every run. That matters here, as arXiv's edge has refused every URL
    that it had not cached: https://github.com/blazickjp/arxiv-mcp-server/issues/277
    """
    checks = _ArxivChecks(client, DIALECT, ArxivSyntax(()))
    by_category = partial(checks.find_by, "known category", _known_categories, "cat:{}")
    return [
        *checks.common_checks("arxiv", _RESULTS),
        DeepCheck("arxiv: category", by_category, f"categories in {_RESULTS}"),
        DeepCheck("arxiv: by id", checks.look_up_by_id, "ids that DataCite lacks", is_minor=True),
    ]


class _ArxivChecks(SearchChecks):
    """Asks arXiv's search."""

    def fetch_papers(self, text: str, day: date) -> Sequence[Paper]:
        """Return the first few papers of a search."""
        return self._first_page(text, day, _SAMPLE_SIZE)[1]

    def find(self, text: str) -> SearchListing:
        """Return the papers on a search's first page, which is as large as a scan's."""
        total, papers = self._first_page(text, self.day, PAGE_SIZES[0])
        return SearchListing(total, {paper.id for paper in papers})

    def look_up_by_id(self) -> str:
        """Ask for papers by their ids."""

        def look_up(papers: Sequence[Paper]) -> list[str]:
            return [each.id for each in papers_with_ids(self.client, [each.id for each in papers])]

        return check_lookup(self.papers, look_up)

    def _first_page(self, text: str, day: date, size: int) -> tuple[int, list[Paper]]:
        """Fetch a page. A fault that a scan would see, and so turn to the feed, is no failure."""
        try:
            page = fetch_page(self.client, text, [day], 0, size)
            if page.fault:
                raise page.fault
        except OutOfTime as error:
            raise NotTried(str(error)) from None
        except UpstreamError as error:
            raise Misgiving(f"{error}, so scans read the feed instead") from None
        return page.total, page.papers


def _known_categories(paper: Paper) -> list[str]:
    """Return those of a paper's categories that a query may name. arXiv adds new ones."""
    known = []
    for code in paper.categories:
        try:
            known += canonical_categories([code])
        except ValueError:
            continue
    return known
