import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, settings

from litcoach._api.answers import answer, answer_watchlist
from litcoach._cli.main import main
from litcoach._io.clock import Clock
from litcoach._scan.runtime import Runtime
from litcoach._sources.registry import addresses
from tests.fake import Upstream
from tests.handlers import Context, handler
from tests.support import DAY

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class FastClock(Clock):
    """Runs `speed` times as fast as a real one, from a date that the test chooses."""

    def __init__(self):
        self.speed = 25
        self._elapsed = 0.0  # on this clock, when the speed was last set
        self._since = time.monotonic()  # the real time of that moment
        self.set("2026-09-01T12:00")

    def set(self, moment):
        """Make it this moment in UTC, such as "2026-06-08T12:00"."""
        timestamp = datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()
        self._offset = timestamp - self.monotonic()

    def skip(self, seconds):
        """Move the wall time on, and leave the deadlines where they are."""
        self._offset += seconds

    def run_at(self, speed):
        """Go on from this moment at another speed."""
        self._elapsed = self.monotonic()
        self._since = time.monotonic()
        self.speed = speed

    def now(self):
        return self._offset + self.monotonic()

    def monotonic(self):
        return self._elapsed + (time.monotonic() - self._since) * self.speed

    def wait(self, event, seconds):
        return event.wait(seconds / self.speed)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings, proxy or AWS account, or the real services."""
    for name in os.environ.copy():
        if name.startswith(("LITCOACH_", "NCBI_", "AWS_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for address in addresses():
        monkeypatch.setenv(address.variable, "unset")  # refused, if no fake takes its place
    monkeypatch.setenv("LITCOACH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()


@pytest.fixture
def clock(monkeypatch):
    clock = FastClock()
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "3000")  # two minutes of real time
    return clock


@pytest.fixture
def upstream(monkeypatch, clock):
    """The fake of every service, with the settings pointed at it."""
    with Upstream(now=clock.monotonic) as server:
        for name, url in server.env.items():
            monkeypatch.setenv(name, url)
        yield server


@pytest.fixture
def event():
    """Makes a request for one day."""
    return lambda query="organoid", **more: {
        **DAY,
        "query": query,
        "arxiv_categories": None,
        **more,
    }


@pytest.fixture
def watchlist():
    """Makes a watchlist for one day."""
    return lambda *queries, **more: {
        **DAY,
        "queries": list(queries),
        "arxiv_categories": None,
        **more,
    }


@pytest.fixture
def runtime(upstream, clock):
    """A runtime without settings, so that it sees the variables that a test sets later."""
    return Runtime(clock=clock)


@pytest.fixture
def scan(runtime, event):
    """What `litcoach.scan` does, on the fast clock."""
    return lambda *query, **more: answer(event(*query, **more), runtime)[1]


@pytest.fixture
def batch(runtime, watchlist):
    """What `litcoach.batch` does, on the fast clock. It gives just the responses."""

    def run(*queries, **more):
        results = answer_watchlist(watchlist(*queries, **more), runtime)["results"]
        return [result["response"] for result in results]

    return run


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def save(content):
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def cli(runtime, capsys):
    """Runs the command in this process, and gives its exit status, output and errors."""

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)), runtime)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def api(runtime):
    """Calls the HTTP API's handler, and gives the status code and the body."""

    def call(method, **more):
        reply = handler("api")(
            {"path": "/scan", "httpMethod": method, **more}, Context(28), runtime
        )
        return reply["statusCode"], reply["body"]

    return call


@pytest.fixture
def spawn(upstream):
    """Starts `litcoach invoke` in a process of its own, on the real clock."""
    workers = []

    def start(request, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "litcoach", "invoke", "-"]
        worker = subprocess.Popen(command, text=True, **pipes, **options)
        workers.append(worker)
        with worker.stdin:
            worker.stdin.write(json.dumps(request))
        return worker

    yield start
    for worker in workers:
        with worker:
            worker.kill()
