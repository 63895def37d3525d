"""A list that is stored in small compressed blocks, of which a reader opens only those it needs."""

import json
import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Blocks(Generic[T]):
    """Some items, by their positions. Read from the cache, a block is decoded on its first use."""

    def __init__(self, items: Sequence[T], *, block_size: int) -> None:
        self._count = len(items)
        self._size = block_size
        self._opened = {
            start // block_size: items[start : start + block_size]
            for start in range(0, len(items), block_size)
        }
        self._stored: Sequence[memoryview] = ()
        self._build: Callable[[Any], T] | None = None

    @classmethod
    def stored(cls, parts: Sequence[Any], build: Callable[[Any], T] | None) -> "Blocks[T]":
        """Return the list whose `parts` were stored. `build` makes an item of its parsed JSON."""
        count, block_size, *stored = parts
        blocks = cls((), block_size=block_size)
        blocks._count = count
        blocks._stored = stored
        blocks._build = build
        return blocks

    def parts(self) -> list[int | bytes]:
        """Return what is to be stored: the count of the items, a block's size, and each block."""
        blocks = map(self._block, range(math.ceil(self._count / self._size)))
        return [self._count, self._size, *map(_compressed, blocks)]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, position: int) -> T:
        number, place = divmod(position, self._size)
        return self._block(number)[place]

    def _block(self, number: int) -> Sequence[T]:
        if number not in self._opened:
            items = json.loads(zlib.decompress(self._stored[number]))
            self._opened[number] = list(map(self._build, items)) if self._build else items
        return self._opened[number]


def _compressed(block: Sequence[object]) -> bytes:
    text = json.dumps(block, separators=(",", ":"), ensure_ascii=False)
    return zlib.compress(text.encode(errors="surrogatepass"), 1)
