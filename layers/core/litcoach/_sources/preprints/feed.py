"""One server's feed, a day at a time, from the cache or from either of the two hosts."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial
from itertools import count
from typing import Any

from litcoach._io.store.cache import DAY, HOUR, Entry, Fetched, cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.preprints.paging import IN_FLIGHT, Day, download_day, hosts
from litcoach._sources.preprints.rows import Row
from litcoach._sources.source import Job

FILLING = timedelta(days=3)

_FAILED_DAYS_TO_DEMOTE, _FAILED_DAYS_TO_GIVE_UP = 2, 8


def each_day(server: str, days: Sequence[date], job: Job, use: Callable[[date, Day], None]) -> None:
    """Calls `use` with what the cache has of each day, and again for each day then downloaded.

    The cache goes first, so that a host that hangs cannot keep cached days from their turn. Few
    days download at a time, so that a scan cut short has whole days to leave in the cache.
    """
    finished = count(1)

    def look_up(day: date) -> bool:
        use(day, found := feed.cached(day))
        if not found.fault:
            job.progress(next(finished), len(days))
        return not found.fault

    def download(day: date) -> None:
        if job.deadline.remaining:
            use(day, feed.downloaded(day))
            job.progress(next(finished), len(days))

    with ThreadPoolExecutor(IN_FLIGHT) as page_pool, ThreadPoolExecutor(IN_FLIGHT) as day_pool:
        feed = _Feed(server, job, page_pool)
        is_fresh = dict(zip(days, day_pool.map(look_up, days), strict=True))
        list(day_pool.map(download, [day for day in days if not is_fresh[day]]))


class _Feed:
    def __init__(self, server: str, job: Job, page_pool: Executor) -> None:
        self._server, self._job, self._page_pool = server, job, page_pool
        self._hosts = hosts(server, job)
        self._failed_days: Counter[str] = Counter()  # in a row, by host
        self._last_error = UpstreamError("")

    def cached(self, day: date) -> Day:
        entry = self._job.cache.read(self._key(day)) if self._job.deadline.remaining else None
        if not (entry and entry.is_fresh):
            return _with_stale(Day(None, [], "the deadline was reached"), entry)
        self._job.count_cache_hit()
        return _loaded(entry.value)

    def downloaded(self, day: date) -> Day:
        """The day whole if it can be had. Otherwise what there is of it, with any stale copy."""
        try:
            found = _loaded(self._job.cached(self._key(day), partial(self._download, day)))
        except UpstreamError as error:
            found = Day(None, [], str(error), error.retryable)
        return _with_stale(found, self._job.cache.read(self._key(day))) if found.fault else found

    def _key(self, day: date) -> str:
        return cache_key(self._server, *(host.url for host in self._hosts), day)

    def _download(self, day: date) -> Fetched:
        age = self._job.clock.today() - day
        partial_reads: list[Day] = []
        errors: list[UpstreamError] = []
        is_called_empty = False
        for host in self._healthiest_first():
            try:
                # Never across hosts: their row orders differ.
                read = download_day(self._job, host, self._server, day, self._page_pool)
            except UpstreamError as error:
                self._failed_days[host.url] += 1
                errors.append(error)
                continue
            self._failed_days[host.url] = 0
            if read.fault:
                partial_reads.append(read)
            elif not read.rows and partial_reads:
                break  # the other host has shown that the day is not empty
            elif not read.rows and age.days > 0 and host is self._hosts[0]:
                is_called_empty = True  # only the second host is believed about that
            else:
                is_settled = age >= FILLING and (read.rows or is_called_empty)
                return Fetched(read, 7 * DAY if is_settled else HOUR, kept_stale=60 * DAY)
        if partial_reads:
            rows = _union(*(read.rows for read in partial_reads))
            return Fetched(partial_reads[0]._replace(rows=rows), life=None)
        self._last_error = _combined(errors, is_called_empty)
        raise self._last_error

    def _healthiest_first(self) -> list[Service]:
        failed = self._failed_days
        if all(failed[host.url] >= _FAILED_DAYS_TO_GIVE_UP for host in self._hosts):
            raise self._last_error  # a year's window should not sit out an outage 366 times
        return sorted(self._hosts, key=lambda host: failed[host.url] >= _FAILED_DAYS_TO_DEMOTE)


def _loaded(value: Any) -> Day:
    day = Day(*value)
    return day._replace(rows=[Row(Paper(*fields), text) for fields, text in day.rows])


def _with_stale(found: Day, entry: Entry | None) -> Day:
    if entry is None:
        return found
    rows = _union(found.rows, _loaded(entry.value).rows)
    return found._replace(rows=rows, stale_since=entry.fetched_at)


def _union(*reads: list[Row]) -> list[Row]:
    """Rows of several reads of a day, with each version once. The earlier read wins."""
    return list({row.paper.url: row for rows in reversed(reads) for row in rows}.values())


def _combined(errors: list[UpstreamError], is_called_empty: bool) -> UpstreamError:
    if isinstance(errors[0], OutOfTime):
        return errors[0]
    causes = ", and ".join(dict.fromkeys(map(str, errors)))
    who = "one host had no posts and the other failed" if is_called_empty else "both hosts failed"
    kind = OutOfTime if isinstance(errors[-1], OutOfTime) else UpstreamError
    return kind(f"{who}: {causes}", retryable=any(error.retryable for error in errors))
