"""What SAM's own code makes of the built template for the commands of docs/deploy.md."""

import json
import subprocess

import pytest

from tests.aws.stack import DUMMY_AWS, TOOLS
from tests.support import ROOT

pytestmark = pytest.mark.aws


@pytest.fixture
def sam_view(build, tmp_path):
    def view(*overrides, **shell):
        script = ROOT / "tests/aws/sam_view.py"
        command = [TOOLS / "sam/bin/python", script, build / "template.yaml", *overrides]
        env = DUMMY_AWS | {"HOME": str(tmp_path)} | shell
        return json.loads(subprocess.check_output(command, env=env))

    return view


@pytest.mark.parametrize("architecture", ["x86_64", "arm64"])
def test_one_build_runs_on_the_architecture_asked_for(sam_view, architecture):
    assert sam_view(f"Architecture={architecture}")["architecture"] == architecture


def test_api_needs_no_signature(sam_view):
    assert sam_view()["route"] == ["/scan", ["GET", "POST"], None]


def test_no_stored_key_is_asked_for(sam_view):
    variables = sam_view()["variables"]
    assert variables["LITCOACH_NCBI_KEY_PARAMETER"] == ""
    assert variables["LITCOACH_NCBI_KEY_SECRET"] == ""


def test_contact_address_comes_from_the_shell(sam_view):
    variables = sam_view(LITCOACH_CONTACT_EMAIL="you@example.org")["variables"]
    assert variables["LITCOACH_CONTACT_EMAIL"] == "you@example.org"
