"""One HTTP exchange, bounded in time and size, over pooled connections."""

import ssl
from collections.abc import Callable, Mapping
from threading import Lock
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions

from litcoach._io.background import Background
from litcoach._io.clock import Deadline
from litcoach._io.settings import env_variable
from litcoach._io.sockets import GUARDED_POOLS, SocketGuard
from litcoach._model.errors import OutOfTime, ReplyTooLarge, Stalled, UpstreamError

_CONNECT_SECONDS = 10
_POOL_SIZE = 24
_CHUNK_BYTES = 2**16
# A socket waits this much longer than its caller, so that the caller words the time-out.
_SOCKET_GRACE_SECONDS = 1
# The order matters, as urllib3 files a refused connection under its time-outs.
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
        """The HTTP method, which depends on whether there is a form."""
        return "GET" if self.form is None else "POST"


class HttpReply(NamedTuple):
    """What a service sent back."""

    status: int
    headers: Mapping[str, str]
    body: bytes


class Http:
    """An HTTP client that keeps a pool of connections for each host."""

    def __init__(self) -> None:
        self._pools: dict[str, urllib3.PoolManager] = {}
        self._certificates: ssl.SSLContext | None = None
        self._lock = Lock()

    def send(
        self, request: HttpRequest, deadline: Deadline, before_sending: Callable[[], None]
    ) -> HttpReply:
        """Send a request once, and return its whole reply, whatever the status.

        Raise UpstreamError if none comes: Stalled after the request's own time-out, and
        OutOfTime at the deadline. `before_sending` is called at the last moment.

        Socket time-outs start afresh with every byte and do not cover DNS, so the exchange
        runs on its own thread, and is abandoned if it outlasts its time.
        """
        deadline.check()
        exchange = _Exchange(self._pool_for(request.url), request)

        def run() -> HttpReply:
            before_sending()
            seconds = min(request.timeout, deadline.remaining)
            return exchange.run(seconds + _SOCKET_GRACE_SECONDS)

        running = Background(run)
        if deadline.wait(running.done, request.timeout):
            return running.result()
        exchange.abandon()
        if not deadline.remaining:
            raise OutOfTime("no complete reply before the deadline")
        raise Stalled(f"no complete reply within {request.timeout:.0f} s", try_smaller=True)

    def close(self) -> None:
        """Close every pooled connection. A later request opens new ones."""
        with self._lock:
            for manager in self._pools.values():
                # clear() would leave the sockets to the garbage collector.
                for key in manager.pools.keys():  # noqa: SIM118 (it cannot be iterated)
                    manager.pools[key].close()
            self._pools.clear()

    def _pool_for(self, url: str) -> urllib3.PoolManager:
        """Return the pool for a URL's scheme and host, making it on first use."""
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        with self._lock:
            if origin not in self._pools:
                if parts.scheme == "https" and self._certificates is None:
                    self._certificates = _trusted_certificates()
                pool = _new_pool(parts.scheme, parts.netloc, self._certificates)
                pool.pool_classes_by_scheme = GUARDED_POOLS
                self._pools[origin] = pool
            return self._pools[origin]


def _trusted_certificates() -> ssl.SSLContext:
    """Load the system's certificates and certifi's, unless the user names their own.

    python.org's Python on macOS has none: https://docs.python.org/3/using/mac.html
    """
    context = ssl.create_default_context()  # It reads both variables itself.
    if not (env_variable("SSL_CERT_FILE") or env_variable("SSL_CERT_DIR")):
        import certifi

        context.load_verify_locations(certifi.where())
    return context


def _new_pool(scheme: str, host: str, trusted: ssl.SSLContext | None) -> urllib3.PoolManager:
    """Make a pool, through a proxy if the proxy variables say so. urllib3 does not read them."""
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(host):
        return urllib3.PoolManager(maxsize=_POOL_SIZE, ssl_context=trusted)
    if "://" not in proxy:
        proxy = f"http://{proxy}"
    try:
        address = urllib3.util.parse_url(proxy)
        credentials = unquote(address.auth) if address.auth else None
        return urllib3.ProxyManager(
            address._replace(auth=None).url,
            proxy_headers=urllib3.make_headers(proxy_basic_auth=credentials),
            maxsize=_POOL_SIZE,
            ssl_context=trusted,
        )
    except ValueError:
        raise UpstreamError("the proxy variable is not an HTTP proxy", retryable=False) from None


class _Exchange:
    """One request in flight, which another thread may abandon."""

    def __init__(self, pool: urllib3.PoolManager, request: HttpRequest) -> None:
        self._pool = pool
        self._request = request
        self._guard = SocketGuard()

    def run(self, seconds: float) -> HttpReply:
        """Send the request and read its reply, with `seconds` as the time-out of the socket."""
        request = self._request
        headers = {"Accept-Encoding": "gzip", **request.headers}
        if request.form is not None:
            headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        try:
            with self._guard.watching():
                response = self._pool.request(
                    request.method,
                    request.url,
                    body=request.form,
                    headers=headers,
                    timeout=urllib3.Timeout(connect=min(seconds, _CONNECT_SECONDS), read=seconds),
                    retries=False,
                    redirect=False,
                    preload_content=False,
                )
                with response:
                    return HttpReply(response.status, response.headers, self._read_body(response))
        except (exceptions.HTTPError, OSError, ValueError) as error:
            raise _as_upstream_error(error) from None

    def _read_body(self, response: urllib3.BaseHTTPResponse) -> bytes:
        """Read and decompress the body in chunks, so that one too large is never held whole."""
        max_bytes = self._request.max_bytes
        body = bytearray()
        while not self._guard.is_cut_off:
            chunk = response.read(_CHUNK_BYTES)
            if not chunk:
                break
            body += chunk
            if len(body) > max_bytes:
                raise ReplyTooLarge(f"the reply is over the limit of {max_bytes // 2**20} MiB")
        return bytes(body)

    def abandon(self) -> None:
        """Make the request's thread stop, unless it is still resolving the host or connecting."""
        self._guard.cut_off()


def _as_upstream_error(error: Exception) -> UpstreamError:
    """Put a failure of urllib3 or of the socket into our own words."""
    if _is_untrusted(error):
        return UpstreamError(_UNTRUSTED, retryable=False)
    for error_type, cause in _CAUSES:
        if isinstance(error, error_type):
            return UpstreamError(cause)
    return UpstreamError("the connection broke off")


def _is_untrusted(error: BaseException) -> bool:
    """Return whether a certificate was at fault. urllib3 wraps that error, twice with a proxy."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return True
    wrapped_errors = [argument for argument in error.args if isinstance(argument, BaseException)]
    return any(_is_untrusted(wrapped) for wrapped in wrapped_errors)
