"""The store as S3 for blobs and DynamoDB for variables."""

from typing import Any

from litcoach._io.aws.clients import client, get_object, put_object


class AwsStore:
    def __init__(self, bucket: str, table: str) -> None:
        self._bucket, self._table = bucket, table

    def get(self, key: str) -> bytes | None:
        return get_object(self._bucket, f"cache/{key}")

    def put(self, key: str, blob: bytes, expires: float) -> None:
        put_object(self._bucket, f"cache/{key}", blob)  # the bucket's lifecycle rule expires it

    def read(self, key: str) -> str | None:
        reply = client("dynamodb").get_item(
            TableName=self._table, Key={"pk": {"S": key}}, ConsistentRead=True
        )
        return str(reply["Item"]["val"]["S"]) if "Item" in reply else None

    def swap(self, key: str, old: str | None, new: str, expires: float) -> bool:
        condition: dict[str, Any] = (
            {"ConditionExpression": "attribute_not_exists(pk)"}
            if old is None
            else {
                "ConditionExpression": "val = :old",
                "ExpressionAttributeValues": {":old": {"S": old}},
            }
        )
        item = {"pk": {"S": key}, "val": {"S": new}, "expires": {"N": str(int(expires))}}
        dynamodb = client("dynamodb")
        try:
            dynamodb.put_item(TableName=self._table, Item=item, **condition)
        except dynamodb.exceptions.ConditionalCheckFailedException:
            return False
        return True
