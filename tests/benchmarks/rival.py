"""paperscraper on the same week and the same queries, against litcoach's times in this run."""

import json
import subprocess
from pathlib import Path

from litcoach._query.query import read_query
from tests.benchmarks.deployment import clean_environment, deployed
from tests.benchmarks.report import show
from tests.benchmarks.week import last_week
from tests.benchmarks.whole_scans import FIRST_QUERY, batch, scans
from tests.fake import services
from tests.fake.papers import WATCHLIST
from tests.support import ROOT

_PYTHON = ROOT / ".tools/paperscraper/bin/python"
_SCRIPT = Path(__file__).with_name("paperscraper_run.py")


def paperscraper():
    """Time paperscraper. `scans` and `batch` run first, unless they have already."""
    scan_seconds = scans()
    batch_seconds = batch()
    queries = sorted(WATCHLIST, key=lambda query: query != FIRST_QUERY)
    terms = [[term.text for term in read_query(query).terms] for query in queries]
    with deployed(last_week()) as deployment:
        upstream = deployment.upstream
        upstream.enforces_limits = False  # It does not pace itself between queries.
        # The first search makes the fake index arXiv, which must not count against paperscraper.
        services.arxiv(upstream.papers, {"search_query": "all:a", "start": 0, "max_results": 1})
        deployment.start_counting()
        command = [_PYTHON, _SCRIPT, upstream.url, json.dumps(terms)]
        printed = subprocess.check_output(command, env=clean_environment())
        seconds, found = json.loads(printed.splitlines()[-1])

        expected = [len(last_week().expected(query, by_announcement=False)) for query in queries]
        _compare("one query", seconds[0], scan_seconds, found[:1], expected[:1])
        _compare("20 queries", seconds[-1], batch_seconds, found, expected)
        deployment.show_traffic()


def _compare(measure, seconds, own_seconds, found, expected):
    """Show one comparison. It may find more than is expected, as it matches inside words."""
    result = f"{seconds:.0f} s, {sum(found):,} records: {seconds / own_seconds:.1f} times litcoach's time"
    problems = []
    for count, expected_count in zip(found, expected, strict=True):
        if count < expected_count:
            problems.append(f"a query found {count:,} of {expected_count:,}")
    show(f"paperscraper 1.1, {measure}", result, problems)
