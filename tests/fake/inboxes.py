"""A mail server and a webhook on loopback, which keep what they are sent."""

import email
import email.policy
import json
import socket
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from aiosmtpd.controller import Controller

from tests.fake.loopback import LoopbackServer

SECRET = "s3cret"


class Mailbox:
    def __init__(self, port):
        self.url = f"mailto://127.0.0.1:{port}?from=watch@example.org&to={SECRET}@example.org"
        self.mails = []
        self.refuses_files = False
        self.refuses_all = False

    async def handle_DATA(self, _server, _session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if self.refuses_all:
            return f"550 No such user as {SECRET}"
        if self.refuses_files and mail.get_content_type() == "multipart/mixed":
            return "552 Too large"
        self.mails.append(mail)
        return "250 OK"


@contextmanager
def mail_server():
    with socket.socket() as probe:  # aiosmtpd cannot choose a port itself.
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    mailbox = Mailbox(port)
    controller = Controller(mailbox, hostname="127.0.0.1", port=port, server_hostname="test")
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


class Webhook(LoopbackServer):
    """Keeps every request's body and each JSON document that it accepts, and counts uploads."""

    def __init__(self):
        super().__init__(_Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"json://{self.host}/{SECRET}"
        self.bodies = []
        self.posts = []
        self.uploads = 0
        self.status = 200
        self.reply = b"ok"  # Slack's word
        self.hangs = False


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        content_type = self.headers.get("Content-Type", "")
        self.server.bodies.append(body)
        if self.server.hangs:
            self.server.closing.wait()
            return
        if "multipart" in content_type:
            self.server.uploads += 1
        elif self.server.status == 200 and "json" in content_type:
            self.server.posts.append(json.loads(body))
        self._answer(200 if self.path == "/login" else self.server.status)

    def do_PUT(self):
        self.do_POST()

    def do_GET(self):
        self._answer(200)

    def _answer(self, status):
        self.send_response(status)
        if 300 <= status < 400:
            self.send_header("Location", "/login")
        self.send_header("Content-Length", str(len(self.server.reply)))
        self.end_headers()
        self.wfile.write(self.server.reply)

    def log_message(self, *_):
        pass
