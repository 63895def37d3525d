"""The queue in which one session's requests to a service wait for the gate."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Condition


class RequestQueue:
    """Lets requests go to the gate one at a time, in the order in which they came.

    The gate lets its waiters in by chance, and each of them polls the store. At most
    `max_in_flight` requests are past the queue at once.
    """

    def __init__(self, max_in_flight: float) -> None:
        self.has_sent = False
        self._max_in_flight = max_in_flight
        self._in_flight = 0
        self._waiting: deque[object] = deque()
        self._changed = Condition()

    @contextmanager
    def front(self) -> Iterator[Callable[[], None]]:
        """Wait to be at the front of the queue, and count as in flight until the block ends.

        Call the yielded function once the request has its turn, to let the next one move up.
        The wait needs no time-out, since every request that is ahead ends by the deadline.
        """
        ticket = object()

        def may_go() -> bool:
            return self._waiting[0] is ticket and self._in_flight < self._max_in_flight

        def let_next_move_up() -> None:
            with self._changed:
                if ticket in self._waiting:
                    self._waiting.remove(ticket)
                self._changed.notify_all()

        with self._changed:
            self._waiting.append(ticket)
            self._changed.wait_for(may_go)
            self._in_flight += 1
        try:
            yield let_next_move_up
        finally:
            with self._changed:
                self._in_flight -= 1
            let_next_move_up()
