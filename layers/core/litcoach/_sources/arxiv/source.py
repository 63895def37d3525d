"""arXiv, by two routes: its own search, and DataCite's feed. Each stands in for the other."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, timedelta

from litcoach._model.days import days_between
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.categories import category_patterns
from litcoach._query.matching.matcher import is_filed_under
from litcoach._query.query import Query
from litcoach._sources.arxiv import api, datacite, schedule
from litcoach._sources.arxiv.dialect import DIALECT
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate, Candidates, HitCollector
from litcoach._sources.result_cache import search_with_cache
from litcoach._sources.search import run_search
from litcoach._sources.source import Source, matched_locally
from litcoach._sources.standin import StandIn, with_stand_in

_LONGEST_HOLD = timedelta(days=30)  # moderation holds about 1% of papers for longer


def _find(queries: Sequence[Query], options: Options, client: Client) -> list[SourceResult]:
    routes = _Routes(options, client)
    if options.arxiv_date == "announced":
        caveat = "which lacks the papers that moderation held, and does not know arXiv's holidays"
        first, stand_in = routes.feed, StandIn("arXiv's search", caveat, routes.search, 90, 0.4)
    else:
        caveat = "which lacks the papers that moderation still holds, or held for over 30 days"
        first, stand_in = routes.search, StandIn("DataCite", caveat, routes.feed, 150, 0.5)
    return with_stand_in(first, stand_in, queries, client.days(options), client)


class _Routes:
    """Each takes the days of the window, and works out which days to ask its service for."""

    def __init__(self, options: Options, client: Client) -> None:
        self._options, self._client = options, client
        self._is_by_announcement = options.arxiv_date == "announced"
        self._categories = category_patterns(options.arxiv_categories or ())

    def search(self, queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
        client, options = self._client, self._options
        submitted = schedule.submitted_for(days) if self._is_by_announcement else days

        def find(queries: Sequence[Query]) -> list[SourceResult]:
            sieve = HitCollector(queries, self._dated_by(self._day_in_search))
            results = run_search(
                api.ArxivSearch(client, self._categories),
                {query: DIALECT.widened(query.tree) for query in queries},
                days_between(submitted[0], submitted[-1]),
                lambda page, _askers: sieve.add(Candidates.of(map(Candidate.of, page))),
            )
            return [sieve.filled(results[query], query) for query in queries]

        window = options.window_from, options.window_to, days[0], days[-1]
        scope = client.url(api.ADDRESS), *window, options.arxiv_date, options.arxiv_categories
        return search_with_cache("arxiv", scope, queries, client, find)

    def feed(self, queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
        if not self._is_by_announcement:
            days = days_between(days[0], min(days[-1] + _LONGEST_HOLD, self._client.clock.today()))
        if days[-1] < datacite.FIRST_DAY:
            raise UpstreamError(datacite.TOO_EARLY, retryable=False)
        sieve = HitCollector(queries, self._dated_by(self._day_in_feed))
        summary = datacite.read(days, self._client, sieve.add)
        return [sieve.filled(summary, query) for query in queries]

    def _day_in_search(self, paper: Paper) -> str:
        if self._is_by_announcement and paper.submitted_at:
            return str(schedule.announced_on(datetime.fromisoformat(paper.submitted_at)))
        return paper.date

    def _day_in_feed(self, paper: Paper) -> str:
        return paper.date if self._is_by_announcement else paper.submitted_at[:10]

    def _dated_by(self, day_of: Callable[[Paper], str]) -> Callable[[Paper], Paper | None]:
        def place(paper: Paper) -> Paper | None:
            day = day_of(paper)
            is_elsewhere = self._categories and not is_filed_under(paper, self._categories)
            if (day and not self._options.covers(day)) or (is_elsewhere and paper.categories):
                return None
            return paper if day == paper.date else paper._replace(date=day)

        return place


def _settled_at(options: Options, day: date) -> datetime:
    if options.arxiv_date == "announced":
        return datacite.settled_at(day)
    return schedule.searchable_at(day)


def _explain(query: Query, options: Options) -> Mapping[str, str]:
    days = days_between(options.window_from, options.window_to)
    is_stand_in = options.arxiv_date == "announced"
    wording = api.ArxivSyntax(category_patterns(options.arxiv_categories or ()))
    sent = wording.explain(
        DIALECT.widened(query.tree), schedule.submitted_for(days) if is_stand_in else days
    )
    if is_stand_in:
        return {**matched_locally(query, options), "arXiv's search, if the feed fails": sent}
    return {"arXiv's search": sent}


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
    feed=datacite.feed,
)
