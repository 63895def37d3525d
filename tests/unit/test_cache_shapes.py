"""An entry is read only as the very type that wrote it."""

import json
from typing import NamedTuple

import pytest

from litcoach._io.clock import Clock, Deadline
from litcoach._io.store.cache import HOUR, Cache, CacheEntry
from litcoach._io.store.shapes import from_json
from litcoach._io.store.sqlite import SqliteStore
from tests.store_contract import PromptWriter

FIELDS = [("id", str), ("title", str)]


def page_type(fields):
    row = NamedTuple("Row", fields)

    class Page(NamedTuple):
        total: int
        rows: list[row]

    return Page


@pytest.mark.parametrize(
    ("fields", "is_hit"),
    [
        (FIELDS, True),
        (FIELDS[::-1], False),
        ([("id", str), ("abstract", str)], False),
        ([("id", str), ("title", list[str])], False),
        ([("id", str), ("kind", str), ("title", str)], False),
    ],
    ids=["unchanged", "reordered", "renamed", "retyped", "inserted"],
)
def test_change_to_a_nested_type_is_a_miss(fields, is_hit):
    store, clock = SqliteStore(None, Clock()), Clock()
    old = Cache(store, PromptWriter(store), Deadline(clock, 60), page_type(FIELDS))
    old.write({"key": CacheEntry((1, [("1", "Newts")]), clock.now(), HOUR)})
    new = Cache(store, PromptWriter(store), Deadline(clock, 60), page_type(fields))
    assert (new.read("key") is not None) == is_hit


def test_nested_tuples_come_back_with_their_names():
    page = from_json(page_type(FIELDS), json.loads('[1, [["1", "Newts"]]]'))
    assert page.rows[0].title == "Newts"


def test_type_that_cannot_be_rebuilt_is_refused():
    with pytest.raises(NotImplementedError):
        from_json(dict[str, page_type(FIELDS)], {})
