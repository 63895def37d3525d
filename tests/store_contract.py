"""What every store must do. A back end's tests subclass this, and provide `connect`."""

import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

LATER = time.time() + 86_400


class PromptWriter:
    """Takes the place of a cache's background writer, and makes each write at once."""

    def __init__(self, store):
        self.store = store

    def add(self, write):
        self.store.put({write.key: write.encode()}, write.expires)
        write.afterwards()


class StoreContract:
    @pytest.fixture
    def key(self):
        return f"v1/test/{uuid4().hex}"

    def test_unknown_keys_are_none(self, connect, key):
        assert connect().get([key]) == {}
        assert connect().read(key) is None

    def test_another_worker_gets_the_latest_blob_intact(self, connect, key):
        blob = bytes(range(256)) * 8000
        connect().put({key: b"older", f"{key}2": b"other"}, LATER)
        connect().put({key: blob}, LATER)
        assert connect().get([key, f"{key}2", "absent"]) == {key: blob, f"{key}2": b"other"}

    def test_blobs_and_variables_do_not_collide(self, connect, key):
        store = connect()
        store.put({key: b"blob"}, LATER)
        assert store.swap(key, None, "variable", LATER)
        assert store.get([key])[key] == b"blob"
        assert store.read(key) == "variable"

    def test_swap_needs_the_current_value(self, connect, key):
        store = connect()
        assert not store.swap(key, "absent", "x", LATER)
        assert store.swap(key, None, "é1", LATER)
        assert not store.swap(key, None, "x", LATER)
        assert not store.swap(key, "other", "x", LATER)
        assert store.swap(key, "é1", "2", LATER)
        assert connect().read(key) == "2"

    def test_racing_workers_lose_no_update(self, connect, key):
        def add_five(store):
            for _ in range(5):
                while not store.swap(key, old := store.read(key), str(int(old or 0) + 1), LATER):
                    pass

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(add_five, [connect() for _ in range(8)]))
        assert connect().read(key) == "40"
