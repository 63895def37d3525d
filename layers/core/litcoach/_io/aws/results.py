"""Responses too large to return, kept in S3."""

from uuid import uuid4

from litcoach._io.aws.clients import client, put_object

_URL_SECONDS = 3600


def save(bucket: str, body: str, *, is_json: bool) -> str:
    key = f"results/{uuid4().hex}.{'json' if is_json else 'txt'}"
    put_object(
        bucket, key, body.encode(), "application/json" if is_json else "text/plain; charset=utf-8"
    )
    return key


def presign(bucket: str, key: str) -> str:
    target = {"Bucket": bucket, "Key": key}
    return str(client("s3").generate_presigned_url("get_object", target, _URL_SECONDS))
