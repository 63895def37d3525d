"""One HTTP exchange, bounded in time and size, over pooled connections."""

from collections.abc import Mapping
from contextlib import suppress
from threading import Lock
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions

from litcoach._io.background import Background
from litcoach._io.clock import Deadline
from litcoach._model.errors import OutOfTime, ReplyTooLarge, UpstreamError

_CONNECT_SECONDS = 10
_POOL_SIZE = 16
# In order, as urllib3 files a refused connection under its time-outs.
_CAUSES = (
    (exceptions.ProxyError, "could not connect through the proxy"),
    (exceptions.NameResolutionError, "could not resolve the host"),
    (exceptions.NewConnectionError, "could not connect"),
    (exceptions.SSLError, "the TLS connection failed"),
    (exceptions.DecodeError, "the reply's compression is damaged"),
    (exceptions.TimeoutError, "timed out"),
)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Stalled(UpstreamError):
    """No whole reply in the time allowed."""


class Http:
    def __init__(self, user_agent: str) -> None:
        self._headers = {"User-Agent": user_agent, "Accept-Encoding": "gzip"}
        self._pools: dict[str, urllib3.PoolManager] = {}
        self._lock = Lock()

    def send(
        self,
        url: str,
        form: str | None,
        *,
        accept: str,
        most_bytes: int,
        timeout: float,
        deadline: Deadline,
    ) -> Reply:
        """GET, or POST a form.

        Socket time-outs start afresh with every byte and do not cover DNS, so the exchange runs
        on its own thread, and is abandoned if it outlasts its time.
        """
        deadline.check()
        headers = self._headers | {"Accept": accept}
        if form is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        exchange = _Exchange(self._pool_for(url), most_bytes)
        socket_seconds = min(timeout, deadline.remaining) + 1
        running = Background(lambda: exchange.run(url, form, headers, socket_seconds))
        if deadline.wait(running.done, timeout):
            return running.result()
        exchange.abandon()
        if not deadline.remaining:
            raise OutOfTime("no complete reply before the deadline")
        raise Stalled(f"no complete reply within {timeout:.0f} s")

    def _pool_for(self, url: str) -> urllib3.PoolManager:
        scheme, host, *_ = urlsplit(url)
        with self._lock:
            if (origin := f"{scheme}://{host}") not in self._pools:
                self._pools[origin] = _new_pool(scheme, host)
            return self._pools[origin]


def _new_pool(scheme: str, host: str) -> urllib3.PoolManager:
    """urllib3 does not read the proxy variables by itself."""
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(host):
        return urllib3.PoolManager(maxsize=_POOL_SIZE)
    try:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
        return urllib3.ProxyManager(
            address._replace(auth=None).url, proxy_headers=login, maxsize=_POOL_SIZE
        )
    except ValueError:
        raise UpstreamError("the proxy variable is not an HTTP proxy", retryable=False) from None


class _Exchange:
    def __init__(self, pool: urllib3.PoolManager, most_bytes: int) -> None:
        self._pool, self._most_bytes = pool, most_bytes
        self._response: urllib3.BaseHTTPResponse | None = None
        self._is_abandoned = False

    def run(self, url: str, form: str | None, headers: dict[str, str], seconds: float) -> Reply:
        try:
            self._response = response = self._pool.request(
                "GET" if form is None else "POST",
                url,
                body=form,
                headers=headers,
                timeout=urllib3.Timeout(connect=min(seconds, _CONNECT_SECONDS), read=seconds),
                retries=False,
                redirect=False,
                preload_content=False,
            )
            with response:
                return Reply(response.status, response.headers, self._body(response))
        except (exceptions.HTTPError, OSError, ValueError) as error:
            causes = (cause for kind, cause in _CAUSES if isinstance(error, kind))
            raise UpstreamError(next(causes, "the connection broke off")) from None

    def _body(self, response: urllib3.BaseHTTPResponse) -> bytes:
        body = bytearray()
        while not self._is_abandoned and (chunk := response.read(2**16)):
            body += chunk
            if len(body) > self._most_bytes:
                raise ReplyTooLarge(f"the reply is over the limit of {self._most_bytes >> 20} MiB")
        return bytes(body)

    def abandon(self) -> None:
        self._is_abandoned = True
        if self._response is not None:
            with suppress(OSError, RuntimeError, ValueError):  # it may have just finished
                self._response.shutdown()
