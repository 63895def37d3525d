"""A gate that all workers pass through: a rate limit, an in-flight limit, cool-downs or a lease."""

import json
import random
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from threading import Event, Thread
from typing import TypeVar

from litcoach._io.clock import Deadline
from litcoach._io.store.base import Store
from litcoach._model.errors import OutOfTime

T = TypeVar("T")

# A holder renews its seat while it lives, so one that is killed or frozen loses it soon.
SEAT_SECONDS = 8.0
_RENEW_SECONDS = 2.0
_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.03, 0.3
_REPLY_SECONDS = 0.5  # a turn is no use without time for the reply
_HORIZON_SECONDS = 3600


@dataclass
class _State:
    seats: dict[str, float] = field(default_factory=dict)  # holder: when its seat expires
    paused: dict[str, float] = field(default_factory=dict)  # host: when its cool-down ends
    booked: float = 0.0  # the latest turn given out
    started: float = 0.0  # the latest turn taken

    @classmethod
    def load(cls, text: str | None, now: float) -> "_State":
        """Times too far ahead are damage, or a clock that was set back: they must not block."""
        try:
            state = cls(**json.loads(text or "{}"))
            return cls(
                {k: end for k, end in state.seats.items() if now < end < now + 2 * SEAT_SECONDS},
                {k: end for k, end in state.paused.items() if now < end < now + _HORIZON_SECONDS},
                state.booked if state.booked < now + _HORIZON_SECONDS else 0.0,
                state.started if state.started < now + SEAT_SECONDS else 0.0,
            )
        except (AttributeError, TypeError, ValueError):
            return cls()


class Gate:
    def __init__(
        self, store: Store, deadline: Deadline, key: str, *, seats: int | None, interval: float = 0
    ) -> None:
        self._store, self._deadline, self._key = store, deadline, key
        self._seats, self._interval = seats, interval
        self._clock = deadline.clock

    @contextmanager
    def turn(self, host: str) -> Iterator[None]:
        """Wait for a turn to ask `host`. Raises OutOfTime at once if it would come too late."""
        self._deadline.check()
        holder = secrets.token_hex(6)
        if self._interval:
            # Booking keeps the queue fair and tells how long it is. Entering enforces the limit.
            self._deadline.sleep(self._update(lambda state, now: self._book(state, now, host)))
        for poll in _polls():
            wait = self._update(lambda state, now: self._enter(state, now, host, holder))
            if wait is None:
                break
            self._deadline.sleep(wait or poll)
        with self._seated(holder):
            yield

    @contextmanager
    def seat_if_free(self) -> Iterator[bool]:
        holder = secrets.token_hex(6)
        if self._update(lambda state, now: self._enter(state, now, "", holder)) is not None:
            yield False
        else:
            with self._seated(holder):
                yield True

    def wait_until_empty(self) -> None:
        for poll in _polls():
            self._deadline.sleep(poll)
            if not self._update(lambda state, _: state.seats):
                return

    def pause(self, host: str, seconds: float) -> None:
        def extend(state: _State, now: float) -> None:
            state.paused[host] = max(state.paused.get(host, 0), now + seconds)

        self._update(extend)

    def _book(self, state: _State, now: float, host: str) -> float:
        turn = max(
            now, max(state.booked, state.started) + self._interval, state.paused.get(host, 0)
        )
        self._refuse_if_late(turn - now)
        state.booked = turn
        return turn - now

    def _enter(self, state: _State, now: float, host: str, holder: str) -> float | None:
        """None once in. Otherwise how long to wait, or 0 if that depends on another worker."""
        if holder in state.seats:  # our last write went through, though its answer was lost
            return None
        wait = max(state.started + self._interval, state.paused.get(host, 0)) - now
        if wait > 0:
            self._refuse_if_late(wait)
            return wait
        if self._seats is not None:
            if len(state.seats) >= self._seats:
                return 0
            state.seats[holder] = now + SEAT_SECONDS
        if self._interval:
            state.started = now
        return None

    def _refuse_if_late(self, wait: float) -> None:
        if wait and wait + _REPLY_SECONDS > self._deadline.remaining:
            raise OutOfTime(
                f"the rate limit gives no turn before the deadline (next in {wait:.0f} s)"
            )

    @contextmanager
    def _seated(self, holder: str) -> Iterator[None]:
        if self._seats is None:
            yield
            return

        def renew(state: _State, now: float) -> None:
            if holder in state.seats:
                state.seats[holder] = now + SEAT_SECONDS

        def keep_seat() -> None:
            while not self._clock.wait(left, _RENEW_SECONDS):
                self._update(renew)

        left = Event()
        Thread(target=keep_seat, daemon=True).start()
        try:
            yield
        finally:
            left.set()
            self._update(lambda state, _: state.seats.pop(holder, None))

    def _update(self, change: Callable[[_State, float], T]) -> T:
        """Apply a change to the shared state, again if another worker got in first."""
        while True:
            text = self._store.read(self._key)
            now = self._clock.now()
            state = _State.load(text, now)
            before = asdict(state)
            result = change(state, now)
            if (after := asdict(state)) == before:
                return result
            if self._store.swap(self._key, text, json.dumps(after), now + 2 * _HORIZON_SECONDS):
                return result


def _polls() -> Iterator[float]:
    seconds = _FIRST_POLL_SECONDS
    while True:
        yield seconds * random.uniform(0.7, 1.3)
        seconds = min(seconds * 1.5, _LONGEST_POLL_SECONDS)
