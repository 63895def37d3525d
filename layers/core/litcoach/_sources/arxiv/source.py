"""arXiv, by two routes: its own search, and DataCite's feed. Each stands in for the other."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial

from litcoach._model.days import at_hour, days_between
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.categories import category_patterns
from litcoach._query.matching.matcher import may_be_filed_under
from litcoach._query.query import Query
from litcoach._sources.arxiv import announcements, api, datacite, lookup, schedule
from litcoach._sources.arxiv.dating import AnnouncementDays
from litcoach._sources.arxiv.dialect import DIALECT
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate, HitCollector
from litcoach._sources.lookup import ById, Sighting
from litcoach._sources.result_cache import search_with_cache
from litcoach._sources.shared_search import SharedSearch, clauses_for, search_and_match
from litcoach._sources.source import NO_QUERY, Source, matched_locally
from litcoach._sources.standin import StandIn, with_stand_in

# A week of the feed is some 9,000 papers, so a long stretch of it is far more than a search.
_MAX_FEED_DAYS = 31
# By submission, the feed is read from the window's start until today.
_MAX_RECENT_AGE = timedelta(days=14)
# What each stand-in lacks, when the window is dated in a way that it does not know.
_SEARCH_BY_SCHEDULE = "which lacks the papers that moderation held, and knows no holidays"
_FEED_BY_SUBMISSION = "which lacks the papers that moderation still holds, or held for over 30 days"


def _find(queries: Sequence[Query], options: Options, client: Client) -> list[SourceResult]:
    """Read arXiv by the route that suits the window, with the other in reserve.

    The feed is best: all workers share one download of it, and the matcher sees every paper.
    """
    routes = _Routes(options, client)
    days = client.days(options)
    is_feed_first = _is_feed_first(options, client)
    if options.arxiv_date == "announced":
        caveat = _SEARCH_BY_SCHEDULE if is_feed_first else None
    else:
        caveat = None if is_feed_first else _FEED_BY_SUBMISSION

    if is_feed_first:
        stand_in = StandIn("arXiv's search", caveat, routes.search, seconds=90, share=0.4)
        return with_stand_in(routes.feed, stand_in, queries, days, client)
    stand_in = StandIn("DataCite", caveat, routes.feed, seconds=150, share=0.5)
    return with_stand_in(routes.search, stand_in, queries, days, client)


def _is_feed_first(options: Options, client: Client) -> bool:
    """Say whether a window is read from the feed, unless that fails."""
    if options.arxiv_date == "announced":
        return _suits_the_feed(client.days(options))
    return client.clock.today() - options.window_from <= _MAX_RECENT_AGE


def _suits_the_feed(days: Sequence[date]) -> bool:
    """Say whether the announcements of some days are best read from the feed."""
    return len(days) <= _MAX_FEED_DAYS and days[0] >= datacite.FIRST_DAY


def _is_dated_by_datacite(options: Options, window: Sequence[date]) -> bool:
    """Say whether a search's hits get their days from DataCite, rather than arXiv's schedule.

    A search that stands in for the feed cannot count on DataCite.
    """
    has_feed = window[-1] >= datacite.FIRST_DAY
    return options.arxiv_date == "announced" and has_feed and not _suits_the_feed(window)


def _days_to_search(options: Options, window: Sequence[date], days: Sequence[date]) -> list[date]:
    """Return the days of submission to search, for the papers of some of a window's days."""
    if _is_dated_by_datacite(options, window):
        return schedule.submitted_for(days, wait=schedule.MAX_HOLD)
    if options.arxiv_date == "announced":
        return schedule.submitted_for(days)
    return days_between(days[0], days[-1])


class _Routes:
    """The two ways to arXiv's papers.

    The search knows when a paper was submitted, and the feed when it was announced. So each
    route takes days of the window, and works out which days to ask its own service for.
    """

    def __init__(self, options: Options, client: Client) -> None:
        self._options = options
        self._client = client
        self._window = client.days(options)
        self._is_by_announcement = options.arxiv_date == "announced"
        self._categories = category_patterns(options.arxiv_categories or ())

    def search(self, queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
        """Return each query's result from arXiv's own search."""
        options = self._options
        scope = (
            self._client.url(api.ADDRESS),
            (options.window_from, options.window_to),
            (days[0], days[-1]),
            options.arxiv_date,
            options.arxiv_categories,
        )
        search = partial(self._search_uncached, days)
        return search_with_cache("arxiv", scope, queries, self._client, search)

    def feed(self, queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
        """Return each query's result from the feed of announcements."""
        collector = HitCollector(queries, self._client, self._select_from_feed)
        if self._is_by_announcement:
            # Whether an empty day is a holiday depends on the days after it, so none is skipped.
            span = days_between(days[0], days[-1])
            coverage = announcements.read_announcements(span, self._client, collector)
        else:
            coverage = announcements.read_submissions(days, self._client, collector)
        return [coverage.result(collector.hits_of(query)) for query in queries]

    def _search_uncached(
        self, days: Sequence[date], queries: Sequence[Query]
    ) -> list[SourceResult]:
        client = self._client
        search = api.ArxivSearch(client, self._categories)
        clauses = clauses_for(queries, DIALECT, client.deadline)
        submitted = _days_to_search(self._options, self._window, days)
        if not _is_dated_by_datacite(self._options, self._window):
            collector = HitCollector(queries, client, self._select_from_search)
            return search_and_match(search, clauses, submitted, collector, client.deadline)

        dates = AnnouncementDays(days, client)
        collector = HitCollector(queries, client, partial(self._select_dated, dates))
        results = search_and_match(
            search, clauses, submitted, collector, client.deadline, dates.look_up
        )
        return [dates.account_for(result) for result in results]

    def _select_from_search(self, paper: Paper) -> Paper | None:
        if self._is_by_announcement:
            return self._select(paper, schedule.scheduled_day(paper))
        return self._select(paper, paper.date)

    def _select_dated(self, dates: AnnouncementDays, paper: Paper) -> Paper | None:
        if dates.may_have_been_held(paper):  # It is kept for now, so that a warning can name it.
            return self._select(paper, "")
        return self._select(paper, dates.day_of(paper))

    def _select_from_feed(self, paper: Paper) -> Paper | None:
        if self._is_by_announcement:
            return self._select(paper, paper.date)
        return self._select(paper, paper.submitted_at[:10])

    def _select(self, paper: Paper, day: str) -> Paper | None:
        """Return the paper dated `day`, or None if it is outside the window or the categories.

        A paper whose day or categories could not be read is kept, as it may belong.
        """
        if day and not self._options.covers(day):
            return None
        if self._categories and not may_be_filed_under(paper, self._categories):
            return None
        return paper._replace(date=day)


def _sight(paper: Paper, query: Query, options: Options, client: Client) -> Sighting:
    """Return a paper dated as a scan would date it, and ask the route that the scan would take."""
    submitted_on = paper.submitted_at[:10]

    def is_listed() -> bool:
        if _is_feed_first(options, client):
            return paper.id in datacite.days_of_registration(client, [paper])
        days = _days_to_search(options, client.days(options), client.days(options))
        own_days = [day for day in days if str(day) == submitted_on]
        if not own_days:  # Moderation held it for longer than a scan looks back.
            return False
        clauses = clauses_for([query], DIALECT, client.deadline)
        listed = SharedSearch(api.ArxivSearch(client), clauses, own_days, client.deadline).whole()
        return any(candidate.paper.id == paper.id for candidate in listed)

    day = paper.date if options.arxiv_date == "announced" else submitted_on
    return Sighting(Candidate.of(paper._replace(date=day)), is_listed=is_listed)


def _settled_at(options: Options, day: date) -> datetime:
    if options.arxiv_date == "submitted":
        return at_hour(day + schedule.MAX_HOLD)
    return at_hour(day + timedelta(days=1))  # A few papers are registered in the afternoon.


def _explain(query: Query, options: Options) -> Mapping[str, str]:
    days = days_between(options.window_from, options.window_to)
    syntax = api.ArxivSyntax(category_patterns(options.arxiv_categories or ()))
    sent = syntax.explain(DIALECT.widened(query.tree), _days_to_search(options, days, days))
    if options.arxiv_date == "submitted":
        return {
            f"Its feed, if the window starts at most {_MAX_RECENT_AGE.days} days ago": NO_QUERY,
            "arXiv's search, for an older window or if the feed fails": sent,
        }
    if _suits_the_feed(days):
        return {**matched_locally(query, options), "arXiv's search, if the feed fails": sent}
    if days[-1] < datacite.FIRST_DAY:
        return {"arXiv's search": sent}
    return {"arXiv's search": sent, "Its feed, if the search fails": NO_QUERY}


ARXIV = Source(
    name="arxiv",
    label="arXiv",
    precedence=10,
    kind="preprint",
    addresses=(api.ADDRESS, datacite.ADDRESS),
    find=_find,
    settled_at=_settled_at,
    dated_by=lambda options: options.arxiv_date,
    explain=_explain,
    is_default=True,
    has_categories=True,
    by_id=ById(lookup.claim, lookup.look_up, _sight),
    feed=datacite.feed,
)
