"""What a source is given to work with."""

import logging
from collections.abc import Callable
from datetime import date
from threading import Lock
from typing import NamedTuple, TypeVar

from litcoach._io.background import Background
from litcoach._io.session import Session
from litcoach._io.settings import Address
from litcoach._io.store.cache import Cache
from litcoach._io.transport import Service, Transport
from litcoach._model.days import days_between
from litcoach._model.request import Options

T = TypeVar("T")

_log = logging.getLogger(__name__)


class ReadPolicy(NamedTuple):
    """How a caller wants the sources read. The defaults suit a scan."""

    # Whether a cached day will do only if it is under an hour old, or no late paper can come.
    wants_late_papers: bool = False
    # Whether to hand in a feed's withdrawal notices, though they match nothing.
    wants_withdrawals: bool = False
    # Whether to also find older papers that got their headings and types in the window.
    by_indexing: bool = False


SCAN_POLICY = ReadPolicy()


class Client:
    """One source's way to the network, the cache and the clock. Threads may share it.

    It counts the source's requests and cache hits, for the response's report on that source.
    """

    def __init__(
        self,
        session: Session,
        on_progress: Callable[[float], None] = lambda _share: None,
        policy: ReadPolicy = SCAN_POLICY,
    ) -> None:
        self.policy = policy
        self.settings = session.settings
        self.deadline = session.deadline
        self.clock = session.clock
        self.requests = 0
        self.cache_hits = 0
        self._session = session
        self._transport = Transport(session, self._count_request)
        self._on_progress = on_progress
        self._lock = Lock()

    def fetch(
        self, service: Service, path: str, read: Callable[[bytes], T], form: str | None = None
    ) -> T:
        """Ask a service, within its rate limit and with retries, and return `read(body)`."""
        return self._transport.fetch(service, path, read, form)

    def start(self, call: Callable[[], T]) -> Background[T]:
        """Start a call on a thread of its own, which ends with the session."""
        return self._session.start(call)

    def url(self, address: Address) -> str:
        """Return where a service lives, according to the settings."""
        return self.settings.urls[address]

    def days(self, options: Options) -> list[date]:
        """Return the window's days up to today, since the rest hold nothing."""
        return days_between(options.window_from, min(options.window_to, self.clock.today()))

    @property
    def is_rate_contended(self) -> bool:
        """Whether a request of this source has had to wait behind other workers' requests."""
        return self._transport.is_rate_contended

    def seconds_to_hand_in(self) -> float:
        """Return the time that is left for matching, which lasts a moment past the deadline."""
        return self.clock.seconds_until(self._session.budget.matching_ends)

    def cache(
        self, value_type: type[T], *, kept_stale: float = 0, in_process: bool = False
    ) -> Cache[T]:
        """Return the cache of one type's values, whose hits are counted for this source.

        `in_process` is for values that every query needs, which the process then keeps too.
        """
        return Cache(
            self._session.store,
            self._session.writer,
            self.deadline,
            value_type,
            on_hit=self._count_hit,
            kept_stale=kept_stale,
            kept=self._session.kept if in_process else None,
        )

    def progress(self, done: int, total: int) -> None:
        """Tell whoever is watching how much of the source's work is done."""
        self._on_progress(done / max(total, done, 1))

    def _count_request(self) -> None:
        with self._lock:
            self.requests += 1

    def _count_hit(self, key: str) -> None:
        _log.debug("cache hit: %s", key)
        with self._lock:
            self.cache_hits += 1
