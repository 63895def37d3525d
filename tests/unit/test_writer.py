"""Which writes the background writer makes, as its time runs out."""

from threading import Event

import pytest

from litcoach._io.clock import Clock
from litcoach._io.store.writer import BackgroundWriter, Write

END = 10
MIB = 2**20


class SlowStore(Clock):
    """A store, and a clock on which only its writes take time."""

    def __init__(self):
        self.time = 0
        self.seconds_a_write = 0
        self.keys = []

    def monotonic(self):
        return self.time

    def put(self, blobs, _expires):
        self.keys += blobs
        self.time += self.seconds_a_write


@pytest.fixture
def store():
    return SlowStore()


@pytest.fixture
def write(store):
    """Gives the writer one write, and waits until it has been made or left out."""
    writer = BackgroundWriter(store, store, END)

    def write(key, encode=bytes):
        is_over = Event()
        writer.add(Write(key, encode, 0, is_over.set))
        assert is_over.wait(30)

    return write


@pytest.mark.parametrize(
    ("seconds_a_write", "seconds_left", "size", "is_made"),
    [
        (0.05, 0.5, 100, True),
        (0.05, 0.5, 20 * MIB, False),
        (0.05, 5, 20 * MIB, True),
        (1, 0.5, 100, False),
        (0, 0, 100, False),
    ],
)
def test_write_is_started_only_if_it_can_end_in_time(
    store, write, seconds_a_write, seconds_left, size, is_made
):
    store.seconds_a_write = seconds_a_write
    write("earlier")
    store.time = END - seconds_left
    write("last", lambda: bytes(size))
    assert ("last" in store.keys) == is_made


def test_write_that_crashes_stops_no_other(store, write):
    for _ in range(20):
        write("broken", lambda: 1 / 0)
    write("sound")
    assert store.keys == ["sound"]
