"""boto3 clients, made on first use and kept for the life of the process."""

from functools import cache
from threading import Lock
from typing import Any

from litcoach._io.settings import variable

_lock = Lock()  # making a client is not thread-safe, though using one is


def client(service: str) -> Any:
    with _lock:
        return _new_client(service)


@cache
def _new_client(service: str) -> Any:
    import boto3
    from botocore.config import Config

    # The defaults would wait for minutes on a store that a scan can do without.
    config = Config(
        connect_timeout=1,
        read_timeout=3 if service == "s3" else 1,
        retries={"mode": "standard", "total_max_attempts": 2},
        max_pool_connections=32,
        signature_version="s3v4" if service == "s3" else None,
        # A URL presigned for the global endpoint fails until a new bucket's DNS has spread.
        s3={"addressing_style": "path" if variable("AWS_ENDPOINT_URL") else "virtual"},
    )
    session: Any = boto3.Session()
    return session.client(service, config=config)


def get_object(bucket: str, key: str) -> bytes | None:
    s3 = client("s3")
    try:
        return bytes(s3.get_object(Bucket=bucket, Key=key)["Body"].read())
    except s3.exceptions.NoSuchKey:  # without s3:ListBucket, a miss would be AccessDenied
        return None


def put_object(
    bucket: str, key: str, body: bytes, content_type: str = "application/octet-stream"
) -> None:
    client("s3").put_object(Bucket=bucket, Key=key, Body=body, ContentType=content_type)
