"""arXiv. It stems what it is asked, so its hits are matched again here."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from fnmatch import fnmatchcase
from typing import NamedTuple

from litcoach._io.store.cache import HOUR, Fetched, cache_key
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Request
from litcoach._query.matching import Matcher
from litcoach._query.terms import read_term
from litcoach._sources.arxiv.entries import read_page
from litcoach._sources.arxiv.paging import Listing, service
from litcoach._sources.arxiv.queries import Scope, clauses, is_unsearchable, path
from litcoach._sources.source import (
    PROBE_DAY,
    PROBE_WORD,
    Job,
    Source,
    check_shape,
    known_sum,
    over_ceiling,
)
from litcoach._text.folding import searchable

_FRIDAY = 4


class _Result(NamedTuple):
    expected: int | None
    fetched: int
    papers: list[Paper]
    shortfalls: Sequence[tuple[str, bool]] = ()  # the cause, and whether to retry


def _search(request: Request, job: Job) -> None:
    harvest, scope = job.harvest, Scope(job.days(request), request.arxiv_categories)
    queries = [scope.query(group) for group in scope.groups(clauses(request.terms))]
    harvest.query = " | ".join(queries)
    result = _Result(*job.cached(_key(request, job), lambda: _fetch(queries, scope, request, job)))
    harvest.expected, harvest.fetched = result.expected, result.fetched
    harvest.papers = [Paper(*fields) for fields in result.papers]
    for cause, retryable in result.shortfalls:
        harvest.fall_short(cause, retryable=retryable)
    harvest.notes += [
        f"it does not index common words, so it cannot be searched for {term.text!r}"
        for term in request.terms
        if is_unsearchable(term)
    ]


def _key(request: Request, job: Job) -> str:
    days, terms = job.days(request), [term.text for term in request.terms]
    return cache_key(
        "arxiv", job.settings.arxiv_url, days[0], days[-1], request.arxiv_categories, terms
    )


def _fetch(queries: Sequence[str], scope: Scope, request: Request, job: Job) -> Fetched:
    listings = [Listing(query) for query in queries]
    shortfalls = []
    for listing in listings:
        listing.read_first_page(job)
        if listing.total is None and listing.fault:
            if listing is listings[0]:
                raise listing.fault
            cause = f"only some of the query's terms were searched ({listing.fault})"
            shortfalls.append((cause, listing.fault.retryable))
            break
        listing.read_other_pages(job)
        if listing.is_over_ceiling:
            shortfalls.append((over_ceiling(listing.total or 0), False))
        if listing.is_short:
            fault = listing.fault or UpstreamError("the total changed between pages")
            cause = f"{len(listing.papers):,} of {listing.total:,} hits read ({fault})"
            shortfalls.append((cause, fault.retryable))
    result = _Result(
        expected=known_sum([listing.total for listing in listings]),
        fetched=sum(len(listing.papers) for listing in listings),
        papers=_hits(_in_scope(listings, scope, request), request),
        shortfalls=shortfalls,
    )
    return Fetched(result, None if any(listing.is_short for listing in listings) else HOUR)


def _in_scope(
    listings: Iterable[Listing], scope: Scope, request: Request
) -> list[tuple[Paper, str]]:
    """Each paper once, with its text ready to match."""
    papers = {(p.id, p.title): p for listing in listings for p in listing.papers}.values()
    wanted = scope.unsent_categories
    return [
        (paper, searchable(paper.title, paper.abstract))
        for paper in papers
        if not paper.date or request.covers(paper.date)
        if not wanted
        or any(fnmatchcase(c, pattern) for c in paper.categories for pattern in wanted)
    ]


def _hits(candidates: Iterable[tuple[Paper, str]], request: Request) -> list[Paper]:
    """A hit without a title or abstract may have matched there. It goes on, to be warned of."""
    matcher = Matcher(request.terms)
    return [
        paper._replace(matched_keywords=found)
        for paper, text in candidates
        if (found := matcher.terms_in(text)) or not (paper.title and paper.abstract)
    ]


def _prefetch(requests: Sequence[Request], job: Job) -> None:
    """Ask for all the queries together, and cache each one's share of the hits."""
    wanted = [request for request in requests if not job.cache.fresh(_key(request, job))]
    if len(wanted) < 2:
        return
    started = job.clock.now()
    scope = Scope(job.days(wanted[0]), wanted[0].arxiv_categories)
    groups = scope.groups(clause for request in wanted for clause in clauses(request.terms))
    answered: set[str] = set()
    listings = []
    while groups:
        group = groups.pop(0)
        listing = Listing(scope.query(group))
        listing.read_first_page(job)
        if listing.total is None:
            break
        if not listing.is_over_ceiling:
            listing.read_other_pages(job)
            listings.append(listing)
            answered.update(() if listing.is_short else group)
        elif middle := len(group) // 2:
            groups += [group[:middle], group[middle:]]
    candidates = _in_scope(listings, scope, wanted[0])
    for request in wanted:
        if answered.issuperset(clauses(request.terms)):  # the others fetch for themselves
            hits = _hits(candidates, request)
            result = _Result(len(hits), len(hits), hits)
            job.cache.write(_key(request, job), Fetched(result, HOUR), started)


def _settled_on(_: Request, day: date) -> date:
    """A day's last papers meet the next weekday's cut-off, and show on the weekday after that."""
    for _step in range(2):
        day += timedelta(days=1 if day.weekday() < _FRIDAY else 7 - day.weekday())
    return day


def _probe(job: Job) -> str:
    query = Scope([PROBE_DAY], None).query(clauses([read_term(PROBE_WORD)]))
    page = job.fetch(service(job), path(query, 0, 5), read_page)
    check_shape(page.papers)
    if not any(paper.date == PROBE_DAY.isoformat() for paper in page.papers):
        raise UpstreamError("no entry is of the day that was asked for")
    return f"{len(page.papers)} of {page.total} hits read"


ARXIV = Source("arxiv", _search, _settled_on, probes={"arxiv": _probe}, prefetch=_prefetch)
