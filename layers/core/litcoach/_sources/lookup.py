"""Looking papers up by id: what a source offers for that, and asking a service in batches.

Every id here is one that `read_id` has returned.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from litcoach._io.background import side_by_side
from litcoach._io.store.cache import HOUR, CacheEntry
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._query.query import Query
from litcoach._query.tree import Term
from litcoach._sources.backoff import FailureStreak
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate

_BATCHES_AT_ONCE = 4
_FAILED_BATCHES_TO_GIVE_UP = 4


class Claim(IntEnum):
    """How likely a source is to have the paper with an id, judged by the id alone."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2


class Lookup(NamedTuple):
    """What became of some ids. One that is in neither mapping was answered for, and is unknown."""

    papers: Mapping[str, Paper] = {}  # by the id that was asked for
    faults: Mapping[str, UpstreamError] = {}  # why an id was not answered for

    def then(self, later: "Lookup") -> "Lookup":
        """Add a later lookup. A paper that either has found has no fault."""
        papers = {**later.papers, **self.papers}
        faults = {**later.faults, **self.faults}
        return Lookup(papers, {key: fault for key, fault in faults.items() if key not in papers})

    def lacking(self, ids: Sequence[str]) -> list[str]:
        """Return those of the ids for which there is no paper."""
        return [paper_id for paper_id in ids if paper_id not in self.papers]


class Sighting(NamedTuple):
    """A paper as one scan would meet it."""

    candidate: Candidate  # the version that the scan would return, dated as it would be
    stands_for: Sequence[Candidate] = ()  # other versions, of which a match counts for that one
    alphas_lost: bool = False
    verdicts: Mapping[Term, Set[int]] | None = None  # as a `Matcher` takes them
    # Asks whether the service would hand the paper over to be matched. Raises UpstreamError.
    is_listed: Callable[[], bool] = lambda: True


def as_in_a_feed(paper: Paper, _query: Query, _options: Options, _client: Client) -> Sighting:
    """Return the sighting of a paper that every scan of its day meets just as it is."""
    return Sighting(Candidate.of(paper))


LookUp = Callable[[Sequence[str], Client], Lookup]


@dataclass(frozen=True)
class ById:
    """How a source finds its papers by id."""

    claim: Callable[[str], Claim]
    look_up: LookUp
    # For `why`. It raises UpstreamError if it cannot tell.
    sight: Callable[[Paper, Query, Options, Client], Sighting] = as_in_a_feed
    # For the watch, if there is a cheaper way to learn only what has become of many papers.
    follow: LookUp | None = None


def in_batches(
    ids: Sequence[str], size: int, fetch: Callable[[Sequence[str]], Mapping[str, Paper]]
) -> Lookup:
    """Fetch some ids in batches, side by side. A batch that fails costs only its own ids."""
    failures = FailureStreak(_FAILED_BATCHES_TO_GIVE_UP)

    def look_up(batch: Sequence[str]) -> Lookup:
        try:
            failures.raise_if_down()
            found = fetch(batch)
        except UpstreamError as error:
            failures.add(error)
            return Lookup(faults=dict.fromkeys(batch, error))
        failures.reset()
        return Lookup(found)

    batches = [ids[start : start + size] for start in range(0, len(ids), size)]
    papers: dict[str, Paper] = {}
    faults: dict[str, UpstreamError] = {}
    for lookup in side_by_side(look_up, batches, _BATCHES_AT_ONCE):
        papers |= lookup.papers
        faults |= lookup.faults
    return Lookup(papers, faults)


def through_cache(key: str, client: Client, fetch: Callable[[], list[Paper]]) -> list[Paper]:
    """Return what `fetch` gives, or gave in the last hour. Nothing is not worth keeping."""

    def download() -> CacheEntry[list[Paper]]:
        started = client.clock.now()
        papers = fetch()
        return CacheEntry(papers, started, life=HOUR if papers else 0)

    client.deadline.check()
    return client.cache(list[Paper]).through(key, download).value


def check_asked_for(papers: Sequence[Paper], ids: Sequence[str]) -> None:
    """Raise DoubtfulReply unless each paper has one of the ids. A service may ignore a filter."""
    if not {paper.id.lower() for paper in papers} <= set(ids):
        raise DoubtfulReply("it sent other records than those asked for")
