"""The template as CloudFormation gets it, once SAM's translator has expanded it."""

import json
import os
import subprocess

import pytest

from tests.aws.stack import DUMMY_AWS, TOOLS
from tests.support import ROOT

pytestmark = pytest.mark.aws

# It prints the resources of two deploys, an hour apart.
TRANSLATE = """
import json, sys, time
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse

def translate(now):
    time.time = lambda: now
    template = yaml_parse(open(sys.argv[1]).read())
    for resource in template["Resources"].values():
        properties = resource.get("Properties", {})
        for key in properties.keys() & {"CodeUri", "ContentUri", "DefinitionUri"}:
            properties[key] = "s3://invented/key"
    return Translator({}, Parser()).translate(template, {})["Resources"]

print(json.dumps([translate(0), translate(3600)]))
"""

# These names need not be unique in a region, or they belong to something else.
SHARED_NAMES = {"MetricName", "StageName"}


@pytest.fixture(scope="module")
def two_deploys():
    command = [TOOLS / "sam/bin/python", "-c", TRANSLATE, ROOT / "template.yaml"]
    env = DUMMY_AWS | {"PATH": os.environ["PATH"]}
    return json.loads(subprocess.check_output(command, env=env))


@pytest.fixture
def resources(two_deploys):
    return two_deploys[0]


def of_type(resources, kind):
    return {name: item["Properties"] for name, item in resources.items() if item["Type"] == kind}


def test_no_resource_has_a_fixed_name(resources):
    fixed = []
    for name, resource in resources.items():
        for key, value in resource.get("Properties", {}).items():
            if key.endswith("Name") and key not in SHARED_NAMES and isinstance(value, str):
                fixed.append(f"{name}.{key}")
    assert len(of_type(resources, "AWS::Scheduler::Schedule")) == 2
    assert fixed == []


def test_each_deploy_renews_the_deployment_of_the_api(two_deploys):
    first, second = (of_type(deploy, "AWS::ApiGateway::Deployment") for deploy in two_deploys)
    assert first.keys() != second.keys()


@pytest.mark.parametrize(
    ("key", "actions"),
    [
        ("watch/state.sqlite3", {"NoncurrentVersionExpiration"}),
        ("watch/watchlist.txt", set()),
        ("watch/reports/latest.html", set()),
        ("watch/reports/2026-06-10T100000Z.json", set()),
    ],
)
def test_of_the_watch_only_old_states_expire(resources, key, actions):
    applied = set()
    for rule in resources["Bucket"]["Properties"]["LifecycleConfiguration"]["Rules"]:
        if key.startswith(rule["Prefix"]):
            applied |= rule.keys() - {"Id", "Prefix", "Status"}
    assert applied == actions
