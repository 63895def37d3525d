"""A relay to the emulator that can forget its connections in silence, as Lambda's network does."""

import select
import socket
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Relay(ThreadingTCPServer):
    daemon_threads, block_on_close = True, False

    def __init__(self, endpoint):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.port, self.url = urlsplit(endpoint).port, f"http://127.0.0.1:{self.server_address[1]}"
        self.known = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def forget_connections(self):
        """Says how many there were."""
        forgotten, self.known = self.known, set()
        return len(forgotten)


class _Connection(BaseRequestHandler):
    def handle(self):
        self.server.known.add(self)
        with socket.create_connection(("127.0.0.1", self.server.port)) as emulator:
            other = {self.request: emulator, emulator: self.request}
            while data := (sender := select.select(list(other), [], [])[0][0]).recv(2**16):
                if self in self.server.known:
                    other[sender].sendall(data)
