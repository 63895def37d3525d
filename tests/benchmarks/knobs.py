"""Two variables that shrink the benchmarks, for trying them out. Real figures need both at 1."""

import os

VOLUME = float(os.environ.get("BENCH_VOLUME", 1))  # multiplies every number of papers
LATENCY = float(os.environ.get("BENCH_LATENCY", 1))  # multiplies every simulated wait


def scaled(count):
    """Return how many papers stand for `count` at this volume."""
    return max(1, round(count * VOLUME))
