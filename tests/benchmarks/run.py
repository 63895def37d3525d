"""`make bench`, or `make bench ONLY="scans deduping"`. docs/figures.md has the method.

It exits with 1 if any result was incomplete. `knobs.py` says how to try it out quickly.
"""

import compileall
import os
import platform
import sys
import time
import traceback

from tests.benchmarks import (
    growth,
    knobs,
    last_release,
    lookups,
    on_aws,
    parts,
    report,
    rival,
    whole_scans,
)
from tests.support import ROOT

BENCHMARKS = (
    whole_scans.scans,
    whole_scans.batch,
    whole_scans.pubmed,
    whole_scans.workers,
    on_aws.aws_workers,
    on_aws.aws_hits,
    on_aws.api,
    on_aws.aws_batch,
    on_aws.warmer,
    growth.weekly,
    lookups.following,
    lookups.getting,
    growth.scale,
    parts.matching,
    parts.parsing,
    parts.starting,
    parts.deduping,
    last_release.warm_container,
    last_release.new_process,
    last_release.twenty_workers,
    last_release.cold,
    rival.paperscraper,
)


def main(names):
    """Run the benchmarks named, or all of them, and return what to exit with."""
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    for name in names:
        if name not in by_name:
            return f"There is no benchmark called {name}. Choose from: {' '.join(by_name)}"

    compileall.compile_dir(ROOT / "layers", quiet=1)  # as pip and the layer's build both do
    machine = f"{os.cpu_count()} cores, {platform.machine()}"
    print(f"Python {platform.python_version()}, {machine}. Latency is simulated.")
    if (knobs.VOLUME, knobs.LATENCY) != (1, 1):
        print(f"This is only a trial, at volume {knobs.VOLUME:g} and latency {knobs.LATENCY:g}.")
    started = time.monotonic()
    for name in names or by_name:
        try:
            by_name[name]()
        except Exception as error:  # The others are still worth having.
            traceback.print_exc()
            report.show(name, "did not finish", [repr(error)])
    print(f"That took {(time.monotonic() - started) / 60:.1f} minutes.")
    if report.faulty:
        return f"These results are incomplete: {'; '.join(report.faulty)}"
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
