"""A witness: a paper that arXiv has already listed for these days, asked for along with the terms.

An empty feed may be a passing fault, and asking again costs 3 s. A feed that holds only the witness
is a sound reply with no hits. The matcher throws the witness out, like any other candidate.
"""

import re
from collections.abc import Sequence
from datetime import date

from litcoach._io.store.cache import DAY, CacheEntry, cache_key
from litcoach._model.paper import Paper
from litcoach._sources.client import Client

ROOM = 120  # of the request line

# Plain enough for the index to find, and long enough to find little else.
_PLAIN_START = re.compile(r"[A-Za-z ]{25,80}(?= |$)")


class Witnesses:
    """One for each span of days. `scope` is the service's address, and the categories."""

    def __init__(self, client: Client, *scope: object) -> None:
        self._cache, self._clock, self._scope = client.cache(str), client.clock, scope

    def clause_for(self, days: Sequence[date]) -> str | None:
        entry = self._cache.read(self._key(days))
        return f'ti:"{entry.value}"' if entry and entry.is_fresh(self._clock.now()) else None

    def choose_from(self, papers: Sequence[Paper], days: Sequence[date]) -> None:
        """The first stays, so that a search's wording, and with it its cached pages, do too."""
        starts = (_PLAIN_START.match(paper.title) for paper in papers)
        if (start := next(filter(None, starts), None)) and not self.clause_for(days):
            self._cache.write(
                {self._key(days): CacheEntry(start[0].lower(), self._clock.now(), DAY)}
            )

    def _key(self, days: Sequence[date]) -> str:
        return cache_key("arxiv", *self._scope, "witness", days[0], days[-1])
