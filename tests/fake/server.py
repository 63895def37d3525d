"""The fake's HTTP server: routing, rate limits, latency and faults on demand."""

import socket
import struct
import sys
import threading
import time
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler
from ssl import SSLError
from urllib.parse import parse_qsl, urlsplit

from tests.fake import services, wire
from tests.fake.faults import Reply, refusal, spoiled
from tests.fake.loopback import LoopbackServer

# Seconds a request, as users of the real services report them.
LATENCY = {
    "biorxiv": 5.0,
    "medrxiv": 1.0,
    "pubmed": 0.45,
    "arxiv": 0.5,
    "europepmc": 1.0,
    "datacite": 0.3,
}
# What marks a record in a reply, and the seconds that each adds.
LATENCY_A_RECORD = {
    "pubmed": ("<PubmedArticle>", 0.014),
    "arxiv": ("<entry>", 0.012),
    "datacite": ('"type": "dois"', 0.005),
}
LATENCY_A_DEPOSIT = 0.003  # for a DataCite record's XML, which is a guess from its size
# The published limits, with some slack for clients on a busy machine.
_ARXIV_GAP_SECONDS = 2.6
_PUBMED_SECOND = 0.85
_GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
_LAST_DEFLATE_BLOCK = b"\x03\x00"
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


class Upstream(LoopbackServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(
        self, papers=(), *, latency=0.0, enforces_limits=False, now=time.monotonic, tls=None
    ):
        super().__init__(_Handler)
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
        self.lock = threading.Lock()
        self.in_flight = Counter()
        self.page_sizes = {"medrxiv-host": 100, "biorxiv-host": 30}
        self._deflated = {}  # by the text, for the records that `prepare` has seen
        self.reset()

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

    def prepare(self):
        """Index and compress PubMed's records now, so that a benchmark does not time that."""
        services.esearch(self.papers, {"term": "anything[tiab]"})
        mark, _ = LATENCY_A_RECORD["pubmed"]
        for paper in self.papers:
            if paper.source == "pubmed":
                record = wire.pubmed_article(paper).removeprefix(mark)
                self._deflated[record] = _deflate(f"{mark}{record}".encode())

    def answer(self, call, path, arrived):
        """Return the reply, once its latency has passed since `arrived` on the real clock."""
        with self.lock:
            is_refused = self.enforces_limits and self._is_too_fast(call)
            self.calls.append(call)
            if is_refused:
                self.refused[call.source] += 1
                return refusal(call.endpoint)
            fault = self._fault_for(call)
            self.in_flight[call.source] += 1
            self.most_in_flight |= self.in_flight
        try:
            if call.endpoint.endswith("-host"):
                size = self.page_sizes[call.endpoint]
                reply = Reply(*services.details(self.papers, call.endpoint, path, size))
            elif call.endpoint == "pondrxiv":
                reply = Reply(*services.pondrxiv(self.papers, path))
            else:
                reply = Reply(*getattr(services, call.endpoint)(self.papers, call.params))
            mark, each = LATENCY_A_RECORD.get(call.source, ("\0", 0))
            seconds = LATENCY.get(call.source, 0) + each * reply.body.count(mark)
            seconds += LATENCY_A_DEPOSIT * reply.body.count('"xml": ')
            seconds *= self.latency
            if fault is None:
                reply = self.encoded(reply, call.headers)  # This too is part of the latency.
            self.closing.wait(max(0, arrived + seconds - time.monotonic()))
        finally:
            with self.lock:
                self.in_flight[call.source] -= 1
        return reply if fault is None else spoiled(reply, fault, call.endpoint)

    def encoded(self, reply, request_headers):
        """Return the reply in bytes, and gzipped if the request accepts that."""
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        accepts_gzip = "gzip" in request_headers.get("Accept-Encoding", "")
        if not accepts_gzip or "Content-Encoding" in reply.headers:
            return replace(reply, body=body)
        if self._deflated and isinstance(reply.body, str):
            blocks = self._deflate_by_record(reply.body)
        else:
            blocks = [_deflate(body)]
        trailer = struct.pack("<II", zlib.crc32(body), len(body))
        packed = b"".join([_GZIP_HEADER, *blocks, _LAST_DEFLATE_BLOCK, trailer])
        return replace(reply, body=packed, headers={**reply.headers, "Content-Encoding": "gzip"})

    def _deflate_by_record(self, text):
        mark, _ = LATENCY_A_RECORD["pubmed"]
        head, *records = text.split(mark)
        blocks = [_deflate(head.encode())]
        for record in records:
            blocks.append(self._deflated.get(record) or _deflate(f"{mark}{record}".encode()))
        return blocks

    def _is_too_fast(self, call):
        """Judge a call by when it arrived. Calls that arrived after it may have been seen first."""
        others = [other.at for other in self.calls_to(call.source)]
        if call.source == "arxiv":
            is_too_close = any(abs(call.at - at) < _ARXIV_GAP_SECONDS for at in others)
            return self.in_flight["arxiv"] or is_too_close
        if call.source != "pubmed":
            return False
        allowed = 10 if "api_key" in call.params else 3
        near = sorted(at for at in [*others, call.at] if abs(call.at - at) < _PUBMED_SECOND)
        spans = [last - first for first, last in zip(near, near[allowed:], strict=False)]
        return any(span < _PUBMED_SECOND for span in spans)

    def _fault_for(self, call):
        for rule in self.faults:
            is_aimed = rule["target"] in (call.source, call.endpoint)
            if is_aimed and rule["times"] != 0 and rule["when"](call):
                rule["times"] = rule["times"] and rule["times"] - 1
                return rule["fault"]
        return None


def _deflate(data):
    """Compress data into blocks that stand alone, so that they can be joined with others."""
    compressor = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
    return compressor.compress(data) + compressor.flush(zlib.Z_FULL_FLUSH)


def _parameters(encoded):
    """Read a query string or a form. efetch takes its ids repeated, as well as joined by commas."""
    pairs = parse_qsl(encoded, keep_blank_values=True)
    params = dict(pairs)
    if "id" in params:
        params["id"] = ",".join(value for name, value in pairs if name == "id")
    return params


def _seconds_since_arrival(connection):
    """Return how long ago the kernel received the request, or 0 where it does not tell."""
    if sys.platform != "linux":
        return 0
    info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 56)
    [milliseconds] = struct.unpack_from("I", info, 52)  # tcpi_last_data_recv, in linux/tcp.h
    return milliseconds / 1000


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        waited = _seconds_since_arrival(self.connection)
        arrived = time.monotonic() - waited
        at = self.server.now() - waited
        params = _parameters(f"{url.query}&{form}")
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
        call = Call(source, endpoint, self.path, params, dict(self.headers), at, port)
        return self._send(self.server.answer(call, f"/{'/'.join(rest)}", arrived))

    do_POST = do_GET

    def _send(self, reply):
        reply = self.server.encoded(reply, self.headers)
        body = reply.body
        lines = (
            f"{name}: {value}\r\n"
            for name, value in {"Content-Length": len(body), **reply.headers}.items()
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
