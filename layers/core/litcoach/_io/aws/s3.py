"""Objects in S3."""

import re
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from shutil import copyfileobj
from uuid import uuid4

from litcoach._io.aws.clients import client
from litcoach._model.errors import LitcoachError

_URL_SECONDS = 3600
_RESULT_KEY = re.compile(r"results/[0-9a-f]{32}\.(?:json|txt)")
_WRITE_CONFLICT_CODES = ("PreconditionFailed", "ConditionalRequestConflict")


def get_object(bucket: str, key: str) -> bytes | None:
    """Return an object's bytes, or None if there is no such key."""
    s3 = client("s3")
    try:
        return bytes(s3.get_object(Bucket=bucket, Key=key)["Body"].read())
    except s3.exceptions.NoSuchKey:  # Without s3:ListBucket, a miss would be AccessDenied.
        return None


def put_object(
    bucket: str, key: str, body: bytes | BytesIO, content_type: str = "application/octet-stream"
) -> None:
    """Write an object, replacing any other under its key."""
    client("s3").put_object(Bucket=bucket, Key=key, Body=body, ContentType=content_type)


def save_result(bucket: str, pieces: Iterable[str], *, is_json: bool) -> str:
    """Keep a response that is too large to return, and return its key."""
    extension = "json" if is_json else "txt"
    key = f"results/{uuid4().hex}.{extension}"
    content_type = "application/json" if is_json else "text/plain; charset=utf-8"
    body = BytesIO()
    body.writelines(piece.encode() for piece in pieces)
    body.seek(0)
    put_object(bucket, key, body, content_type)
    return key


def load_result(bucket: str | None, address: str) -> bytes | None:
    """Return the response that `save_result` kept at an s3:// address, or None if it has expired.

    Raise ValueError for any other address, so that a caller cannot have other objects read.
    """
    key = address.removeprefix(f"s3://{bucket}/")
    if not bucket or not _RESULT_KEY.fullmatch(key):
        raise ValueError("does not point to a result in this stack's bucket")
    return get_object(bucket, key)


def presign(bucket: str, key: str) -> str:
    """Return a URL from which anyone can download an object for an hour."""
    target = {"Bucket": bucket, "Key": key}
    return str(client("s3").generate_presigned_url("get_object", target, _URL_SECONDS))


class WorkingCopy:
    """An object as a local file, which is written back only if nobody else has written it."""

    def __init__(self, bucket: str, key: str, path: Path) -> None:
        self.path = path
        self._target = {"Bucket": bucket, "Key": key}
        s3 = client("s3")
        try:
            reply = s3.get_object(**self._target)
        except s3.exceptions.NoSuchKey:
            self._condition = {"IfNoneMatch": "*"}
            return
        self._condition = {"IfMatch": reply["ETag"]}
        with path.open("wb") as file:
            copyfileobj(reply["Body"], file)

    def save(self) -> None:
        """Upload the file, or raise LitcoachError if another run has written the object.

        See https://docs.aws.amazon.com/AmazonS3/latest/userguide/conditional-writes.html
        """
        s3 = client("s3")
        try:
            with self.path.open("rb") as file:
                reply = s3.put_object(**self._target, Body=file, **self._condition)
        except s3.exceptions.ClientError as error:
            if error.response["Error"]["Code"] in _WRITE_CONFLICT_CODES:
                raise LitcoachError(
                    "state_in_use", "another run changed the watch's state", retryable=True
                ) from None
            raise
        self._condition = {"IfMatch": reply["ETag"]}
