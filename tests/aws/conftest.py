"""The emulators. Everything binds to 127.0.0.1, and the credentials are dummies."""

import os

import pytest

from tests.aws.stack import (
    ARCHITECTURE,
    DUMMY_AWS,
    KEY_PARAMETER,
    TOOLS,
    Stack,
    free_port,
    is_listening,
    running,
    sam,
)
from tests.fake import Upstream
from tests.support import wait_until


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Built for this machine, so that it can run here."""
    folder = tmp_path_factory.mktemp("build")
    overrides = ["--parameter-overrides", f"Architecture={ARCHITECTURE}"]
    sam("build", "--build-dir", folder, *overrides)
    return folder


@pytest.fixture(scope="session")
def ministack(tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("ministack")
    env = {
        "PATH": os.environ["PATH"],
        **DUMMY_AWS,
        "BIND_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "DOCKER_HOST": "unix:///nonexistent",  # or it would tidy up the machine's containers
    }
    with running([TOOLS / "ministack/bin/ministack"], env, folder, folder / "log"):
        wait_until(lambda: is_listening(port), 60)
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="session")
def _services():
    with Upstream(enforces_limits=True) as upstream:
        yield upstream


@pytest.fixture(scope="session")
def _deployed(build, ministack, _services):
    """With all that is optional. Its schedules do not come round within a test."""
    options = {
        "NcbiKeyParameter": KEY_PARAMETER,
        "KeepCacheWarm": "true",
        "WatchSchedule": '"rate(7 days)"',
        "AlarmEmail": "alarms@example.org",
        "ApiAccessLogs": "true",
    }
    return Stack(build, ministack, _services.env, **options)


@pytest.fixture
def services(_services):
    """The fake that the deployed functions ask, on the real clock."""
    _services.reset()
    _services.papers.clear()
    return _services


@pytest.fixture
def stack(_deployed, services, monkeypatch):
    for name, value in (
        DUMMY_AWS | services.env | {"AWS_ENDPOINT_URL": _deployed.endpoint}
    ).items():
        monkeypatch.setenv(name, value)
    _deployed.empty_bucket()
    return _deployed
