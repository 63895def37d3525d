"""The store interface. Times are Unix seconds, and an expired item may linger until pruned."""

from collections.abc import Mapping, Sequence
from typing import Protocol

# A variable with a random value. Clearing the blobs unsets it, which tells running processes.
CONTENTS_ID = "contents-id"


class Store(Protocol):
    """Blobs for the cache, and small variables for the gates."""

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Return the blobs that are there, by key."""

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        """Write each blob whole, replacing any other."""

    def read(self, key: str) -> str | None:
        """Return the latest value of a variable, or None if it is not set."""

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        """Set a variable if it still holds `old`, and return whether it was set.

        This is atomic across all workers. An `old` of None means that it must not be set yet.
        """

    def close(self) -> None:
        """Let go of files and sockets."""
