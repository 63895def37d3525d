"""The template, and the built artefacts under the Lambda runtime interface emulator."""

import json
import re
import subprocess
from contextlib import contextmanager

import pytest
import urllib3
import yaml

from tests.aws.stack import (
    ARCHITECTURE,
    DUMMY_AWS,
    TOOLS,
    free_port,
    is_listening,
    running,
    sam,
)
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, one_of_each
from tests.support import ROOT, SOURCES, ids, ids_of, wait_until

pytestmark = pytest.mark.aws


def sample(name):
    return json.loads((ROOT / "events" / f"{name}.json").read_text())


def template():
    return yaml.load((ROOT / "template.yaml").read_text(), yaml.BaseLoader)


def test_template_passes_the_linter():
    assert "is a valid SAM Template" in sam("validate", "--lint")


@pytest.mark.parametrize(
    ("parameter", "good", "bad"),
    [
        ("ContactEmail", "a.b+c@example.org", "a.b at example.org"),
        ("AlarmEmail", "", "a@example.org, b@example.org"),
        ("PubmedUrl", "https://example.org/eutils", "example.org"),
        ("WatchSchedule", "cron(0 9 ? * WED *)", "weekly"),
        ("WatchSchedule", "cron(0/30 9-17 ? * MON,FRI 2027)", "cron(0 9 * * 3)"),
        ("WatchSchedule", "rate(7 days)", "cron(0"),
        ("WatchSchedule", "", "cron(0 0 9 ? * WED *)"),
        ("MemorySize", "512", "511"),
        ("MemorySize", "10240", "10241"),
        ("MemorySize", "", "1 GB"),
    ],
)
def test_parameter_is_checked_at_deploy_time(parameter, good, bad):
    """CloudFormation applies the pattern. Here Python does."""
    pattern = template()["Parameters"][parameter]["AllowedPattern"]
    assert re.fullmatch(pattern, good)
    assert re.fullmatch(pattern, bad) is None


def test_state_machine_passes_asl_validator():
    validator = TOOLS / "asl/node_modules/.bin/asl-validator"
    done = subprocess.run(
        [validator, "--json-path", ROOT / "functions/fanout.asl.json"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_default_build_is_a_lean_compiled_layer_for_either_architecture(tmp_path):
    sam("build", "--build-dir", tmp_path)
    layer = tmp_path / "CoreLayer/python"
    native = list(layer.rglob("*.so"))
    assert {path.relative_to(layer).parts[0] for path in native} >= {"rapidfuzz", "pydantic_core"}
    arm = {str(path).replace("aarch64", "x86_64") for path in native if "aarch64" in path.name}
    assert arm
    assert arm <= set(map(str, native))
    for source in (layer / "litcoach").rglob("*.py"):
        assert (source.parent / "__pycache__" / f"{source.stem}.cpython-313.pyc").exists()
    assert not [n for n in ("rich", "platformdirs", "mcp", "litcoach/_cli") if (layer / n).exists()]


@pytest.fixture
def emulated(build, services, tmp_path):
    """A built function, with the variables that `sam local invoke` would give it."""

    @contextmanager
    def start(function, timeout=60, **variables):
        [emulator] = TOOLS.glob(f"sam/**/rapid/aws-lambda-rie-{ARCHITECTURE}")
        emulator.chmod(0o755)
        port = free_port()
        command = [
            *(emulator, "--runtime-interface-emulator-address", f"127.0.0.1:{port}"),
            *("--runtime-api-address", f"127.0.0.1:{free_port()}"),
            *(TOOLS / "ric/bin/python", "-m", "awslambdaric", "app.handler"),
        ]
        env = DUMMY_AWS | services.env | variables | {
            "PYTHONPATH": str(build / "CoreLayer/python"),
            "TMPDIR": str(tmp_path),
            "AWS_EXECUTION_ENV": "AWS_Lambda_python3.13",
            "AWS_LAMBDA_FUNCTION_NAME": function,
            "AWS_LAMBDA_FUNCTION_TIMEOUT": str(timeout),
            "AWS_SAM_LOCAL": "true",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}",  # nothing is there
            "LITCOACH_BUCKET": "Bucket",
            "LITCOACH_TABLE": "Table",
        }  # fmt: skip
        url = f"http://127.0.0.1:{port}/2015-03-31/functions/function/invocations"
        with running(command, env, build / function, tmp_path / "log"):
            wait_until(lambda: is_listening(port))
            yield lambda event: urllib3.request("POST", url, json=event, timeout=90).json()

    return start


def test_scan_function_answers_the_sample_events(emulated, services, tmp_path):
    papers = [Invented(source, f"A protein LM for {source}") for source in ("biorxiv", "arxiv")]
    services.add(*papers, organoid := Invented("pubmed"), *arxiv_filler())
    with emulated("ScanFunction") as invoke:
        assert ids(invoke(sample("scan"))) == ids_of(papers)
        assert [r["id"] for r in json.loads(invoke(sample("scan-text")))] == [organoid.id]
        assert len(invoke(sample("scan-invalid"))["error"]["fields"]) == 5
    log = (tmp_path / "log").read_text()
    assert '"message":"scan finished"' in log
    assert '"SourceFailed"' in log
    assert "the store cannot" not in log


def test_api_function_answers_the_sample_events(emulated, services):
    paper = services.add(Invented("medrxiv", "A protein LM of organoids"))
    with emulated("ApiFunction") as invoke:
        for reply in map(invoke, (sample("api-post"), sample("api-get"))):
            assert reply["statusCode"] == 200
            assert ids(json.loads(reply["body"])) == {paper.id}


@pytest.mark.parametrize("source", SOURCES)
def test_source_function_answers_alone(emulated, services, event, source):
    services.add(*one_of_each())
    with emulated(f"{source.title()}Function", LITCOACH_SOURCE=source) as invoke:
        assert [record["source"] for record in invoke(event())["records"]] == [source]


def test_bad_setting_is_an_error_with_a_metric(emulated, tmp_path):
    with emulated("PlanFunction", LITCOACH_CONTACT_EMAIL="not an address") as invoke:
        plan = invoke({"watchlist": sample("watchlist"), "execution": "invented-execution"})
    assert plan["error"]["code"] == "invalid_settings"
    log = (tmp_path / "log").read_text()
    assert '"ErrorOutcome"' in log
    assert '"execution":"invented-execution"' in log


def test_function_answers_before_lambda_times_it_out(emulated, services, event):
    services.add(*one_of_each())
    services.fail("pubmed", "drip")
    with emulated("ScanFunction", timeout=8) as invoke:
        response = invoke(event())
    assert response["status"] == "partial"
    assert len(response["records"]) == 3


def test_layer_has_what_the_store_and_the_key_need(build, ministack):
    code = (
        "from litcoach._io.aws.clients import client\n"
        "from aws_lambda_powertools.utilities import parameters\n"
        "from rapidfuzz import fuzz\n"
        "client('s3').list_buckets(), client('dynamodb').list_tables()\n"
        "client('ssm').describe_parameters(), client('secretsmanager').list_secrets()\n"
        "client('sns').list_topics()\n"
        "import litcoach._lambda.watch\n"
        "import sys; print(*sys.modules)"
    )
    env = DUMMY_AWS | {"PYTHONPATH": str(build / "CoreLayer/python"), "AWS_ENDPOINT_URL": ministack}
    modules = subprocess.check_output(
        [TOOLS / "ric/bin/python", "-S", "-c", code], env=env, text=True
    )
    assert "rapidfuzz.fuzz_cpp" in modules  # not the slow pure-Python fallback
