"""A deployed stack, as its callers see it."""

import json
import logging
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from litcoach._io.aws.clients import new_session
from litcoach._io.clock import Clock, Deadline
from litcoach._io.http import Http, HttpRequest
from litcoach._io.settings import env_variable
from litcoach._model.errors import LitcoachError, UpstreamError
from litcoach._text.plain import excerpt
from litcoach._version import __version__

_INVOKE_SECONDS = 630  # This is past the function's own timeout.
_HTTP_SECONDS = 60
_MAX_ERROR_CHARACTERS = 400
_MAX_REPLY_BYTES = 64 * 2**20
_FIRST_POLL_SECONDS = 0.3
_MAX_POLL_SECONDS = 3
_POLL_GROWTH = 1.5
# A throttle lasts until another scan ends, so these add up to minutes.
_THROTTLE_WAIT_SECONDS = (1, 2, 4, 8, 15, 30, 30, 30, 60, 60, 60, 60)

_log = logging.getLogger(__name__)


def current_region() -> str | None:
    """Return the region in which a stack is looked for, or None if none is set."""
    region: str | None = new_session().region_name
    return region


class Stack:
    """A client for a deployed stack, which finds its way about by the stack's outputs."""

    def __init__(self, name: str) -> None:
        from botocore.config import Config

        self._session: Any = new_session()
        # By default boto3 gives up after 60 s and invokes again, which would scan twice.
        # Its retries cannot be kept for throttles alone, so `_invoke_when_admitted` makes those.
        no_retries = Config(
            read_timeout=_INVOKE_SECONDS, retries={"total_max_attempts": 1}, tcp_keepalive=True
        )
        self._lambda = self._session.client("lambda", config=no_retries)
        cloudformation = self._session.client("cloudformation")
        [described] = cloudformation.describe_stacks(StackName=name)["Stacks"]
        outputs = described.get("Outputs", ())
        self._outputs = {output["OutputKey"]: output["OutputValue"] for output in outputs}
        version = self._outputs.get("LitcoachVersion", "0.3.0 or earlier")
        if version != __version__:
            versions = f"it runs litcoach {version}, and this is {__version__}"
            raise UpstreamError(f"{versions}; deploy it again, or install the version that it runs")
        parameters = described.get("Parameters", ())
        self.parameters = {item["ParameterKey"]: item["ParameterValue"] for item in parameters}

    def invoke(self, output: str, event: object) -> Any:
        """Invoke the function that one of the stack's outputs names, and return its result."""
        reply = self._invoke_when_admitted(self._outputs[output], json.dumps(event))
        result = json.load(reply["Payload"])
        if "FunctionError" in reply:
            raise UpstreamError(f"the function crashed: {result.get('errorMessage')}")
        return result

    def _invoke_when_admitted(self, function: str, payload: str) -> Any:
        """Invoke a function, and try again while Lambda throttles it, as it has then not run."""
        waits = list(_THROTTLE_WAIT_SECONDS)
        while True:
            try:
                return self._lambda.invoke(FunctionName=function, Payload=payload)
            except self._lambda.exceptions.TooManyRequestsException:
                if not waits:
                    raise UpstreamError(
                        "Lambda kept throttling the function; run fewer searches at once, "
                        "or ask for a higher concurrency quota"
                    ) from None
            # The jitter keeps workers that were throttled together from coming back together.
            seconds = waits.pop(0) * random.uniform(0.5, 1)
            _log.warning("Lambda throttled the function; trying again in %.1f s", seconds)
            time.sleep(seconds)

    def execute(self, watchlist: object) -> Any:
        """Run the state machine on a watchlist, wait for it to end, and return its output."""
        step_functions = self._session.client("stepfunctions")
        started = step_functions.start_execution(
            stateMachineArn=self._outputs["StateMachineArn"],
            name=uuid4().hex,  # With a name, a retry of this call starts no second execution.
            input=json.dumps(watchlist, ensure_ascii=False),
        )
        arn = started["executionArn"]
        delay = _FIRST_POLL_SECONDS
        while True:
            execution = step_functions.describe_execution(executionArn=arn)
            if execution["status"] != "RUNNING":
                break
            time.sleep(delay)
            delay = min(delay * _POLL_GROWTH, _MAX_POLL_SECONDS)
        if execution["status"] != "SUCCEEDED":
            raise UpstreamError(f"{arn} ended as {execution['status']}: {execution.get('error')}")
        return json.loads(execution["output"])

    def whole(self, result: Any) -> Any:
        """Return the response itself, downloading it if the result only points to it in S3."""
        if "result_s3" not in result:
            return result
        bucket, _, key = result["result_s3"].removeprefix("s3://").partition("/")
        reply = self._session.client("s3").get_object(Bucket=bucket, Key=key)
        return json.load(reply["Body"])

    def concurrency(self) -> int:
        """Return how many Lambda functions the account may run at once."""
        settings = self._session.client("lambda").get_account_settings()  # with the usual retries
        return int(settings["AccountLimit"]["ConcurrentExecutions"])

    def post(self, request: object) -> Any:
        """Sign a request, post it to the stack's HTTP API, and return the response."""
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        url = self._outputs["ApiUrl"]
        emulator = env_variable("AWS_ENDPOINT_URL")
        if emulator:  # An emulator serves every API under one path.
            parts = urlsplit(url)
            api_id = parts.netloc.partition(".")[0]
            url = f"{emulator}/_aws/execute-api/{api_id}{parts.path}"
        body = json.dumps(request)
        signed = AWSRequest("POST", url, {"Content-Type": "application/json"}, body)
        signer = SigV4Auth(
            self._session.get_credentials(), "execute-api", self._session.region_name
        )
        signer.add_auth(signed)
        return json.loads(_send(url, body, dict(signed.headers.items())))

    def download(self, url: str) -> bytes:
        """Return the bytes at a presigned URL."""
        return _send(url, None, {})


def _send(url: str, body: str | None, headers: dict[str, str]) -> bytes:
    """Send one request, a POST if it has a body, and return the body of a 200 or raise."""
    http = Http()
    try:
        request = HttpRequest(url, body, headers, _MAX_REPLY_BYTES, _HTTP_SECONDS)
        reply = http.send(request, Deadline(Clock(), _HTTP_SECONDS), before_sending=lambda: None)
    finally:
        http.close()
    if reply.status != 200:
        raise UpstreamError(f"HTTP {reply.status}")
    return reply.body


@contextmanager
def explaining_errors(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in using a stack into a LitcoachError."""
    try:
        yield
    except ImportError:
        message = '--stack needs the aws extra: pip install ".[aws]"'
        raise LitcoachError("invalid_settings", message) from None
    except LitcoachError:
        raise
    except Exception as error:  # boto3 has many, and each names its cause.
        message = f"{_describe_stack(name)}: {excerpt(str(error), _MAX_ERROR_CHARACTERS)}"
        raise LitcoachError("stack_failed", message) from None


def _describe_stack(name: str) -> str:
    """Name a stack and its region, since a stack that seems missing is often in another one."""
    stack = f"stack {excerpt(name)}"
    try:
        region = current_region()
    except Exception:  # The profile cannot be read, which the error itself will say.
        return stack
    if region is None:
        return f"{stack}, with no region (set AWS_REGION)"
    return f"{stack} in {excerpt(region)}"
