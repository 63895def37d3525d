"""`make soak`: 500 scans under seeded random faults, on a clock that runs 25 times as fast."""

import logging
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

import litcoach
from tests import chaos
from tests.conftest import FastClock
from tests.fake import Upstream

SCANS, DEADLINE = 500, 60
REQUEST = {"query": "organoid", "arxiv_categories": None, **chaos.WINDOW}


def one_scan(seed):
    clock, papers = FastClock(), chaos.papers()
    with Upstream(papers) as upstream, tempfile.TemporaryDirectory() as cache:
        os.environ.update(
            upstream.env, LITCOACH_CACHE_DIR=cache, LITCOACH_DEADLINE_SECONDS=str(DEADLINE)
        )
        chaos.unleash(upstream, seed)
        started = clock.monotonic()
        with patch("litcoach._io.session.Clock", lambda: clock):
            response = litcoach.scan(REQUEST)
        seconds = clock.monotonic() - started
    faults = [f"silent loss in {source}" for source in chaos.silent_losses(response, papers)]
    faults += ["crash"] * ("internal error" in str(response["sources"]))
    faults += ["missed deadline"] * (seconds > DEADLINE)
    return response["status"], seconds, [f"seed {seed}: {fault}" for fault in faults]


if __name__ == "__main__":
    logging.basicConfig()
    with ProcessPoolExecutor(2) as pool:
        statuses, seconds, faults = zip(*pool.map(one_scan, range(SCANS)), strict=True)
    faults = [fault for found in faults for fault in found]
    print(*faults, sep="\n")
    print(
        f"{SCANS} scans: {dict(Counter(statuses))}; the longest took {max(seconds):.1f} of {DEADLINE} s"
    )
    print(f"{len(faults)} silent losses, crashes or missed deadlines")
    sys.exit(bool(faults))
