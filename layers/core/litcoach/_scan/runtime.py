"""What a search runs with. An entry point passes it in, and so does a test."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from litcoach._io.clock import Clock
from litcoach._io.http import Http
from litcoach._io.session import Session
from litcoach._io.settings import Settings
from litcoach._sources.registry import addresses

Progress = Callable[[str, float], None]  # a source's name, and the share of its work done


@dataclass(frozen=True)
class Runtime:
    """The settings, the clock and the connections, and who is told how far a search is.

    A runtime without `settings` reads them from the environment when it first needs them. That is
    after the request is checked, so a bad request is told before a bad setting.
    """

    settings: Settings | None = None
    clock: Clock = field(default_factory=Clock)
    new_http: Callable[[], Http] = Http
    seconds: float = math.inf  # the entry point's own limit on time
    progress: Progress = lambda _source, _share: None
    on_session: Callable[[Session], None] = lambda _session: None

    @contextmanager
    def session(self, max_seconds: float | None = None) -> Iterator[Session]:
        """Open the connections and the store, and start the time to the deadline."""
        seconds = self.within(max_seconds).seconds
        with Session(
            self.require_settings(), self.clock, self.new_http(), seconds=seconds
        ) as session:
            self.on_session(session)
            yield session

    def within(self, seconds: float | None) -> Self:
        """Return a runtime that has no more than so many seconds, if any are given."""
        return replace(self, seconds=min(self.seconds, seconds or math.inf))

    def with_settings(self) -> Self:
        """Return a runtime that has its settings, and so will not read the environment again."""
        return replace(self, settings=self.require_settings())

    def require_settings(self) -> Settings:
        """Return the settings given, or else the environment's. Bad ones raise LitcoachError."""
        return self.settings or Settings.from_environment(addresses())
