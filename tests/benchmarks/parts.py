"""The steps of a scan, timed one by one."""

import subprocess
import sys
import time
from contextlib import suppress
from copy import copy
from statistics import median

from litcoach import dedupe
from litcoach._query.errors import QueryError
from litcoach._query.parsing.grammar import MAX_CHARACTERS
from litcoach._query.query import read_query
from tests.benchmarks.checks import problems_of_ids
from tests.benchmarks.knobs import scaled
from tests.benchmarks.report import show
from tests.benchmarks.week import last_week
from tests.fake.papers import MONDAY, WATCHLIST, Author
from tests.support import ROOT, matcher_over

_FEEDS = ("biorxiv", "medrxiv", "arxiv")


def matching():
    """Time queries against all the papers of the feeds that a scan of last week reads."""
    papers = [paper for paper in last_week().papers if paper.source in _FEEDS]
    indexed = matcher_over(*((paper.title, paper.abstract) for paper in papers), alphas_lost=True)

    times = []
    problems = []
    for query in WATCHLIST:
        milliseconds, hits = _time_match(indexed, query)
        times.append(milliseconds)
        expected = {paper.id for paper in last_week().by_query[query] if paper.source in _FEEDS}
        problems += problems_of_ids({papers[index].id for index in hits}, expected)
    result = f"median {median(times):.0f} ms, slowest {max(times):.0f} ms"
    show(f"Matching {len(papers):,} papers, a watchlist's query", result, problems)

    vocabulary = Author().words
    for name, words in (("commonest", vocabulary[:400]), ("rarer", vocabulary[2000:2400])):
        query = " OR ".join(map(" ".join, zip(words[::2], words[1::2], strict=True)))
        milliseconds, hits = _time_match(indexed, query)
        result = f"{milliseconds:.0f} ms, {len(hits):,} hits"
        show(f"Matching, 200 phrases of the {name} words", result)


def _time_match(indexed, query):
    matcher = copy(indexed)
    matcher._positions_by_term = {}  # or it would remember the terms of earlier queries
    started = time.perf_counter()
    hits = matcher.hits(read_query(query).tree)
    return 1000 * (time.perf_counter() - started), hits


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
    """Time what every new process pays before it can scan."""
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
    """Time the dedupe of records of which every tenth is a copy."""
    records = _records_with_copies(scaled(20_000))
    distinct = len(records) - len(records) // 10
    namesakes = [record | {"authors": ["Wren A", *record["authors"][1:]]} for record in records]
    for name, given in (("", records), (", one first author", namesakes)):
        for mode in ("standard", "thorough"):
            times = []
            for _ in range(3):
                started = time.perf_counter()
                left = len(dedupe(given, mode=mode))
                times.append(time.perf_counter() - started)
            problems = [] if left == distinct else [f"it should have left {distinct:,}"]
            result = f"{median(times):.2f} s, {left:,} left"
            show(f"Dedupe of {len(records):,}, {mode}{name}", result, problems)


def _records_with_copies(count):
    author = Author()
    records = []
    for number in range(count):
        paper = author.paper(("pubmed", "biorxiv", "arxiv")[number % 3], MONDAY)
        own = {"id": str(number), "url": f"https://example.org/{number}", "source": paper.source}
        text = {"title": paper.title, "abstract": paper.abstract, "date": str(MONDAY)}
        text["authors"] = [f"{surname} {given}" for given, surname in paper.authors]
        if number % 10 == 9:  # a twin of the one before
            text = records[-1] | {"title": f"The {records[-1]['title']}"}
        records.append(text | own)
    return records
