"""One HTTP exchange, bounded in time and size, over pooled connections."""

import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from threading import Lock
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions

from litcoach._io.background import Background
from litcoach._io.clock import Deadline
from litcoach._io.settings import env_variable
from litcoach._model.errors import OutOfTime, ReplyTooLarge, Stalled, UpstreamError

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
_UNTRUSTED = (
    "its certificate could not be verified; check this machine's clock, and if a proxy inspects "
    "your traffic, set SSL_CERT_FILE to the proxy's CA bundle"
)


class HttpRequest(NamedTuple):
    """A GET, or the POST of a form, and the limits on its reply."""

    url: str
    form: str | None
    headers: Mapping[str, str]
    max_bytes: int
    timeout: float

    @property
    def method(self) -> str:
        return "GET" if self.form is None else "POST"


class HttpReply(NamedTuple):
    """What a service sent back."""

    status: int
    headers: Mapping[str, str]
    body: bytes


class Http:
    """A pool of connections for each host."""

    def __init__(self) -> None:
        self._pools: dict[str, urllib3.PoolManager] = {}
        self._certificates: ssl.SSLContext | None = None
        self._lock = Lock()

    def send(
        self, call: HttpRequest, deadline: Deadline, before_sending: Callable[[], None]
    ) -> HttpReply:
        """Socket time-outs start afresh with every byte and do not cover DNS, so the exchange
        runs on its own thread, and is abandoned if it outlasts its time."""
        deadline.check()
        exchange = _Exchange(self._pool_for(call.url), call)

        def run() -> HttpReply:
            before_sending()
            return exchange.run(min(call.timeout, deadline.remaining) + 1)

        running = Background(run)
        if deadline.wait(running.done, call.timeout):
            return running.result()
        exchange.abandon()
        if not deadline.remaining:
            raise OutOfTime("no complete reply before the deadline")
        raise Stalled(f"no complete reply within {call.timeout:.0f} s", try_smaller=True)

    def close(self) -> None:
        with self._lock:
            for manager in self._pools.values():
                # clear() would leave the sockets to the garbage collector.
                for key in manager.pools.keys():  # noqa: SIM118 (it cannot be iterated)
                    manager.pools[key].close()
            self._pools.clear()

    def _pool_for(self, url: str) -> urllib3.PoolManager:
        scheme, host, *_ = urlsplit(url)
        with self._lock:
            if (origin := f"{scheme}://{host}") not in self._pools:
                if scheme == "https":
                    self._certificates = self._certificates or _trusted_certificates()
                self._pools[origin] = _new_pool(scheme, host, self._certificates)
            return self._pools[origin]


def _trusted_certificates() -> ssl.SSLContext:
    """The system's and certifi's, unless the user names their own.

    python.org's Python on macOS has none: https://docs.python.org/3/using/mac.html
    """
    context = ssl.create_default_context()  # it reads both variables itself
    if not (env_variable("SSL_CERT_FILE") or env_variable("SSL_CERT_DIR")):
        import certifi

        context.load_verify_locations(certifi.where())
    return context


def _new_pool(scheme: str, host: str, trusted: ssl.SSLContext | None) -> urllib3.PoolManager:
    """urllib3 does not read the proxy variables by itself."""
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(host):
        return urllib3.PoolManager(maxsize=_POOL_SIZE, ssl_context=trusted)
    try:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        return urllib3.ProxyManager(
            address._replace(auth=None).url,
            proxy_headers=urllib3.make_headers(
                proxy_basic_auth=address.auth and unquote(address.auth)
            ),
            maxsize=_POOL_SIZE,
            ssl_context=trusted,
        )
    except ValueError:
        raise UpstreamError("the proxy variable is not an HTTP proxy", retryable=False) from None


class _Exchange:
    """One call in flight, which another thread may abandon."""

    def __init__(self, pool: urllib3.PoolManager, call: HttpRequest) -> None:
        self._pool, self._call = pool, call
        self._response: urllib3.BaseHTTPResponse | None = None
        self._is_abandoned = False

    def run(self, seconds: float) -> HttpReply:
        call = self._call
        headers = {"Accept-Encoding": "gzip", **call.headers}
        if call.form is not None:
            headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        try:
            self._response = response = self._pool.request(
                call.method,
                call.url,
                body=call.form,
                headers=headers,
                timeout=urllib3.Timeout(connect=min(seconds, _CONNECT_SECONDS), read=seconds),
                retries=False,
                redirect=False,
                preload_content=False,
            )
            with response:
                return HttpReply(response.status, response.headers, self._body(response))
        except (exceptions.HTTPError, OSError, ValueError) as error:
            if _is_untrusted(error):
                raise UpstreamError(_UNTRUSTED, retryable=False) from None
            causes = (cause for kind, cause in _CAUSES if isinstance(error, kind))
            raise UpstreamError(next(causes, "the connection broke off")) from None

    def _body(self, response: urllib3.BaseHTTPResponse) -> bytes:
        body, most = bytearray(), self._call.max_bytes
        while not self._is_abandoned and (chunk := response.read(2**16)):
            body += chunk
            if len(body) > most:
                raise ReplyTooLarge(f"the reply is over the limit of {most >> 20} MiB")
        return bytes(body)

    def abandon(self) -> None:
        self._is_abandoned = True
        if self._response is not None:
            with suppress(OSError, RuntimeError, ValueError):  # it may have just finished
                self._response.shutdown()


def _is_untrusted(error: BaseException) -> bool:
    """urllib3 wraps the certificate's error, twice when there is a proxy."""
    return isinstance(error, ssl.SSLCertVerificationError) or any(
        _is_untrusted(inner) for inner in error.args if isinstance(inner, BaseException)
    )
