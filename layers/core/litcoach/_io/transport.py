"""Asking a service until it answers: pacing, retries and cool-downs, within the deadline."""

import logging
import math
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from threading import Lock
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

from litcoach._io.http import HttpReply, HttpRequest
from litcoach._io.request_queue import RequestQueue
from litcoach._io.session import Session
from litcoach._io.store.gate import Gate
from litcoach._model.errors import OutOfTime, Stalled, UpstreamError
from litcoach._text.plain import excerpt

T = TypeVar("T")

MAX_ATTEMPTS = 3
_MAX_COOL_DOWN_SECONDS = 900
_INTERVALS_OF_A_LONE_WORKER = 1.1  # It waits no longer than this, and only after its own requests.
_MAX_LOGGED_URL_CHARACTERS = 300
_REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_RETRYABLE_CLIENT_STATUSES = (406, 408, 425)
# A service may answer with one of these because the request asked for too much.
_TRY_SMALLER_STATUSES = (400, 413, 414, 431, 500, 502, 504)

# Threads cannot parse any faster together, and one reply at a time bounds the memory.
_parsing_lock = Lock()
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    """An upstream's address, and the rules for asking it. Times are in seconds."""

    url: str
    limit_key: str  # Services with the same name here share `interval` and `in_flight`.
    accept: str  # the Accept header
    max_bytes: int  # of one reply, decompressed
    timeout: float  # for one whole reply
    interval: float = 0  # between requests, across all workers
    burst: int = 1  # how many requests may go at once after a quiet spell
    in_flight: int | None = None  # the most requests at a time, across all workers
    in_flight_per_worker: int | None = None  # the most of one session's requests at a time
    backoff: float = 0.5  # the wait before the first retry, which then doubles
    cool_down: float = 2  # every worker's first pause when throttled without a Retry-After
    retry_stalls: bool = True  # whether a request that ran past `timeout` is sent again
    is_throttled: Callable[[HttpReply], bool] = lambda reply: reply.status == 429
    # This may give a better error than the status alone, for a reply that is not a 200.
    explain: Callable[[HttpReply], UpstreamError | None] = lambda _reply: None


class _Redirect(UpstreamError):
    """A redirect that may be followed."""

    def __init__(self, url: str) -> None:
        super().__init__("redirected")
        self.url = url


class Transport:
    """The sender of a session's requests. It calls `on_request` for each attempt."""

    def __init__(self, session: Session, on_request: Callable[[], None]) -> None:
        self._session = session
        self._deadline = session.deadline
        self._on_request = on_request
        self.is_rate_contended = False

    def fetch(
        self, service: Service, path: str, read: Callable[[bytes], T], form: str | None = None
    ) -> T:
        """Ask a service, with retries, and return what `read` makes of the reply's body.

        With a `form`, the request is a POST. `read` raises UpstreamError for a body that is no
        answer, which is then retried too. The last error is raised if no attempt succeeds.
        """
        url = service.url + path
        last_error: UpstreamError | None = None
        attempt = 1
        while True:
            try:
                return _parse(self._ask(service, url, form, attempt), read)
            except OutOfTime as error:
                cause = f"{last_error}, then {error}" if last_error else str(error)
                raise OutOfTime(cause) from None
            except UpstreamError as error:
                # Keep a copy, as the original's frames hold the reply and all that was parsed.
                last_error = error.worded(str(error))

            if isinstance(last_error, _Redirect):
                url = last_error.url
            _log.info("%s, attempt %d: %s", urlsplit(url).netloc, attempt, last_error)
            delay = _backoff_seconds(service.backoff, attempt)
            if not _may_retry(service, last_error, attempt) or delay >= self._deadline.remaining:
                if attempt > 1:
                    raise last_error.worded(f"{last_error} after {attempt} attempts")
                raise last_error
            self._deadline.sleep(delay)
            attempt += 1

    def _ask(self, service: Service, url: str, form: str | None, attempt: int) -> bytes:
        """Wait for a turn, send one request, and return the body. Raise unless it is a 200."""
        gate = Gate(
            self._session.store,
            self._deadline,
            f"limit/{service.limit_key}",
            seats=service.in_flight,
            interval=service.interval,
            burst=service.burst,
            latency=self._session.store_latency,
        )
        headers = {"Accept": service.accept, "User-Agent": self._session.settings.user_agent}
        request = HttpRequest(url, form, headers, service.max_bytes, service.timeout)
        queue = self._queue_for(service)
        with queue.front() as let_next_move_up, gate.turn(service.url) as confirm_turn:

            def before_sending() -> None:
                confirm_turn()
                own_wait = _INTERVALS_OF_A_LONE_WORKER * service.interval if queue.has_sent else 0
                self.is_rate_contended |= gate.seconds_waited > own_wait
                queue.has_sent = True
                let_next_move_up()

            self._on_request()
            # The form is never logged, as it holds the key.
            _log.debug("request: %s %s", request.method, excerpt(url, _MAX_LOGGED_URL_CHARACTERS))
            reply = self._session.http.send(request, self._deadline, before_sending)
            is_throttled = service.is_throttled(reply)
            retry_after = self._retry_after(reply) if reply.status != 200 else 0
            if is_throttled or retry_after:
                # The pause starts before the seat is free, so that no one slips in.
                cool_down = retry_after or _backoff_seconds(service.cool_down, attempt)
                gate.pause(service.url, cool_down)
        if is_throttled:
            raise UpstreamError(f"rate limited (HTTP {reply.status})")
        if reply.status != 200:
            raise service.explain(reply) or _status_error(url, reply)
        return reply.body

    def _queue_for(self, service: Service) -> RequestQueue:
        """Return the session's queue for a service, making it on first use.

        Hosts that share a limit have a queue each, so that one's cool-down holds up no other.
        """
        # A session that holds every seat itself need not poll the gate for another.
        max_in_flight = min(service.in_flight or math.inf, service.in_flight_per_worker or math.inf)
        key = (service.limit_key, service.url)
        return self._session.queues.setdefault(key, RequestQueue(max_in_flight))

    def _retry_after(self, reply: HttpReply) -> float:
        """Return how many seconds a reply asks us to wait, or 0 if it does not say.

        The header holds seconds or a date: https://www.rfc-editor.org/rfc/rfc9110#name-retry-after
        """
        value = reply.headers.get("Retry-After", "").strip()
        try:
            moment = parsedate_tz(value)
            seconds = mktime_tz(moment) - self._deadline.clock.now() if moment else int(value)
        except (OverflowError, ValueError):
            return 0
        return min(max(seconds, 0), _MAX_COOL_DOWN_SECONDS)


def _parse(body: bytes, read: Callable[[bytes], T]) -> T:
    """Call `read` on a body while no other thread is parsing."""
    with _parsing_lock:
        return read(body)


def _may_retry(service: Service, error: UpstreamError, attempt: int) -> bool:
    """Return whether another attempt may follow the one that ended in this error."""
    if isinstance(error, Stalled) and not service.retry_stalls:
        return False
    return error.retryable and attempt < MAX_ATTEMPTS


def _backoff_seconds(base: float, attempt: int) -> float:
    """Return `base`, doubled for each attempt after the first, and up to half as much again."""
    return base * 2.0 ** (attempt - 1) * random.uniform(1, 1.5)


def _status_error(url: str, reply: HttpReply) -> UpstreamError:
    """Return the error for a reply that is not a 200."""
    if reply.status in _REDIRECT_STATUSES:
        return _redirect_error(url, reply)
    return UpstreamError(
        f"HTTP {reply.status}",
        retryable=reply.status >= 500 or reply.status in _RETRYABLE_CLIENT_STATUSES,
        try_smaller=reply.status in _TRY_SMALLER_STATUSES,
    )


def _redirect_error(url: str, reply: HttpReply) -> UpstreamError:
    """Return a redirect to follow if it keeps to the host and loses no TLS, or a final error."""
    with suppress(ValueError):  # The Location may not be a URL at all.
        target = urljoin(url, reply.headers.get("Location", ""))
        old = urlsplit(url)
        new = urlsplit(target)
        if new.netloc == old.netloc and new.scheme in (old.scheme, "https"):
            return _Redirect(target)
    # Following it would hand the query, and perhaps a key, to a host that nobody chose.
    return UpstreamError(f"redirected to another host (HTTP {reply.status})", retryable=False)
