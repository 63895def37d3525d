"""The daily feed: a source that is read whole, a day at a time, and is the same for every query."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import NamedTuple

from litcoach._io.background import side_by_side
from litcoach._io.store.cache import DAY, HOUR, CacheEntry, cache_key
from litcoach._model.days import LATE_ARRIVALS, at_hour, end_of_late_arrivals, format_days
from litcoach._model.errors import DoubtfulReply, OutOfTime, UpstreamError
from litcoach._model.source_result import Shortfall
from litcoach._sources.backoff import FailureStreak
from litcoach._sources.client import Client
from litcoach._sources.coverage import Coverage
from litcoach._sources.hits import Candidate, CandidatePage

FILLING = timedelta(days=3)  # for this long, a service may still add papers to a day

_DAYS_AT_ONCE = 8  # With fewer, a service's seats go unused.
# Days that are under way together end together. So a scan that may be cut short starts fewer, and
# leaves more whole days in the cache for its retry.
_DAYS_AT_ONCE_IN_A_HURRY = 4
_HURRY_SECONDS = 40
_FAILED_DAYS_TO_GIVE_UP = 8  # a year's window should not sit out an outage 366 times
_FILLING_LIFE = HOUR
_LATE_ARRIVALS_LIFE = DAY
_SETTLED_LIFE = 7 * DAY
_KEPT_STALE = 60 * DAY


class Download(NamedTuple):
    """What a service gave of one day."""

    total: int | None  # the service's own count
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

    day: date
    total: int | None
    count_read: int
    fault: str | None = None
    retryable: bool = True
    stale_since: float | None = None  # when the stale copy that it used was fetched
    filling_at: float | None = None  # when it was fetched, if it was still filling then
    was_answered: bool = False  # whether the service gave the day, and the fault is in what it gave


class _CachedDay(NamedTuple):
    """A day as it is cached. One with a fault never is."""

    total: int | None
    page: CandidatePage
    fault: UpstreamError | None = None


def read_days(
    feed: Feed, days: Sequence[date], client: Client, *, ahead: float = 0, since: float = 0
) -> Iterator[tuple[CandidatePage, DayOutcome]]:
    """Yield each day's candidates and its outcome, in the order in which the days arrive.

    A day that cannot be read is yielded too, with its fault. A cached day that would expire within
    `ahead` seconds, or that was fetched before the time `since`, is downloaded again.
    """
    reader = _DayReader(feed, client, ahead, since)

    # The cache goes first, so that a service that hangs cannot keep cached days from their turn.
    uncached = []
    done = 0
    for day in days:
        cached = reader.read_cached(day)
        if cached:
            yield cached
            done += 1
            client.progress(done, len(days))
        else:
            uncached.append(day)

    is_in_a_hurry = client.deadline.remaining < _HURRY_SECONDS
    at_once = _DAYS_AT_ONCE_IN_A_HURRY if is_in_a_hurry else _DAYS_AT_ONCE
    for downloaded in side_by_side(reader.read, uncached, at_once):
        yield downloaded
        done += 1
        client.progress(done, len(days))


def coverage_of(outcomes: Iterable[DayOutcome], sent: str) -> Coverage:
    """Sum up the days of a feed. Those that fell short in the same way share one shortfall."""
    coverage = Coverage(sent=[sent], has_failed=True)
    short_days: defaultdict[Shortfall, list[date]] = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda outcome: outcome.day):
        coverage.expect(outcome.total)
        coverage.fetched += outcome.count_read
        if outcome.filling_at:
            coverage.note_fetch_time(outcome.filling_at)
        if outcome.count_read or outcome.stale_since or not outcome.fault:
            coverage.has_failed = False
        if outcome.fault:
            short_days[_shortfall_of(outcome)].append(outcome.day)

    for shortfall, days in short_days.items():
        cause = f"{format_days(days)} {shortfall.cause}"
        coverage.shortfalls.append(shortfall._replace(cause=cause, days=[str(day) for day in days]))
    return coverage


def life_in_cache(download: Download, age: timedelta) -> float:
    """Return for how many seconds a day stays fresh, given its age when it was downloaded."""
    if download.fault:
        return 0
    if download.may_fill or age < FILLING:
        return _FILLING_LIFE
    if age < LATE_ARRIVALS:
        return _LATE_ARRIVALS_LIFE
    return _SETTLED_LIFE


def _shortfall_of(outcome: DayOutcome) -> Shortfall:
    """Say how much there is of a day that has a fault, without naming the day."""
    if outcome.stale_since is not None:
        cached_on = datetime.fromtimestamp(outcome.stale_since, UTC).date()
        extent = f"from a stale cache of {cached_on}, which lacks anything added since"
    elif outcome.count_read:
        extent = f"{outcome.count_read} of {outcome.total} rows read"
    else:
        extent = "not read"
    # A stale copy of the feed is more complete than any stand-in.
    needs_stand_in = outcome.stale_since is None
    cause = f"{extent} ({outcome.fault})"
    return Shortfall(
        cause, outcome.retryable, needs_stand_in=needs_stand_in, was_answered=outcome.was_answered
    )


class _DayReader:
    """Reads one feed's days, from the cache or else from the service. Threads may share it."""

    def __init__(self, feed: Feed, client: Client, ahead: float, since: float) -> None:
        self._feed = feed
        self._client = client
        self._ahead = ahead
        self._since = since
        self._cache = client.cache(_CachedDay, kept_stale=_KEPT_STALE, in_process=True)
        self._failures = FailureStreak(_FAILED_DAYS_TO_GIVE_UP)

    def read_cached(self, day: date) -> tuple[CandidatePage, DayOutcome] | None:
        """Return the day if it is fresh in the cache, and there is still time to use it."""
        if not self._client.deadline.remaining:
            return None
        key = self._key(day)
        entry = self._cache.fresh([key], ahead=self._ahead, since=self._trusted_since(day)).get(key)
        return _with_outcome(day, entry) if entry else None

    def read(self, day: date) -> tuple[CandidatePage, DayOutcome]:
        """Return the whole day if it can be had. Otherwise, what came of it and any stale copy."""
        key = self._key(day)
        try:
            self._client.deadline.check()
            entry = self._cache.through(
                key, partial(self._download, day), ahead=self._ahead, since=self._trusted_since(day)
            )
        except UpstreamError as error:
            nothing = _CachedDay(None, CandidatePage.of([]), error)
            entry = CacheEntry(nothing, self._client.clock.now(), life=0)

        stale = None
        if entry.value.fault and self._client.seconds_to_hand_in():
            stale = self._cache.read(key)
        return _with_outcome(day, entry, stale)

    def _trusted_since(self, day: date) -> float:
        """Return the time from which a cached copy of the day will do, if it is still fresh."""
        if not self._client.policy.wants_late_papers:
            return self._since
        now = self._client.clock.now()
        final_from = end_of_late_arrivals(day).timestamp()
        return max(self._since, final_from if final_from <= now else now - _FILLING_LIFE)

    def _key(self, day: date) -> str:
        return cache_key(self._feed.name, *self._feed.urls, day)

    def _download(self, day: date) -> CacheEntry[_CachedDay]:
        self._failures.raise_if_down()
        started = self._client.clock.now()
        age = self._client.clock.today() - day
        try:
            download = self._feed.download(day)
        except OutOfTime:
            self._failures.reset()  # our own lack of time says nothing about the service
            raise
        except UpstreamError as error:
            self._failures.add(error)
            raise
        self._failures.reset()

        if not download.fault:
            download = self._doubted_if_shrunk(download, day)
        value = _CachedDay(download.total, CandidatePage.of(download.candidates), download.fault)
        return CacheEntry(value, started, life_in_cache(download, age))

    def _doubted_if_shrunk(self, download: Download, day: date) -> Download:
        """Give the download a fault if it has under half of the rows that the day once had."""
        earlier = self._cache.read(self._key(day))
        count_before = len(earlier.value.page.outlines) if earlier else 0
        count_now = len(download.candidates)
        if count_now >= count_before / 2:
            return download
        fault = DoubtfulReply(f"it now lists {count_now} rows, where it had {count_before}")
        return download._replace(fault=fault)


def _with_outcome(
    day: date, entry: CacheEntry[_CachedDay], stale: CacheEntry[_CachedDay] | None = None
) -> tuple[CandidatePage, DayOutcome]:
    """Return a day's candidates, with those of a stale copy added, and how its reading went."""
    total, page, fault = entry.value
    # A day that had papers and is now called empty is likelier an outage.
    was_answered = isinstance(fault, DoubtfulReply) and bool(
        page.outlines or (total == 0 and not stale)
    )
    was_filling = entry.fetched_at < at_hour(day + FILLING).timestamp()
    if stale:
        page = _merge_pages(stale.value.page, page)
    outcome = DayOutcome(
        day,
        total,
        count_read=len(page.outlines),
        fault=str(fault) if fault else None,
        retryable=fault.retryable if fault else True,
        stale_since=stale.fetched_at if stale else None,
        filling_at=entry.fetched_at if was_filling else None,
        was_answered=was_answered,
    )
    return page, outcome


def _merge_pages(old: CandidatePage, new: CandidatePage) -> CandidatePage:
    """Return the candidates of both. Where both have a row, the new one wins."""
    if not new.outlines:
        return old
    by_identity = {}
    for page in (old, new):
        for position in range(len(page.outlines)):
            by_identity[page.paper(position).identity] = page.candidates[position]
    return CandidatePage.of(by_identity.values())
