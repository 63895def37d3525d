"""A fake of the services, an empty store, and measured processes that use the two."""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests.benchmarks import knobs
from tests.benchmarks.report import by_kind, show_detail
from tests.benchmarks.week import MONDAY, NOW, SUNDAY
from tests.fake import Upstream
from tests.fake.aws import FakeAws
from tests.fake.papers import WATCHLIST
from tests.support import ROOT

AWS_LATENCY = {"s3_get": 0.02, "s3_put": 0.02, "dynamodb_read": 0.005, "dynamodb_write": 0.005}
WINDOW_FLAGS = ("--from", str(MONDAY), "--to", str(SUNDAY))

_MAX_SECONDS = 900  # past any deadline of litcoach's own
_MAX_LOG_LINES = 5


@dataclass
class Run:
    """One process that has ended. Its output is parsed only when asked for, after all timing."""

    seconds: float
    stdout: bytes
    stderr: bytes

    @cached_property
    def output(self):
        """The JSON that it printed. If there is none, an error response that says why."""
        try:
            return json.loads(self.stdout)
        except ValueError:
            last_lines = self.stderr.decode(errors="replace").splitlines()[-3:]
            return {"status": "crashed", "error": " ".join(last_lines)}

    @property
    def cpu_seconds(self):
        return self._usage("cpu_seconds")

    @property
    def megabytes(self):
        return self._usage("megabytes")

    @property
    def cpu_of_calls(self):
        return self._usage("cpu_of_calls")

    def _usage(self, name):
        try:
            return json.loads(self.stderr.splitlines()[-1])[name]
        except (ValueError, IndexError):  # It was killed.
            return float("nan")


class Deployment:
    """Workers that share the fake, a store and a clock, on which it starts as Wednesday noon."""

    def __init__(self, upstream, aws, folder, release=None):
        self.upstream = upstream
        self.aws = aws
        self.folder = folder
        self.shift = NOW.timestamp() - time.time()
        self.watchlist = folder / "watchlist.txt"
        self.watchlist.write_text("\n".join(WATCHLIST), "utf-8")
        self._logged = []  # since counting started
        self._env = clean_environment() | upstream.env
        self._env["LITCOACH_CACHE_DIR"] = str(folder / "cache")
        if aws:
            self._env |= aws.env
        if release:
            self._env["PYTHONPATH"] = str(release / "layers/core")
        elif aws:
            self._env["MALLOC_ARENA_MAX"] = "1"  # as in the template, but not in the release's
        self.start_counting()

    def scan(self, query, **more):
        """Send a request to a process of its own. It dates arXiv as we do by default."""
        return self._run("cli", "invoke", "-", stdin=json.dumps(request(query, **more)))

    def batch(self, *flags):
        """Run the watchlist over the week."""
        return self.command(
            "batch", self.watchlist, *WINDOW_FLAGS, "--arxiv-date", "announced", *flags
        )

    def command(self, *arguments):
        return self._run("cli", *arguments)

    def function(self, folder, timeout, *events):
        """Call a Lambda handler for each event, in one process. The output is the last result."""
        run = self._run(folder, timeout, *map(json.dumps, events))
        _, _, run.stdout = run.stdout.rstrip().rpartition(b"\n")
        return run

    @contextmanager
    def setting_up(self):
        """Take the services' latency away for a while, and count nothing of what happens."""
        latency = self.upstream.latency
        self.upstream.latency = 0
        yield
        self.upstream.latency = latency
        self.start_counting()

    def cache_feeds(self):
        """Leave the week's feeds in the cache, and nothing for any query of the watchlist."""
        with self.setting_up():
            self.scan("unrelated")

    def start_counting(self):
        self.upstream.reset()
        self._logged.clear()
        if self.aws:
            self.aws.requests.clear()
        self._cpu_at_start = time.process_time()

    def show_traffic(self):
        """Print the requests since the last time, their cost to the fakes, and what was logged."""
        cpu_seconds = time.process_time() - self._cpu_at_start
        requests = Counter(call.source for call in self.upstream.calls)
        show_detail(f"requests: {by_kind(requests)}; 429s: {by_kind(self.upstream.refused)}")
        if self.aws:
            show_detail(f"store: {by_kind(self.aws.requests)}")
        show_detail(f"CPU of the fakes, with this check: {cpu_seconds:.1f} s")
        # A worker that has lost the store still answers in full, and says so only in its log.
        for line, count in Counter(self._logged).most_common(_MAX_LOG_LINES):
            show_detail(f"logged {count} times: {line}")
        self.start_counting()

    def _run(self, *arguments, stdin=""):
        command = [sys.executable, "-m", "tests.benchmarks.measured", self.shift, *arguments]
        started = time.monotonic()
        done = subprocess.run(
            [str(part) for part in command],
            input=stdin.encode(),
            env=self._env,
            cwd=ROOT,
            capture_output=True,
            timeout=_MAX_SECONDS,
        )
        seconds = time.monotonic() - started
        self._logged += done.stderr.decode(errors="replace").splitlines()[:-1]
        return Run(seconds, done.stdout, done.stderr)


@contextmanager
def deployed(literature, *, on_aws=False, has_latency=True, release=None):
    """Serve some papers under the real rate limits, beside an empty store.

    `release` is the folder of another version of litcoach, to run in place of this one.
    """
    latency = knobs.LATENCY if has_latency else 0
    with ExitStack() as stack:
        upstream = stack.enter_context(
            Upstream(literature.papers, latency=latency, enforces_limits=True)
        )
        if has_latency:
            upstream.prepare()
        aws = None
        if on_aws:
            aws_latency = {kind: seconds * latency for kind, seconds in AWS_LATENCY.items()}
            aws = stack.enter_context(FakeAws(aws_latency))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        gc.freeze()  # Otherwise the collector would stall the fake, to walk over all the papers.
        stack.callback(gc.unfreeze)
        yield Deployment(upstream, aws, folder, release)


def request(query, **more):
    window = {"window_from": str(MONDAY), "window_to": str(SUNDAY)}
    return window | {"query": query, "arxiv_categories": None, "arxiv_date": "announced"} | more


def clean_environment():
    """Return the environment without the developer's settings, key, proxy or AWS account."""
    env = {}
    for name, value in os.environ.items():
        is_setting = name.startswith(("LITCOACH_", "NCBI_", "AWS_"))
        if not is_setting and not name.lower().endswith("_proxy"):
            env[name] = value
    return env
