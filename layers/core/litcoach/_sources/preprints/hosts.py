"""Two hosts serve both servers' feeds. A day is taken from the first that gives it whole."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import DoubtfulReply, OutOfTime, UpstreamError
from litcoach._sources.backoff import FailureStreak
from litcoach._sources.client import Client
from litcoach._sources.feed import Download, Feed
from litcoach._sources.preprints.paging import IN_FLIGHT, download_day

# api.medrxiv.org first: it gives 100 rows a page against 30.
ADDRESSES = (
    Address("medrxiv", "https://api.medrxiv.org"),
    Address("biorxiv", "https://api.biorxiv.org"),
)

_FAILED_DAYS_TO_DEMOTE = 2
_MIN_TIMEOUT_SECONDS = 10  # a page takes about 5 s
_MAX_TIMEOUT_SECONDS = 30


def feed(server: str, client: Client) -> Feed:
    """Return the feed of "biorxiv" or "medrxiv"."""
    urls = [client.url(address) for address in ADDRESSES]
    return Feed(server, urls, _Hosts(server, client).download)


def services(server: str, client: Client) -> list[Service]:
    """Return the rules for asking each host for one server's feed, the first host first."""
    first_url, second_url = (client.url(address) for address in ADDRESSES)
    # A host that hangs gets a third of the time, which leaves some for the other.
    timeout = min(max(client.deadline.remaining / 3, _MIN_TIMEOUT_SECONDS), _MAX_TIMEOUT_SECONDS)
    first = Service(
        first_url,
        limit_key=cache_key(server, first_url, second_url),
        accept="application/json",
        max_bytes=4 * 2**20,
        timeout=timeout,
        in_flight=IN_FLIGHT,
        retry_stalls=False,  # the time is better spent on the other host
    )
    return [first, replace(first, url=second_url, retry_stalls=True)]


class _Hosts:
    """Downloads one server's days. It remembers which host has been failing, and asks that last."""

    def __init__(self, server: str, client: Client) -> None:
        self._server = server
        self._client = client
        self._hosts = services(server, client)
        self._failures = {host.url: FailureStreak(_FAILED_DAYS_TO_DEMOTE) for host in self._hosts}

    def download(self, day: date) -> Download:
        """Return the day from the first host that can be believed, or else what both gave of it.

        Each host is asked for the whole day, never a page from each, as their row orders differ.
        """
        doubted: list[Download] = []
        errors: list[UpstreamError] = []
        for host in sorted(self._hosts, key=lambda host: self._failures[host.url].is_down):
            try:
                download = download_day(self._client, host, self._server, day)
            except UpstreamError as error:
                self._failures[host.url].add(error)
                errors.append(error)
                continue
            self._failures[host.url].reset()
            if self._is_believed(download, day, host, doubted):
                # An empty day that only one host vouches for is asked for again soon.
                return download._replace(may_fill=not download.candidates and not doubted)
            doubted.append(download)

        with_rows = [download for download in doubted if download.candidates]
        if with_rows:
            return _combine(with_rows, day)
        if not errors:  # both hosts call the day empty
            return doubted[0]
        raise _both_failed(errors, is_called_empty=bool(doubted))

    def _is_believed(
        self, download: Download, day: date, host: Service, earlier: Sequence[Download]
    ) -> bool:
        """Say whether one host's download can be taken for the whole day."""
        if download.candidates:
            return not download.fault and _has_every_row(download, day)
        if any(other.candidates for other in earlier):
            return False
        # That a past day is empty, only the second host is believed by itself.
        return day >= self._client.clock.today() or host is self._hosts[1]


def _distinct_rows(download: Download, day: date) -> set[tuple[str, str]]:
    """Return the identities of the rows that are of the day."""
    return {row.paper.identity for row in download.candidates if row.paper.date == str(day)}


def _has_every_row(download: Download, day: date) -> bool:
    """Say whether the rows reach the total. One that slips between pages makes another repeat."""
    return len(_distinct_rows(download, day)) == download.total


def _combine(downloads: Sequence[Download], day: date) -> Download:
    """Join the rows of one or two doubted downloads, with a fault unless that mends them."""
    rows = {}
    for download in reversed(downloads):  # so that the first host's copy of a row wins
        rows.update({row.paper.identity: row for row in download.candidates})
    total = max(download.total or 0 for download in downloads)
    combined = Download(total, list(rows.values()))

    for download in downloads:
        if download.fault:
            return combined._replace(fault=download.fault)
    # A real feed repeats a row now and then. If both hosts repeat the same one, none is missing.
    if _has_every_row(combined, day) or _hosts_agree(downloads, day):
        return combined
    return combined._replace(fault=DoubtfulReply("some rows came twice or were of another day"))


def _hosts_agree(downloads: Sequence[Download], day: date) -> bool:
    if len(downloads) < len(ADDRESSES):
        return False
    first, second = downloads
    return first.total == second.total and _distinct_rows(first, day) == _distinct_rows(second, day)


def _both_failed(errors: Sequence[UpstreamError], is_called_empty: bool) -> UpstreamError:
    """Return one error for a day that neither host gave."""
    if isinstance(errors[0], OutOfTime):
        return errors[0]
    causes = ", and ".join(dict.fromkeys(str(error) for error in errors))
    if is_called_empty:
        message = f"one host had no posts and the other failed: {causes}"
    else:
        message = f"both hosts failed: {causes}"
    retryable = any(error.retryable for error in errors)
    if isinstance(errors[-1], OutOfTime):
        return OutOfTime(message, retryable=retryable)
    return UpstreamError(message, retryable=retryable)
