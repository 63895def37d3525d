"""The search: a service that is sent terms. Many queries share it, and it is split if too large."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.asking.clauses import Clause, alternatives, packed
from litcoach._query.query import Query
from litcoach._sources.backoff import FailureStreak
from litcoach._sources.coverage import Coverage
from litcoach._sources.hits import Candidate, CandidatePage, HitCollector
from litcoach._sources.search_parts import (
    CEILING,
    MAX_HITS,
    SearchPart,
    split_after_failure,
    split_under_ceiling,
)

Item = TypeVar("Item")  # what a service lists: candidates, or only their ids
Asker = TypeVar("Asker", bound=Hashable)  # what the items are wanted for, which is usually a query

_FAILURES_TO_GIVE_UP = 2


class Listing(NamedTuple, Generic[Item]):
    """A service's answer to one search."""

    total: int
    pages: Iterable[list[Item]]  # fetched as they are read. Raises UpstreamError if some are lost
    fetched_at: float
    notes: Sequence[str] = ()


class SearchSyntax(ABC):
    """How clauses and days are written for one service."""

    room: int  # for the clauses of one request, as `size` measures them

    def size(self, text: str) -> int:
        """Return how much of the room a text takes."""
        return len(text)

    @abstractmethod
    def text(self, clauses: str, days: Sequence[date]) -> str:
        """Return the whole search, for clauses that are already in brackets."""

    def text_of(self, part: SearchPart) -> str:
        """Return the search for any of a part's clauses, over its days."""
        return self.text(f"({' OR '.join(part.clauses)})", part.days)

    def explain(self, clause: Clause, days: Sequence[date]) -> str:
        """Return one line for each request that a query alone would start with."""
        clauses = alternatives(clause, self.room, self.size)
        groups = packed(clauses, self.room, self.size)
        return "\n".join(self.text_of(SearchPart(group, days)) for group in groups)


class Search(SearchSyntax, Generic[Item]):
    """One service's search."""

    @abstractmethod
    def open(self, text: str, days: Sequence[date]) -> Listing[Item]:
        """Send a search, and return its total and its pages. Raises UpstreamError."""


def search_and_match(
    search: Search[Candidate],
    clauses: Mapping[Query, Clause],
    days: Sequence[date],
    collector: HitCollector,
) -> list[SourceResult]:
    """Run one search for all the queries, match its pages, and return a result for each query."""
    shared = SharedSearch(search, clauses, days)
    for candidates, _queries in shared.pages():
        collector.add(CandidatePage.of(candidates))
    return [shared.coverage[query].result(collector.hits_of(query)) for query in clauses]


class SharedSearch(Generic[Item, Asker]):
    """One search for many askers' clauses, in as few requests as the service allows.

    Read `pages` to the end. `coverage` then says how completely each asker was served.
    """

    def __init__(
        self, search: Search[Item], clauses: Mapping[Asker, Clause], days: Sequence[date]
    ) -> None:
        self.coverage = {asker: Coverage() for asker in clauses}
        self._search = search
        self._failures = FailureStreak(_FAILURES_TO_GIVE_UP)
        self._answered: set[Asker] = set()
        self._own_hits: Counter[Asker] = Counter()

        self._askers_by_clause: defaultdict[str, set[Asker]] = defaultdict(set)
        for asker, clause in clauses.items():
            for alternative in alternatives(clause, search.room, search.size):
                self._askers_by_clause[alternative].add(asker)
        groups = packed(self._askers_by_clause, search.room, search.size)
        self._queue = deque(SearchPart(group, days) for group in groups)

    def pages(self) -> Iterator[tuple[list[Item], frozenset[Asker]]]:
        """Yield each page, with the askers whose clauses were in the request that brought it."""
        while self._queue:
            part = self._queue.popleft()
            askers = self._askers_of(part)
            for page in self._read_part(part, askers):
                yield page, askers

        for asker, coverage in self.coverage.items():
            coverage.has_failed = bool(coverage.shortfalls) and asker not in self._answered

    def _askers_of(self, part: SearchPart) -> frozenset[Asker]:
        askers: set[Asker] = set()
        for clause in part.clauses:
            askers |= self._askers_by_clause[clause]
        return frozenset(askers)

    def _read_part(self, part: SearchPart, askers: frozenset[Asker]) -> Iterator[list[Item]]:
        """Yield one part's pages, or queue smaller parts in its place if it proves too large."""
        if all(self._own_hits[asker] >= MAX_HITS for asker in askers):
            self._record_unread(askers, [], _too_many(part, f"over {MAX_HITS:,} hits"))
            return

        text = self._search.text_of(part)
        try:
            self._failures.raise_if_down()  # twenty queries must not each knock in vain
            listing = self._search.open(text, part.days)
        except UpstreamError as error:
            if not self._retry_in_parts(part, askers, error):
                failure = Shortfall.on(part.days, str(error), error.retryable)
                self._record_unread(askers, [text], failure)
            return

        if listing.total > CEILING:
            smaller = split_under_ceiling(part, listing.total, is_shared=len(askers) > 1)
            if smaller:
                self._read_next(smaller)
                return
        yield from self._read_listing(part, askers, listing)

    def _read_listing(
        self, part: SearchPart, askers: frozenset[Asker], listing: Listing[Item]
    ) -> Iterator[list[Item]]:
        """Yield a listing's pages, and then record how many of its hits came."""
        count = 0
        shortfall = None
        if listing.total > CEILING:
            cause = f"{listing.total:,} hits on {part.days[0]}, of which it lists {CEILING:,}"
            shortfall = _too_many(part, cause)

        try:
            for page in listing.pages:
                count += len(page)
                yield page
        except UpstreamError as error:
            if count:
                self._answered |= askers
            if self._retry_in_parts(part, askers, error):
                return
            cause = f"{count:,} of {listing.total:,} hits read ({error})"
            shortfall = Shortfall.on(part.days, cause, error.retryable)
        else:
            self._answered |= askers
            self._failures.reset()

        for asker in askers:
            coverage = self.coverage[asker]
            coverage.sent.append(self._search.text_of(part))
            coverage.expect(listing.total)
            coverage.fetched += count
            coverage.notes += listing.notes
            coverage.note_fetch_time(listing.fetched_at)
            if shortfall:
                coverage.shortfalls.append(shortfall)
            # The hits of several askers' clauses together cannot be put down to any one of them.
            if len(askers) == 1 or len(part.clauses) == 1:
                self._own_hits[asker] += count

    def _retry_in_parts(
        self, part: SearchPart, askers: frozenset[Asker], error: UpstreamError
    ) -> bool:
        """Queue smaller parts for one that failed, if that may help, and say whether it did so."""
        may_help = error.try_smaller and len(part.clauses) > 1 and not self._failures.is_down
        # A reply that is merely short is split only so that one query's loss is not another's.
        if isinstance(error, DoubtfulReply) and len(askers) == 1:
            may_help = False

        if may_help:
            self._read_next(split_after_failure(part))
        elif error.try_smaller:
            self._failures.add(error)
        else:
            self._failures.give_up(error)
        return may_help

    def _read_next(self, parts: Sequence[SearchPart]) -> None:
        self._queue.extendleft(reversed(parts))

    def _record_unread(
        self, askers: Iterable[Asker], sent: Sequence[str], shortfall: Shortfall
    ) -> None:
        for asker in askers:
            coverage = self.coverage[asker]
            coverage.sent += sent
            coverage.expect(None)
            coverage.shortfalls.append(shortfall)


def _too_many(part: SearchPart, cause: str) -> Shortfall:
    advice = "narrow the window or the query"
    return Shortfall.on(part.days, f"{cause}; {advice}", retryable=False, needs_stand_in=False)
