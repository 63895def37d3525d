"""Setting the stack's parameters in the ways that the manual gives."""

import re
import shlex

import pytest
import yaml

from tests.aws.stack import ARCHITECTURE, sam
from tests.support import ROOT

pytestmark = pytest.mark.aws

SCHEDULE = "cron(0 10 ? * WED *)"


def described(stack, name):
    [found] = stack.client("cloudformation").describe_stacks(StackName=name)["Stacks"]
    return found


def schedule_of(stack, name):
    parameters = described(stack, name)["Parameters"]
    return {item["ParameterKey"]: item["ParameterValue"] for item in parameters}["WatchSchedule"]


def memory_sizes(stack, name):
    resources = stack.client("cloudformation").describe_stack_resources(StackName=name)
    sizes = set()
    for resource in resources["StackResources"]:
        if resource["ResourceType"] == "AWS::Lambda::Function":
            function = {"FunctionName": resource["PhysicalResourceId"]}
            sizes.add(stack.client("lambda").get_function_configuration(**function)["MemorySize"])
    return sizes


def typed_answers(build, answers):
    """Return what a user types at the prompts, who presses Enter at all but these parameters."""
    parameters = yaml.load((build / "template.yaml").read_text(), yaml.BaseLoader)["Parameters"]
    lines = ["", ""]  # The stack's name and the region come first.
    lines += [answers.get(name, "") for name in parameters]
    return "\n".join(lines) + "\n" * 10


def test_memory_is_as_released_unless_it_is_set(stack):
    assert memory_sizes(stack, stack.name) == {1024, 1769}


def test_second_stack_keeps_its_guided_answers(stack, build, services, tmp_path):
    config = tmp_path / "samconfig.toml"
    config.write_text("version = 0.1\n")
    deploy = ("deploy", "--template-file", build / "template.yaml", "--config-file", config)
    emulator = {"AWS_ENDPOINT_URL": stack.endpoint}
    answers = {"WatchSchedule": "rate(7 days)", "MemorySize": "512", "Architecture": ARCHITECTURE}
    for variable, url in services.env.items():
        answers[f"{variable.split('_')[1].title()}Url"] = url
    typed = typed_answers(build, answers)

    sam(*deploy, "--guided", "--stack-name", "second", typed=typed, **emulator)
    assert memory_sizes(stack, "second") == {512}

    manual = (ROOT / "docs/deploy.md").read_text()
    [flags] = re.findall(r"^sam deploy (--parameter-overrides .*)", manual, re.MULTILINE)
    sam(*deploy, *shlex.split(flags), **emulator)
    assert schedule_of(stack, "second") == SCHEDULE

    sam(*deploy, **emulator)
    assert schedule_of(stack, "second") == "rate(7 days)"
