"""Calls on other threads: one that can be walked away from, and many side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event, Thread
from typing import Generic, TypeVar

from litcoach._io.clock import wait_interruptibly

T = TypeVar("T", covariant=True)

Item = TypeVar("Item")
Result = TypeVar("Result")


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


def side_by_side(
    call: Callable[[Item], Result], items: Iterable[Item], at_once: int
) -> Iterator[Result]:
    """Call a function for each item, on `at_once` threads, and yield the results as they come.

    The calls start in order. They run only a little ahead of the caller, which bounds the memory.
    """
    waiting = deque(items)
    started: set[Future[Result]] = set()
    with ThreadPoolExecutor(at_once) as pool:
        while waiting or started:
            while waiting and len(started) < 2 * at_once:
                started.add(pool.submit(call, waiting.popleft()))
            finished, started = wait(started, return_when=FIRST_COMPLETED)
            for future in finished:
                yield future.result()
