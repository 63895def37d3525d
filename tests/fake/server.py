"""The fake's HTTP server: routing, rate limits, latency and faults on demand."""

import gzip
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ssl import SSLError
from urllib.parse import parse_qsl, urlsplit

from tests.fake import services
from tests.fake.faults import Reply, refusal, spoiled

# Seconds a request, as users of the real services report them.
LATENCY = {
    "biorxiv": 5.0,
    "medrxiv": 1.0,
    "pubmed": 0.45,
    "arxiv": 0.5,
    "europepmc": 1.0,
    "datacite": 0.3,
}
LATENCY_A_RECORD = {"arxiv": ("<entry>", 0.012), "datacite": ('"type": "dois"', 0.005)}
_PATHS = {
    "BIORXIV": "biorxiv-host",
    "MEDRXIV": "medrxiv-host",
    "PUBMED": "entrez/eutils",
    "ARXIV": "arxiv",
    "EUROPEPMC": "europepmc",
    "DATACITE": "datacite",
}


@dataclass
class Call:
    source: str
    endpoint: str
    target: str
    params: dict
    headers: dict
    at: float
    port: int


class Upstream(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(
        self, papers=(), *, latency=0.0, enforces_limits=False, now=time.monotonic, tls=None
    ):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.papers, self.latency, self.enforces_limits, self.now = (
            list(papers),
            latency,
            enforces_limits,
            now,
        )
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.env = {f"LITCOACH_{name}_URL": f"{self.url}/{path}" for name, path in _PATHS.items()}
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.in_flight = Counter()
        self.page_sizes = {"medrxiv-host": 100, "biorxiv-host": 30}
        self.reset()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        with suppress(ConnectionError, SSLError):
            raise

    def reset(self):
        """Forget all faults and calls."""
        self.calls, self.faults, self.refused, self.most_in_flight = [], [], Counter(), Counter()

    def add(self, *papers):
        self.papers += papers
        return papers[0]

    def fail(self, target, fault, *, times=None, when=lambda call: True):
        """`target` is a source, a preprint host, esearch or efetch. See faults.py for `fault`."""
        self.faults.append({"target": target, "fault": fault, "times": times, "when": when})

    def calls_to(self, *targets):
        return [call for call in self.calls if {call.source, call.endpoint} & set(targets)]

    def answer(self, call, path):
        with self.lock:
            is_refused = self.enforces_limits and self._is_too_fast(call)
            self.calls.append(call)
            if is_refused:
                self.refused[call.source] += 1
                return refusal(call.endpoint)
            fault = self._fault_for(call)
            self.in_flight[call.source] += 1
            self.most_in_flight |= self.in_flight
        started = time.monotonic()
        try:
            if call.endpoint.endswith("-host"):
                size = self.page_sizes[call.endpoint]
                reply = Reply(*services.details(self.papers, call.endpoint, path, size))
            elif call.endpoint == "pondrxiv":
                reply = Reply(*services.pondrxiv(self.papers, path))
            else:
                reply = Reply(*getattr(services, call.endpoint)(self.papers, call.params))
            mark, each = LATENCY_A_RECORD.get(call.source, ("\0", 0))
            seconds = (LATENCY.get(call.source, 0) + each * reply.body.count(mark)) * self.latency
            self.closing.wait(max(0, started + seconds - time.monotonic()))
        finally:
            with self.lock:
                self.in_flight[call.source] -= 1
        return reply if fault is None else spoiled(reply, fault, call.endpoint)

    def _is_too_fast(self, call):
        """The published limits, with some slack for a busy machine."""
        ages = [call.at - earlier.at for earlier in self.calls_to(call.source)]
        if call.source == "arxiv":
            return self.in_flight["arxiv"] or any(age < 2.6 for age in ages)
        allowed = 10 if "api_key" in call.params else 3
        return call.source == "pubmed" and sum(age < 0.85 for age in ages) >= allowed

    def _fault_for(self, call):
        for rule in self.faults:
            is_aimed = rule["target"] in (call.source, call.endpoint)
            if is_aimed and rule["times"] != 0 and rule["when"](call):
                rule["times"] = rule["times"] and rule["times"] - 1
                return rule["fault"]
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        params = dict(parse_qsl(f"{url.query}&{form}", keep_blank_values=True))
        _, endpoint, *rest = url.path.split("/")
        if endpoint == "entrez":
            source, endpoint = "pubmed", rest[-1].removesuffix(".fcgi")
        else:
            source = rest[1] if endpoint.endswith("-host") else endpoint
        if len(self.requestline) > 4094:
            return self._send(Reply(400, "<html>Request Line is too large</html>"))
        if params.get("api_key") in ("", "wrong"):
            return self._send(Reply(400, '{"error":"API key invalid","api-key":"wrong"}'))
        port = self.client_address[1]
        call = Call(
            source, endpoint, self.path, params, dict(self.headers), self.server.now(), port
        )
        return self._send(self.server.answer(call, f"/{'/'.join(rest)}"))

    do_POST = do_GET

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = dict(reply.headers)
        if "gzip" in self.headers.get("Accept-Encoding", "") and "Content-Encoding" not in headers:
            body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        lines = (
            f"{name}: {value}\r\n"
            for name, value in {"Content-Length": len(body), **headers}.items()
        )
        head = f"HTTP/1.1 {reply.status} Invented\r\n{''.join(lines)}\r\n".encode()
        at_once, dripped = {
            "whole": (head + body, b""),
            "cut": (head + body[: len(body) // 2], b""),
            "drip": (head, body),
            "drip-headers": (b"", head + body),
        }.get(reply.delivery, (b"", b""))
        self.close_connection |= reply.delivery != "whole"
        self.wfile.write(at_once)
        for byte in dripped:
            if not self.server.closing.wait(0.1):
                self.wfile.write(bytes([byte]))
        if reply.delivery == "hang":
            self.server.closing.wait(120)
