"""What one call into litcoach runs with: settings, a deadline, connections and the store."""

import math
from collections.abc import Callable
from types import TracebackType
from typing import Self, TypeVar

from litcoach._io.background import Background
from litcoach._io.clock import Budget, Clock, Deadline
from litcoach._io.http import Http
from litcoach._io.request_queue import RequestQueue
from litcoach._io.settings import Settings
from litcoach._io.store.base import Store
from litcoach._io.store.failsafe import FailsafeStore
from litcoach._io.store.gate import StoreLatency
from litcoach._io.store.kept import KeptBlobs
from litcoach._io.store.sqlite import PATIENCE_SECONDS, SqliteStore
from litcoach._io.store.timed import TimedStore
from litcoach._io.store.writer import BackgroundWriter

T = TypeVar("T")

_SECONDS_TO_RELEASE_LEASES = 0.5


class Session:
    """The settings, deadline, connections and store of one call, as a context manager.

    Leaving it stops all that it started, and closes all that it opened. The call has `seconds`,
    or the settings' deadline if that is less, and its `budget` shares them out.
    """

    def __init__(
        self, settings: Settings, clock: Clock, http: Http, *, seconds: float = float("inf")
    ) -> None:
        self.settings = settings
        self.clock = clock
        self.http = http
        seconds = min(seconds, settings.deadline_seconds)
        self.budget = Budget.of(seconds, clock)
        self.deadline = Deadline(clock, clock.seconds_until(self.budget.fetching_ends))
        # A locked store must not use up much of a short deadline.
        patience = min(seconds / 10, PATIENCE_SECONDS)
        shared = shared_store(settings, clock, patience, self.budget.store_writes_end)
        if not isinstance(shared, SqliteStore):
            shared = TimedStore(shared, self.deadline, self.budget)
        self.store = FailsafeStore(shared, clock)
        self.writer = BackgroundWriter(self.store, clock, self.budget.store_writes_end)
        self.kept = KeptBlobs(self.store, clock)
        self.store_latency = StoreLatency()
        self.queues: dict[tuple[str, str], RequestQueue] = {}  # by limit key and address
        self._started: list[Background[object]] = []

    def start(self, call: Callable[[], T]) -> Background[T]:
        """Start a call on a thread of its own, which the session briefly waits for as it ends."""
        running = Background(call)
        self._started.append(running)
        return running

    def wait_for_all(self, seconds: float) -> None:
        """Wait for every call that was started to end, for up to `seconds` in all."""
        give_up_at = self.clock.monotonic() + seconds
        for running in self._started:
            self.clock.wait(running.done, self.clock.seconds_until(give_up_at))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.deadline.cancel()
        seconds_to_hand_in = self.budget.matching_ends - self.budget.fetching_ends
        moment = min(_SECONDS_TO_RELEASE_LEASES, seconds_to_hand_in)
        if error is not None:  # Ctrl-C must not wait for a slow store.
            self.writer.end_within(moment)
        try:
            self.wait_for_all(moment)
            self.writer.wait()  # Lambda freezes the process as soon as it has answered.
        finally:
            self.writer.end_within(0)
            self.http.close()
            self.store.close()


def shared_store(
    settings: Settings, clock: Clock, patience: float = PATIENCE_SECONDS, end: float = math.inf
) -> Store:
    """Return the store that workers share: S3 and DynamoDB if both are set, or else SQLite.

    `patience` is how many seconds SQLite waits for another process's lock. Requests to AWS stop
    at `end`, which is a reading of the monotonic clock.
    """
    if settings.bucket and settings.table:
        from litcoach._io.aws.store import AwsStore

        return AwsStore(settings.bucket, settings.table, lambda: end - clock.monotonic())
    return SqliteStore(settings.cache_dir, clock, patience=patience)
