"""The process that is measured: `python -m tests.benchmarks.measured SHIFT ENTRY ARGUMENT...`.

Its wall clock is SHIFT seconds ahead. ENTRY is "cli", or the folder of a Lambda function, whose
arguments are its timeout and its event. Its last line on standard error is what it used.
"""

import atexit
import json
import os
import re
import runpy
import sys
import time
from pathlib import Path

# Real services do not slow down when their clients are busy, so the fakes get the CPU first.
_NICENESS = 19


def shift_clock(seconds):
    real_time = time.time
    time.time = lambda: real_time() + seconds


def print_usage():
    """The process reports its own peak. A parent's figure would start from the parent's size."""
    kilobytes = 0
    if sys.platform == "linux":
        kilobytes = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    usage = {"cpu_seconds": time.process_time(), "megabytes": kilobytes / 1024}
    print(json.dumps(usage), file=sys.stderr)


def run_command(arguments):
    sys.argv = ["litcoach", *arguments]
    runpy.run_module("litcoach", run_name="__main__")


def run_function(folder, timeout, event):
    """Call a handler as Lambda would on a cold start, and print its result after its log."""
    from tests.handlers import Context, handler

    result = handler(folder)(json.loads(event), Context(float(timeout)))
    print(json.dumps(result))


if __name__ == "__main__":
    shift, entry, *rest = sys.argv[1:]
    os.nice(_NICENESS)
    shift_clock(float(shift))
    atexit.register(print_usage)
    if entry == "cli":
        run_command(rest)
    else:
        run_function(entry, *rest)
