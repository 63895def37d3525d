"""A list that is stored in small compressed blocks, of which a reader opens only those it needs."""

import json
import zlib
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_ITEMS_A_BLOCK = 8


class Blocks(Generic[T]):
    """Some items, by their positions. Read from the cache, each is decoded on its first use."""

    def __init__(self, items: Sequence[T]) -> None:
        self._count = len(items)
        self._opened = dict(enumerate(_in_blocks(items)))
        self._stored: Sequence[memoryview] = ()
        self._build: Callable[[Any], T] = lambda item: item

    @classmethod
    def stored(cls, parts: Sequence[Any], build: Callable[[Any], T]) -> "Blocks[T]":
        """Return the list whose `parts` were stored. `build` makes an item of its parsed JSON."""
        blocks = cls(())
        blocks._count, *blocks._stored = parts
        blocks._build = build
        return blocks

    def parts(self) -> list[int | bytes]:
        """Return what is to be stored: the count of the items, and then each block."""
        blocks = _in_blocks([self[position] for position in range(self._count)])
        return [self._count, *(zlib.compress(json.dumps(block).encode(), 1) for block in blocks)]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, position: int) -> T:
        number, place = divmod(position, _ITEMS_A_BLOCK)
        if number not in self._opened:
            items = json.loads(zlib.decompress(self._stored[number]))
            self._opened[number] = [self._build(item) for item in items]
        return self._opened[number][place]


def _in_blocks(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + _ITEMS_A_BLOCK] for start in range(0, len(items), _ITEMS_A_BLOCK)]
