"""The search: a service that is sent terms. How it is asked, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from litcoach._query.asking.clauses import Clause, alternatives, packed
from litcoach._sources.search_parts import SearchPart

COMMON_WORD = "model"  # Every service has papers with it, on any day.

Item = TypeVar("Item")  # what a service lists: candidates, or only their ids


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

    @abstractmethod
    def seconds_to_read(self, total: int) -> float:
        """Estimate how long it would take to get all the papers of a listing."""

    @abstractmethod
    def ping(self, days: Sequence[date]) -> None:
        """Send the plainest search, past the cache. Raises UpstreamError if even that fails."""
