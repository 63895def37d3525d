"""A gate that all workers pass through: a rate limit, an in-flight limit, cool-downs or a lease.

Nothing is booked ahead, so a worker that dies while it waits holds nobody up.
"""

import json
import random
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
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
_STATE_SECONDS = 7200
_CLOCK_SKEW_SECONDS = 1.0
_STALL_SECONDS, _MAX_STALLS = 0.08, 3
_COURTESY = 0.05  # of the interval


@dataclass
class _GateState:
    """What the workers share of one gate."""

    seats: dict[str, float] = field(default_factory=dict)  # holder: when its seat expires
    paused: dict[str, float] = field(default_factory=dict)  # host: when its cool-down ends
    last_turn: float = 0.0
    written: float = 0.0

    @classmethod
    def load(cls, text: str | None, now: float) -> "_GateState":
        """Damage, or a state from before the clock was set back, must not block anyone."""
        try:
            state = cls(**json.loads(text or "{}"))
            if max(state.written, state.last_turn) > now + _CLOCK_SKEW_SECONDS:
                return cls()
            state.seats = {k: t for k, t in state.seats.items() if 0 < t - now < 2 * SEAT_SECONDS}
            state.paused = {k: t for k, t in state.paused.items() if 0 < t - now < _STATE_SECONDS}
            return state
        except (AttributeError, TypeError, ValueError):
            return cls()


class Gate:
    """Lets in at most `seats` workers at a time, and one every `interval` seconds.

    After a quiet spell, `burst` of them may come in at once.
    """

    def __init__(
        self,
        store: Store,
        deadline: Deadline,
        key: str,
        *,
        seats: int | None,
        interval: float = 0,
        burst: int = 1,
    ) -> None:
        self._store, self._deadline, self._key = store, deadline, key
        self._seats, self._interval, self._burst = seats, interval, burst
        self._clock = deadline.clock

    @contextmanager
    def turn(self, host: str) -> Iterator[Callable[[], None]]:
        """Wait for a turn to ask `host`. Raises OutOfTime at once if it would come too late.

        Call what it gives just before sending. On busy cores a worker can stall after taking its
        turn, and would then send right beside the next worker. The call takes a new turn if so.
        """
        holder = secrets.token_hex(6)
        taken_at = self._take_turn(host, holder)

        def confirm() -> None:
            nonlocal taken_at
            for _ in range(_MAX_STALLS if self._interval and self._burst == 1 else 0):
                if self._clock.now() - taken_at > _STALL_SECONDS:
                    taken_at = self._take_turn(host, holder)

        with self._seated(holder):
            yield confirm

    @contextmanager
    def seat_if_free(self) -> Iterator[bool]:
        holder = secrets.token_hex(6)
        if self._update(partial(self._enter, "", holder)) is not None:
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
        def extend(state: _GateState, now: float) -> None:
            state.paused[host] = max(state.paused.get(host, 0), now + seconds)

        self._update(extend)

    def _take_turn(self, host: str, holder: str) -> float:
        """Gives the time at which the turn was taken."""
        self._deadline.check()
        asked_at, polls = self._clock.now(), _polls()
        while True:
            tried_at = self._clock.now()
            if (wait := self._update(partial(self._enter, host, holder))) is None:
                return tried_at
            # Those who came later wake a little later, which keeps the queue roughly fair.
            waited = max(tried_at - asked_at, 0)
            courtesy = _COURTESY * self._interval / (1 + waited)
            self._deadline.sleep(wait + courtesy if wait else next(polls))

    def _enter(self, host: str, holder: str, state: _GateState, now: float) -> float | None:
        """None once in. Otherwise how long to wait, or 0 if that depends on another worker."""
        wait = state.paused.get(host, 0) - now
        if self._interval:
            wait = max(wait, state.last_turn + self._interval - now)
        if wait > 0:
            if wait + _REPLY_SECONDS > self._deadline.remaining:
                raise OutOfTime(
                    f"the rate limit gives no turn before the deadline (next in {wait:.0f} s)"
                )
            return wait
        if self._seats is not None:
            if len(state.seats.keys() - {holder}) >= self._seats:
                return 0
            state.seats[holder] = now + SEAT_SECONDS
        if self._interval:
            unused = (self._burst - 1) * self._interval
            state.last_turn = max(state.last_turn + self._interval, now - unused)
        return None

    @contextmanager
    def _seated(self, holder: str) -> Iterator[None]:
        if self._seats is None:
            yield
            return

        def renew(state: _GateState, now: float) -> None:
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

    def _update(self, change: Callable[[_GateState, float], T]) -> T:
        """Apply a change to the shared state, again if another worker got in first."""
        while True:
            text = self._store.read(self._key)
            now = self._clock.now()
            state = _GateState.load(text, now)
            before = asdict(state)
            result = change(state, now)
            if (after := asdict(state)) == before:
                return result
            changed = json.dumps(after | {"written": now})
            if self._store.swap(self._key, text, changed, now + _STATE_SECONDS):
                return result


def _polls() -> Iterator[float]:
    seconds = _FIRST_POLL_SECONDS
    while True:
        yield seconds * random.uniform(0.7, 1.3)
        seconds = min(seconds * 1.5, _LONGEST_POLL_SECONDS)
