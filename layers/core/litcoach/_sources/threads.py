"""Fetching several things at once, while the caller works through those that have come."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
T = TypeVar("T")


def side_by_side(call: Callable[[Item], T], items: Iterable[Item], at_once: int) -> Iterator[T]:
    """Call a function for each item, on `at_once` threads, and yield the results as they come.

    The calls start in order. They run only a little ahead of the caller, which bounds the memory.
    """
    waiting = deque(items)
    started: set[Future[T]] = set()
    with ThreadPoolExecutor(at_once) as pool:
        while waiting or started:
            while waiting and len(started) < 2 * at_once:
                started.add(pool.submit(call, waiting.popleft()))
            finished, started = wait(started, return_when=FIRST_COMPLETED)
            for future in finished:
                yield future.result()
