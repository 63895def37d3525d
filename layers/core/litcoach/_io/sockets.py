"""Cutting off a request from another thread, at any point after it has connected.

urllib3 offers that only once the headers are in. So our connections show their sockets to the
`SocketGuard` of the thread that uses them.
"""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Lock
from typing import Any

from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

_current_guard: ContextVar["SocketGuard"] = ContextVar("guard")


class SocketGuard:
    """Holds on to the sockets of one request, so that another thread can shut them down."""

    def __init__(self) -> None:
        self.is_cut_off = False
        self._copies: list[socket.socket] = []
        self._lock = Lock()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch each socket that this thread uses within the block."""
        token = _current_guard.set(self)
        try:
            yield
        finally:
            _current_guard.reset(token)
            with self._lock:
                while self._copies:
                    self._copies.pop().close()

    def watch(self, original: socket.socket) -> None:
        """Keep a copy of a socket, which stays usable when TLS takes the original over."""
        with self._lock:
            if self.is_cut_off:
                raise ConnectionAbortedError("the request was abandoned")
            self._copies.append(socket.socket(fileno=socket.dup(original.fileno())))

    def cut_off(self) -> None:
        """Shut the sockets down, which wakes the thread that waits on them, and allow no more."""
        with self._lock:
            self.is_cut_off = True
            for copy in self._copies:
                with suppress(OSError):  # The other end may have closed it already.
                    copy.shutdown(socket.SHUT_RDWR)


class _GuardedConnection(HTTPConnection):
    """A connection that shows its socket to the guard, whether it is new or from the pool."""

    def _new_conn(self) -> socket.socket:
        # No public method runs between connecting and the handshake with a proxy or for TLS.
        self.sock = super()._new_conn()
        _current_guard.get().watch(self.sock)
        return self.sock

    def request(self, *arguments: Any, **options: Any) -> None:
        """Send a request, on a socket that the guard has seen."""
        if self.sock is not None:
            _current_guard.get().watch(self.sock)
        super().request(*arguments, **options)


class _GuardedTlsConnection(_GuardedConnection, HTTPSConnection):
    """The same for HTTPS."""


class _GuardedPool(HTTPConnectionPool):
    ConnectionCls = _GuardedConnection


class _GuardedTlsPool(HTTPSConnectionPool):
    ConnectionCls = _GuardedTlsConnection


GUARDED_POOLS = {"http": _GuardedPool, "https": _GuardedTlsPool}


def _is_worth_logging(_record: logging.LogRecord) -> bool:
    """Drop urllib3's warning about broken headers, if it was we who cut them short."""
    guard = _current_guard.get(None)
    return guard is None or not guard.is_cut_off


logging.getLogger("urllib3.connection").addFilter(_is_worth_logging)
