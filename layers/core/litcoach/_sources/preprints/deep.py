"""The checks of the two preprint hosts and of Europe PMC, for `litcoach doctor --deep`."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.checks import check_probe
from litcoach._sources.client import Client
from litcoach._sources.deep import (
    DeepCheck,
    Misgiving,
    is_far_below,
    no_papers_on,
    settled_weekdays,
)
from litcoach._sources.deep_search import SearchChecks, SearchListing
from litcoach._sources.preprints.europepmc import DIALECT, FIRST_CURSOR, EuropePmcSearch
from litcoach._sources.preprints.hosts import services
from litcoach._sources.preprints.paging import fetch_page


def host_checks(server: str, label: str, client: Client) -> list[DeepCheck]:
    """Return the check that both hosts have the same of one server's feed."""
    spoils = f"{label}'s results, unless a scan sees the fault and turns to the other host"
    return [DeepCheck(f"{server}: hosts' totals", partial(_compare_hosts, server, client), spoils)]


def europepmc_checks(server: str, label: str, client: Client) -> list[DeepCheck]:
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
