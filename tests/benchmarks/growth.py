"""How time and memory grow with a watch's state, a window and the hits. No latency is simulated."""

from datetime import timedelta

from litcoach._model.paper import Paper
from litcoach._watch.state_file import open_state
from tests.benchmarks.checks import problems_of_ids, problems_of_scan
from tests.benchmarks.deployment import WINDOW_FLAGS, deployed
from tests.benchmarks.knobs import scaled
from tests.benchmarks.report import show
from tests.benchmarks.week import SUNDAY, Literature, last_week
from tests.benchmarks.whole_scans import summary
from tests.fake.papers import MONDAY, WATCHLIST, Author

_QUERY = "RNA"


def watching():
    """Time a watch of the same cached week, against an empty state and a full one."""
    expected = set()
    for query in WATCHLIST:
        expected |= last_week().expected(query, by_announcement=True)
    with deployed(last_week(), has_latency=False) as deployment:
        deployment.batch("--arxiv-date", "announced")
        for size in (0, scaled(100_000)):
            path = deployment.folder / f"{size}.state"
            _fill_state(path, size)
            run = deployment.command("watch", deployment.watchlist, *WINDOW_FLAGS, "--state", path)
            found = {paper["id"] for paper in run.output.get("papers", ())}
            problems = problems_of_ids(found, expected)
            if run.output["status"] != "ok":
                problems.append(
                    f"{run.output['status']}: {run.output.get('error') or run.output['warnings']}"
                )
            result = (
                f"{run.seconds:.1f} s, {len(found):,} new, state {path.stat().st_size >> 20} MB"
            )
            show(f"Watch, {size:,} remembered", result, problems)


def _fill_state(path, size):
    author = Author(seed=1)
    with open_state(path) as state, state.transaction():
        for _ in range(size):
            state.remember([_as_paper(author.paper("pubmed", MONDAY))], None)


def _as_paper(paper):
    authors = [f"{surname} {given}" for given, surname in paper.authors]
    url = f"https://example.org/{paper.key}"
    return Paper(paper.source, paper.id, paper.title, authors, paper.abstract, str(MONDAY), url)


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
