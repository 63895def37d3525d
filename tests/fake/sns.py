"""As much of SNS as the watch uses, on loopback."""

from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from tests.fake.loopback import LoopbackServer

_PUBLISHED = b"<PublishResponse><PublishResult></PublishResult></PublishResponse>"


class FakeSns(LoopbackServer):
    """One topic, as a context manager. `messages` holds the fields of each one published."""

    def __init__(self):
        super().__init__(_Handler)
        self.messages = []
        self.env = {
            "AWS_ENDPOINT_URL_SNS": f"http://127.0.0.1:{self.server_port}",
            "LITCOACH_WATCH_TOPIC": "arn:aws:sns:us-east-1:123456789012:invented-topic",
        }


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
