"""The process that is measured: `python -m tests.benchmarks.measured SHIFT ENTRY ARGUMENT...`.

Its wall clock is SHIFT seconds ahead. ENTRY is "cli", or the folder of a Lambda function, whose
arguments are its timeout and its events. Its last line on standard error is what it used.
"""

import atexit
import json
import os
import re
import runpy
import sys
import time
from importlib.util import find_spec
from pathlib import Path

# Real services do not slow down when their clients are busy, so the fakes get the CPU first.
_NICENESS = 19
CPU_OF_CALLS = []


def shift_clock(seconds):
    real_time = time.time
    time.time = lambda: real_time() + seconds


def print_usage():
    """The process reports its own peak. A parent's figure would start from the parent's size."""
    kilobytes = 0
    if sys.platform == "linux":
        kilobytes = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    usage = {
        "cpu_seconds": time.process_time(),
        "megabytes": kilobytes / 1024,
        "cpu_of_calls": CPU_OF_CALLS,
    }
    print(json.dumps(usage), file=sys.stderr)


def run_command(arguments):
    sys.argv = ["litcoach", *arguments]
    runpy.run_module("litcoach", run_name="__main__")


def run_function(folder, timeout, *events):
    """Call a handler as one container would, and print each result after its log."""
    from tests.handlers import Context

    root = Path(find_spec("litcoach").origin).parents[3]  # A release has handlers of its own.
    handler = runpy.run_path(str(root / "functions" / folder / "app.py"))["handler"]
    for event in events:
        before = time.process_time()
        result = handler(json.loads(event), Context(float(timeout)))
        CPU_OF_CALLS.append(time.process_time() - before)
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
