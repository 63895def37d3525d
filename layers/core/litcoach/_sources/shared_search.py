"""One search for many queries, in which each query still gets what it would alone.

The queries' clauses are packed into as few requests as fit. A request is split when it has more
hits than the service lists, when it fails while the service is up, or when its hits would not fit
the deadline. Listings are read from the smallest to the largest.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from litcoach._io.clock import Deadline
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.asking.clauses import Clause, alternatives, any_of, packed
from litcoach._query.asking.dialect import Dialect
from litcoach._query.query import Query
from litcoach._sources.backoff import FailureStreak
from litcoach._sources.coverage import Coverage
from litcoach._sources.hits import Candidate, CandidatePage, HitCollector
from litcoach._sources.search import Item, Listing, Search
from litcoach._sources.search_parts import (
    CEILING,
    MAX_HITS,
    SearchPart,
    split_after_failure,
    split_by_askers,
    split_under_ceiling,
)

Asker = TypeVar("Asker", bound=Hashable)  # what the items are wanted for, which is usually a query

_FAILURES_BEFORE_PING = 2
_OWN_FAILURES_TO_STOP_SPLITTING = 4
_MAX_HITS_READ_AT_ONCE = 500  # they come in one page, so they need not wait for their turn
_MIN_HITS_TO_SPLIT = 50  # fewer take no longer to read than two more searches would
# A service may be slower than we estimate, so a shared listing must fit the time three times over.
_TIME_MARGIN = 3


class _Waiting(NamedTuple, Generic[Item]):
    """A part in the queue. The one that sorts first is taken next."""

    rank: int  # the higher, the later. A large listing and its pieces have its hits as their rank
    order: tuple[int, ...]  # its parent's order and then its own, so that pieces stay together
    part: SearchPart
    listing: Listing[Item] | None = None  # once it has been sent


def clauses_for(
    queries: Sequence[Query], dialect: Dialect, deadline: Deadline
) -> dict[Query, Clause]:
    """Write each query in a service's language. A hundred long ones can outlast the deadline."""
    clauses = {}
    for query in queries:
        deadline.check()
        clauses[query] = dialect.widened(query.tree)
    return clauses


def search_and_match(
    search: Search[Candidate],
    clauses: Mapping[Query, Clause],
    days: Sequence[date],
    collector: HitCollector,
    deadline: Deadline,
    before_matching: Callable[[list[Candidate]], None] = lambda _page: None,
) -> list[SourceResult]:
    """Run one search for all the queries, match its pages, and return a result for each query."""
    shared = SharedSearch(search, clauses, days, deadline)
    for candidates, queries in shared.pages():
        before_matching(candidates)
        collector.add(CandidatePage.of(candidates), queries)
    return [shared.coverage[query].result(collector.hits_of(query)) for query in clauses]


class SharedSearch(Generic[Item, Asker]):
    """One search for many askers' clauses.

    Read `pages` to the end. `coverage` then says how completely each asker was served.
    """

    def __init__(
        self,
        search: Search[Item],
        clauses: Mapping[Asker, Clause],
        days: Sequence[date],
        deadline: Deadline,
    ) -> None:
        self.coverage = {asker: Coverage() for asker in clauses}
        self._search = search
        self._clauses = clauses
        self._clauses_read: set[str] = set()
        self._deadline = deadline
        self._seconds_kept_for_reading = deadline.remaining / 2
        self._answered: set[Asker] = set()
        self._own_hits: Counter[Asker] = Counter()
        # The first streak tells when the service is down, and the others when a query is hopeless.
        self._failures = FailureStreak(_FAILURES_BEFORE_PING)
        self._own_failures: defaultdict[frozenset[Asker], FailureStreak] = defaultdict(
            lambda: FailureStreak(_OWN_FAILURES_TO_STOP_SPLITTING)
        )

        self._askers_by_clause: defaultdict[str, frozenset[Asker]] = defaultdict(frozenset)
        for asker, clause in clauses.items():
            for alternative in alternatives(clause, search.room, search.size):
                self._askers_by_clause[alternative] |= {asker}
        groups = packed(self._askers_by_clause, search.room, search.size)
        self._queue: list[_Waiting[Item]] = []
        self._enqueue([SearchPart(group, days) for group in groups], rank=0, parent_order=())

    def pages(self) -> Iterator[tuple[list[Item], frozenset[Asker]]]:
        """Yield each page, with the askers whose clauses were in the request that brought it."""
        while self._queue:
            waiting = heapq.heappop(self._queue)
            askers = self._askers_of(waiting.part)
            if all(self._own_hits[asker] >= MAX_HITS for asker in askers):
                too_many = _too_many(waiting.part, f"over {MAX_HITS:,} hits")
                self._record_unread(askers, [], too_many)
            elif waiting.listing is None:
                self._send(waiting, askers)
            elif not self._split_if_too_large(waiting, askers, waiting.listing.total):
                for page in self._read(waiting, askers, waiting.listing):
                    yield page, askers

        for asker, coverage in self.coverage.items():
            coverage.has_failed = bool(coverage.shortfalls) and asker not in self._answered

    def whole(self) -> list[Item]:
        """Return all that the search lists. Raise UpstreamError if some may be missing."""
        items = [item for page, _askers in self.pages() for item in page]
        for coverage in self.coverage.values():
            for shortfall in coverage.shortfalls:
                raise UpstreamError(shortfall.cause, retryable=shortfall.retryable)
        return items

    def working_clause(self, asker: Asker) -> Clause:
        """Return an asker's clause without its parts that the service gave nothing for.

        A term that was refused would fail any later search that held it, and all who shared that.
        """
        if not self.coverage[asker].shortfalls:
            return self._clauses[asker]
        read = sorted(self._clauses_read)
        return any_of(clause for clause in read if asker in self._askers_by_clause[clause])

    def _askers_of(self, part: SearchPart) -> frozenset[Asker]:
        askers: set[Asker] = set()
        for clause in part.clauses:
            askers |= self._askers_by_clause[clause]
        return frozenset(askers)

    def _enqueue(
        self, parts: Sequence[SearchPart], rank: int, parent_order: tuple[int, ...]
    ) -> None:
        for index, part in enumerate(parts):
            heapq.heappush(self._queue, _Waiting(rank, (*parent_order, index), part))

    def _send(self, waiting: _Waiting[Item], askers: frozenset[Asker]) -> None:
        """Send a part's search, and put it back in the queue according to its hits."""
        part = waiting.part
        text = self._search.text_of(part)
        try:
            self._failures.raise_if_down()  # twenty queries must not each knock in vain
            listing = self._search.open(text, part.days)
        except UpstreamError as error:
            if not self._split_after_failure(waiting, askers, error):
                failure = Shortfall.on(part.days, str(error), error.retryable)
                self._record_unread(askers, [text], failure)
            return
        if self._split_for_time(waiting, listing.total):
            return
        rank = listing.total if listing.total > _MAX_HITS_READ_AT_ONCE else 0
        heapq.heappush(self._queue, _Waiting(max(rank, waiting.rank), waiting.order, part, listing))

    def _split_if_too_large(
        self, waiting: _Waiting[Item], askers: frozenset[Asker], total: int
    ) -> bool:
        """Queue smaller parts for one that has too many hits, and say whether it did so."""
        if self._split_for_time(waiting, total):  # there is less of it than when the part was sent
            return True
        if total <= CEILING:
            return False
        smaller = split_under_ceiling(waiting.part, total, is_shared=len(askers) > 1)
        self._enqueue(smaller, waiting.rank, waiting.order)
        return bool(smaller)

    def _split_for_time(self, waiting: _Waiting[Item], total: int) -> bool:
        """Part the queries of a listing that may not fit the deadline, and say whether it did so.

        Only their own totals tell the narrow queries, which are to go first, from the broad ones.
        """
        remaining = self._deadline.remaining
        fits = _TIME_MARGIN * self._search.seconds_to_read(total) <= remaining
        if fits or total < _MIN_HITS_TO_SPLIT or remaining <= self._seconds_kept_for_reading:
            return False
        smaller = split_by_askers(waiting.part, self._askers_by_clause)
        self._enqueue(smaller, 0, waiting.order)
        return bool(smaller)

    def _read(
        self, waiting: _Waiting[Item], askers: frozenset[Asker], listing: Listing[Item]
    ) -> Iterator[list[Item]]:
        """Yield a listing's pages, and then record how many of its hits came."""
        part = waiting.part
        count = 0
        shortfall = None
        if listing.total > CEILING:
            cause = f"{listing.total:,} hits on {part.days[0]}, of which it lists {CEILING:,}"
            shortfall = _too_many(part, cause)._replace(was_answered=True)

        try:
            for page in listing.pages:
                count += len(page)
                self._clauses_read.update(part.clauses)
                yield page
        except UpstreamError as error:
            if count:
                self._answered |= askers
            if self._split_after_failure(waiting, askers, error):
                return
            cause = f"{count:,} of {listing.total:,} hits read ({error})"
            was_answered = count > 0 and isinstance(error, DoubtfulReply)
            shortfall = Shortfall.on(part.days, cause, error.retryable, was_answered=was_answered)
        else:
            self._answered |= askers
            self._failures.reset()
            self._own_failures[askers].reset()

        text = self._search.text_of(part)
        for asker in askers:
            coverage = self.coverage[asker]
            coverage.sent.append(text)
            coverage.expect(listing.total)
            coverage.fetched += count
            coverage.notes += map(Shortfall.lasting, listing.notes)
            coverage.note_fetch_time(listing.fetched_at)
            if shortfall:
                coverage.shortfalls.append(shortfall)
            # The hits of several askers' clauses together cannot be put down to any one of them.
            if len(askers) == 1 or len(part.clauses) == 1:
                self._own_hits[asker] += count

    def _split_after_failure(
        self, waiting: _Waiting[Item], askers: frozenset[Asker], error: UpstreamError
    ) -> bool:
        """Queue smaller parts for one that failed, if that may help, and say whether it did so."""
        part = waiting.part
        if self._is_outage(error, part.days):
            return False

        smaller = split_by_askers(part, self._askers_by_clause)
        if smaller:
            self._enqueue(smaller, waiting.rank, waiting.order)
            return True

        # A reply that is merely short is split only so that one query's loss is not another's.
        self._own_failures[askers].add(error)
        is_hopeless = isinstance(error, DoubtfulReply) or self._own_failures[askers].is_down
        if is_hopeless or not error.try_smaller or len(part.clauses) == 1:
            return False
        # Its pieces wait for the other queries' first searches, which are likelier to work.
        self._enqueue(split_after_failure(part), waiting.rank + 1, waiting.order)
        return True

    def _is_outage(self, error: UpstreamError, days: Sequence[date]) -> bool:
        """Count a failure, and say whether it is the service that is at fault, not the search."""
        if self._failures.is_down:
            return True
        may_be_a_refused_term = not error.retryable and len(self.coverage) > 1
        if not (error.try_smaller or may_be_a_refused_term):
            self._failures.give_up(error)
            return True

        self._failures.add(error)
        if self._failures.is_down:
            try:
                self._search.ping(days)
            except UpstreamError:
                return True
            self._failures.reset()
        return False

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
    return Shortfall.lasting(f"{cause}; {advice}", part.days)
