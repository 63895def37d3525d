"""How long the store's calls on variables take, so that a gate can allow for them."""

from collections import deque

_CALLS_REMEMBERED = 8


class StoreLatency:
    """The seconds that the latest reads and swaps took. Threads may share it.

    A call also takes long when its thread is kept off the cores. So the store's own share is
    taken to be that of the quickest call.
    """

    def __init__(self) -> None:
        self.reads: deque[float] = deque(maxlen=_CALLS_REMEMBERED)
        self.swaps: deque[float] = deque(maxlen=_CALLS_REMEMBERED)

    @property
    def of_read(self) -> float:
        """The seconds that the store needs for a read."""
        return min(self.reads.copy(), default=0)

    @property
    def of_swap(self) -> float:
        """The seconds that the store needs for a swap."""
        swaps = self.swaps.copy()
        if len(swaps) < 2:  # A lone swap may be the very one that stalled.
            return min([self.of_read, *swaps])
        return min(swaps)
