"""The store as S3 for blobs and DynamoDB for variables."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from threading import Event
from typing import Any

from litcoach._io.aws.clients import client, time_limit
from litcoach._io.aws.s3 import get_object, put_object
from litcoach._io.background import Background

_REQUESTS_AT_ONCE = 16


class AwsStore:
    """A store that every function of a deployment shares.

    No request waits for its reply for longer than `seconds_left` says.
    """

    def __init__(
        self, bucket: str, table: str, seconds_left: Callable[[], float] = lambda: math.inf
    ) -> None:
        self._seconds_left = seconds_left
        self._bucket = bucket
        self._table = table
        self._is_closed = Event()

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Download the blobs that are there, several at once, and return them by key."""
        blobs = {}

        def download(key: str) -> None:
            blob = get_object(self._bucket, f"cache/{key}")
            if blob is not None:
                blobs[key] = blob

        self._for_each(keys, download)
        return blobs

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        """Upload blobs, several at once. The bucket's lifecycle rule expires them."""

        def upload(key: str) -> None:
            put_object(self._bucket, f"cache/{key}", blobs[key])

        self._for_each(list(blobs), upload)

    def read(self, key: str) -> str | None:
        """Return the latest value of a variable, or None if it is not set."""
        with time_limit(self._seconds_left_if_open):
            reply = client("dynamodb").get_item(
                TableName=self._table, Key={"pk": {"S": key}}, ConsistentRead=True
            )
        return str(reply["Item"]["val"]["S"]) if "Item" in reply else None

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        """Set a variable if it still holds `old`, and return whether it was set."""
        condition: dict[str, Any]
        if old is None:
            condition = {"ConditionExpression": "attribute_not_exists(pk)"}
        else:
            condition = {
                "ConditionExpression": "val = :old",
                "ExpressionAttributeValues": {":old": {"S": old}},
            }
        item = {"pk": {"S": key}, "val": {"S": new}, "expires": {"N": str(int(expires))}}
        dynamodb = client("dynamodb")
        try:
            with time_limit(self._seconds_left_if_open):
                dynamodb.put_item(TableName=self._table, Item=item, **condition)
        except dynamodb.exceptions.ConditionalCheckFailedException:
            return False
        return True

    def close(self) -> None:
        """Send no more requests. The clients stay open, as other sessions may use them."""
        self._is_closed.set()

    def _seconds_left_if_open(self) -> float:
        return 0 if self._is_closed.is_set() else self._seconds_left()

    def _for_each(self, keys: Sequence[str], request: Callable[[str], None]) -> None:
        """Make a request for each key, several at once, and raise if any of them fails.

        An executor would not do, since the process cannot exit while one of its requests hangs.
        """

        def do_share(first: int) -> None:
            with time_limit(self._seconds_left_if_open):
                for key in keys[first::_REQUESTS_AT_ONCE]:
                    request(key)

        share_count = min(len(keys), _REQUESTS_AT_ONCE)
        others = [Background(partial(do_share, first)) for first in range(1, share_count)]
        do_share(0)
        for other in others:
            other.result()
