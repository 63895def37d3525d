"""Asking a service until it answers: pacing, retries and cool-downs, within the deadline."""

import logging
import random
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from threading import Lock
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

from litcoach._io.clock import Deadline
from litcoach._io.http import Http, Reply, Stalled
from litcoach._io.store.base import Store
from litcoach._io.store.gate import Gate
from litcoach._model.errors import OutOfTime, UpstreamError

T = TypeVar("T")

ATTEMPTS = 3
_LONGEST_COOL_DOWN = 900
_REDIRECTS = (301, 302, 303, 307, 308)

_reading = Lock()
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    """An upstream's address, and the rules for asking it."""

    url: str
    limit: str  # services with the same name here share `interval` and `in_flight`
    accept: str
    most_bytes: int
    timeout: float
    interval: float = 0
    in_flight: int | None = None
    backoff: float = 0.5
    cool_down: float = 2
    throttles: tuple[int, ...] = (429,)
    retry_stalls: bool = True
    explain: Callable[[Reply], UpstreamError | None] = lambda _: None


class _Moved(UpstreamError):
    def __init__(self, url: str) -> None:
        super().__init__("redirected")
        self.url = url


class Transport:
    def __init__(
        self, http: Http, store: Store, deadline: Deadline, count: Callable[[], None]
    ) -> None:
        self._http, self._store, self._deadline, self._count = http, store, deadline, count

    def fetch(
        self, service: Service, path: str, read: Callable[[bytes], T], form: str | None = None
    ) -> T:
        """`read` raises UpstreamError for a body that is no answer, which is then retried too."""
        url, attempt = service.url + path, 1
        last_fault: UpstreamError | None = None
        while True:
            try:
                return _read_alone(read, self._ask(service, url, form, attempt))
            except OutOfTime as error:
                raise OutOfTime(
                    f"{last_fault}, then {error}" if last_fault else str(error)
                ) from None
            except UpstreamError as error:
                # Its frames hold the reply and all that was parsed of it.
                error.__traceback__ = error.__context__ = None
                _log.info("%s, attempt %d: %s", urlsplit(url).netloc, attempt, error)
                delay = _jittered(service.backoff, attempt)
                if not self._may_retry(service, error, attempt, delay):
                    if attempt > 1:
                        error.args = (f"{error} after {attempt} attempts",)
                    raise error from None
                last_fault = error
                url = error.url if isinstance(error, _Moved) else url
            self._deadline.sleep(delay)
            attempt += 1

    def _may_retry(
        self, service: Service, error: UpstreamError, attempt: int, delay: float
    ) -> bool:
        if isinstance(error, Stalled) and not service.retry_stalls:
            return False
        return error.retryable and attempt < ATTEMPTS and delay < self._deadline.remaining

    def _ask(self, service: Service, url: str, form: str | None, attempt: int) -> bytes:
        gate = Gate(
            self._store,
            self._deadline,
            f"limit/{service.limit}",
            seats=service.in_flight,
            interval=service.interval,
        )
        with gate.turn(service.url):
            self._count()
            reply = self._http.send(
                url,
                form,
                accept=service.accept,
                most_bytes=service.most_bytes,
                timeout=service.timeout,
                deadline=self._deadline,
            )
            # arXiv has also sent its refusal under HTTP 200.
            is_throttled = reply.status in service.throttles or reply.body[:13] == b"Rate exceeded"
            asked_for = self._retry_after(reply) if reply.status != 200 else 0
            if is_throttled or asked_for:  # before the seat is free, so that no one slips in
                gate.pause(service.url, asked_for or _jittered(service.cool_down, attempt))
        if is_throttled:
            raise UpstreamError(f"rate limited (HTTP {reply.status})")
        if reply.status != 200:
            raise service.explain(reply) or _status_error(url, reply)
        return reply.body

    def _retry_after(self, reply: Reply) -> float:
        value = reply.headers.get("Retry-After", "").strip()
        try:
            moment = parsedate_tz(value)
            seconds = mktime_tz(moment) - self._deadline.clock.now() if moment else int(value)
        except (OverflowError, ValueError):
            return 0
        return min(max(seconds, 0), _LONGEST_COOL_DOWN)


def _read_alone(read: Callable[[bytes], T], body: bytes) -> T:
    """Threads cannot parse any faster together, and one tree at a time bounds the memory."""
    with _reading:
        return read(body)


def _jittered(base: float, attempt: int) -> float:
    return base * 2.0 ** (attempt - 1) * random.uniform(1, 1.5)


def _status_error(url: str, reply: Reply) -> UpstreamError:
    if reply.status not in _REDIRECTS:
        is_passing = reply.status >= 500 or reply.status in (406, 408, 425)
        return UpstreamError(f"HTTP {reply.status}", retryable=is_passing)
    try:
        target = urljoin(url, reply.headers.get("Location", ""))
        old, new = urlsplit(url), urlsplit(target)
        if new.netloc == old.netloc and new.scheme in (old.scheme, "https"):
            return _Moved(target)
    except ValueError:
        pass
    # Following it would hand the query, and perhaps a key, to a host that nobody chose.
    return UpstreamError(f"redirected to another host (HTTP {reply.status})", retryable=False)
