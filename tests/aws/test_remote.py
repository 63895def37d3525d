"""`--stack`: the command line as a caller of the deployed stack."""

import json
import re
import subprocess
import sys

import pytest

from litcoach._sources.search import COMMON_WORD
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, one_of_each
from tests.support import DAY_FLAGS, ROOT, SOURCES, ids, ids_of

pytestmark = pytest.mark.aws


@pytest.fixture
def remote(cli, stack, upstream):
    """The fake that a local search would ask is never asked."""
    yield lambda *arguments: cli(*arguments, "--stack", stack.name)
    assert upstream.calls == []


def test_scan_follows_the_pointer_in_every_format(remote, services):
    services.add(*(papers := one_of_each()))
    spilling = ("scan", "organoid", *DAY_FLAGS, "--max-inline-bytes", 0, "--format")
    assert ids(json.loads(remote(*spilling, "json")[1])) == ids_of(papers)
    for name in ("text", "csv", "bibtex", "html"):
        status, out, _ = remote(*spilling, name)
        assert status == 0
        assert papers[0].key in out


def test_batch_runs_the_state_machine(remote, services, saved):
    services.add(*(papers := one_of_each()))
    status, out, _ = remote("batch", saved("organoid\nzzyzx"), *DAY_FLAGS, "--format", "json")
    found = [ids(result["response"]) for result in json.loads(out)["results"]]
    assert status == 0
    assert found == [ids_of(papers), set()]


def test_each_topic_is_searched_in_its_own_scope(remote, services, saved):
    services.add(*one_of_each())
    topics = [
        f'[[topic]]\nname = "{s}"\nquery = "organoid"\nsources = ["{s}"]\n' for s in SOURCES[1:3]
    ]
    results = json.loads(remote("batch", saved("".join(topics)), *DAY_FLAGS)[1])["results"]
    for result, source in zip(results, SOURCES[1:3], strict=True):
        assert result["name"] == source
        assert [record["source"] for record in result["response"]["records"]] == [source]


def test_doctor_tries_each_way_in(remote, services):
    services.add(*(Invented(s, abstract=f"A {COMMON_WORD}.") for s in SOURCES), *arxiv_filler())
    status, out, _ = remote("doctor")
    assert status == 0, out
    for check in ("datacite", "concurrency", "invoke", "download", "execution", "signed call"):
        assert check in out
    services.fail("arxiv", 403)
    status, out, _ = remote("doctor")
    assert status == 1
    assert "403" in out


def test_deep_doctor_runs_inside_the_stack(remote, services):
    status, out, _ = remote("doctor", "--deep")
    assert status == 1
    assert "FAIL  pubmed: sample" in out
    assert "skip  pubmed: phrase" in out


def test_stack_that_is_not_there(cli, stack):
    status, out, err = cli("scan", "organoid", *DAY_FLAGS, "--stack", "nowhere", "--format", "csv")
    assert status == 1
    assert out == ""
    assert "stack nowhere in us-east-1" in err


def test_stack_is_looked_for_in_aws_region(cli, stack, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    _, _, err = cli("scan", "organoid", *DAY_FLAGS, "--stack", stack.name, "--format", "csv")
    assert f"stack {stack.name} in eu-west-1" in err


def test_thread_pool_in_the_manual_outlasts_throttles(stack, services):
    services.add(*one_of_each(), *arxiv_filler())
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/deploy.md").read_text(), re.DOTALL)
    function = {"FunctionName": stack.outputs["ScanFunctionName"]}
    stack.client("lambda").put_function_concurrency(**function, ReservedConcurrentExecutions=1)
    try:
        command = [sys.executable, "-c", example, function["FunctionName"]]
        queries = ["organoid", "organoids", "a AND"]
        output = subprocess.check_output([*command, *queries], text=True)
        without_retries = example.replace("range(15)", "range(1)")
        impatient = subprocess.run(
            [sys.executable, "-c", without_retries, function["FunctionName"], *queries * 3],
            capture_output=True,
            text=True,
        )
    finally:
        stack.client("lambda").delete_function_concurrency(**function)
    assert output.splitlines() == ["ok organoid", "ok organoids", "error a AND"]
    assert "RuntimeError: Lambda kept throttling" in impatient.stderr  # So there were throttles.
