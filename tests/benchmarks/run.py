"""`make bench`, or `make bench ONLY="scans deduping"`. docs/performance.md has the method."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from datetime import timedelta
from pathlib import Path
from statistics import median
from timeit import repeat

from litcoach import dedupe
from litcoach._model.paper import Paper
from litcoach._query.errors import QueryError
from litcoach._query.parsing.grammar import MAX_CHARACTERS
from litcoach._query.query import read_query
from litcoach._watch.state import open_state
from tests.fake import Upstream
from tests.fake.papers import MONDAY, WATCHLIST, Author
from tests.support import ROOT, matcher_over

ANNOUNCED = ("--arxiv-date", "announced")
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
    counts = Counter(call.source for call in upstream.calls)
    summary = f"requests {dict(counts)}, {upstream.refused.total()} refused"
    upstream.reset()
    return summary


def scans():
    with a_real_week() as upstream:
        for flags in (ANNOUNCED, ()):
            with tempfile.TemporaryDirectory() as cache:
                for name, query in (("First scan", "machine learning"), ("Another query", "RNA")):
                    seconds = litcoach(upstream, cache, "scan", query, *flags)[1]
                    show(" ".join((name, *flags)), f"{seconds:.1f} s, {traffic(upstream)}")


def batch():
    with a_real_week() as upstream, tempfile.TemporaryDirectory() as folder:
        (watchlist := Path(folder, "watchlist.txt")).write_text("\n".join(WATCHLIST))
        litcoach(upstream, f"{folder}/warm", "scan", "unrelated", *ANNOUNCED)
        upstream.reset()
        for cache, name in (("warm", "feeds cached"), ("cold", "cold")):
            output, seconds, _ = litcoach(
                upstream, f"{folder}/{cache}", "batch", watchlist, *ANNOUNCED
            )
            records = sum(len(result["response"]["records"]) for result in output["results"])
            show(f"Batch of 20, {name}", f"{seconds:.1f} s, {records} records, {traffic(upstream)}")


def workers():
    with (
        a_real_week() as upstream,
        tempfile.TemporaryDirectory() as cache,
        ThreadPoolExecutor(20) as pool,
    ):
        runs = pool.map(
            lambda query: litcoach(upstream, cache, "scan", query, *ANNOUNCED), WATCHLIST
        )
        slowest = max(seconds for _, seconds, _ in runs)
        show("20 processes at once, cold", f"{slowest:.1f} s, {traffic(upstream)}")


def watching():
    """The same cached week, against an empty state and a full one."""
    author = Author(seed=1)
    with Upstream(Author().weeks()) as upstream, tempfile.TemporaryDirectory() as folder:
        (watchlist := Path(folder, "watchlist.txt")).write_text("\n".join(WATCHLIST))
        litcoach(upstream, folder, "batch", watchlist, *ANNOUNCED)
        for size in (0, 100_000):
            with open_state(path := Path(folder, "state")) as state, state.transaction():
                for _ in range(size):
                    state.remember([as_paper(author.paper("pubmed", MONDAY))], None)
            output, seconds, _ = litcoach(upstream, folder, "watch", watchlist, "--state", path)
            result = f"{seconds:.1f} s, {len(output['papers']):,} new"
            show(f"Watch, {size:,} remembered", f"{result}, state {path.stat().st_size >> 20} MB")
            path.unlink()


def as_paper(paper):
    authors = [f"{surname} {given}" for given, surname in paper.authors]
    url = f"https://example.org/{paper.key}"
    return Paper(paper.source, paper.id, paper.title, authors, paper.abstract, str(MONDAY), url)


def paperscraper():
    queries = [[term.text for term in read_query(query).terms] for query in WATCHLIST]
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
    author = Author()
    texts = [(paper.title, paper.abstract) for paper in author.weeks() if paper.source != "pubmed"]
    indexed = matcher_over(*texts, alphas_lost=True)

    def milliseconds(query):
        matcher, started = copy(indexed), time.perf_counter()
        matcher._holders = {}  # or it would remember the terms of earlier queries
        matcher.hits(read_query(query).tree)
        return 1000 * (time.perf_counter() - started)

    times = list(map(milliseconds, WATCHLIST))
    result = f"median {median(times):.0f} ms, slowest {max(times):.0f} ms"
    show(f"Matching {len(texts):,} papers, a watchlist's query", result)
    for name, words in (("commonest", author.words[:400]), ("rarer", author.words[2000:2400])):
        query = " OR ".join(map(" ".join, zip(words[::2], words[1::2], strict=True)))
        show(f"Matching, 200 phrases of the {name} words", f"{milliseconds(query):.0f} ms")


def parsing():
    """Repetitive queries of the greatest length, on which a careless pattern is quadratic."""
    times = []
    for unit in ("[", "(a)", " OR 'a", "“", "ab"):
        started = time.perf_counter()
        with suppress(QueryError):
            read_query(unit * (MAX_CHARACTERS // len(unit)))
        times.append(time.perf_counter() - started)
    show("Reading the slowest of five repetitive queries", f"{1000 * max(times):.0f} ms")


def starting():
    lists = "l.is_word('a'), l.plurals_of('a'), l.singulars_of('a'), l.other_spellings('a'), l.accented('a')"
    for name, before, timed in (
        ("Importing the scan handler", "pass", "import app"),
        ("Reading all the word lists", "from litcoach._query.variants import lexicon as l", lists),
    ):
        code = f"{before}; import time; t = time.perf_counter(); {timed}; print(time.perf_counter() - t)"
        command, folder = [sys.executable, "-c", code], ROOT / "functions/scan"
        runs = [float(subprocess.check_output(command, cwd=folder)) for _ in range(9)]
        show(name, f"{1000 * median(runs):.0f} ms")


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
    references = cited * 60  # about 19 kB a record, like real ones
    for hits in (5000, 20_000, 50_000):
        papers = [author.paper("pubmed", MONDAY + timedelta(n % 7), "RNA") for n in range(hits)]
        for paper in papers:
            paper.wire["references"] = references
        with Upstream(papers) as upstream, tempfile.TemporaryDirectory() as cache:
            output, seconds, megabytes = litcoach(upstream, cache, "scan", "RNA")
        show(f"{len(output['records']):,} PubMed hits", f"{seconds:.1f} s, {megabytes:.0f} MB")


BENCHMARKS = (
    scans,
    batch,
    workers,
    watching,
    matching,
    parsing,
    starting,
    deduping,
    scale,
    paperscraper,
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {benchmark.__name__ for benchmark in BENCHMARKS}:
        sys.exit(f"no such benchmark: {', '.join(unknown)}")
    print(
        f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}. Latency is simulated."
    )
    for benchmark in BENCHMARKS:
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
