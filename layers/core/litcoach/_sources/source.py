"""What a source is, and what it is given to work with."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from threading import Lock
from typing import Any

from litcoach._io.session import Progress, Session, no_progress
from litcoach._io.store.cache import Cache, Fetched
from litcoach._io.transport import Transport
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options, Request
from litcoach._model.result import Harvest

MOST_RECORDS = 9_999
# A past Monday, on which every service has papers about models.
PROBE_DAY = date(2026, 6, 1)
PROBE_WORD = "model"


class Job:
    """One source at work on one request. Its threads may share it."""

    def __init__(self, source: str, session: Session, progress: Progress = no_progress) -> None:
        self.harvest = Harvest(source)
        self.settings, self.deadline, self.clock = session.settings, session.deadline, session.clock
        self.cache = Cache(session.store, session.deadline)
        self.fetch = Transport(
            session.http, session.store, session.deadline, self._count_request
        ).fetch
        self._progress = progress
        self._lock = Lock()

    def days(self, options: Options) -> list[date]:
        """The window's days up to today, since the rest hold nothing."""
        last = min(options.window_to, self.clock.today())
        count = (last - options.window_from).days + 1
        return [options.window_from + timedelta(offset) for offset in range(count)]

    def cached(self, key: str, fetch: Callable[[], Fetched]) -> Any:
        value, was_cached = self.cache.through(key, fetch)
        if was_cached:
            self.count_cache_hit()
        return value

    def count_cache_hit(self) -> None:
        with self._lock:
            self.harvest.cache_hits += 1

    def progress(self, done: int, total: int) -> None:
        self._progress(self.harvest.source, done / max(total, done, 1))

    def _count_request(self) -> None:
        with self._lock:
            self.harvest.requests += 1


@dataclass(frozen=True)
class Source:
    name: str
    # Fills `job.harvest`, or raises UpstreamError if the source gave no usable reply.
    search: Callable[[Request, Job], None]
    # The date from which a day of the window holds all that it is going to.
    settled_on: Callable[[Request, date], date]
    # For `litcoach doctor`: each says what it saw, or raises UpstreamError.
    probes: Mapping[str, Callable[[Job], str]]
    # Fills the cache for requests that differ only in their query, more cheaply than they would.
    prefetch: Callable[[Sequence[Request], Job], None] | None = None


def known_sum(totals: Sequence[int | None]) -> int | None:
    return None if None in totals else sum(filter(None, totals))


def over_ceiling(total: int) -> str:
    return f"{total:,} hits, of which it serves only {MOST_RECORDS:,}; narrow the window"


def packed(clauses: Iterable[str], fits: Callable[[list[str]], bool]) -> Iterator[list[str]]:
    """Clauses in as few groups as a limit on a URL's length allows."""
    group: list[str] = []
    for clause in dict.fromkeys(clauses):
        if group and not fits([*group, clause]):
            yield group
            group = []
        group.append(clause)
    if group:
        yield group


def check_shape(papers: Sequence[Paper]) -> None:
    """Any one record may lack a field. If most do, the service has changed its format."""
    if not papers:
        raise UpstreamError("no records for a search that is known to have some")
    lacking = [paper for paper in papers if paper.missing_fields]
    if len(lacking) > len(papers) / 2:
        fields = dict.fromkeys(name for paper in lacking for name in paper.missing_fields)
        raise UpstreamError(f"{len(lacking)} of {len(papers)} records lack {', '.join(fields)}")
