"""How time and memory grow with a watch's state, a window and the hits. No latency is simulated."""

import shutil
from datetime import timedelta

from tests.benchmarks.checks import problems_of_ids, problems_of_scan
from tests.benchmarks.deployment import deployed
from tests.benchmarks.report import show
from tests.benchmarks.week import SUNDAY, TODAY, Literature, since
from tests.benchmarks.whole_scans import summary
from tests.fake.papers import WATCHLIST

_QUERY = "RNA"
_WEEK = timedelta(7).total_seconds()


def weekly():
    """Time a watch's run a week after its last, with nothing cached, and see its state grow."""
    first = TODAY - timedelta(17)  # the first day that the run before left open
    literature = since(first)
    with deployed(literature) as deployment:
        state = deployment.folder / "watchlist.txt.state"
        with deployment.setting_up():
            deployment.shift -= _WEEK
            earlier = deployment.command("watch", deployment.watchlist, "--from", first)
            deployment.shift += _WEEK
        shutil.rmtree(deployment.folder / "cache")
        size_before = state.stat().st_size
        run = deployment.command("watch", deployment.watchlist)
        growth = state.stat().st_size - size_before

        expected = set()
        for query in WATCHLIST:
            for paper in literature.by_query[query]:
                if paper.source != "arxiv" or paper.announced < TODAY:
                    expected.add(paper.id)
        papers = run.output["papers"]
        found = [paper["id"] for paper in earlier.output["papers"] + papers]
        problems = problems_of_ids(set(found), expected)
        if len(found) > len(set(found)) or run.output["status"] != "ok":
            problems.append(f"a paper came twice, or it is not ok: {run.output['warnings']}")
        result = f"{run.seconds:.1f} s, {run.megabytes:.0f} MB, {len(papers):,} new"
        show("Weekly watch", f"{result}, {growth / len(papers) / 1000:.1f} kB a paper", problems)
        deployment.show_traffic()


def scale():
    """Time a short and a long window of preprints, and few and many PubMed hits."""
    for days in (7, 70):
        _time_window(days)
    for hits in (5000, 50_000):
        _time_hits(hits)


def _time_window(days):
    first = SUNDAY - timedelta(days - 1)
    literature = Literature()
    literature.add_preprints(first, SUNDAY)
    with deployed(literature, has_latency=False) as deployment:
        for state in ("nothing cached", "cached"):
            run = deployment.scan(_QUERY, window_from=str(first), sources=["biorxiv", "medrxiv"])
            problems = problems_of_scan(run.output, literature.expected(_QUERY, first=first))
            show(f"{days} days of preprints, {state}", summary(run, run.output), problems)


def _time_hits(hits):
    literature = Literature()
    literature.add_pubmed(hits, [_QUERY])
    with deployed(literature, has_latency=False) as deployment:
        run = deployment.scan(_QUERY, sources=["pubmed"])
    problems = problems_of_scan(run.output, literature.expected(_QUERY))
    show(f"{len(literature.papers):,} PubMed hits", summary(run, run.output), problems)
