"""The Lambda handlers, for calling in this process."""

import runpy
import time
from pathlib import Path

# Nothing of litcoach is imported here, as a benchmark also uses this beside an older release.
_FUNCTIONS = Path(__file__).parents[1] / "functions"


def handler(folder):
    """Load the handler of the function in this folder."""
    return runpy.run_path(str(_FUNCTIONS / folder / "app.py"))["handler"]


class Context:
    """As much of Lambda's context as the handlers use."""

    function_name = aws_request_id = invoked_function_arn = "test"
    memory_limit_in_mb = 1024

    def __init__(self, seconds=600):
        self._end = time.monotonic() + seconds

    def get_remaining_time_in_millis(self):
        return int((self._end - time.monotonic()) * 1000)
