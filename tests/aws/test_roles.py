"""Each role against the calls that its function makes. ministack does not enforce IAM."""

import json
import re
from fnmatch import fnmatchcase

import pytest
from botocore.client import BaseClient

from litcoach._lambda import invocation
from tests.fake.papers import one_of_each
from tests.handlers import Context, handler
from tests.support import DAY_FLAGS, ROOT, SOURCES

pytestmark = pytest.mark.aws


def listed(value):
    return value if isinstance(value, list) else [value]


def granted(stack, role_arn):
    """Each action and resource, apart from AWS's own policy for writing logs."""
    iam, role = stack.client("iam"), {"RoleName": role_arn.rpartition("/")[2]}
    documents = [
        iam.get_role_policy(**role, PolicyName=name)["PolicyDocument"]
        for name in iam.list_role_policies(**role)["PolicyNames"]
    ]
    for policy in iam.list_attached_role_policies(**role)["AttachedPolicies"]:
        if not policy["PolicyArn"].endswith("/AWSLambdaBasicExecutionRole"):
            version = iam.get_policy_version(PolicyArn=policy["PolicyArn"], VersionId="v1")
            documents.append(version["PolicyVersion"]["Document"])
    return {
        (action, resource.split(":", 5)[-1])
        for document in documents
        for statement in document["Statement"]
        for action in listed(statement["Action"])
        for resource in listed(statement["Resource"])
    }


@pytest.fixture
def calls_of(stack, monkeypatch):
    """Runs a handler here, with its deployed variables, and gives its result and its AWS calls."""

    def run(function, folder, event):
        calls = set()
        make_call = BaseClient._make_api_call

        def recording(client, operation, params):
            action = f"{client.meta.service_model.service_name}:{operation}"
            if "Bucket" in params:
                calls.add((action, f"{params['Bucket']}/{params['Key']}"))
            elif "TableName" in params:
                calls.add((action, f"table/{params['TableName']}"))
            elif "TopicArn" in params:
                calls.add((action, params["TopicArn"].rpartition(":")[2]))
            else:
                calls.add((action, f"parameter{params['Name']}"))
            try:
                return make_call(client, operation, params)
            except client.exceptions.ClientError as error:
                if error.response["Error"]["Code"] == "NoSuchKey":
                    calls.add(("s3:ListBucket", params["Bucket"]))  # or it would be AccessDenied
                raise

        variables = stack.configuration(function)["Environment"]["Variables"]
        invocation._provider.cache_clear()
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            patch.setattr(BaseClient, "_make_api_call", recording)
            result = handler(folder)(event, Context())
        if link := re.search(r"s3://([\w./-]+).*result_url", json.dumps(result)):
            calls.add(("s3:GetObject", link[1]))  # whoever follows the URL reads as its signer
        return result, calls

    return run


def assert_least_privilege(stack, function, calls):
    grants = granted(stack, stack.configuration(function)["Role"])
    if function == "DoctorFunction":  # it misses a key only when the cache is broken
        calls = calls | {("s3:ListBucket", stack.ids["Bucket"])}
    pairs = {(c, g) for c in calls for g in grants if c[0] == g[0] and fnmatchcase(c[1], g[1])}
    assert calls - {call for call, _ in pairs} == set(), f"{function} is not allowed these"
    assert grants - {grant for _, grant in pairs} == set(), f"{function} never uses these"


def test_single_request_functions(stack, services, calls_of, event):
    services.add(*one_of_each())
    spilling = event(max_inline_bytes=1)
    http = {"path": "/scan", "httpMethod": "POST", "body": json.dumps(spilling)}
    for function, folder, sent in (
        ("ScanFunction", "scan", spilling),
        ("ApiFunction", "api", http),
        ("WarmFunction", "warm", {}),
        ("DoctorFunction", "doctor", {}),
        ("WatchFunction", "watch", {}),
        *((f"{source.title()}Function", "source", spilling) for source in (*SOURCES, "europepmc")),
    ):
        stack.empty_bucket()
        stack.put("watch/watchlist.txt", "organoid")
        assert_least_privilege(stack, function, calls_of(function, folder, sent)[1])


def test_state_machine_functions(stack, services, calls_of, watchlist, event):
    services.add(*one_of_each())
    given = {"watchlist": watchlist("organoid", "gut", max_inline_bytes=1)}
    plan, calls = calls_of("PlanFunction", "plan", given)
    assert_least_privilege(stack, "PlanFunction", calls)

    _, calls = calls_of("SearchFunction", "search", plan | {"search": plan["searches"][2]})
    assert_least_privilege(stack, "SearchFunction", calls)

    step = plan | {"item": plan["items"][0], "outcomes": []}
    _, calls = calls_of("MergeFunction", "merge", step)
    request = event(sources=["pubmed"], max_inline_bytes=1)
    given = {"request": request, "responses": [stack.invoke("PubmedFunction", request)]}
    _, calls_for_a_caller = calls_of("MergeFunction", "merge", given)
    assert_least_privilege(stack, "MergeFunction", calls | calls_for_a_caller)


def test_callers_policy_allows_what_the_command_line_calls(stack, services, cli, monkeypatch):
    services.add(*one_of_each())
    made, make_call = set(), BaseClient._make_api_call

    def recording(client, operation, params):
        made.add(operation.replace("Invoke", "InvokeFunction"))
        return make_call(client, operation, params)

    with monkeypatch.context() as patch:
        patch.setattr(BaseClient, "_make_api_call", recording)
        cli("doctor", "--stack", stack.name)
        cli("scan", "organoid", *DAY_FLAGS, "--stack", stack.name, "--max-inline-bytes", 0)
    policy = {"PolicyArn": stack.outputs["CallerPolicyArn"], "VersionId": "v1"}
    document = stack.client("iam").get_policy_version(**policy)["PolicyVersion"]["Document"]
    allowed = {statement["Action"].partition(":")[2] for statement in document["Statement"]}
    assert allowed == made | {"Invoke"}  # the signed call, which boto3 does not make


@pytest.mark.parametrize("name", ["Scan", "Merge", "Biorxiv", "Medrxiv", "Pubmed", "Arxiv"])
def test_caller_may_invoke_each_function_whose_arn_is_an_output(stack, name):
    arn = stack.outputs[f"{name}FunctionArn"]
    policy = {"PolicyArn": stack.outputs["CallerPolicyArn"], "VersionId": "v1"}
    document = stack.client("iam").get_policy_version(**policy)["PolicyVersion"]["Document"]
    [invoking] = [s for s in document["Statement"] if s["Action"] == "lambda:InvokeFunction"]
    assert arn == stack.configuration(f"{name}Function")["FunctionArn"]
    assert arn in invoking["Resource"]


def test_layer_output_is_the_functions_layer(stack):
    [layer] = stack.configuration("ScanFunction")["Layers"]
    assert stack.outputs["CoreLayerArn"] == layer["Arn"]


def test_state_machine_may_invoke_just_the_functions_it_names(stack):
    machine = stack.client("stepfunctions").describe_state_machine(
        stateMachineArn=stack.outputs["StateMachineArn"]
    )
    names = re.findall(r"\$\{(\w+)\}", (ROOT / "functions/fanout.asl.json").read_text())
    wanted = {("lambda:InvokeFunction", f"function:{stack.ids[name]}") for name in names}
    assert granted(stack, machine["roleArn"]) == wanted
