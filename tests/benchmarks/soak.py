"""`make soak SCANS=10000`: scans under seeded random faults, on a clock 25 times as fast."""

import logging
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from litcoach._scan.scanner import Scanner
from tests import chaos
from tests.conftest import FastClock
from tests.fake import Upstream

DEADLINE = 60
WORKERS = 8  # a scan mostly waits


def one_scan(seed, speed=25):
    clock, papers = FastClock(), chaos.papers()
    clock.run_at(speed)
    request = {"query": "organoid", "arxiv_categories": None, **chaos.request(seed)}
    with Upstream(papers) as upstream, tempfile.TemporaryDirectory() as cache:
        os.environ.update(upstream.env, LITCOACH_CACHE_DIR=cache)
        chaos.unleash(upstream, seed)
        started = clock.monotonic()
        response = Scanner(clock=clock, seconds=DEADLINE).answer(request).response
        seconds = clock.monotonic() - started
    faults = [f"silent loss in {source}" for source in chaos.silent_losses(response, papers)]
    faults += ["crash"] * ("internal error" in str(response["sources"]))
    if seconds > DEADLINE and speed > 1 and not faults:
        return one_scan(seed, speed // 5)  # the fast clock also magnifies time spent on the CPU
    faults += [f"missed deadline ({seconds:.1f} s)"] * (seconds > DEADLINE)
    for fault in faults:
        print(f"seed {seed}: {fault}", flush=True)
    return response["status"], seconds, len(faults)


if __name__ == "__main__":
    logging.basicConfig(level=logging.ERROR)
    scans = int(sys.argv[1]) if sys.argv[1:] else 500
    with ProcessPoolExecutor(WORKERS) as pool:
        statuses, seconds, faults = zip(*pool.map(one_scan, range(scans)), strict=True)
    print(f"{scans:,} scans: {dict(Counter(statuses))}")
    print(f"The longest took {max(seconds):.1f} of {DEADLINE} s")
    print(f"{sum(faults)} silent losses, crashes or missed deadlines")
    sys.exit(any(faults))
