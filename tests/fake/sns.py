"""As much of SNS as the watch uses, on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

_PUBLISHED = b"<PublishResponse><PublishResult></PublishResult></PublishResponse>"


class FakeSns(ThreadingHTTPServer):
    """One topic, as a context manager. `messages` holds the fields of each one published."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.messages = []
        self.env = {
            "AWS_ENDPOINT_URL_SNS": f"http://127.0.0.1:{self.server_port}",
            "LITCOACH_WATCH_TOPIC": "arn:aws:sns:us-east-1:123456789012:invented-topic",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.messages.append(dict(parse_qsl(form.decode())))
        self.send_response(200)
        self.send_header("Content-Length", str(len(_PUBLISHED)))
        self.end_headers()
        self.wfile.write(_PUBLISHED)
