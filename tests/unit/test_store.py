import json
import sqlite3
import sys
import time
from contextlib import ExitStack
from itertools import chain, pairwise, repeat

import pytest

from litcoach._io.clock import Clock, Deadline
from litcoach._io.store.cache import DAY, HOUR, Cache, CacheEntry
from litcoach._io.store.failsafe import RETRY_SECONDS, FailsafeStore
from litcoach._io.store.gate import SEAT_SECONDS, Gate, StoreLatency
from litcoach._io.store.sqlite import SqliteStore
from litcoach._model.errors import OutOfTime
from tests.store_contract import LATER, PromptWriter, StoreContract


class TestSqliteStore(StoreContract):
    @pytest.fixture
    def connect(self, tmp_path):
        return lambda: SqliteStore(tmp_path, Clock())


def test_sqlite_prunes_what_expired_and_then_the_oldest(tmp_path):
    store = SqliteStore(tmp_path, Clock(), max_bytes=250)
    for key in ("oldest", "middle", "newest"):
        store.put({key: bytes(100)}, LATER)
    store.put({"expired": bytes(20)}, time.time() - 1)
    assert {key for key, _ in store.contents()} == {"middle", "newest"}


class SteppedClock(Clock):
    """Time passes only when it is slept through."""

    time = 1_800_000_000.0

    def now(self):
        return self.time

    monotonic = now

    def wait(self, event, seconds):
        if seconds == 2:  # a holder's renewal never comes, as if it were frozen
            return event.wait()
        self.time += seconds
        return False


@pytest.fixture
def stepped():
    return SteppedClock()


@pytest.fixture
def gate(stepped):
    store = SqliteStore(None, stepped)

    def make(seconds=600, **rules):
        return Gate(store, Deadline(stepped, seconds), "gate", **{"seats": None} | rules)

    make.store = store
    return make


def seconds_to_enter(gate, clock, host="a"):
    before = clock.time
    with gate.turn(host):
        return clock.time - before


def test_turns_are_spaced(gate, stepped):
    waits = [seconds_to_enter(gate(interval=3), stepped) for _ in range(3)]
    assert waits == pytest.approx([0, 3.15, 3.15])


def test_burst_is_let_in_at_once_and_the_rest_spaced(gate, stepped):
    waits = [seconds_to_enter(gate(interval=1, burst=3), stepped) for _ in range(5)]
    assert waits == pytest.approx([0, 0, 0, 1.05, 1])


def test_worker_that_stalled_after_its_turn_takes_another(gate, stepped):
    with gate(interval=3).turn("a") as confirm:
        stepped.time += 3
        assert seconds_to_enter(gate(interval=3), stepped) == 0
        sent_by_the_other = stepped.time
        confirm()
        assert stepped.time - sent_by_the_other >= 3


@pytest.fixture
def slow_down(gate, stepped, monkeypatch):
    """Makes the store's reads or swaps take these seconds in turn, and the last from then on."""

    def slow_down(method, *seconds):
        call = getattr(gate.store, method)
        delays = chain(seconds, repeat(seconds[-1]))

        def slow_call(*arguments):
            stepped.time += next(delays)
            return call(*arguments)

        monkeypatch.setattr(gate.store, method, slow_call)

    return slow_down


def send(gate, clock):
    """Return the time at which a request would leave."""
    with gate.turn("a") as confirm:
        confirm()
        return clock.time


STORE_SECONDS = [(0.045, 0.045), (0.005, 0.12), (0.1, 0.1)]  # for a read, and for a swap


@pytest.mark.parametrize(("read", "swap"), STORE_SECONDS)
def test_slow_store_is_not_taken_for_a_stall(gate, stepped, slow_down, read, swap):
    slow_down("read", read)
    slow_down("swap", swap)
    started = stepped.time
    send(gate(seats=1, interval=3), stepped)
    assert send(gate(seats=1, interval=3), stepped) - started < 3.7


@pytest.mark.parametrize(("read", "swap"), STORE_SECONDS)
def test_slow_store_does_not_slow_the_pace(gate, stepped, slow_down, read, swap):
    slow_down("read", read)
    slow_down("swap", swap)
    latency = StoreLatency()
    times = [send(gate(interval=0.4, latency=latency), stepped) for _ in range(10)]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert gaps == pytest.approx([0.42] * 9, abs=0.001)


@pytest.mark.parametrize("earlier_requests", [0, 1, 5])
def test_stall_within_a_call_to_a_slow_store_is_caught(gate, stepped, slow_down, earlier_requests):
    slow_down("read", 0.045)
    slow_down("swap", *[0.045] * earlier_requests, 0.3, 0.045)
    latency = StoreLatency()
    for _ in range(earlier_requests):
        send(gate(interval=0.4, latency=latency), stepped)
    sent_after_the_stall = send(gate(interval=0.4, latency=latency), stepped)
    assert send(gate(interval=0.4), stepped) - sent_after_the_stall >= 0.4


def test_worker_that_stalled_waits_no_interval_if_nobody_came_between(gate, stepped):
    with gate(interval=3).turn("a") as confirm:
        stepped.time += 0.5
        resumed_at = stepped.time
        confirm()
    assert stepped.time == resumed_at


def test_workers_killed_while_they_wait_hold_nobody_up(gate, stepped, monkeypatch):
    seconds_to_enter(gate(interval=3), stepped)
    with monkeypatch.context() as patch:
        patch.setattr(stepped, "wait", lambda *_: sys.exit())
        for _ in range(17):
            with pytest.raises(SystemExit):
                seconds_to_enter(gate(interval=3), stepped)
    assert seconds_to_enter(gate(interval=3), stepped) < 3.2


def test_clock_that_steps_back_blocks_nobody(gate, stepped):
    seconds_to_enter(gate(interval=3), stepped)
    gate().pause("a", 5)
    stepped.time -= 1800
    assert seconds_to_enter(gate(interval=3), stepped) == 0


def test_shorter_cool_down_does_not_cut_a_longer_one(gate, stepped):
    gate().pause("a", 30)
    gate().pause("a", 1)
    assert seconds_to_enter(gate(), stepped) == 30


def test_lost_store_is_tried_again_after_a_few_seconds(stepped, tmp_path):
    (folder := tmp_path / "cache").write_text("in the way")
    store = FailsafeStore(SqliteStore(folder, stepped), stepped)
    assert store.swap("a", None, "1", LATER)
    assert store.was_lost
    folder.unlink()
    store.swap("b", None, "1", LATER)
    stepped.time += RETRY_SECONDS
    store.swap("c", None, "1", LATER)
    assert [SqliteStore(folder, stepped).read(key) for key in "abc"] == [None, None, "1"]


def test_turn_after_the_deadline_is_refused_at_once_and_wastes_no_slot(gate, stepped):
    seconds_to_enter(gate(interval=3), stepped)
    before = stepped.time
    with pytest.raises(OutOfTime, match="no turn before the deadline"):
        seconds_to_enter(gate(2.5, interval=3), stepped)
    assert stepped.time == before
    assert seconds_to_enter(gate(interval=3), stepped) < 3.2


def test_cool_down_holds_every_worker_but_only_for_that_host(gate, stepped):
    gate().pause("a", 30)
    assert seconds_to_enter(gate(), stepped, "b") == 0
    assert seconds_to_enter(gate(), stepped, "a") == 30


def test_frozen_holders_lose_their_seats(gate, stepped):
    with ExitStack() as frozen:
        for _ in range(2):
            frozen.enter_context(gate(seats=2).turn("a"))
        assert SEAT_SECONDS <= seconds_to_enter(gate(seats=2), stepped) < SEAT_SECONDS + 1


@pytest.fixture
def hold_lease(gate, stepped, monkeypatch):
    """Has another worker hold the gate for some seconds, and gives the times of the polls."""

    def hold(seconds):
        released_at = stepped.time + seconds
        polls = []

        def read(_key):
            polls.append(stepped.time)
            seats = {"other": stepped.time + SEAT_SECONDS} if stepped.time < released_at else {}
            return json.dumps({"seats": seats})

        monkeypatch.setattr(gate.store, "read", read)
        return polls

    return hold


def test_long_wait_for_a_lease_costs_few_polls(gate, hold_lease):
    polls = hold_lease(30)
    gate(seats=1).wait_until_empty()
    assert len(polls) < 35


def test_lease_that_ends_just_before_the_deadline_is_not_slept_through(gate, stepped, hold_lease):
    started = stepped.time
    hold_lease(29.8)
    gate(30, seats=1).wait_until_empty()
    assert stepped.time - started < 30


@pytest.mark.parametrize(
    "damage",
    ["", "[1]", '{"seats": 3}', '{"written": "x"}', '{"last_turn": 9e99, "seats": {"x": 9e99}}'],
)
def test_damaged_state_blocks_nobody(gate, stepped, damage):
    gate.store.swap("gate", None, damage, LATER)
    assert seconds_to_enter(gate(seats=1, interval=3), stepped) == 0


def test_closed_store_is_not_opened_again(tmp_path):
    (store := SqliteStore(tmp_path / "cache", Clock())).close()
    with pytest.raises(sqlite3.ProgrammingError):
        store.read("key")
    assert not (tmp_path / "cache").exists()


@pytest.fixture
def cache(gate, stepped):
    return Cache(gate.store, PromptWriter(gate.store), Deadline(stepped, 600), str, kept_stale=DAY)


def test_entry_from_the_future_is_not_fresh(cache, stepped):
    cache.write({"key": CacheEntry("value", stepped.time + 2 * HOUR, HOUR)})
    assert cache.fresh(["key"]) == {}


def test_entry_written_just_before_the_lease_is_taken_is_not_fetched_again(
    cache, gate, stepped, monkeypatch
):
    swap = gate.store.swap

    def write_and_swap(*arguments):
        cache.write({"key": CacheEntry("theirs", stepped.time, HOUR)})
        return swap(*arguments)

    monkeypatch.setattr(gate.store, "swap", write_and_swap)
    assert cache.through("key", lambda: CacheEntry("ours", stepped.time, HOUR)).value == "theirs"


def test_waiter_does_not_inherit_a_failure_from_before_it_came(cache, gate, stepped):
    cache.write({"failed/key": CacheEntry("an old outage", stepped.time - 30, 60)})
    with Gate(gate.store, Deadline(stepped, 600), "lease/key", seats=1).turn(""):
        assert cache.through("key", lambda: CacheEntry("new", stepped.time, HOUR)).value == "new"


def test_stale_entry_outlives_pruning(stepped):
    store = SqliteStore(None, stepped, max_bytes=400)  # so small that every write prunes
    cache = Cache(store, PromptWriter(store), Deadline(stepped, 600), str, kept_stale=DAY)
    cache.write({"old": CacheEntry("value", stepped.time, HOUR)})
    stepped.time += 2 * HOUR
    cache.write({"new": CacheEntry("value", stepped.time, HOUR)})
    assert cache.fresh(["old"]) == {}
    assert cache.read("old").value == "value"


def test_a_lone_worker_waits_for_one_interval(gate):
    alone = gate(interval=3)
    for _ in range(5):
        with alone.turn("host"):
            pass
    assert alone.seconds_waited == pytest.approx(3)


def test_waiter_notices_that_another_worker_took_its_turn(gate, stepped, monkeypatch):
    waiter, rival = gate(interval=3), gate(interval=3)
    with rival.turn("host"):
        pass

    def rival_comes_first(_event, seconds):
        monkeypatch.undo()
        stepped.time += seconds
        with rival.turn("host"):
            return False

    monkeypatch.setattr(stepped, "wait", rival_comes_first)
    with waiter.turn("host"):
        assert waiter.seconds_waited > 6
