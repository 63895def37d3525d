"""What one call into litcoach runs with: settings, a deadline, connections and the store."""

from collections.abc import Callable
from types import TracebackType
from typing import Self, TypeVar

from litcoach._io.background import Background
from litcoach._io.clock import Clock, Deadline
from litcoach._io.http import Http
from litcoach._io.settings import Settings
from litcoach._io.store.base import Store
from litcoach._io.store.failsafe import FailsafeStore
from litcoach._io.store.sqlite import SqliteStore

T = TypeVar("T")

_SECONDS_TO_RELEASE_LEASES = 0.5


class Session:
    """A context manager. Leaving it stops all that it started, and closes all that it opened."""

    def __init__(
        self, settings: Settings, clock: Clock, http: Http, *, seconds: float = float("inf")
    ) -> None:
        self.settings, self.clock, self.http = settings, clock, http
        seconds = min(seconds, settings.deadline_seconds)
        self.wind_down = min(seconds / 20, 5)  # for handing in what was found, and merging it
        self.deadline = Deadline(clock, seconds - self.wind_down)
        self.store = FailsafeStore(shared_store(settings, clock, min(seconds / 10, 5)), clock)
        self._started: list[Background[object]] = []

    def start(self, call: Callable[[], T]) -> Background[T]:
        self._started.append(running := Background(call))
        return running

    def wait_for_all(self, seconds: float) -> None:
        give_up = self.clock.monotonic() + seconds
        for running in self._started:
            self.clock.wait(running.done, max(give_up - self.clock.monotonic(), 0))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.deadline.cancel()
        self.wait_for_all(min(_SECONDS_TO_RELEASE_LEASES, self.wind_down / 4))
        self.http.close()
        self.store.close()


def shared_store(settings: Settings, clock: Clock, patience: float = 5) -> Store:
    if settings.bucket and settings.table:
        from litcoach._io.aws.store import AwsStore

        return AwsStore(settings.bucket, settings.table)
    return SqliteStore(settings.cache_dir, clock, patience=patience)
