"""The last release and this code, one after the other on the same week and the same machine."""

import atexit
import compileall
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import median

from tests.benchmarks.checks import problems_of_scan, problems_of_watchlist, responses_of_batch
from tests.benchmarks.deployment import deployed, request
from tests.benchmarks.report import show
from tests.benchmarks.week import last_week
from tests.fake.papers import WATCHLIST
from tests.support import ROOT

_RELEASE = "34368e5"  # 0.3.0
_SCANS_OF_A_CONTAINER = 12
_FEEDS = ["biorxiv", "medrxiv", "arxiv"]


@cache
def _release():
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    archive = subprocess.check_output(["git", "archive", _RELEASE, "layers", "functions"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    compileall.compile_dir(folder, quiet=1)
    return folder


def _compare(name, measure, **setting):
    """Measure both versions. `measure` gives some figures by name, and its result's problems."""
    figures = {}
    for version, release in (("theirs", _release()), ("ours", None)):
        with deployed(last_week(), release=release, **setting) as deployment:
            figures[version], problems = measure(deployment)  # Only ours must be whole.
    for what, ours in figures["ours"].items():
        theirs = figures["theirs"][what]
        show(
            f"{name}: {what}",
            f"{ours:,.2f} against {theirs:,.2f}, or {ours / theirs:.2f}",
            problems,
        )


def warm_container():
    """Call one container of the scan function again and again, over a cached week."""

    def measure(sources, deployment):
        deployment.cache_feeds()
        events = [request(query, sources=sources) for query in WATCHLIST[:_SCANS_OF_A_CONTAINER]]
        run = deployment.function("scan", 610, *events)
        figures = {
            "CPU of a later scan, s": median(run.cpu_of_calls[1:]),
            "S3 gets of all": deployment.aws.requests["s3_get"],
            "memory, MB": run.megabytes,
        }
        return figures, problems_of_scan(
            run.output, last_week().expected(events[-1]["query"], sources=sources)
        )

    for name, sources in (("feeds", _FEEDS), ("all four", None)):
        _compare(f"12 scans, {name}", partial(measure, sources), on_aws=True, has_latency=False)


def new_process():
    """Start a process for each of some queries in turn, over a cached week."""

    def measure(deployment):
        deployment.cache_feeds()
        runs = [deployment.scan(query) for query in WATCHLIST[:5]]
        figures = {
            "CPU, s": median(run.cpu_seconds for run in runs),
            "memory, MB": median(run.megabytes for run in runs),
        }
        return figures, problems_of_scan(runs[0].output, last_week().expected(WATCHLIST[0]))

    _compare("A new process", measure, has_latency=False)


def twenty_workers():
    """Start a process for each query at once: for PubMed alone, and on the AWS store."""

    def measure(sources, deployment):
        started = time.monotonic()
        with ThreadPoolExecutor(len(WATCHLIST)) as pool:
            runs = list(pool.map(partial(deployment.scan, sources=sources), WATCHLIST))
        figures = {
            "time, s": time.monotonic() - started,
            "CPU, s": sum(run.cpu_seconds for run in runs),
            "PubMed requests": len(deployment.upstream.calls_to("pubmed")),
        }
        if deployment.aws:
            figures |= dict(sorted(deployment.aws.requests.items()))
        return figures, problems_of_watchlist(
            [run.output for run in runs], last_week(), sources=sources
        )

    _compare("20 workers, PubMed", partial(measure, ["pubmed"]))
    _compare("20 cold workers, AWS", partial(measure, None), on_aws=True)


def cold():
    """Time one scan and one batch, with nothing cached."""

    def scan(deployment):
        run = deployment.scan(WATCHLIST[2])
        return _usage(run), problems_of_scan(run.output, last_week().expected(WATCHLIST[2]))

    def batch(deployment):
        run = deployment.batch()
        return _usage(run), problems_of_watchlist(responses_of_batch(run.output), last_week())

    _compare("A cold scan", scan)
    _compare("A cold batch", batch)


def _usage(run):
    return {"time, s": run.seconds, "CPU, s": run.cpu_seconds, "memory, MB": run.megabytes}
