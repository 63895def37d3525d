"""`--stack` against a stand-in for AWS that throttles, hangs and has a low quota."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from litcoach import __version__
from litcoach._io.aws import stack
from tests.handlers import Context, handler
from tests.support import DAY_FLAGS, ROOT

DESCRIPTION = """<DescribeStacksResponse><DescribeStacksResult><Stacks><member><Outputs><member>
<OutputKey>{key}</OutputKey><OutputValue>{version}</OutputValue></member><member>
<OutputKey>ScanFunctionName</OutputKey><OutputValue>scan</OutputValue>
</member></Outputs></member></Stacks></DescribeStacksResult></DescribeStacksResponse>"""


class Account(BaseHTTPRequestHandler):
    """Describes one stack, and answers its invokes with the server's `faults`, then in full."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.reply(200, json.dumps({"AccountLimit": {"ConcurrentExecutions": self.server.quota}}))

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        if not self.path.endswith("/invocations"):
            self.reply(200, DESCRIPTION.format(**self.server.output))
            return
        self.server.signatures.append(self.headers["Authorization"])
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "throttle":
            self.reply(429, "{}", {"x-amzn-ErrorType": "TooManyRequestsException"})
        elif fault == "hang":
            self.rfile.read()  # until the client gives up
        else:
            self.reply(200, json.dumps(self.server.response))

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())


@pytest.fixture
def aws(monkeypatch, tmp_path, runtime, event, capsys):
    with ThreadingHTTPServer(("127.0.0.1", 0), Account) as server:
        server.response = handler("scan")(event(for_merge=True), Context(), runtime)
        capsys.readouterr()  # The handler's metrics are not the command's output.
        server.output = {"key": "LitcoachVersion", "version": __version__}
        server.quota = 1000
        server.faults = []
        server.signatures = []
        server.waits = []
        monkeypatch.setattr(stack, "time", SimpleNamespace(sleep=server.waits.append))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
        monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def remote_scan(cli, aws):
    return lambda: cli("scan", "organoid", *DAY_FLAGS, "--stack", "lab", "--format", "csv")


def test_throttled_invoke_is_tried_again(aws, remote_scan):
    aws.faults = ["throttle"] * 3
    status, _, _ = remote_scan()
    assert status == 0
    assert len(aws.signatures) == 4


def test_endless_throttle_ends_with_advice(aws, remote_scan):
    aws.faults = ["throttle"] * 100
    status, _, err = remote_scan()
    assert status == 1
    assert "stack lab in us-east-1: Lambda kept throttling" in err
    assert 170 < sum(aws.waits) < 360


def test_invoke_that_timed_out_is_not_repeated(aws, remote_scan, monkeypatch):
    monkeypatch.setattr(stack, "_INVOKE_SECONDS", 1)
    aws.faults = ["hang"]
    _, _, err = remote_scan()
    assert "Read timeout" in err
    assert len(aws.signatures) == 1


def test_aws_region_comes_before_the_default_region(aws, remote_scan, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    remote_scan()
    assert "/eu-west-1/lambda/" in aws.signatures[0]


def test_missing_region_is_named(remote_scan, monkeypatch):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    _, _, err = remote_scan()
    assert "set AWS_REGION" in err


def test_missing_profile_is_named(remote_scan, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "nobody")
    _, _, err = remote_scan()
    assert "stack lab: The config profile (nobody) could not be found" in err


def test_profile_from_aws_login(aws, remote_scan, monkeypatch, tmp_path):
    session = "arn:aws:iam::000000000000:user/invented"
    credentials = {
        "accessKeyId": "invented-login",
        "secretAccessKey": "dummy",
        "sessionToken": "dummy",
        "accountId": "000000000000",
        "expiresAt": "2999-01-01T00:00:00Z",
    }
    token = {"accessToken": credentials, "refreshToken": "x", "dpopKey": "x", "clientId": "x"}
    digest = hashlib.sha256(session.encode()).hexdigest()
    (tmp_path / f"{digest}.json").write_text(json.dumps(token))
    (tmp_path / "config").write_text(f"[default]\nlogin_session = {session}\n")
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    remote_scan()
    assert "Credential=invented-login/" in aws.signatures[0]


@pytest.mark.parametrize(("quota", "is_warned"), [(10, True), (1000, False)])
def test_doctor_warns_of_a_new_accounts_quota(aws, cli, quota, is_warned):
    aws.quota = quota
    _, out, _ = cli("doctor", "--stack", "lab")
    [line] = [line for line in out.splitlines() if " concurrency " in line]
    assert line.split()[0] == ("warn" if is_warned else "ok")


def test_failed_check_names_the_region(aws, cli):
    aws.faults = ["throttle"] * 100
    _, out, _ = cli("doctor", "--stack", "lab")
    assert "in us-east-1: Lambda kept throttling" in out


@pytest.mark.parametrize("command", [["doctor"], ["scan", "organoid", *DAY_FLAGS]])
@pytest.mark.parametrize(
    ("key", "told"), [("LitcoachVersion", "9.9.9"), ("Other", "0.3.0 or earlier")]
)
def test_stack_of_another_version_is_not_used(aws, cli, command, key, told):
    aws.output = {"key": key, "version": "9.9.9"}
    status, _, err = cli(*command, "--stack", "lab")
    assert status == 1
    assert f"it runs litcoach {told}, and this is {__version__}; deploy it again" in err
    assert aws.signatures == []


def test_template_has_the_packages_version():
    assert f"    Value: {__version__}\n" in (ROOT / "template.yaml").read_text()
