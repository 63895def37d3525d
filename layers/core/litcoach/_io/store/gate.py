"""A gate that all workers pass through: a rate limit, an in-flight limit, cool-downs or a lease.

Nothing is booked ahead, so a worker that dies while it waits holds nobody up.
"""

import json
import math
import random
import secrets
from collections import deque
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
# These are the first and the longest wait between two looks at the store.
_SEAT_POLL_SECONDS = (0.03, 0.3)  # A free seat is wasted until someone sees it.
_LEASE_POLL_SECONDS = (2.0, 6.0)  # Every other worker waits for a lease, and a download takes long.
_POLL_GROWTH = 2
_REPLY_SECONDS = 0.5  # A turn is no use without time for the reply.
_STATE_LIFETIME_SECONDS = 7200
_CLOCK_SKEW_SECONDS = 1.0
_STALL_SECONDS = 0.08  # A turn that has gone unused for longer is taken again.
_MAX_STALLS = 3
_COURTESY_SHARE = 0.05  # This share of the interval is the most that a newcomer holds back.

_CALLS_REMEMBERED = 8


@dataclass
class _GateState:
    """What the workers share of one gate."""

    seats: dict[str, float] = field(default_factory=dict)  # holder: when its seat expires
    paused: dict[str, float] = field(default_factory=dict)  # host: when its cool-down ends
    last_turn: float = 0.0  # when the interval before the next turn began
    written: float = 0.0  # when this state was stored

    @classmethod
    def load(cls, text: str | None, now: float) -> "_GateState":
        """Parse a stored state, leaving out the seats and cool-downs that have expired.

        Damage, or a state from before the clock was set back, must not block anyone. Either
        gives an empty state.
        """
        try:
            state = cls(**json.loads(text or "{}"))
            if max(state.written, state.last_turn) > now + _CLOCK_SKEW_SECONDS:
                return cls()
            state.seats = _unexpired(state.seats, now, max_seconds=2 * SEAT_SECONDS)
            state.paused = _unexpired(state.paused, now, max_seconds=_STATE_LIFETIME_SECONDS)
            return state
        except (AttributeError, TypeError, ValueError):
            return cls()


@dataclass
class _Visitor:
    """One worker's visit to a gate."""

    host: str = ""
    name: str = field(default_factory=lambda: secrets.token_hex(6))  # under which it holds a seat
    turn_at: float = -math.inf  # when it took its turn


class StoreLatency:
    """The seconds that the latest reads and swaps took. Threads may share it.

    A call also takes long when its thread is kept off the cores. So the store's own share is
    taken to be that of the quickest call.
    """

    def __init__(self) -> None:
        self.reads: deque[float] = deque(maxlen=_CALLS_REMEMBERED)
        self.swaps: deque[float] = deque(maxlen=_CALLS_REMEMBERED)

    @property
    def of_read(self) -> float:
        """The seconds that the store needs for a read."""
        return min(self.reads.copy(), default=0)

    @property
    def of_swap(self) -> float:
        """The seconds that the store needs for a swap."""
        swaps = self.swaps.copy()
        if len(swaps) < 2:  # A lone swap may be the very one that stalled.
            return min([self.of_read, *swaps])
        return min(swaps)


class Gate:
    """A limit on workers: at most `seats` at a time, and one every `interval` seconds.

    A *turn* is leave to send one request. A *seat* is held for as long as that request is in
    flight. After a quiet spell, `burst` workers may come in at once. Gates with the same `key`
    share one state in the store, across threads, processes and machines. Gates that are given the
    same `latency` learn together how long that store's calls take.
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
        latency: StoreLatency | None = None,
    ) -> None:
        self._store = store
        self._deadline = deadline
        self._clock = deadline.clock
        self._key = key
        self._seats = seats
        self._interval = interval
        self._burst = burst
        self._latency = latency or StoreLatency()
        self.seconds_waited = 0.0  # for the rate, not counting what the store took

    @contextmanager
    def turn(self, host: str) -> Iterator[Callable[[], None]]:
        """Wait for a turn to ask `host`, and hold a seat until the block ends.

        Raise OutOfTime at once if the turn would come too late.

        Call the yielded function just before sending. On busy cores a worker can stall after
        taking its turn, and would then send right beside the next worker. The function takes a
        new turn if so.
        """
        visitor = _Visitor(host)
        self._take_turn(visitor)

        def confirm() -> None:
            is_evenly_spaced = self._interval and self._burst == 1
            if not is_evenly_spaced:
                return
            for _ in range(_MAX_STALLS):
                if self._has_stalled(visitor):
                    self._take_turn(visitor)

        with self._hold_seat(visitor.name):
            yield confirm

    @contextmanager
    def seat_if_free(self) -> Iterator[bool]:
        """Hold a seat until the block ends if one is free at once, and yield whether it was."""
        visitor = _Visitor()
        wait = self._try_to_enter(visitor)
        if wait is None:
            with self._hold_seat(visitor.name):
                yield True
        else:
            yield False

    def wait_until_empty(self) -> None:
        """Wait until nobody holds a seat. Raise OutOfTime if the deadline comes first."""
        for delay in _poll_delays(*_LEASE_POLL_SECONDS):
            # Sleeping through the last seconds would miss an entry that came in time.
            max_delay = max(self._deadline.remaining / 4, min(_SEAT_POLL_SECONDS))
            self._deadline.sleep(min(delay, max_delay))
            seats = self._update(lambda state, _now: state.seats)
            if not seats:
                return

    def pause(self, host: str, seconds: float) -> None:
        """Keep every worker from asking `host` for `seconds`, unless a longer pause is on."""

        def extend(state: _GateState, now: float) -> None:
            state.paused[host] = max(state.paused.get(host, 0), now + seconds)

        self._update(extend)

    def _has_stalled(self, visitor: _Visitor) -> bool:
        """Return whether a turn has gone unused for too long.

        The time that it takes to store a turn does not count, since it delays every worker alike.
        """
        unused_seconds = self._clock.now() - visitor.turn_at - self._latency.of_swap
        return unused_seconds > _STALL_SECONDS

    def _take_turn(self, visitor: _Visitor) -> None:
        """Try to enter until it works."""
        self._deadline.check()
        asked_at = self._clock.now()
        poll_delays = _poll_delays(*_SEAT_POLL_SECONDS)
        while True:
            tried_at = self._clock.now()
            wait = self._try_to_enter(visitor)
            if wait is None:
                return
            if wait == 0:
                self._deadline.sleep(next(poll_delays))
            else:
                # Those who came later wake a little later, which keeps the queue roughly fair.
                waited = max(tried_at - asked_at, 0)
                self.seconds_waited = waited + wait
                courtesy = _COURTESY_SHARE * self._interval / (1 + waited)
                # Waking early lets the next read end, not begin, when the turn is due.
                self._deadline.sleep(max(wait + courtesy - self._latency.of_read, 0))

    def _try_to_enter(self, visitor: _Visitor) -> float | None:
        """Take a turn and a seat if both are to be had, and then return None.

        Otherwise return how many seconds to wait, or 0 if that depends on another worker.
        """
        wait, tried_at = self._update(lambda state, now: (self._enter(visitor, state, now), now))
        if wait is None:
            visitor.turn_at = tried_at
        return wait

    def _enter(self, visitor: _Visitor, state: _GateState, now: float) -> float | None:
        """Do the work of `_try_to_enter` on one copy of the state."""
        if state.last_turn == visitor.turn_at:
            # It stalled, and nobody has had a turn since. So it gives the unused one back.
            state.last_turn -= self._interval
        wait = state.paused.get(visitor.host, 0) - now
        if self._interval:
            wait = max(wait, state.last_turn + self._interval - now)
        if wait > 0:
            if wait + _REPLY_SECONDS > self._deadline.remaining:
                next_turn = f"next in {math.ceil(wait)} s"
                raise OutOfTime(f"the rate limit gives no turn before the deadline ({next_turn})")
            return wait
        if self._seats is not None:
            other_holders = state.seats.keys() - {visitor.name}
            if len(other_holders) >= self._seats:
                return 0
            state.seats[visitor.name] = now + SEAT_SECONDS
        if self._interval:
            # Turns that nobody took are saved up for a burst, by dating this one back.
            max_saved_seconds = (self._burst - 1) * self._interval
            state.last_turn = max(state.last_turn + self._interval, now - max_saved_seconds)
        return None

    @contextmanager
    def _hold_seat(self, holder: str) -> Iterator[None]:
        """Keep renewing a seat that has been taken, and give it up when the block ends."""
        if self._seats is None:
            yield
            return
        has_left = Event()

        def renew(state: _GateState, now: float) -> None:
            if holder in state.seats:
                state.seats[holder] = now + SEAT_SECONDS

        def keep_seat() -> None:
            while not self._clock.wait(has_left, _RENEW_SECONDS):
                self._update(renew)

        Thread(target=keep_seat, daemon=True).start()
        try:
            yield
        finally:
            has_left.set()
            self._update(lambda state, _now: state.seats.pop(holder, None))

    def _update(self, change: Callable[[_GateState, float], T]) -> T:
        """Apply `change(state, now)` to the shared state, and return what it returns.

        It is applied afresh if another worker stored a state in the meantime.
        """
        while True:
            with self._timed(self._latency.reads):
                text = self._store.read(self._key)
            now = self._clock.now()
            state = _GateState.load(text, now)
            before = asdict(state)
            result = change(state, now)
            after = asdict(state)
            if after == before:
                return result
            new_text = json.dumps(after | {"written": now})
            expires = now + _STATE_LIFETIME_SECONDS
            with self._timed(self._latency.swaps):
                was_stored = self._store.swap(self._key, text, new_text, expires)
            if was_stored:
                return result

    @contextmanager
    def _timed(self, durations: deque[float]) -> Iterator[None]:
        """Add the seconds that the block takes to `durations`."""
        started = self._clock.monotonic()
        yield
        durations.append(self._clock.monotonic() - started)


def _unexpired(expiries: dict[str, float], now: float, max_seconds: float) -> dict[str, float]:
    """Keep the entries that expire after `now`, but not too far ahead to be believed."""
    return {name: expiry for name, expiry in expiries.items() if 0 < expiry - now < max_seconds}


def _poll_delays(seconds: float, max_seconds: float) -> Iterator[float]:
    """Yield growing delays without end, jittered so that waiters do not poll in step."""
    while True:
        yield seconds * random.uniform(0.7, 1.3)
        seconds = min(seconds * _POLL_GROWTH, max_seconds)
