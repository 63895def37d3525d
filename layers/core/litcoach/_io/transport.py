"""Asking a service until it answers: pacing, retries and cool-downs, within the deadline."""

import logging
import random
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from threading import Lock, Semaphore
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

from litcoach._io.http import HttpReply, HttpRequest
from litcoach._io.session import Session
from litcoach._io.store.gate import Gate
from litcoach._model.errors import OutOfTime, Stalled, UpstreamError
from litcoach._text.plain import excerpt

T = TypeVar("T")

ATTEMPTS = 3
_LONGEST_COOL_DOWN = 900
_UNLIMITED = 1000
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (406, 408, 425)
_MAYBE_FOR_ITS_SIZE = (400, 413, 414, 431, 500, 502, 504)

# Threads cannot parse any faster together, and one reply at a time bounds the memory.
_parsing = Lock()
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    """An upstream's address, and the rules for asking it."""

    url: str
    limit: str  # services with the same name here share `interval` and `in_flight`
    accept: str
    max_bytes: int
    timeout: float
    interval: float = 0
    burst: int = 1
    in_flight: int | None = None
    backoff: float = 0.5
    cool_down: float = 2
    retry_stalls: bool = True
    is_throttled: Callable[[HttpReply], bool] = lambda reply: reply.status == 429
    explain: Callable[[HttpReply], UpstreamError | None] = lambda _reply: None


class _Moved(UpstreamError):
    """A redirect that may be followed."""

    def __init__(self, url: str) -> None:
        super().__init__("redirected")
        self.url = url


class Transport:
    """Sends a session's requests, and tells `on_request` of each."""

    def __init__(self, session: Session, on_request: Callable[[], None]) -> None:
        self._session, self._deadline, self._on_request = session, session.deadline, on_request
        self._queues: dict[str, Semaphore] = {}

    def fetch(
        self, service: Service, path: str, read: Callable[[bytes], T], form: str | None = None
    ) -> T:
        """`read` raises UpstreamError for a body that is no answer, which is then retried too."""
        url = service.url + path
        faults: list[UpstreamError] = []
        while True:
            try:
                body = self._ask(service, url, form, attempt=len(faults) + 1)
                with _parsing:
                    return read(body)
            except OutOfTime as error:
                cause = f"{faults[-1]}, then {error}" if faults else str(error)
                raise OutOfTime(cause) from None
            except UpstreamError as error:
                # A copy, as the original's frames hold the reply and all that was parsed of it.
                faults.append(error.worded(str(error)))
                url, body = error.url if isinstance(error, _Moved) else url, b""
            fault, attempts = faults[-1], len(faults)
            _log.info("%s, attempt %d: %s", urlsplit(url).netloc, attempts, fault)
            delay = _jittered(service.backoff, attempts)
            if not _may_retry(service, fault, attempts) or delay >= self._deadline.remaining:
                raise fault.worded(f"{fault} after {attempts} attempts") if attempts > 1 else fault
            self._deadline.sleep(delay)

    def _ask(self, service: Service, url: str, form: str | None, attempt: int) -> bytes:
        gate = Gate(
            self._session.store,
            self._deadline,
            f"limit/{service.limit}",
            seats=service.in_flight,
            interval=service.interval,
            burst=service.burst,
        )
        headers = {"Accept": service.accept, "User-Agent": self._session.settings.user_agent}
        call = HttpRequest(url, form, headers, service.max_bytes, service.timeout)
        # The gate lets waiters in by chance. Queueing first keeps a scan's own requests in order.
        queue = self._queues.setdefault(service.limit, Semaphore(service.in_flight or _UNLIMITED))
        with queue, gate.turn(service.url) as confirm_turn:
            self._on_request()
            # Never the form: it holds the key.
            _log.debug("request: %s %s", call.method, excerpt(url, 300))
            reply = self._session.http.send(call, self._deadline, before_sending=confirm_turn)
            is_throttled = service.is_throttled(reply)
            asked_for = self._retry_after(reply) if reply.status != 200 else 0
            if is_throttled or asked_for:  # before the seat is free, so that no one slips in
                gate.pause(service.url, asked_for or _jittered(service.cool_down, attempt))
        if is_throttled:
            raise UpstreamError(f"rate limited (HTTP {reply.status})")
        if reply.status != 200:
            raise service.explain(reply) or _status_error(url, reply)
        return reply.body

    def _retry_after(self, reply: HttpReply) -> float:
        """Seconds or a date: https://www.rfc-editor.org/rfc/rfc9110#name-retry-after"""
        value = reply.headers.get("Retry-After", "").strip()
        try:
            moment = parsedate_tz(value)
            seconds = mktime_tz(moment) - self._deadline.clock.now() if moment else int(value)
        except (OverflowError, ValueError):
            return 0
        return min(max(seconds, 0), _LONGEST_COOL_DOWN)


def _may_retry(service: Service, fault: UpstreamError, attempts: int) -> bool:
    if isinstance(fault, Stalled) and not service.retry_stalls:
        return False
    return fault.retryable and attempts < ATTEMPTS


def _jittered(base: float, attempt: int) -> float:
    return base * 2.0 ** (attempt - 1) * random.uniform(1, 1.5)


def _status_error(url: str, reply: HttpReply) -> UpstreamError:
    if reply.status not in _REDIRECTS:
        return UpstreamError(
            f"HTTP {reply.status}",
            retryable=reply.status >= 500 or reply.status in _PASSING,
            try_smaller=reply.status in _MAYBE_FOR_ITS_SIZE,
        )
    try:
        target = urljoin(url, reply.headers.get("Location", ""))
        old, new = urlsplit(url), urlsplit(target)
        if new.netloc == old.netloc and new.scheme in (old.scheme, "https"):
            return _Moved(target)
    except ValueError:
        pass
    # Following it would hand the query, and perhaps a key, to a host that nobody chose.
    return UpstreamError(f"redirected to another host (HTTP {reply.status})", retryable=False)
