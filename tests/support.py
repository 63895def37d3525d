import time
from pathlib import Path

from litcoach._io.store import kept
from litcoach._model.paper import Paper
from litcoach._query.query import read_query
from litcoach._sources.hits import Candidate, CandidatePage

ROOT = Path(__file__).parents[1]
SOURCES = ("biorxiv", "medrxiv", "pubmed", "arxiv")
DATE_FLAGS = ("--from", "2026-06-01", "--to", "2026-06-01")
# An invented arXiv paper is submitted on the day that the others are posted, and announced later.
DAY = {"window_from": "2026-06-01", "window_to": "2026-06-01", "arxiv_date": "submitted"}
DAY_FLAGS = (*DATE_FLAGS, "--arxiv-date", "submitted")
WEEK = {"window_from": "2026-06-01", "window_to": "2026-06-07"}


def ids(response):
    return {record["id"] for record in response["records"]}


def ids_of(papers):
    return {paper.id for paper in papers}


def warned(response, *parts):
    """Whether one warning holds all the parts."""
    return any(all(part in warning for part in parts) for warning in response["warnings"])


def wait_until(condition, seconds=30):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)


def fail_arxiv(upstream, fault):
    """By both of its routes."""
    for target in ("arxiv", "datacite"):
        upstream.fail(target, fault)


def matcher_over(*texts, authors=(), alphas_lost=False):
    """Each text is a title and an abstract."""
    papers = (Paper("any", "1", title, authors, abstract, "", "") for title, abstract in texts)
    candidates = CandidatePage.of(Candidate.of(paper, alphas_lost=alphas_lost) for paper in papers)
    return candidates.matcher(alphas_lost=alphas_lost, verdicts=None)


def matches(query, title, abstract, **options):
    return bool(matcher_over((title, abstract), **options).hits(read_query(query).tree))


def forget_kept_days():
    """Make this process read the store again, as a new one would."""
    kept._memory.clear()
