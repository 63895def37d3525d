"""Driving SAM and the stack that it deploys to ministack."""

import json
import os
import platform
import signal
import socket
import subprocess
import time
import uuid
from contextlib import contextmanager, suppress

import boto3
import urllib3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest

from litcoach._io.store.base import CONTENTS_ID
from tests.support import ROOT

TOOLS = ROOT / ".tools"
ARCHITECTURE = {"aarch64": "arm64"}.get(platform.machine(), platform.machine())  # as AWS names it
DUMMY_AWS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "SAM_CLI_TELEMETRY": "0",
}
KEY_PARAMETER, NCBI_KEY = "/litcoach/ncbi-key", "invented-key"


def sam(*arguments, typed="", **env):
    inherited = {k: v for k, v in os.environ.items() if k == "AWS_CA_BUNDLE" or "AWS_" not in k}
    inherited["PATH"] = f"{TOOLS / 'sam/bin'}{os.pathsep}{inherited['PATH']}"  # for its python3.13
    done = subprocess.run(
        [TOOLS / "sam/bin/sam", *arguments],
        cwd=ROOT,
        env=inherited | DUMMY_AWS | {"SAM_CLI_POLL_DELAY": "0.5"} | env,
        input=typed,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, env, cwd, log):
    """A server in a process group of its own, so that its workers end with it."""
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=env, cwd=cwd, stdout=output, stderr=output, start_new_session=True
        )
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()


class Stack:
    def __init__(self, build, endpoint, urls, name="litcoach", **overrides):
        self.endpoint, self.name = endpoint, name
        self._session = boto3.Session("test", "test", region_name="us-east-1")
        self.client("ssm").put_parameter(
            Name=KEY_PARAMETER, Value=NCBI_KEY, Type="SecureString", Overwrite=True
        )
        parameters = {f"{key.split('_')[1].title()}Url": url for key, url in urls.items()} | {
            "Architecture": ARCHITECTURE,
            "RetrySeconds": 1,
            **overrides,
        }
        sam(
            *("deploy", "--template-file", build / "template.yaml", "--stack-name", name),
            *("--resolve-s3", "--capabilities", "CAPABILITY_IAM", "--no-confirm-changeset"),
            *("--parameter-overrides", *(f"{key}={value}" for key, value in parameters.items())),
            AWS_ENDPOINT_URL=endpoint,
        )
        cloudformation = self.client("cloudformation")
        [described] = cloudformation.describe_stacks(StackName=name)["Stacks"]
        self.outputs = {item["OutputKey"]: item["OutputValue"] for item in described["Outputs"]}
        resources = cloudformation.describe_stack_resources(StackName=name)["StackResources"]
        self.ids = {item["LogicalResourceId"]: item["PhysicalResourceId"] for item in resources}

    def client(self, service):
        return self._session.client(service, endpoint_url=self.endpoint)

    def invoke(self, function, event):
        reply = self.client("lambda").invoke(
            FunctionName=self.ids[function], Payload=json.dumps(event)
        )
        result = json.load(reply["Payload"])
        assert "FunctionError" not in reply, result
        return result

    def http(self, method, query="", body=None, *, signed=True):
        url = f"{self.endpoint}/_aws/execute-api/{self.ids['Api']}/v1/scan?{query}"
        request = AWSRequest(method, url, data=body and json.dumps(body))
        if signed:
            SigV4Auth(self._session.get_credentials(), "execute-api", "us-east-1").add_auth(request)
        headers = dict(request.headers)
        return urllib3.request(method, url, body=request.body, headers=headers, timeout=60)

    def execute(self, watchlist, machine=None, seconds=600):
        """The execution's output, and its history."""
        states = self.client("stepfunctions")
        arn = states.start_execution(
            stateMachineArn=machine or self.outputs["StateMachineArn"],
            name=uuid.uuid4().hex,
            input=json.dumps(watchlist),
        )["executionArn"]
        give_up = time.monotonic() + seconds
        while (run := states.describe_execution(executionArn=arn))["status"] == "RUNNING":
            assert time.monotonic() < give_up
            time.sleep(0.25)
        assert run["status"] == "SUCCEEDED", run
        pages = states.get_paginator("get_execution_history").paginate(executionArn=arn)
        return json.loads(run["output"]), [event for page in pages for event in page["events"]]

    def whole(self, response):
        """The response itself, wherever it is."""
        if "result_s3" not in response:
            return response
        bucket, _, key = response["result_s3"].removeprefix("s3://").partition("/")
        return json.load(self.client("s3").get_object(Bucket=bucket, Key=key)["Body"])

    def empty_bucket(self):
        bucket = self._session.resource("s3", endpoint_url=self.endpoint).Bucket(self.ids["Bucket"])
        bucket.object_versions.all().delete()
        bucket.objects.all().delete()
        # Or the warm functions would go on using the days that they have kept.
        key = {"pk": {"S": CONTENTS_ID}}
        self.client("dynamodb").delete_item(TableName=self.ids["Table"], Key=key)

    def put(self, key, text):
        self.client("s3").put_object(Bucket=self.ids["Bucket"], Key=key, Body=text.encode())

    def get(self, key):
        return self.client("s3").get_object(Bucket=self.ids["Bucket"], Key=key)["Body"].read()

    def logged(self, text):
        """How many of the functions' log events hold the text."""
        pages = self.client("logs").get_paginator("filter_log_events")
        events = pages.paginate(logGroupName=self.ids["FunctionLogs"]).search("events")
        return sum(text in event["message"] for event in events)

    def configuration(self, function):
        return self.client("lambda").get_function_configuration(FunctionName=self.ids[function])

    @contextmanager
    def reconfigured(self, function, **variables):
        original = self.configuration(function)["Environment"]["Variables"]
        update = self.client("lambda").update_function_configuration
        update(FunctionName=self.ids[function], Environment={"Variables": original | variables})
        try:
            yield
        finally:
            update(FunctionName=self.ids[function], Environment={"Variables": original})
