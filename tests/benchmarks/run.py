"""`make bench`, or `make bench ONLY="scans deduping"`. docs/performance.md has the method."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from statistics import median
from timeit import repeat

from litcoach import dedupe
from litcoach._query.grammar import parse_query
from litcoach._query.matching import Matcher
from litcoach._sources.preprints.rows import read_row
from tests.fake import Upstream, wire
from tests.fake.papers import MONDAY, WATCHLIST, Author
from tests.support import ROOT

# The process reports its own peak. A parent's figure would start from the parent's size.
MEASURED = """
import atexit, re, runpy, sys
status = lambda: open("/proc/self/status").read() if sys.platform == "linux" else "VmHWM: 0"
atexit.register(lambda: print(re.search(r"VmHWM:\\s+(\\d+)", status())[1], file=sys.stderr))
runpy.run_module("litcoach", run_name="__main__")
"""


def show(measure, result):
    print(f"{measure:58} {result}", flush=True)


def litcoach(upstream, cache, *arguments, days=7, **variables):
    """One whole process: its output, seconds and peak megabytes."""
    window = ["--from", str(MONDAY), "--to", str(MONDAY + timedelta(days - 1))]
    env = os.environ | upstream.env | {"LITCOACH_CACHE_DIR": cache, "NCBI_API_KEY": ""} | variables
    started = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, *arguments, *window],
        env=env,
        capture_output=True,
        check=True,
    )
    seconds, output = time.monotonic() - started, json.loads(done.stdout)
    for result in output.get("results", [{"response": output}]):
        assert result["response"]["status"] == "ok", result["response"]["warnings"]
    return output, seconds, int(done.stderr.split()[-1]) / 1024


def a_real_week():
    return Upstream(Author().weeks(), latency=1, enforces_limits=True)


def traffic(upstream):
    preprints, arxiv = upstream.calls_to("biorxiv", "medrxiv"), upstream.calls_to("arxiv")
    summary = f"{len(preprints)} preprint and {len(arxiv)} arXiv requests, {upstream.refused.total()} refused"
    upstream.reset()
    return summary


def scans():
    with a_real_week() as upstream, tempfile.TemporaryDirectory() as cache:
        for name, query in (("First scan of a week", "machine learning"), ("Another query", "RNA")):
            seconds = litcoach(upstream, cache, "scan", query)[1]
            show(name, f"{seconds:.1f} s, {traffic(upstream)}")


def batch():
    with a_real_week() as upstream, tempfile.TemporaryDirectory() as folder:
        (watchlist := Path(folder, "watchlist.txt")).write_text("\n".join(WATCHLIST))
        litcoach(upstream, f"{folder}/warm", "scan", "unrelated")
        upstream.reset()
        for cache, name in (("warm", "preprints cached"), ("cold", "cold")):
            output, seconds, _ = litcoach(upstream, f"{folder}/{cache}", "batch", watchlist)
            records = sum(len(result["response"]["records"]) for result in output["results"])
            show(f"Batch of 20, {name}", f"{seconds:.1f} s, {records} records, {traffic(upstream)}")


def workers():
    with (
        a_real_week() as upstream,
        tempfile.TemporaryDirectory() as cache,
        ThreadPoolExecutor(20) as pool,
    ):
        slowest = max(
            pool.map(lambda query: litcoach(upstream, cache, "scan", query)[1], WATCHLIST)
        )
        show("20 processes at once, cold", f"{slowest:.1f} s, {traffic(upstream)}")


def paperscraper():
    queries = [[term.text for term in parse_query(query)] for query in WATCHLIST]
    queries.sort(key=lambda terms: terms != ["machine learning"])
    python, script = (
        ROOT / ".tools/paperscraper/bin/python",
        Path(__file__).with_name("paperscraper_run.py"),
    )
    with a_real_week() as upstream:
        upstream.enforces_limits = False  # it does not pace itself between queries
        output = subprocess.check_output([python, script, upstream.url, json.dumps(queries)])
    result = json.loads(output.splitlines()[-1])
    show("paperscraper 1.1, one query", f"{result['first']:.0f} s")
    show("paperscraper 1.1, 20 queries", f"{result['all']:.0f} s, {result['found']} records")


def matching():
    preprints = [paper for paper in Author().weeks(2) if paper.source == "biorxiv"][:2000]
    texts = [read_row(wire.preprint_row(paper), "biorxiv", MONDAY).text for paper in preprints]

    def milliseconds(query):
        def match():
            return list(map(Matcher(parse_query(query), alphas_lost=True).terms_in, texts))

        return 1000 * median(repeat(match, number=1, repeat=5))

    show(
        "Matching 2,000 preprints, slowest watchlist query",
        f"{max(map(milliseconds, WATCHLIST)):.0f} ms",
    )
    sixteen = " OR ".join(parse_query(query)[0].text for query in WATCHLIST[:16])
    show("Matching 2,000 preprints, 16 terms", f"{milliseconds(sixteen):.0f} ms")


def importing():
    code = "import time; t = time.perf_counter(); import app; print(time.perf_counter() - t)"
    runs = [
        subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "functions/scan")
        for _ in range(9)
    ]
    show("Importing the scan handler", f"{1000 * median(map(float, runs)):.0f} ms")


def deduping():
    author = Author()
    records = []
    for number in range(20_000):
        paper = author.paper(("pubmed", "biorxiv", "arxiv")[number % 3], MONDAY)
        own = {"id": str(number), "url": f"https://example.org/{number}", "source": paper.source}
        text = {"title": paper.title, "abstract": paper.abstract, "date": str(MONDAY)}
        text["authors"] = [f"{surname} {given}" for given, surname in paper.authors]
        if number % 10 == 9:  # a twin of the one before
            text = records[-1] | {"title": f"The {records[-1]['title']}"}
        records.append(text | own)
    namesakes = [record | {"authors": ["Wren A", *record["authors"][1:]]} for record in records]
    for name, given in (("", records), (", one first-author surname", namesakes)):
        for mode in ("standard", "thorough"):
            seconds = median(
                repeat(lambda g=given, m=mode: dedupe(g, mode=m), "gc.enable()", number=1, repeat=3)
            )
            left = len(dedupe(given, mode=mode))
            show(f"Dedupe of 20,000, {mode}{name}", f"{seconds:.2f} s, {left:,} left")


def scale():
    """No latency, so that the time is litcoach's own, the fake's, and PubMed's pacing."""
    preprints = [paper for paper in Author().weeks(10) if paper.source in ("biorxiv", "medrxiv")]
    for days in (7, 35, 70):
        with Upstream(preprints) as upstream, tempfile.TemporaryDirectory() as cache:
            cold, warm = (litcoach(upstream, cache, "scan", "RNA", days=days) for _ in range(2))
        show(
            f"{days}-day window",
            f"{cold[1]:.1f} s, {cold[2]:.0f} MB; cached {warm[1]:.1f} s, {warm[2]:.0f} MB",
        )
    author = Author()
    cited = f"<Reference><Citation>{author.text(20)}</Citation><ArticleIdList>"
    cited += '<ArticleId IdType="doi">10.5555/x</ArticleId></ArticleIdList></Reference>'
    for hits in (1000, 5000, 9999):
        papers = [author.paper("pubmed", MONDAY, "RNA") for _ in range(hits)]
        for paper in papers:
            paper.wire["references"] = cited * 60  # about 19 kB a record, like real ones
        with Upstream(papers) as upstream, tempfile.TemporaryDirectory() as cache:
            _, seconds, megabytes = litcoach(upstream, cache, "scan", "RNA", days=1)
        show(f"{hits:,} PubMed hits", f"{seconds:.1f} s, {megabytes:.0f} MB")


BENCHMARKS = (scans, batch, workers, matching, importing, deduping, scale, paperscraper)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {benchmark.__name__ for benchmark in BENCHMARKS}:
        sys.exit(f"no such benchmark: {', '.join(unknown)}")
    print(
        f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}. Latency is simulated."
    )
    for benchmark in BENCHMARKS:
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
