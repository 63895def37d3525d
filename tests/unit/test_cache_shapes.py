"""An entry is read only as the very type that wrote it."""

import json
import zlib
from typing import NamedTuple

import pytest

from litcoach._io.clock import Clock, Deadline
from litcoach._io.store.cache import HOUR, Cache, CacheEntry
from litcoach._io.store.shapes import from_json
from litcoach._io.store.sqlite import SqliteStore
from litcoach._query.matching.blocks import Blocks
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


class Row(NamedTuple):
    title: str


class LongPage(NamedTuple):
    rows: Blocks[Row]


def stored_and_read(rows):
    store, clock = SqliteStore(None, Clock()), Clock()
    cache = Cache(store, PromptWriter(store), Deadline(clock, 60), LongPage)
    cache.write({"key": CacheEntry(LongPage(Blocks(rows, block_size=8)), clock.now(), HOUR)})
    return cache.read("key").value.rows


@pytest.mark.parametrize("count", [0, 1, 8, 9, 100])
def test_blocks_come_back_whole(count):
    rows = [Row(f"Newt {number} α \ud800") for number in range(count)]
    read = stored_and_read(rows)
    assert [read[position].title for position in range(len(read))] == [row.title for row in rows]


def test_only_the_blocks_that_are_read_are_opened(monkeypatch):
    read = stored_and_read([Row(str(number)) for number in range(100)])
    opened = []
    decompress = zlib.decompress
    monkeypatch.setattr(zlib, "decompress", lambda block: opened.append(block) or decompress(block))
    assert [read[position].title for position in (50, 51, 99)] == ["50", "51", "99"]
    assert len(opened) == 2
