"""What one call into litcoach runs with: settings, a deadline, connections and the store."""

from collections.abc import Callable

from litcoach._io.clock import Clock, Deadline
from litcoach._io.http import Http
from litcoach._io.settings import Settings
from litcoach._io.store.base import Store
from litcoach._io.store.failsafe import FailsafeStore
from litcoach._io.store.sqlite import SqliteStore
from litcoach._version import __version__

Progress = Callable[[str, float], None]  # a source's name, and the share of its work done


def no_progress(_source: str, _share: float) -> None:
    """For when nobody is watching."""


class Session:
    def __init__(
        self,
        settings: Settings | None = None,
        *,
        seconds: float = float("inf"),
        progress: Progress = no_progress,
    ) -> None:
        self.settings = settings or Settings.from_environment()
        self.progress = progress
        self.clock = Clock()
        seconds = min(seconds, self.settings.deadline_seconds)
        self.wind_down = min(seconds / 20, 5)  # for handing in what was found, and merging it
        self.deadline = Deadline(self.clock, seconds - self.wind_down)
        self.store = FailsafeStore(shared_store(self.settings, self.clock, min(seconds / 10, 5)))
        contact = f" (mailto:{email})" if (email := self.settings.contact_email) else ""
        self.http = Http(f"litcoach/{__version__}{contact}")


def shared_store(settings: Settings, clock: Clock, patience: float = 5) -> Store:
    if settings.bucket and settings.table:
        from litcoach._io.aws.store import AwsStore

        return AwsStore(settings.bucket, settings.table)
    return SqliteStore(settings.cache_dir, clock, patience=patience)
