"""Whole scans of last week, as processes, against services with their real latency."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from tests.benchmarks.checks import (
    count_records,
    problems_of_scan,
    problems_of_watchlist,
    responses_of_batch,
)
from tests.benchmarks.deployment import deployed
from tests.benchmarks.report import show
from tests.benchmarks.week import last_week
from tests.fake.papers import WATCHLIST

FIRST_QUERY = "machine learning"


@cache  # The comparison with paperscraper needs the same figure.
def scans():
    """Time a scan with nothing cached and then another query, and return the first's seconds."""
    with deployed(last_week()) as deployment:
        seconds = _time_scan(deployment, "One scan, nothing cached", FIRST_QUERY)
        _time_scan(deployment, "Another query over that week", "RNA")
    return seconds


@cache  # The comparison with paperscraper needs the same figure.
def batch():
    """Time the watchlist with nothing cached and with the feeds, and return the first's seconds."""
    with deployed(last_week()) as deployment:
        seconds = time_batch(deployment, "Batch of 20, nothing cached")
    with deployed(last_week()) as deployment:
        deployment.cache_feeds()
        time_batch(deployment, "Batch of 20, feeds cached")
    return seconds


def pubmed():
    """Time the watchlist's PubMed hits alone."""
    with deployed(last_week()) as deployment:
        time_batch(deployment, "Batch of 20, PubMed alone", sources=["pubmed"])


def workers():
    """Time a process for each query, all at once, on SQLite."""
    with deployed(last_week()) as deployment:
        time_workers(deployment, "20 processes, nothing cached, SQLite")


def time_workers(deployment, measure):
    """Show the time from the start of the first process to the end of the last."""
    started = time.monotonic()
    with ThreadPoolExecutor(len(WATCHLIST)) as pool:
        runs = list(pool.map(deployment.scan, WATCHLIST))
    seconds = time.monotonic() - started

    responses = [run.output for run in runs]
    searches = len(deployment.upstream.calls_to("arxiv"))
    cpu_seconds = sum(run.cpu_seconds for run in runs)
    result = f"{seconds:.1f} s, {searches} arXiv searches, {count_records(*responses):,} records"
    show(
        measure, f"{result}, CPU {cpu_seconds:.1f} s", problems_of_watchlist(responses, last_week())
    )
    deployment.show_traffic()


def time_batch(deployment, measure, sources=None):
    """Show how long the watchlist takes as one process, and return the seconds."""
    flags = ["--sources", ",".join(sources)] if sources else []
    run = deployment.batch(*flags)
    responses = responses_of_batch(run.output)
    problems = problems_of_watchlist(responses, last_week(), sources=sources)
    show(measure, summary(run, *responses), problems)
    deployment.show_traffic()
    return run.seconds


def _time_scan(deployment, measure, query):
    run = deployment.scan(query)
    problems = problems_of_scan(run.output, last_week().expected(query))
    show(measure, summary(run, run.output), problems)
    deployment.show_traffic()
    return run.seconds


def summary(run, *responses):
    """Word what a process took, and what it found."""
    usage = f"CPU {run.cpu_seconds:.1f} s, {run.megabytes:.0f} MB"
    return f"{run.seconds:.1f} s, {count_records(*responses):,} records, {usage}"
