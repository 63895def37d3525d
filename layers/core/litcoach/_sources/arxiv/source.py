"""arXiv, by two routes: its own search, and DataCite's feed. Each stands in for the other."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from litcoach._model.days import at_hour, days_between
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.categories import category_patterns
from litcoach._query.matching.matcher import may_be_filed_under
from litcoach._query.query import Query
from litcoach._sources.arxiv import announcements, api, datacite, deep_api, deep_datacite, schedule
from litcoach._sources.arxiv.dialect import DIALECT
from litcoach._sources.client import Client
from litcoach._sources.hits import HitCollector
from litcoach._sources.result_cache import search_with_cache
from litcoach._sources.shared_search import clauses_for, search_and_match
from litcoach._sources.source import NO_QUERY, Source, matched_locally
from litcoach._sources.standin import StandIn, with_stand_in

# The feed is read from the window's start until today, which for an old window is far too much.
_MAX_RECENT_AGE = timedelta(days=14)


def _find(queries: Sequence[Query], options: Options, client: Client) -> list[SourceResult]:
    """Read arXiv by the route that suits the window, with the other in reserve.

    The feed is best: all workers share one download of it, and the matcher sees every paper.
    """
    routes = _Routes(options, client)
    if options.arxiv_date == "announced":
        first = routes.feed
        caveat = "which lacks the papers that moderation held, and does not know arXiv's holidays"
        stand_in = StandIn("arXiv's search", caveat, routes.search, seconds=90, share=0.4)
    elif client.clock.today() - options.window_from <= _MAX_RECENT_AGE:
        first = routes.feed
        stand_in = StandIn("arXiv's search", None, routes.search, seconds=90, share=0.4)
    else:
        first = routes.search
        caveat = "which lacks the papers that moderation still holds, or held for over 30 days"
        stand_in = StandIn("DataCite", caveat, routes.feed, seconds=150, share=0.5)
    return with_stand_in(first, stand_in, queries, client.days(options), client)


class _Routes:
    """The two ways to arXiv's papers.

    The search knows when a paper was submitted, and the feed when it was announced. So each
    route takes days of the window, and works out which days to ask its own service for.
    """

    def __init__(self, options: Options, client: Client) -> None:
        self._options = options
        self._client = client
        self._is_by_announcement = options.arxiv_date == "announced"
        self._categories = category_patterns(options.arxiv_categories or ())

    def search(self, queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
        """Return each query's result from arXiv's own search."""
        if self._is_by_announcement:
            submission_days = schedule.submitted_for(days)
        else:
            submission_days = days_between(days[0], days[-1])

        def search_for(uncached: Sequence[Query]) -> list[SourceResult]:
            search = api.ArxivSearch(self._client, self._categories)
            clauses = clauses_for(uncached, DIALECT, self._client.deadline)
            collector = HitCollector(uncached, self._client, self._select_from_search)
            return search_and_match(
                search, clauses, submission_days, collector, self._client.deadline
            )

        options = self._options
        scope = (
            self._client.url(api.ADDRESS),
            (options.window_from, options.window_to),
            (days[0], days[-1]),
            options.arxiv_date,
            options.arxiv_categories,
        )
        return search_with_cache("arxiv", scope, queries, self._client, search_for)

    def feed(self, queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
        """Return each query's result from the feed of announcements."""
        collector = HitCollector(queries, self._client, self._select_from_feed)
        if self._is_by_announcement:
            coverage = announcements.read_announcements(days, self._client, collector)
        else:
            coverage = announcements.read_submissions(days, self._client, collector)
        return [coverage.result(collector.hits_of(query)) for query in queries]

    def _select_from_search(self, paper: Paper) -> Paper | None:
        if self._is_by_announcement and paper.submitted_at:
            announced = schedule.announced_on(datetime.fromisoformat(paper.submitted_at))
            return self._select(paper, str(announced))
        return self._select(paper, paper.date)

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


def _settled_at(options: Options, day: date) -> datetime:
    if options.arxiv_date == "submitted":
        return at_hour(day + schedule.MAX_HOLD)
    return at_hour(day + timedelta(days=1))  # A few papers are registered in the afternoon.


def _explain(query: Query, options: Options) -> Mapping[str, str]:
    days = days_between(options.window_from, options.window_to)
    syntax = api.ArxivSyntax(category_patterns(options.arxiv_categories or ()))
    clause = DIALECT.widened(query.tree)
    if options.arxiv_date == "submitted":
        sent = syntax.explain(clause, days)
        return {
            f"Its feed, if the window starts at most {_MAX_RECENT_AGE.days} days ago": NO_QUERY,
            "arXiv's search, for an older window or if the feed fails": sent,
        }
    sent = syntax.explain(clause, schedule.submitted_for(days))
    return {**matched_locally(query, options), "arXiv's search, if the feed fails": sent}


ARXIV = Source(
    name="arxiv",
    label="arXiv",
    precedence=10,
    kind="preprint",
    addresses=(api.ADDRESS, datacite.ADDRESS),
    find=_find,
    settled_at=_settled_at,
    explain=_explain,
    probes={"arxiv": api.probe, "datacite": datacite.probe},
    deep_checks=(deep_api.deep_checks, deep_datacite.deep_checks),
    has_categories=True,
    feed=datacite.feed,
)
