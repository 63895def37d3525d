"""The store interface. Times are Unix seconds, and an expired item may linger until pruned."""

from typing import Protocol


class Store(Protocol):
    def get(self, key: str) -> bytes | None:
        """A blob, or None."""

    def put(self, key: str, blob: bytes, expires: float) -> None:
        """Write a blob whole, replacing any other."""

    def read(self, key: str) -> str | None:
        """The latest value of a small shared variable, or None."""

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        """Set a variable if it still holds `old`, atomically across all workers."""
