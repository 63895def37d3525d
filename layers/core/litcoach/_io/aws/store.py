"""The store as S3 for blobs and DynamoDB for variables."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from litcoach._io.aws.clients import client
from litcoach._io.aws.s3 import get_object, put_object

_REQUESTS_AT_ONCE = 16


class AwsStore:
    """A store that every function of a deployment shares."""

    def __init__(self, bucket: str, table: str) -> None:
        self._bucket = bucket
        self._table = table

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Download the blobs that are there, several at once, and return them by key."""
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            blobs = pool.map(lambda key: get_object(self._bucket, f"cache/{key}"), keys)
            return {key: blob for key, blob in zip(keys, blobs, strict=True) if blob is not None}

    def put(self, blobs: Mapping[str, bytes], expires: float) -> None:
        """Upload blobs, several at once. The bucket's lifecycle rule expires them."""

        def upload(key: str) -> None:
            put_object(self._bucket, f"cache/{key}", blobs[key])

        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            list(pool.map(upload, blobs))  # Reading the results raises any upload's error.

    def read(self, key: str) -> str | None:
        """Return the latest value of a variable, or None if it is not set."""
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
            dynamodb.put_item(TableName=self._table, Item=item, **condition)
        except dynamodb.exceptions.ConditionalCheckFailedException:
            return False
        return True

    def close(self) -> None:
        """Do nothing, as the clients belong to the process and other sessions may use them."""
