"""The search: a service that is sent terms. Many queries share it, and it is split if too large."""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Sized
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.asking.clauses import Clause, alternatives, packed

Page = TypeVar("Page", bound=Sized)
Asker = TypeVar("Asker", bound=Hashable)

CEILING = 9_999  # the most hits that PubMed or arXiv will list for one search
MAX_HITS = 50_000

_FAILURES_TO_GIVE_UP = 2


class Listing(NamedTuple, Generic[Page]):
    """The hits of one request's worth of terms and days."""

    total: int
    pages: Iterable[Page]  # fetched as they are read. Raises UpstreamError if some are missing
    fetched_at: float
    notes: Sequence[str] = ()


class SearchSyntax(ABC):
    """How clauses and days are put to one service."""

    room: int  # for the clauses of one request, as `size` measures them

    def size(self, text: str) -> int:
        return len(text)

    @abstractmethod
    def text(self, clauses: str, days: Sequence[date]) -> str:
        """The whole query, for clauses that are already in brackets."""

    def explain(self, clause: Clause, days: Sequence[date]) -> str:
        """One line for each request that a query alone would start with."""
        groups = packed(alternatives(clause, self.room, self.size), self.room, self.size)
        return "\n".join(self.text(_any_of(group), days) for group in groups)


class Search(SearchSyntax, Generic[Page]):
    """One service's search."""

    @abstractmethod
    def open(self, text: str, days: Sequence[date]) -> Listing[Page]:
        """Raises UpstreamError."""


class _Part(NamedTuple):
    """Some of the clauses over some of the days."""

    clauses: Sequence[str]
    days: Sequence[date]

    def by_days(self, count: int) -> list["_Part"]:
        """Newest first, as those matter most if the search is cut short."""
        length = max(len(self.days) // count, 1)
        ends = range(len(self.days), 0, -length)
        return [self._replace(days=self.days[max(end - length, 0) : end]) for end in ends]

    def by_terms(self) -> list["_Part"]:
        middle = len(self.clauses) // 2
        halves = self.clauses[:middle], self.clauses[middle:]
        return [self._replace(clauses=half) for half in halves if half]

    def ends_first(self) -> list["_Part"]:
        """If two single clauses fail too, it was not the size that was at fault."""
        ends = (self._replace(clauses=end) for end in (self.clauses[:1], self.clauses[-1:]))
        return [*ends, *self._replace(clauses=self.clauses[1:-1]).by_terms()]


def run_search(
    search: Search[Page],
    wanted: Mapping[Asker, Clause],
    days: Sequence[date],
    take: Callable[[Page, frozenset[Asker]], None],
) -> dict[Asker, SourceResult]:
    """Gives each page to `take`, with those who asked for it. Returns all but their papers."""
    return _SharedSearch(search, wanted, take).run(days)


class _SharedSearch(Generic[Page, Asker]):
    """Works through a queue of parts, putting back smaller ones for any that is too large."""

    def __init__(
        self,
        search: Search[Page],
        wanted: Mapping[Asker, Clause],
        take: Callable[[Page, frozenset[Asker]], None],
    ) -> None:
        self._search, self._take = search, take
        self._askers: defaultdict[str, set[Asker]] = defaultdict(set)
        for asker, clause in wanted.items():
            for alternative in alternatives(clause, search.room, search.size):
                self._askers[alternative].add(asker)
        self._results = dict.fromkeys(wanted, SourceResult(expected=0))
        self._answered: set[Asker] = set()
        self._own_hits = dict.fromkeys(wanted, 0)
        self._failures = 0  # in a row
        self._outage: UpstreamError | None = None

    def run(self, days: Sequence[date]) -> dict[Asker, SourceResult]:
        groups = packed(self._askers, self._search.room, self._search.size)
        queue = deque(_Part(group, days) for group in groups)
        while queue:
            queue.extendleft(reversed(self._read(queue.popleft())))
        return {
            asker: result._replace(
                has_failed=bool(result.shortfalls) and asker not in self._answered
            )
            for asker, result in self._results.items()
        }

    def _read(self, part: _Part) -> list[_Part]:
        """Gives the parts that are to be read in its place, if any."""
        askers = frozenset(asker for clause in part.clauses for asker in self._askers[clause])
        text = self._search.text(_any_of(part.clauses), part.days)
        if all(self._own_hits[asker] >= MAX_HITS for asker in askers):
            self._note(askers, "", None, 0, _too_many(part, f"over {MAX_HITS:,} hits"))
            return []
        listing, count, shortfall = None, 0, None
        try:
            if self._outage:  # twenty queries must not each knock at a service that is down
                raise self._outage
            listing = self._search.open(text, part.days)
            if listing.total > CEILING:
                if smaller := _under_the_ceiling(part, listing.total, is_shared=len(askers) > 1):
                    return smaller
                cause = f"{listing.total:,} hits on {part.days[0]}, of which it lists {CEILING:,}"
                shortfall = _too_many(part, cause)
            for page in listing.pages:
                self._take(page, askers)
                count += len(page)
            self._failures = 0
        except UpstreamError as error:
            self._answered |= askers if count else set()
            if smaller := self._after_failure(part, error, is_shared=len(askers) > 1):
                return smaller
            cause = f"{count:,} of {listing.total:,} hits read ({error})" if listing else str(error)
            shortfall = Shortfall.on(part.days, cause, error.retryable)
        else:
            self._answered |= askers
        if len(askers) == 1 or len(part.clauses) == 1:
            self._own_hits |= {asker: self._own_hits[asker] + count for asker in askers}
        self._note(askers, text, listing, count, shortfall)
        return []

    def _after_failure(self, part: _Part, error: UpstreamError, is_shared: bool) -> list[_Part]:
        # A reply that is merely short is split only so that one query's loss is not another's.
        is_worth_splitting = error.try_smaller and (
            is_shared or not isinstance(error, DoubtfulReply)
        )
        if is_worth_splitting and len(part.clauses) > 1 and not self._outage:
            return part.ends_first()
        self._failures += 1
        if self._failures >= _FAILURES_TO_GIVE_UP or not error.try_smaller:
            self._outage = error
        return []

    def _note(
        self,
        askers: Iterable[Asker],
        text: str,
        listing: Listing[Page] | None,
        count: int,
        shortfall: Shortfall | None,
    ) -> None:
        for asker in askers:
            so_far = self._results[asker]
            is_counted = listing is not None and so_far.expected is not None
            times = filter(None, (so_far.as_of, listing and listing.fetched_at))
            self._results[asker] = so_far._replace(
                sent=" | ".join(filter(None, (so_far.sent, text))),
                expected=(so_far.expected or 0) + listing.total if listing and is_counted else None,
                fetched=so_far.fetched + count,
                shortfalls=[*so_far.shortfalls, *filter(None, [shortfall])],
                notes=list(dict.fromkeys((*so_far.notes, *(listing.notes if listing else ())))),
                as_of=min(times, default=None),
            )


def _any_of(clauses: Sequence[str]) -> str:
    return f"({' OR '.join(clauses)})"


def _under_the_ceiling(part: _Part, total: int, is_shared: bool) -> list[_Part]:
    # MAX_HITS is each query's own limit, so those that pass it together are first told apart.
    if len(part.clauses) > 1 and (len(part.days) == 1 or (is_shared and total > MAX_HITS)):
        return part.by_terms()
    return part.by_days(total // CEILING + 1) if len(part.days) > 1 else []


def _too_many(part: _Part, cause: str) -> Shortfall:
    advice = "narrow the window or the query"
    return Shortfall.on(part.days, f"{cause}; {advice}", retryable=False, needs_stand_in=False)
