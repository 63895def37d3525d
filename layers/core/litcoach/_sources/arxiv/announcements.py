"""Reading the feed of arXiv's announcements, and accounting for what it may lack."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import partial

from litcoach._io.store.cache import DAY, HOUR, CacheEntry, cache_key
from litcoach._model.days import at_hour, days_between, format_days, is_weekday
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.source_result import Shortfall
from litcoach._sources.arxiv import datacite
from litcoach._sources.arxiv.datacite import FIRST_DAY
from litcoach._sources.arxiv.holidays import Gap, Weekday, find_gaps, usual_count
from litcoach._sources.arxiv.papers import some_ids
from litcoach._sources.arxiv.schedule import MAX_HOLD, announced_on, next_weekday
from litcoach._sources.client import Client
from litcoach._sources.coverage import Coverage
from litcoach._sources.feed import DayOutcome, coverage_of, read_days
from litcoach._sources.hits import HitCollector
from litcoach._text.plain import count_noun

_TOO_EARLY = "DataCite's feed begins on 23 March 2022"
_DUE_BY_HOUR = 9  # UTC. Nearly all of a day's papers are registered from about 02:00 to 04:45.
_MAX_WEEKDAYS_OF_HOLIDAY = 10
# The usual number of papers is the most of these spans before a window. The nearest follows
# arXiv's growth, and the longer ones see past a spell in which DataCite has lost most papers.
_WEEKS_TO_COMPARE = (1, 4, 52)
_WEEKDAYS_A_WEEK = 5


def read_announcements(days: Sequence[date], client: Client, collector: HitCollector) -> Coverage:
    """Match the papers that were announced on some days, and return how completely they came."""
    if days[-1] < FIRST_DAY:
        raise UpstreamError(_TOO_EARLY, retryable=False)
    days_in_feed = [day for day in days if day >= FIRST_DAY]
    reader = _FeedReader(client, collector)
    gaps = reader.read_and_judge(days_in_feed)

    sent = f"DataCite registered or created:[{days[0]} TO {days[-1]}], by day, matched locally"
    coverage = coverage_of([reader.outcomes[day] for day in days_in_feed], sent)
    if days[0] < FIRST_DAY:
        too_early = [day for day in days if day < FIRST_DAY]
        coverage.shortfalls.append(Shortfall.on(too_early, _TOO_EARLY, retryable=False))
    coverage.shortfalls += _shortfalls_of(gaps)
    awaited = [str(day) for day, gap in gaps.items() if gap is Gap.AWAITED]
    coverage.provisional_from = min(awaited, default=None)
    # An empty weekend is no sign that the service works.
    coverage.has_failed = bool(coverage.shortfalls) and not coverage.fetched
    if not coverage.has_failed:
        coverage.notes += reader.notes()
    return coverage


def read_submissions(days: Sequence[date], client: Client, collector: HitCollector) -> Coverage:
    """Match every announcement that may hold a paper submitted on some days.

    The coverage that it returns speaks of those days of submission, not of the feed's days.
    """
    first = announced_on(at_hour(days[0]))
    last = min(days[-1] + MAX_HOLD, client.clock.today())
    if first > last:
        return Coverage()
    coverage = read_announcements(days_between(first, last), client, collector)

    # Moderation may hold a paper, so a lost announcement can have papers of any earlier day.
    # Even a stale copy of one now needs the stand-in, since the search would make it whole.
    shortfalls = []
    for shortfall in coverage.shortfalls:
        touched = [day for day in days if str(day) <= max(shortfall.days)]
        shortfalls.append(Shortfall.on(touched, shortfall.cause, shortfall.retryable))
    coverage.shortfalls = shortfalls
    coverage.provisional_from = None  # A day of submission is provisional for as long as any hold.
    return coverage


class _FeedReader:
    """Matches the feed's days, and keeps what is needed to judge whether they are whole."""

    def __init__(self, client: Client, collector: HitCollector) -> None:
        self.outcomes: dict[date, DayOutcome] = {}
        self._client = client
        self._collector = collector
        self._weekdays: dict[date, Weekday] = {}  # those that should have papers by now
        self._maybe_cut: dict[date, list[Paper]] = {}
        self._notes: list[Shortfall] = []

    def read_and_judge(self, days: Sequence[date]) -> dict[date, Gap]:
        """Match some days, and return the gaps among them. That may take reading other days."""
        due_days = [day for day in days if self._is_due(day)]
        if not due_days:
            self._read(days)
            return {}
        counting = self._client.start(partial(self._usual_before, due_days))
        self._read(days)
        usual = max(usual_count(self._weekdays.values()), counting.result())

        # DataCite may have mended a day since it was cached. An empty one is never kept for long.
        thin = [day for day, each in self._weekdays.items() if each.is_thin(usual)]
        nearly_empty = [day for day in thin if self._weekdays[day].paper_count]
        self._read(nearly_empty, since=self._client.clock.now() - HOUR)

        # Only a later day can explain the last ones.
        for _ in range(_MAX_WEEKDAYS_OF_HOLIDAY):
            last = max(self._weekdays)
            if not self._weekdays[last].is_thin(usual) or not self._is_due(next_weekday(last)):
                break
            self._read([next_weekday(last)])

        weekdays = [self._weekdays[day] for day in sorted(self._weekdays)]
        gaps = find_gaps(weekdays, max(usual, usual_count(weekdays)))
        return {day: gaps[day] for day in due_days if day in gaps}

    def _read(self, days: Sequence[date], *, since: float = 0) -> None:
        """Read and match some days. A copy that was cached before `since` is not used."""
        feed = datacite.feed(self._client)
        for page, outcome in read_days(feed, days, self._client, since=since):
            self._collector.add(page)
            day = outcome.day
            self.outcomes[day] = outcome
            if self._is_due(day):
                self._weekdays[day] = Weekday.of(day, page.outlines, has_fault=bool(outcome.fault))
            maybe_cut = page.papers_where(lambda outline: outline.may_be_cut)
            selected = [self._collector.select(paper) for paper in maybe_cut if paper.id]
            self._maybe_cut[day] = [paper for paper in selected if paper]

    def notes(self) -> list[Shortfall]:
        """Return the lesser reasons why a paper may be missing."""
        maybe_cut = [paper for papers in self._maybe_cut.values() for paper in papers]
        if not maybe_cut:
            return self._notes
        cause = (
            f"DataCite lacks the deposited text of {count_noun(len(maybe_cut), 'paper')}, and its "
            f"own copy may be cut, so a match may be missing: {some_ids(maybe_cut)}"
        )
        days = sorted({paper.date for paper in maybe_cut})
        return [*self._notes, Shortfall(cause, retryable=True, days=days, was_answered=True)]

    def _usual_before(self, days: Sequence[date]) -> float:
        """Return how many papers a weekday had before some days, or 0 if that is not known."""
        try:
            return max(_daily_count(days[0], weeks, self._client) for weeks in _WEEKS_TO_COMPARE)
        except UpstreamError as error:
            cause = f"DataCite did not say how many papers are usual, so it may lack some ({error})"
            self._notes.append(Shortfall.on(days, cause, retryable=True))
            return 0

    def _is_due(self, day: date) -> bool:
        """Say whether a day should have papers by now."""
        return (
            is_weekday(day) and at_hour(day, _DUE_BY_HOUR).timestamp() <= self._client.clock.now()
        )


def _daily_count(day: date, weeks: int, client: Client) -> float:
    """Return how many papers were announced each weekday in the weeks before a day."""
    first = max(day - timedelta(weeks=weeks), FIRST_DAY)
    if first == day:
        return 0

    def fetch() -> CacheEntry[int]:
        total = datacite.count(client, first, day - timedelta(days=1))
        return CacheEntry(total, client.clock.now(), DAY if total else HOUR)

    key = cache_key("arxiv", client.url(datacite.ADDRESS), "count", first, day)
    total = client.cache(int, in_process=True).through(key, fetch).value
    return total / (weeks * _WEEKDAYS_A_WEEK)


def _shortfalls_of(gaps: Mapping[date, Gap]) -> list[Shortfall]:
    """Return a shortfall for each kind of gap. A day that is only awaited is none."""
    shortfalls = []
    for kind in (Gap.LOST, Gap.HIDDEN, Gap.OUTAGE):
        days = [day for day, gap in gaps.items() if gap is kind]
        if days:
            cause = f"DataCite has few papers or none for {format_days(days)}, and {kind.value}"
            shortfalls.append(Shortfall.on(days, cause, True, was_answered=kind is Gap.LOST))
    return shortfalls
