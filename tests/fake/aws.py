"""As much of S3 and DynamoDB as litcoach uses, on loopback, with latency on demand."""

import json
import threading
from collections import Counter
from contextlib import suppress
from hashlib import md5
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

from tests.fake.loopback import LoopbackServer

BUCKET = "invented-bucket"
TABLE = "invented-table"
KINDS = ("s3_get", "s3_put", "dynamodb_read", "dynamodb_write")


class FakeAws(LoopbackServer):
    """One bucket and one table, as a context manager. A process with `env` set uses them.

    `requests` counts calls by kind, and `latency` holds the seconds that each kind takes.
    `objects` holds the bucket's bytes by key, and `items` the table's items by key.
    """

    daemon_threads = True
    request_queue_size = 2048  # Twenty workers open hundreds of connections at once.

    def __init__(self, latency=None):
        super().__init__(_Handler)
        self.latency = dict.fromkeys(KINDS, 0.0) | dict(latency or {})
        self.requests = Counter()
        self.objects = {}
        self.items = {}
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {
            "LITCOACH_BUCKET": BUCKET,
            "LITCOACH_TABLE": TABLE,
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def handle_error(self, *_):
        with suppress(ConnectionError):  # A client may give up on a slow call.
            raise

    def receive(self, kind):
        """Count a call, and wait for as long as its kind takes."""
        with self.lock:
            self.requests[kind] += 1
        self.closing.wait(self.latency.get(kind, 0))

    def get_object(self, key):
        self.receive("s3_get")
        body = self.objects.get(key)
        if body is None:
            return _s3_error(404, "NoSuchKey")
        return 200, body, {"ETag": _etag(body)}

    def put_object(self, key, body, headers):
        self.receive("s3_put")
        with self.lock:
            old = self.objects.get(key)
            if "If-None-Match" in headers and old is not None:
                return _s3_error(412, "PreconditionFailed")
            if "If-Match" in headers and (old is None or headers["If-Match"] != _etag(old)):
                return _s3_error(412, "PreconditionFailed")
            self.objects[key] = body
        return 200, b"", {"ETag": _etag(body)}

    def get_item(self, request):
        self.receive("dynamodb_read")
        item = self.items.get(request["Key"]["pk"]["S"])
        return _dynamodb_reply(200, {"Item": item} if item else {})

    def put_item(self, request):
        self.receive("dynamodb_write")
        key = request["Item"]["pk"]["S"]
        with self.lock:
            if not _meets_condition(self.items.get(key), request):
                return _dynamodb_error("ConditionalCheckFailedException")
            self.items[key] = request["Item"]
        return _dynamodb_reply(200, {})


def _meets_condition(item, request):
    """Judge the two forms of condition that the store writes."""
    condition = request["ConditionExpression"]
    if condition == "attribute_not_exists(pk)":
        return item is None
    attribute, placeholder = condition.split(" = ")
    expected = request["ExpressionAttributeValues"][placeholder]
    return item is not None and item.get(attribute) == expected


def _etag(body):
    return f'"{md5(body, usedforsecurity=False).hexdigest()}"'


def _s3_error(status, code):
    body = f"<Error><Code>{code}</Code><Message>Invented</Message></Error>"
    return status, body.encode(), {"Content-Type": "application/xml"}


def _dynamodb_reply(status, content):
    return status, json.dumps(content).encode(), {"Content-Type": "application/x-amz-json-1.0"}


def _dynamodb_error(code):
    content = {"__type": f"com.amazonaws.dynamodb.v20120810#{code}", "message": "Invented"}
    return _dynamodb_reply(400, content)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(*self.server.get_object(self._key()))

    def do_PUT(self):
        self._send(*self.server.put_object(self._key(), self._body(), self.headers))

    def do_POST(self):
        request = json.loads(self._body())
        operation = self.headers["X-Amz-Target"].rpartition(".")[2]
        if operation == "GetItem":
            self._send(*self.server.get_item(request))
        elif operation == "PutItem":
            self._send(*self.server.put_item(request))
        else:
            self._send(*_dynamodb_error("UnknownOperationException"))

    def _key(self):
        return unquote(urlsplit(self.path).path).removeprefix(f"/{BUCKET}/")

    def _body(self):
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionError("the client left in the middle of its request")
        return body

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
