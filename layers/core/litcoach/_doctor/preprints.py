"""The checks of the two preprint hosts and of Europe PMC."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import TypeVar

from litcoach._doctor.checks import (
    PROBE_DAY,
    PROBE_PAGE_SIZE,
    DeepCheck,
    Misgiving,
    SourceChecks,
    check_lookup,
    check_probe,
    is_far_below,
    no_papers_on,
    settled_weekdays,
)
from litcoach._doctor.search_checks import SearchChecks, SearchListing
from litcoach._io.transport import Service
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.client import Client
from litcoach._sources.europepmc.api import FIRST_CURSOR
from litcoach._sources.preprints.europepmc import (
    DIALECT,
    EuropePmcSearch,
    papers_with_dois,
)
from litcoach._sources.preprints.hosts import services
from litcoach._sources.preprints.lookup import fetch_versions
from litcoach._sources.preprints.paging import fetch_page
from litcoach._sources.search import COMMON_WORD

T = TypeVar("T")


def checks_of(server: str, label: str) -> SourceChecks:
    """Return the checks of one server: its feed on both hosts, and Europe PMC's search of it."""
    probes: dict[str, Callable[[Client], str]] = {
        f"{server}, first host": partial(_probe_host, server, 0),
        f"{server}, second host": partial(_probe_host, server, 1),
    }
    if server == "medrxiv":  # One probe of Europe PMC does for both servers.
        probes["europepmc"] = _probe_europepmc
    deep_checks = [partial(checks, server, label) for checks in (_host_checks, _europepmc_checks)]
    return SourceChecks(probes, deep_checks)


def _probe_host(server: str, host_index: int, client: Client) -> str:
    """Check that one host still serves one server's feed as expected, and say what it gave."""
    host = services(server, client)[host_index]
    total, rows = fetch_page(client, host, server, PROBE_DAY, 0)
    check_probe([row.paper for row in rows])
    if not all(row.paper.version for row in rows):
        raise UpstreamError("rows lack a version")
    if len(rows) < total:
        return f"page size {len(rows)}, of {total} rows"
    return f"page size at least {len(rows)}, of {total} rows"


def _probe_europepmc(client: Client) -> str:
    """Check that Europe PMC still answers as expected, and say what it gave."""
    search = EuropePmcSearch("biorxiv", "bioRxiv", client)
    text = search.text(f'TITLE_ABS:"{COMMON_WORD}"', [PROBE_DAY])
    page = search.fetch_page(text, [PROBE_DAY], FIRST_CURSOR, PROBE_PAGE_SIZE)
    check_probe([candidate.paper for candidate in page.candidates])
    return f"{len(page.candidates)} of {page.total} hits read"


def _host_checks(server: str, label: str, client: Client) -> list[DeepCheck]:
    """Return the checks that both hosts have the same of one server's feed, and of a DOI."""
    checks = _HostChecks(server, client)
    spoils = f"{label}'s results, unless a scan sees the fault and turns to the other host"
    return [
        DeepCheck(f"{server}: hosts' totals", checks.compare_totals, spoils),
        DeepCheck(f"{server}: by DOI", checks.look_up_by_doi, f"get and why for {label}'s papers"),
    ]


def _europepmc_checks(server: str, label: str, client: Client) -> list[DeepCheck]:
    """Return the checks of Europe PMC's search of one server's preprints.

    They only warn, since whatever comes from Europe PMC is marked as partial in any case.
    """
    checks = _EuropePmcChecks(client, EuropePmcSearch(server, label, client))

    def look_up(papers: Sequence[Paper]) -> list[str]:
        return [each.id for each in papers_with_dois(client, server, [each.id for each in papers])]

    by_doi = DeepCheck(
        f"europepmc, {server}: by DOI",
        lambda: check_lookup(checks.papers, look_up),
        f"the watch's news that {label}'s papers are published",
    )
    common = checks.common_checks(f"europepmc, {server}", f"{label}'s results when both hosts fail")
    return [check._replace(is_minor=True) for check in (*common, by_doi)]


class _HostChecks:
    """Asks both hosts about one server."""

    def __init__(self, server: str, client: Client) -> None:
        self._server = server
        self._client = client
        self._sample: list[Paper] = []

    def compare_totals(self) -> str:
        """Compare the hosts' totals for the newest settled weekday on which either has rows."""
        days = settled_weekdays(self._client)
        for day in days:
            pages = self._ask_both(
                partial(fetch_page, self._client, server=self._server, day=day, cursor=0)
            )
            for page in pages:
                if page.rows:
                    self._sample = [row.paper for row in page.rows]
                    check_probe(self._sample, day)
            first, second = (page.total for page in pages)
            seen = f"{first:,} rows on the first host and {second:,} on the second, for {day}"
            if is_far_below(min(first, second), max(first, second)):
                raise UpstreamError(seen)
            if first or second:
                return seen
        raise no_papers_on(days)

    def look_up_by_doi(self) -> str:
        """Ask each host for a paper of the sample."""

        def look_up(host: Service, papers: Sequence[Paper]) -> list[str]:
            versions = fetch_versions(self._client, host, self._server, papers[0].id)
            return [version.id for version in versions]

        seen, _ = self._ask_both(
            lambda host: check_lookup(self._sample[:1], partial(look_up, host))
        )
        return f"each host {seen}"

    def _ask_both(self, ask: Callable[[Service], T]) -> list[T]:
        """Return each host's answer. If only one host fails, the other is used in its place."""
        answers = []
        faults = []
        for which, host in zip(
            ("first", "second"), services(self._server, self._client), strict=True
        ):
            try:
                answers.append(ask(host))
            except UpstreamError as error:
                faults.append(f"the {which} host: {error}")
        if not answers:
            raise UpstreamError("; ".join(faults))
        if faults:
            raise Misgiving(faults[0])
        return answers


class _EuropePmcChecks(SearchChecks):
    """Asks Europe PMC."""

    def __init__(self, client: Client, search: EuropePmcSearch) -> None:
        super().__init__(client, DIALECT, search)
        self._search = search

    def fetch_papers(self, text: str, day: date) -> Sequence[Paper]:
        """Return the papers on a search's first page."""
        return self._first_page(text, day)[1]

    def find(self, text: str) -> SearchListing:
        """Return the papers on a search's first page."""
        total, papers = self._first_page(text, self.day)
        return SearchListing(total, {paper.id for paper in papers})

    def _first_page(self, text: str, day: date) -> tuple[int, list[Paper]]:
        try:
            page = self._search.fetch_page(text, [day], FIRST_CURSOR)
        except UpstreamError as error:
            if isinstance(error, OutOfTime) or not error.retryable:
                raise
            # One reply in five can lack its results, so three attempts fail now and then.
            page = self._search.fetch_page(text, [day], FIRST_CURSOR)
        return page.total, [candidate.paper for candidate in page.candidates]
