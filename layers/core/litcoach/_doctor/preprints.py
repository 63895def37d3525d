"""The checks of the two preprint hosts and of Europe PMC."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from litcoach._doctor.checks import (
    PROBE_DAY,
    PROBE_PAGE_SIZE,
    DeepCheck,
    Misgiving,
    SourceChecks,
    check_probe,
    is_far_below,
    no_papers_on,
    settled_weekdays,
)
from litcoach._doctor.search_checks import SearchChecks, SearchListing
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.client import Client
from litcoach._sources.preprints.europepmc import DIALECT, FIRST_CURSOR, EuropePmcSearch
from litcoach._sources.preprints.hosts import services
from litcoach._sources.preprints.paging import fetch_page
from litcoach._sources.search import COMMON_WORD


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
    """Return the check that both hosts have the same of one server's feed."""
    spoils = f"{label}'s results, unless a scan sees the fault and turns to the other host"
    return [DeepCheck(f"{server}: hosts' totals", partial(_compare_hosts, server, client), spoils)]


def _europepmc_checks(server: str, label: str, client: Client) -> list[DeepCheck]:
    """Return the checks of Europe PMC's search of one server's preprints.

    They only warn, since whatever comes from Europe PMC is marked as partial in any case.
    """
    checks = _EuropePmcChecks(client, EuropePmcSearch(server, label, client))
    common = checks.common_checks(f"europepmc, {server}", f"{label}'s results when both hosts fail")
    return [check._replace(is_minor=True) for check in common]


def _compare_hosts(server: str, client: Client) -> str:
    """Compare the hosts' totals for the newest settled weekday on which either has rows."""
    days = settled_weekdays(client)
    for day in days:
        first, second = _totals(server, client, day)
        seen = f"{first:,} rows on the first host and {second:,} on the second, for {day}"
        if is_far_below(min(first, second), max(first, second)):
            raise UpstreamError(seen)
        if first or second:
            return seen
    raise no_papers_on(days)


def _totals(server: str, client: Client, day: date) -> list[int]:
    """Return each host's count of a day's rows. If only one host fails, a scan uses the other."""
    totals = []
    faults = []
    for which, host in zip(("first", "second"), services(server, client), strict=True):
        try:
            total, rows = fetch_page(client, host, server, day, 0)
        except UpstreamError as error:
            faults.append(f"the {which} host: {error}")
            continue
        if rows:
            check_probe([row.paper for row in rows], day)
        totals.append(total)
    if not totals:
        raise UpstreamError("; ".join(faults))
    if faults:
        raise Misgiving(faults[0])
    return totals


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
