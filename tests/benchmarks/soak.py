"""`make soak SCANS=10000`: scans under seeded random faults, on a clock 25 times as fast.

A second number is the first seed, so `SCANS="1 4711"` repeats one scan.
"""

import logging
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from litcoach._scan.runtime import Runtime
from tests import chaos
from tests.conftest import FastClock
from tests.fake import Upstream

DEADLINE = 60
WORKERS = 8  # a scan mostly waits


class Outcome(NamedTuple):
    statuses: list[str]  # one for each query
    seconds: float
    faults: list[str]


def one_scan(seed, speed=25):
    """Run a seed's scan or batch, and print and return what was wrong with it."""
    case = chaos.Case.of(seed)
    responses, seconds = _run(case, speed)
    faults = [f"silent loss for {loss}" for loss in case.silent_losses(responses)]
    if any("internal error" in str(response["sources"]) for response in responses.values()):
        faults.append("crash")
    if seconds > DEADLINE:
        if speed > 1 and not faults:
            return one_scan(seed, speed // 5)  # The fast clock also magnifies time on the CPU.
        faults.append(f"missed deadline ({seconds:.1f} s)")
    for fault in faults:
        print(f"seed {seed} ({case.arxiv_date}, on {case.today}): {fault}", flush=True)
    return Outcome([response["status"] for response in responses.values()], seconds, faults)


def _run(case, speed):
    clock = FastClock()
    clock.run_at(speed)
    with Upstream() as upstream, tempfile.TemporaryDirectory() as cache:
        os.environ.update(upstream.env, LITCOACH_CACHE_DIR=cache)
        case.set_up(upstream, clock)
        chaos.unleash(upstream, case.seed)
        started = clock.monotonic()
        responses = case.run(Runtime(clock=clock, seconds=DEADLINE))
        return responses, clock.monotonic() - started


def main(scans=500, first_seed=0):
    """Run the scans, print a summary, and return whether any had a fault."""
    logging.basicConfig(level=logging.ERROR)
    with ProcessPoolExecutor(WORKERS) as pool:
        outcomes = list(pool.map(one_scan, range(first_seed, first_seed + scans)))
    statuses = Counter()
    for outcome in outcomes:
        statuses.update(outcome.statuses)
    fault_count = sum(len(outcome.faults) for outcome in outcomes)
    print(f"{scans:,} scans and batches, with {statuses.total():,} responses: {dict(statuses)}")
    print(f"The longest took {max(outcome.seconds for outcome in outcomes):.1f} of {DEADLINE} s")
    print(f"{fault_count} silent losses, crashes or missed deadlines")
    return fault_count > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
