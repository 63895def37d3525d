"""What it costs to look papers up by id, for `get` and for the watch."""

import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

from litcoach._model.paper import Paper
from litcoach._watch.following import PAPERS_A_RUN
from litcoach._watch.state_file import open_state
from tests.benchmarks.checks import problems_of_ids
from tests.benchmarks.deployment import deployed
from tests.benchmarks.knobs import scaled
from tests.benchmarks.pubmed_records import fill_out
from tests.benchmarks.report import show
from tests.benchmarks.week import TODAY, last_week, since
from tests.fake.papers import MONDAY, Author

_LAST_YEAR = MONDAY - timedelta(365)
_MIX = ("pubmed",) * 14 + ("biorxiv",) * 3 + ("arxiv",) * 2 + ("medrxiv",)  # as the watchlist finds
_ONE_CHANGED_IN = 100


def getting():
    """Fetch 500 PMIDs and 500 arXiv ids."""
    ids = []
    for source in ("pubmed", "arxiv"):
        ids += [paper.id for paper in last_week().papers if paper.source == source][: scaled(500)]
    with deployed(last_week()) as deployment:
        run = deployment.command("get", *ids)
        found = {record["id"] for record in run.output.get("records", ())}
        result = f"{run.seconds:.1f} s, {len(deployment.upstream.calls)} requests"
        show(f"get, {len(ids):,} ids", result, problems_of_ids(found, set(ids)))


def following():
    """Time a weekly run that remembers 100,000 papers, without its lookups and with them."""
    first = TODAY - timedelta(17)
    literature = since(first)
    author = Author(seed=1)
    old = [author.paper(_MIX[n % len(_MIX)], _LAST_YEAR) for n in range(scaled(100_000))]
    due = old[: PAPERS_A_RUN + len(_MIX)]
    literature.papers += due
    for number, paper in enumerate(due):
        if paper.source == "pubmed":
            fill_out(paper, number)

    with deployed(literature) as deployment:
        with_lookups = deployment.folder / "with.state"
        fill_state(with_lookups, old)
        without = shutil.copy(with_lookups, deployment.folder / "without.state")
        with closing(sqlite3.connect(without)) as db, db:
            db.execute("DELETE FROM followed")
        changed = _change_some(due[:PAPERS_A_RUN], deployment.upstream, author)

        for name, state, expected in (("without", without, set()), ("with", with_lookups, changed)):
            shutil.rmtree(deployment.folder / "cache", ignore_errors=True)
            run = deployment.command(
                "watch", deployment.watchlist, "--from", first, "--state", state
            )
            told = {paper["id"] for paper in run.output["papers"] if paper["change"] != "new"}
            result = f"{run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU, {len(told)} changes"
            show(
                f"Weekly watch of {len(old):,}, {name} lookups",
                result,
                problems_of_ids(told, expected),
            )
            deployment.show_traffic()


def _change_some(papers, upstream, author):
    """Have some of the preprints published, and return the ids of their articles."""
    articles = []
    for paper in papers[_MIX.index("biorxiv") :: _ONE_CHANGED_IN]:
        articles.append(upstream.add(author.paper("pubmed", _LAST_YEAR)))
        paper.doi = articles[-1].doi = f"10.5555/{articles[-1].key}"
    upstream.prepare()
    return {article.id for article in articles}


def fill_state(path, papers):
    """Make a state that remembers some invented papers."""
    with open_state(path) as state, state.transaction():
        for paper in papers:
            authors = [f"{surname} {given}" for given, surname in paper.authors]
            fields = paper.source, paper.id, paper.title, authors, paper.abstract, str(paper.day)
            kind = "article" if paper.source == "pubmed" else "preprint"
            state.remember([Paper(*fields, f"https://example.org/{paper.key}", kind=kind)], None)
