"""Runs one execution on moto, which fails on a missing path as AWS does and ministack does not.

It runs in moto's own environment. Standard input has the definition, the execution's input and
ministack's address, to which the tasks' invokes go. It prints how the execution ended.
"""

import json
import sys
import time
from unittest.mock import patch

import boto3
from moto import mock_aws

_TASKS = "moto.stepfunctions.parser.asl.component.state.exec.state_task.lambda_eval_utils"
_SECONDS = 300


def main(definition, given, endpoint):
    config = {
        "stepfunctions": {"execute_state_machine": True},
        "core": {"passthrough": {"services": ["lambda"]}},
    }
    functions = boto3.client("lambda", endpoint_url=endpoint)
    with mock_aws(config=config), patch(f"{_TASKS}.boto_client_for", return_value=functions):
        states = boto3.client("stepfunctions")
        machine = states.create_state_machine(
            name="own",
            definition=json.dumps(definition),
            roleArn="arn:aws:iam::123456789012:role/own",
        )["stateMachineArn"]
        arn = states.start_execution(stateMachineArn=machine, input=json.dumps(given))
        give_up = time.monotonic() + _SECONDS
        while time.monotonic() < give_up:
            run = states.describe_execution(executionArn=arn["executionArn"])
            if run["status"] != "RUNNING":
                break
            time.sleep(0.25)
    print(json.dumps({key: run.get(key) for key in ("status", "output", "error", "cause")}))


if __name__ == "__main__":
    main(**json.load(sys.stdin))
