import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ("biorxiv", "medrxiv", "pubmed", "arxiv")
DAY_FLAGS = ("--from", "2026-06-01", "--to", "2026-06-01")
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
