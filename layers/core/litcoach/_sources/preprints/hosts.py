"""Two hosts serve both servers' feeds. A day is taken from the first that gives it whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import DoubtfulReply, OutOfTime, UpstreamError
from litcoach._sources.checks import PROBE_DAY, check_probe
from litcoach._sources.client import Client
from litcoach._sources.feed import Download, Feed
from litcoach._sources.hits import Candidate
from litcoach._sources.preprints.paging import IN_FLIGHT, download_day, fetch_page

# api.medrxiv.org first: it gives 100 rows a page against 30.
ADDRESSES = (
    Address("medrxiv", "https://api.medrxiv.org"),
    Address("biorxiv", "https://api.biorxiv.org"),
)

_FAILED_DAYS_TO_DEMOTE = 2


def feed(server: str, client: Client) -> Feed:
    return Feed(server, list(map(client.url, ADDRESSES)), _Hosts(server, client).download)


def probe(server: str, place: int, client: Client) -> str:
    total, rows = fetch_page(client, _services(server, client)[place], server, PROBE_DAY, 0)
    check_probe([row.paper for row in rows])
    if not all(row.paper.version for row in rows):
        raise UpstreamError("rows lack a version")
    return f"page size {'' if len(rows) < total else 'at least '}{len(rows)}, of {total} rows"


def _services(server: str, client: Client) -> list[Service]:
    urls = list(map(client.url, ADDRESSES))
    first = Service(
        urls[0],
        limit=cache_key(server, *urls),
        accept="application/json",
        max_bytes=4 * 2**20,
        timeout=min(max(client.deadline.remaining / 3, 10), 30),  # a page takes about 5 s
        in_flight=IN_FLIGHT,
        retry_stalls=False,  # the time is better spent on the other host
    )
    return [first, replace(first, url=urls[1], retry_stalls=True)]


class _Hosts:
    """Remembers which host has been failing, and asks that one last."""

    def __init__(self, server: str, client: Client) -> None:
        self._server, self._client = server, client
        self._hosts = _services(server, client)
        self._failed_days: Counter[str] = Counter()  # in a row, by host

    def download(self, day: date) -> Download:
        reads: list[Download] = []
        errors: list[UpstreamError] = []
        failed = self._failed_days
        for host in sorted(self._hosts, key=lambda h: failed[h.url] >= _FAILED_DAYS_TO_DEMOTE):
            try:
                # Never a page from each: their row orders differ.
                read = download_day(self._client, host, self._server, day)
            except UpstreamError as error:
                failed[host.url] += 1
                errors.append(error)
                continue
            failed[host.url] = 0
            if self._is_believed(read, day, host, reads):
                return read._replace(may_fill=not read.candidates and not reads)
            reads.append(read)
        if with_rows := [read for read in reads if read.candidates]:
            return _combined(with_rows, day)
        if len(reads) == len(self._hosts):
            return reads[0]
        raise _failure(errors, is_called_empty=bool(reads))

    def _is_believed(
        self, read: Download, day: date, host: Service, earlier: Sequence[Download]
    ) -> bool:
        if read.candidates:
            return not read.fault and len(_sound_rows(read, day)) == read.total
        if any(other.candidates for other in earlier):
            return False
        # That a past day is empty, only the second host is believed by itself.
        return day >= self._client.clock.today() or host is self._hosts[1]


def _sound_rows(read: Download, day: date) -> dict[tuple[str, str], Candidate]:
    """A row that slips between pages shows as another row that comes twice."""
    return {row.paper.identity: row for row in read.candidates if row.paper.date == str(day)}


def _combined(reads: Sequence[Download], day: date) -> Download:
    """A real feed repeats a row now and then, so two hosts that agree are believed."""
    rows = {row.paper.identity: row for read in reversed(reads) for row in read.candidates}
    combined = Download(max(read.total or 0 for read in reads), list(rows.values()))
    fault = next((read.fault for read in reads if read.fault), None)
    sound = [_sound_rows(read, day).keys() for read in reads]
    do_agree = len(reads) > 1 and sound[0] == sound[1] and reads[0].total == reads[1].total
    if fault or not (do_agree or len(_sound_rows(combined, day)) == combined.total):
        doubt = DoubtfulReply("some rows came twice or were of another day")
        return combined._replace(fault=fault or doubt)
    return combined


def _failure(errors: Sequence[UpstreamError], is_called_empty: bool) -> UpstreamError:
    if isinstance(errors[0], OutOfTime):
        return errors[0]
    causes = ", and ".join(dict.fromkeys(map(str, errors)))
    who = "one host had no posts and the other failed" if is_called_empty else "both hosts failed"
    kind = OutOfTime if isinstance(errors[-1], OutOfTime) else UpstreamError
    return kind(f"{who}: {causes}", retryable=any(error.retryable for error in errors))
