import time
from contextlib import ExitStack

import pytest

from litcoach._io.clock import Clock, Deadline
from litcoach._io.store.cache import FORMAT
from litcoach._io.store.gate import SEAT_SECONDS, Gate
from litcoach._io.store.sqlite import SqliteStore
from litcoach._model.errors import OutOfTime
from litcoach._model.paper import Paper
from tests.store_contract import LATER, StoreContract


class TestSqliteStore(StoreContract):
    @pytest.fixture
    def connect(self, tmp_path):
        return lambda: SqliteStore(tmp_path, Clock())


def test_sqlite_prunes_what_expired_and_then_the_oldest(tmp_path):
    store = SqliteStore(tmp_path, Clock(), most_bytes=250)
    for key in ("oldest", "middle", "newest"):
        store.put(key, bytes(100), LATER)
    store.put("expired", b"x", time.time() - 1)
    assert {key for key, _ in store.contents()} == {"middle", "newest"}


def test_cache_format_is_raised_when_a_papers_fields_change():
    assert (FORMAT, " ".join(Paper._fields)) == (
        1,
        "source id title authors abstract date url doi pdf_url matched_keywords also_versions "
        "links is_notice is_preprint_copy journal publication_date version categories "
        "withdrawn retracted",
    )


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
    assert [seconds_to_enter(gate(interval=3), stepped) for _ in range(3)] == [0, 3, 3]


def test_turn_after_the_deadline_is_refused_at_once_and_wastes_no_slot(gate, stepped):
    seconds_to_enter(gate(interval=3), stepped)
    before = stepped.time
    with pytest.raises(OutOfTime, match="no turn before the deadline"):
        seconds_to_enter(gate(2.5, interval=3), stepped)
    assert stepped.time == before
    assert seconds_to_enter(gate(interval=3), stepped) == 3


def test_cool_down_holds_every_worker_but_only_for_that_host(gate, stepped):
    gate().pause("a", 30)
    assert seconds_to_enter(gate(), stepped, "b") == 0
    assert seconds_to_enter(gate(), stepped, "a") == 30


def test_frozen_holders_lose_their_seats(gate, stepped):
    with ExitStack() as frozen:
        for _ in range(2):
            frozen.enter_context(gate(seats=2).turn("a"))
        assert SEAT_SECONDS <= seconds_to_enter(gate(seats=2), stepped) < SEAT_SECONDS + 1


@pytest.mark.parametrize(
    "damage",
    ["", "[1]", '{"seats": 3}', '{"booked": "x"}', '{"started": 9e99, "seats": {"x": 9e99}}'],
)
def test_damaged_state_blocks_nobody(gate, stepped, damage):
    gate.store.swap("gate", None, damage, LATER)
    assert seconds_to_enter(gate(seats=1, interval=3), stepped) == 0
