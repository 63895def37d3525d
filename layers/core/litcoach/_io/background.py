"""A call on a thread that can be walked away from, unlike an executor's."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Event, Thread
from typing import Generic, TypeVar

from litcoach._io.clock import wait_interruptibly

T = TypeVar("T", covariant=True)


class Background(Generic[T]):
    """A call that runs on a thread of its own. It starts at once, and sets `done` when it ends."""

    def __init__(self, call: Callable[[], T]) -> None:
        self.done = Event()
        self._outcome: Future[T] = Future()
        Thread(target=self._run, args=(call,), daemon=True).start()

    def _run(self, call: Callable[[], T]) -> None:
        try:
            self._outcome.set_result(call())
        except BaseException as error:
            self._outcome.set_exception(error)
        self.done.set()

    def result(self) -> T:
        """Wait for the call to end, and return what it returned or raise what it raised."""
        wait_interruptibly(self.done)
        return self._outcome.result()
