"""`make invoke`, run as the Makefile runs it."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.fake.aws import FakeAws
from tests.invoke import FUNCTIONS, find_function
from tests.support import ROOT, SOURCES


def run(function="", event="", **variables):
    command = [sys.executable, "-m", "tests.invoke", function, str(event)]
    env = os.environ | variables
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, encoding="utf-8")


def response_of(*arguments, **variables):
    done = run(*arguments, **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_functions_are_those_of_the_template():
    template = yaml.load((ROOT / "template.yaml").read_text(), yaml.BaseLoader)
    folders = {}
    for name, resource in template["Resources"].items():
        if resource["Type"] == "AWS::Serverless::Function":
            folders[name] = resource["Properties"]["CodeUri"].removeprefix("functions/")
    assert {name: function.folder for name, function in FUNCTIONS.items()} == folders


@pytest.mark.parametrize("name", ["ApiFunction", "apifunction", "api", "functions/api/"])
def test_function_has_several_spellings(name):
    assert find_function(name) == FUNCTIONS["ApiFunction"]


def test_default_is_a_scan_whose_log_is_kept_apart():
    done = run()
    assert len(json.loads(done.stdout)["records"]) == 3
    assert "scan finished" in done.stderr


@pytest.mark.parametrize("source", SOURCES)
def test_source_function_finds_its_own_papers(source):
    assert {record["source"] for record in response_of(source)["records"]} == {source}


@pytest.mark.parametrize("event", ["", "events/api-get.json"])
def test_api_function_finds_papers(event):
    assert json.loads(response_of("api", event)["body"])["records"]


def test_merge_function_gives_the_scan_functions_records():
    assert response_of("MergeFunction")["records"] == response_of("ScanFunction")["records"]


@pytest.mark.parametrize("function", ["scan", "merge"])
def test_text_response_is_printed_as_text(function):
    assert '"title": "Liver organoids keep time without light"' in run(function, "scan-text").stdout


def test_error_response_is_printed():
    assert response_of("scan", "scan-invalid.json")["error"]["code"] == "invalid_request"


def test_plan_function_plans_each_source():
    assert [search["source"] for search in response_of("plan")["searches"]] == list(SOURCES)


def test_search_function_has_nothing_to_try_again():
    assert response_of("search")["again"] is False


def test_doctor_function_finds_the_fakes_sound():
    assert {check["is_sound"] for check in response_of("doctor")["checks"]} == {True}


def test_warm_function_reads_every_day():
    assert {feed["days_incomplete"] for feed in response_of("warm").values()} == {0}


def test_watch_function_shows_its_mail():
    done = run("watch")
    assert json.loads(done.stdout)["paper_count"] == 5
    assert "* Liver organoids keep time without light" in done.stderr


@pytest.mark.parametrize(
    ("function", "event", "advice"),
    [
        ("scna", "", "one of: ScanFunction, ApiFunction"),
        ("source", "", "one of: BiorxivFunction, MedrxivFunction"),
        ("scan", "missing", "one of: api-get, api-post"),
        ("scan", "events", "one of: api-get, api-post"),
        ("scan", "Makefile", "cannot be read as JSON"),
        ("api", "scan", "Set EVENT to api-post or api-get"),
    ],
)
def test_mistake_gets_advice(function, event, advice):
    done = run(function, event)
    assert done.returncode == 1
    assert advice in done.stderr


def test_users_own_services_and_account_are_left_alone(upstream, tmp_path):
    with FakeAws() as account:
        config = tmp_path / ".aws/config"
        config.parent.mkdir()
        config.write_text("not a file that boto3 can parse")
        variables = account.env | {
            "HOME": str(tmp_path),
            "AWS_CONFIG_FILE": str(config),
            "AWS_PROFILE": "missing",
            "AWS_ENDPOINT_URL_S3": account.url,
            "AWS_ENDPOINT_URL_DYNAMODB": account.url,
            "LITCOACH_NCBI_KEY_PARAMETER": "/key",
            "http_proxy": account.url,
        }
        response = response_of("watch", **variables)
    assert response["paper_count"] == 5
    assert not account.requests
    assert not upstream.calls
