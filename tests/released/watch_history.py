"""The invented history behind watch-1.state and the others, which are state files of each format.

The first release of each format wrote its file, by running this module. Never write one again with
later code, as they stand for the files that users have. A new format gets a file of its own.
"""

import os
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from tests.fake import Invented, Upstream
from tests.fake.papers import MONDAY, Author, arxiv_filler

STATE = Path(__file__).with_name("watch-1.state")
LATER_STATES = [STATE.with_name(f"watch-{number}.state") for number in (2, 3)]
WATCHLIST = "organoid\ngut\n"
FLAGS = ("--categories", "cs.LG")
RUN_DAYS = (8, 9, 10, 11, 12, 13, 14, 15, 22)  # of June. PubMed is down on the last


def june(number):
    return MONDAY + timedelta(number - 1)


def _paper(source, title, day, key, seed, **more):
    author = Author(seed)
    authors = [("Ann B", surname) for surname in author.surnames[:4]]
    return Invented(source, title, author.text(80), june(day), authors, key, **more)


PREPRINT = _paper("biorxiv", "Organoids aloft", 1, "10.64898/2026.05.01.1", 1)
ARTICLE = _paper("pubmed", "The gut of the newt", 2, "8000001", 2, doi="10.5555/newt")
EPRINT = _paper("arxiv", "Counting organoid folds", 3, "2605.00001", 3)
WITHDRAWN = _paper("medrxiv", "WITHDRAWN: Gut feelings", 4, "10.64898/2026.05.01.2", 4)
DAILY = [
    _paper("medrxiv", f"Gut diary, page {day}", day, f"10.64898/2026.05.02.{day}", day)
    for day in (8, 9, 10, 11, 12, 13, 14, 21)
]
REPORTED = [PREPRINT, ARTICLE, EPRINT, WITHDRAWN, *DAILY]
IN_THE_GAP = _paper("pubmed", "An organoid that the outage hid", 17, "8000002", 5)


def served():
    """Return every paper that the fake served while the file was written."""
    return [*REPORTED, IN_THE_GAP, *arxiv_filler(MONDAY - timedelta(14), 80)]


def write(state):
    from litcoach._cli.main import main
    from litcoach._scan.runtime import Runtime
    from tests.conftest import FastClock

    clock = FastClock()
    with tempfile.TemporaryDirectory() as folder, Upstream(served()) as upstream:
        os.environ.update(upstream.env, LITCOACH_CACHE_DIR=folder)
        watchlist = Path(folder, "watchlist.txt")
        watchlist.write_text(WATCHLIST)
        for day in RUN_DAYS:
            if day == RUN_DAYS[-1]:
                upstream.fail("pubmed", 403)
            clock.set(f"{june(day)}T12:00")
            main(["watch", str(watchlist), "--state", state, *FLAGS], Runtime(clock=clock))


if __name__ == "__main__":
    write(sys.argv[1])
