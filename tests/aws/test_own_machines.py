"""The definitions in docs/examples, run on moto with the functions that ministack holds."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.aws.stack import DUMMY_AWS, TOOLS
from tests.conftest import DAY
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, many, one_of_each
from tests.support import ROOT, ids, ids_of, wait_until

pytestmark = pytest.mark.aws

MAP = (ROOT / "docs/examples/map.asl.json").read_text()
PARALLEL = (ROOT / "docs/examples/parallel.asl.json").read_text()


def filled_in(definition, stack):
    with_arns = re.sub(r"\w+FunctionArn", lambda name: stack.outputs[name[0]], definition)
    return json.loads(with_arns.replace('"Seconds": 120', '"Seconds": 1'))


def run_on_moto(definition, given, stack):
    job = {"definition": definition, "given": given, "endpoint": stack.endpoint}
    command = [TOOLS / "moto/bin/python", Path(__file__).with_name("on_moto.py")]
    printed = subprocess.check_output(command, input=json.dumps(job), env=DUMMY_AWS, text=True)
    return json.loads(printed)


@pytest.fixture
def execute(stack):
    def output_of(definition, given):
        run = run_on_moto(filled_in(definition, stack), given, stack)
        assert run["status"] == "SUCCEEDED", run
        return json.loads(run["output"])

    return output_of


@pytest.mark.parametrize("definition", [MAP, PARALLEL], ids=["map", "parallel"])
def test_definition_is_valid(stack, definition):
    command = [TOOLS / "asl/node_modules/.bin/asl-validator", "--json-definition"]
    subprocess.run([*command, json.dumps(filled_in(definition, stack))], check=True)


def test_bad_query_in_a_map_costs_only_itself(execute, stack, services):
    services.add(*(papers := one_of_each()), *arxiv_filler())
    found, bad, no_text = execute(
        MAP, DAY | {"window_to": "2026-06-02"} | {"queries": ["organoid", "(gut", 7]}
    )
    assert set(found) == {"status", "result_s3", "next_window_from"}
    assert [each["next_window_from"] for each in (found, bad)] == ["2026-06-03", "2026-06-01"]
    assert ids(stack.whole(found)) == ids_of(papers)
    assert bad["error"]["code"] == "invalid_request"
    assert no_text["error"]["fields"] == ["query"]
    wait_until(lambda: stack.logged("execution:own:"))


def test_map_tries_a_retryable_response_again(execute, stack, services):
    services.add(*(papers := one_of_each()), *arxiv_filler())
    services.fail("esearch", 503, times=3)
    [found] = execute(MAP, DAY | {"window_to": "2026-06-02"} | {"queries": ["organoid"]})
    assert found["status"] == "ok"
    assert ids(stack.whole(found)) == ids_of(papers)


def test_crash_in_a_map_is_that_querys_error(execute, stack):
    crashes_on_a_request = stack.configuration("SearchFunction")["FunctionArn"]
    definition = MAP.replace("ScanFunctionArn", crashes_on_a_request)
    [crashed] = execute(definition, DAY | {"queries": ["organoid"]})
    assert crashed["status"] == "error"


@pytest.mark.parametrize(("path", "status"), [("result_s3", "SUCCEEDED"), ("absent", "FAILED")])
def test_selector_finds_a_pointer_even_for_a_bad_query(stack, event, path, status):
    """The second case shows that moto does fail on a missing path."""
    task = {
        "Type": "Task",
        "Resource": stack.outputs["ScanFunctionArn"],
        "ResultSelector": {"selected.$": f"$.{path}"},
        "End": True,
    }
    definition = {"StartAt": "Scan", "States": {"Scan": task}}
    assert run_on_moto(definition, event("(gut", max_inline_bytes=0), stack)["status"] == status


def test_parallel_answers_as_the_scan_function_does(execute, stack, services, event):
    journal = Invented("pubmed", "Organoids, as the journal has it", doi="10.5555/invented.1")
    preprint = Invented("biorxiv", "An organoid draft", doi=journal.doi)
    services.add(journal, preprint, *one_of_each(), *many("medrxiv", 40, abstract="Long. " * 300))
    merged = stack.whole(execute(PARALLEL, event()))
    scanned = stack.invoke("ScanFunction", event())
    assert preprint.id not in ids(merged)
    assert merged["records"] == scanned["records"]
    assert merged["warnings"] == scanned["warnings"]


def test_crash_in_a_parallel_costs_only_its_source(stack, services, event):
    services.add(*one_of_each())
    crashes_on_a_request = stack.configuration("SearchFunction")["FunctionArn"]
    definition = filled_in(PARALLEL.replace("ArxivFunctionArn", crashes_on_a_request), stack)
    text = run_on_moto(definition, event(format="text"), stack)["output"]  # moto does not quote it
    assert text.count('"id":') == 3
    assert "source arxiv failed: its function gave no result" in text


def test_parallel_answers_a_bad_request_with_its_error(execute, event):
    assert execute(PARALLEL, event("(gut"))["error"]["fields"] == ["query"]
