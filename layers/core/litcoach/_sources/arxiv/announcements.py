"""Reading the feed of arXiv's announcements, and accounting for what it may lack."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from litcoach._io.store.cache import DAY, HOUR, CacheEntry, cache_key
from litcoach._model.days import at_hour, days_between, format_days
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.source_result import Shortfall
from litcoach._sources.arxiv import datacite
from litcoach._sources.arxiv.datacite import FIRST_DAY
from litcoach._sources.arxiv.holidays import MIN_TO_COMPARE, Gap, Weekday, find_gaps, usual_count
from litcoach._sources.arxiv.papers import some_ids
from litcoach._sources.arxiv.schedule import MAX_HOLD, announced_on, is_weekday, next_weekday
from litcoach._sources.client import Client
from litcoach._sources.coverage import Coverage
from litcoach._sources.feed import DayOutcome, coverage_of, read_days
from litcoach._sources.hits import HitCollector
from litcoach._text.plain import count_noun

_TOO_EARLY = "DataCite's feed begins on 23 March 2022"
_DUE_BY_HOUR = 9  # UTC. Nearly all of a day's papers are registered from about 02:00 to 04:45.
_MAX_WEEKDAYS_OF_HOLIDAY = 10
_MIN_WEEKDAYS_TO_COMPARE = 3
_WEEK = timedelta(days=7)
_WEEKDAYS_A_WEEK = 5


def read_announcements(days: Sequence[date], client: Client, collector: HitCollector) -> Coverage:
    """Match the papers that were announced on some days, and return how completely they came."""
    if days[-1] < FIRST_DAY:
        raise UpstreamError(_TOO_EARLY, retryable=False)
    days_in_feed = [day for day in days if day >= FIRST_DAY]
    reader = _FeedReader(client, collector)
    reader.read(days_in_feed)
    gaps = {day: gap for day, gap in reader.find_gaps().items() if day in days}

    sent = f"DataCite registered or created:[{days[0]} TO {days[-1]}], by day, matched locally"
    coverage = coverage_of([reader.outcomes[day] for day in days_in_feed], sent)
    if days[0] < FIRST_DAY:
        too_early = [day for day in days if day < FIRST_DAY]
        coverage.shortfalls.append(Shortfall.on(too_early, _TOO_EARLY, retryable=False))
    coverage.shortfalls += _shortfalls_of(gaps)
    coverage.notes += reader.notes()
    awaited = [str(day) for day, gap in gaps.items() if gap is Gap.AWAITED]
    coverage.provisional_from = min(awaited, default=None)
    # An empty weekend is no sign that the service works.
    coverage.has_failed = bool(coverage.shortfalls) and not coverage.fetched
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

    def read(self, days: Sequence[date], *, since: float = 0) -> None:
        """Read and match some days. A copy that was cached before `since` is not used."""
        feed = datacite.feed(self._client)
        for page, outcome in read_days(feed, days, self._client, since=since):
            self._collector.add(page)
            day = outcome.day
            self.outcomes[day] = outcome
            if self._is_due(day):
                self._weekdays[day] = Weekday.of(day, page.papers, has_fault=bool(outcome.fault))
            selected = [self._collector.select(p) for p in page.papers if p.may_be_cut and p.id]
            self._maybe_cut[day] = [paper for paper in selected if paper]

    def find_gaps(self) -> dict[date, Gap]:
        """Judge the weekdays that have too few papers, reading more where that is needed."""
        if not self._weekdays:
            return {}
        usual = max(usual_count(self._weekdays.values()), self._usual_before_if_needed())

        # DataCite may have mended a day since it was cached. An empty one is never kept for long.
        thin = [day for day, each in self._weekdays.items() if each.is_thin(usual)]
        nearly_empty = [day for day in thin if self._weekdays[day].paper_count]
        self.read(nearly_empty, since=self._client.clock.now() - HOUR)

        # Only a later day can explain the last ones.
        for _ in range(_MAX_WEEKDAYS_OF_HOLIDAY):
            last = max(self._weekdays)
            if not self._weekdays[last].is_thin(usual) or not self._is_due(next_weekday(last)):
                break
            self.read([next_weekday(last)])

        weekdays = [self._weekdays[day] for day in sorted(self._weekdays)]
        return find_gaps(weekdays, max(usual, usual_count(weekdays)))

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

    def _usual_before_if_needed(self) -> float:
        """Return the papers a weekday of the week before, unless the days read show the usual."""
        with_papers = [each for each in self._weekdays.values() if each.paper_count]
        are_enough = len(with_papers) >= _MIN_WEEKDAYS_TO_COMPARE
        if not with_papers or (are_enough and usual_count(with_papers) >= MIN_TO_COMPARE):
            return 0
        try:
            return _count_week_before(min(self._weekdays), self._client) / _WEEKDAYS_A_WEEK
        except UpstreamError as error:
            cause = f"DataCite did not say how many papers are usual, so it may lack some ({error})"
            self._notes.append(Shortfall.on(self._weekdays, cause, retryable=True))
            return 0

    def _is_due(self, day: date) -> bool:
        """Say whether a day should have papers by now."""
        return (
            is_weekday(day) and at_hour(day, _DUE_BY_HOUR).timestamp() <= self._client.clock.now()
        )


def _count_week_before(day: date, client: Client) -> int:
    """Return how many papers were announced in the seven days before a day, or 0 if unknown."""
    first = day - _WEEK
    if first < FIRST_DAY:
        return 0

    def fetch() -> CacheEntry[int]:
        total = datacite.count(client, first, day - timedelta(days=1))
        return CacheEntry(total, client.clock.now(), DAY if total else HOUR)

    key = cache_key("arxiv", client.url(datacite.ADDRESS), "week from", first)
    return client.cache(int).through(key, fetch).value


def _shortfalls_of(gaps: Mapping[date, Gap]) -> list[Shortfall]:
    """Return a shortfall for each kind of gap. A day that is only awaited is none."""
    shortfalls = []
    for kind in (Gap.LOST, Gap.HIDDEN, Gap.OUTAGE):
        days = [day for day, gap in gaps.items() if gap is kind]
        if days:
            cause = f"{format_days(days)} has few papers or none at DataCite, and {kind.value}"
            shortfalls.append(Shortfall.on(days, cause, True, was_answered=kind is Gap.LOST))
    return shortfalls
