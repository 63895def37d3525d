"""A deployed stack, as its callers see it."""

import json
import time
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from litcoach._io.clock import Clock, Deadline
from litcoach._io.http import Http, HttpRequest
from litcoach._io.settings import env_variable
from litcoach._model.errors import UpstreamError

_INVOKE_SECONDS = 630  # past the function's own timeout
_HTTP_SECONDS = 60
_LONGEST_POLL_SECONDS = 3


class Stack:
    """It finds its way about by the stack's outputs."""

    def __init__(self, name: str) -> None:
        import boto3
        from botocore.config import Config

        self._session: Any = boto3.Session()
        # By default boto3 gives up after 60 s and invokes again, which would scan twice.
        once = Config(
            read_timeout=_INVOKE_SECONDS, retries={"total_max_attempts": 1}, tcp_keepalive=True
        )
        self._lambda = self._session.client("lambda", config=once)
        cloudformation = self._session.client("cloudformation")
        [described] = cloudformation.describe_stacks(StackName=name)["Stacks"]
        self._outputs = {o["OutputKey"]: o["OutputValue"] for o in described.get("Outputs", ())}
        self.parameters = {
            p["ParameterKey"]: p["ParameterValue"] for p in described.get("Parameters", ())
        }

    def invoke(self, output: str, event: object) -> Any:
        reply = self._lambda.invoke(FunctionName=self._output(output), Payload=json.dumps(event))
        result = json.load(reply["Payload"])
        if "FunctionError" in reply:
            raise UpstreamError(f"the function crashed: {result.get('errorMessage')}")
        return result

    def execute(self, watchlist: object) -> Any:
        states = self._session.client("stepfunctions")
        arn = states.start_execution(
            stateMachineArn=self._output("StateMachineArn"),
            name=uuid4().hex,  # so that a retry of this call starts no second one
            input=json.dumps(watchlist, ensure_ascii=False),
        )["executionArn"]
        wait = 0.2
        while (execution := states.describe_execution(executionArn=arn))["status"] == "RUNNING":
            time.sleep(wait := min(wait * 1.5, _LONGEST_POLL_SECONDS))
        if execution["status"] != "SUCCEEDED":
            raise UpstreamError(f"{arn} ended as {execution['status']}: {execution.get('error')}")
        return json.loads(execution["output"])

    def whole(self, result: Any) -> Any:
        """The response itself, where the result only points to it."""
        if "result_s3" not in result:
            return result
        bucket, _, key = result["result_s3"].removeprefix("s3://").partition("/")
        return json.load(self._session.client("s3").get_object(Bucket=bucket, Key=key)["Body"])

    def concurrency(self) -> int:
        return int(self._lambda.get_account_settings()["AccountLimit"]["ConcurrentExecutions"])

    def post(self, request: object) -> Any:
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        url, body = self._output("ApiUrl"), json.dumps(request)
        if endpoint := env_variable(
            "AWS_ENDPOINT_URL"
        ):  # an emulator serves every API under one path
            parts = urlsplit(url)
            url = f"{endpoint}/_aws/execute-api/{parts.netloc.partition('.')[0]}{parts.path}"
        signed = AWSRequest("POST", url, {"Content-Type": "application/json"}, body)
        SigV4Auth(
            self._session.get_credentials(), "execute-api", self._session.region_name
        ).add_auth(signed)
        return json.loads(_send(url, body, dict(signed.headers.items())))

    def download(self, url: str) -> bytes:
        return _send(url, None, {})

    def _output(self, name: str) -> str:
        if name not in self._outputs:
            raise UpstreamError(f"it has no output {name}; deploy this version of litcoach")
        return str(self._outputs[name])


def _send(url: str, body: str | None, headers: dict[str, str]) -> bytes:
    http = Http()
    try:
        call = HttpRequest(url, body, headers, 64 * 2**20, _HTTP_SECONDS)
        reply = http.send(call, Deadline(Clock(), _HTTP_SECONDS), before_sending=lambda: None)
    finally:
        http.close()
    if reply.status != 200:
        raise UpstreamError(f"HTTP {reply.status}")
    return reply.body
