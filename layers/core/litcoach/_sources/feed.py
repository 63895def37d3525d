"""The daily feed: a source that is read whole, a day at a time, and is the same for every query."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import NamedTuple

from litcoach._io.store.cache import DAY, HOUR, CacheEntry, cache_key
from litcoach._model.days import format_days
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate, Candidates

FILLING = timedelta(days=3)
# Few days download at a time, so that a scan cut short has whole days to leave in the cache.
DAYS_AT_ONCE = 4

_FAILED_DAYS_TO_GIVE_UP = 8  # a year's window should not sit out an outage 366 times


class Download(NamedTuple):
    """What a service gave of one day."""

    total: int | None
    candidates: Sequence[Candidate]
    fault: UpstreamError | None = None  # why they may not be all
    may_fill: bool = False  # whole for now, but not to be trusted for long


@dataclass(frozen=True)
class Feed:
    """Where one source's days come from."""

    name: str
    urls: Sequence[str]
    download: Callable[[date], Download]  # raises UpstreamError if it got nothing


class DayOutcome(NamedTuple):
    """How the reading of one day went."""

    total: int | None
    count_read: int
    fault: str | None = None
    retryable: bool = True
    stale_since: float | None = None
    young_as_of: float | None = None  # when it was fetched, if it was still filling then


class _Stored(NamedTuple):
    """A day as it is cached. One with a fault never is."""

    total: int | None
    candidates: Candidates
    fault: UpstreamError | None = None


def read_days(
    feed: Feed,
    days: Sequence[date],
    client: Client,
    use: Callable[[Candidates], None],
    *,
    ahead: float = 0,
) -> dict[date, DayOutcome]:
    """Gives each day's candidates to `use`. An entry that expires within `ahead` is renewed.

    The cache goes first, so that a service that hangs cannot keep cached days from their turn.
    """
    reader = _Reader(feed, client, use, len(days))
    waiting = days if ahead else [day for day in days if not reader.read_cached(day)]
    with ThreadPoolExecutor(DAYS_AT_ONCE) as pool:
        list(pool.map(partial(reader.read, ahead=ahead), waiting))
    return {day: reader.days[day] for day in days}


def summary_of(days: Mapping[date, DayOutcome], sent: str) -> SourceResult:
    """All of a result but its papers."""
    by_cause: defaultdict[tuple[str, bool, bool], list[date]] = defaultdict(list)
    for day, read in days.items():
        if read.fault:
            cause = f"{_extent(read)} ({read.fault})"
            by_cause[cause, read.retryable, read.stale_since is None].append(day)
    totals = [read.total for read in days.values()]
    return SourceResult(
        sent=sent,
        expected=None if None in totals else sum(filter(None, totals)),
        fetched=sum(read.count_read for read in days.values()),
        shortfalls=[
            Shortfall.on(short, f"{format_days(short)} {cause}", retryable, needs_stand_in=is_bare)
            for (cause, retryable, is_bare), short in by_cause.items()
        ],
        has_failed=all(r.fault and not r.count_read and not r.stale_since for r in days.values()),
        as_of=min(filter(None, (read.young_as_of for read in days.values())), default=None),
    )


def _extent(read: DayOutcome) -> str:
    """How much there is of a day that has a fault."""
    if read.stale_since is not None:
        cached = datetime.fromtimestamp(read.stale_since, UTC).date()
        return f"from a stale cache of {cached}, which lacks anything added since"
    return f"{read.count_read} of {read.total} rows read" if read.count_read else "not read"


class _Reader:
    """Reads one feed's days, from the cache or under a lease."""

    def __init__(
        self, feed: Feed, client: Client, use: Callable[[Candidates], None], day_count: int
    ) -> None:
        self._feed, self._client, self._use, self._day_count = feed, client, use, day_count
        self._cache = client.cache(_Stored, kept_stale=60 * DAY)
        self._failures: list[UpstreamError] = []  # in a row
        self.days: dict[date, DayOutcome] = {}

    def read_cached(self, day: date) -> bool:
        key = self._key(day)
        if self._client.deadline.remaining and (entry := self._cache.fresh([key]).get(key)):
            self._finish(day, entry)
        return day in self.days

    def read(self, day: date, ahead: float) -> None:
        """The day whole if it can be had. Otherwise what there is of it, with any stale copy."""
        key = self._key(day)
        try:
            self._client.deadline.check()
            entry = self._cache.through(key, partial(self._download, day), ahead=ahead)
        except UpstreamError as error:
            entry = CacheEntry(_Stored(None, Candidates.of([]), error), self._client.clock.now(), 0)
        wants_stale = entry.value.fault and self._client.has_time_to_wind_down()
        self._finish(day, entry, self._cache.read(key) if wants_stale else None)

    def _key(self, day: date) -> str:
        return cache_key(self._feed.name, *self._feed.urls, day)

    def _download(self, day: date) -> CacheEntry[_Stored]:
        if len(failures := self._failures) >= _FAILED_DAYS_TO_GIVE_UP:
            raise failures[-1]
        started, age = self._client.clock.now(), self._client.clock.today() - day
        try:
            total, candidates, fault, may_fill = self._feed.download(day)
        except UpstreamError as error:
            self._failures = [] if isinstance(error, OutOfTime) else [*self._failures, error]
            raise
        self._failures = []
        earlier = None if fault else self._cache.read(self._key(day))
        if earlier and len(candidates) < (known := len(earlier.value.candidates.papers)) / 2:
            fault = UpstreamError(f"it now lists {len(candidates)} rows, where it had {known}")
        life = 0 if fault else HOUR if may_fill or age < FILLING else 7 * DAY
        return CacheEntry(_Stored(total, Candidates.of(candidates), fault), started, life)

    def _finish(
        self, day: date, entry: CacheEntry[_Stored], stale: CacheEntry[_Stored] | None = None
    ) -> None:
        total, candidates, fault = entry.value
        if stale and not candidates.papers:
            candidates = stale.value.candidates
        elif stale:  # a row of today's wins over its stale copy
            both = (*stale.value.candidates.each(), *candidates.each())
            candidates = Candidates.of({row.paper.identity: row for row in both}.values())
        self._use(candidates)
        self.days[day] = DayOutcome(
            total,
            len(candidates.papers),
            fault=str(fault) if fault else None,
            retryable=fault.retryable if fault else True,
            stale_since=stale.fetched_at if stale else None,
            young_as_of=entry.fetched_at if entry.life == HOUR else None,
        )
        self._client.progress(len(self.days), self._day_count)
