"""Ctrl-C stops a command whichever thread the system hands the signal to."""

import subprocess
import sys

import pytest

from tests.support import DAY_FLAGS, wait_until

# The command, beside a thread that takes a Ctrl-C itself as soon as a line comes in.
COMMAND = """
import signal, sys, threading, time
from litcoach._cli.main import main

def take_ctrl_c():
    sys.stdin.readline()
    time.sleep(0.5)  # Let the main thread settle into its wait.
    signal.pthread_kill(threading.get_ident(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=take_ctrl_c, daemon=True).start()
sys.exit(main(sys.argv[1:]))
"""
INTERRUPTED = 130
SECONDS_TO_STOP = 10  # well short of any time-out that would end the wait by itself


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot signal one thread")
@pytest.mark.parametrize(
    "arguments", [["scan", "organoid", *DAY_FLAGS], ["doctor"]], ids=["scan", "doctor"]
)
def test_ctrl_c_taken_by_another_thread_stops_a_command_that_waits(upstream, arguments):
    """A scan waits through the clock, and the doctor for a background call's result."""
    for service in ("biorxiv", "medrxiv", "pubmed", "arxiv", "europepmc", "datacite"):
        upstream.fail(service, "hang")
    with subprocess.Popen(
        [sys.executable, "-c", COMMAND, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        try:
            wait_until(lambda: upstream.calls)
            _, errors = command.communicate("\n", timeout=SECONDS_TO_STOP)
        finally:
            command.kill()
    assert command.returncode == INTERRUPTED
    assert "Traceback" not in errors
