"""The store interface. Times are Unix seconds, and an expired item may linger until pruned."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Store(Protocol):
    """Blobs for the cache, and small variables for the gates."""

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """The blobs that are there."""

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        """Write each blob whole, replacing any other."""

    def read(self, key: str) -> str | None:
        """The latest value of a variable, or None."""

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        """Set a variable if it still holds `old`, atomically across all workers."""

    def close(self) -> None:
        """Let go of files and sockets."""
