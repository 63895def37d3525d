"""`make invoke`: one real Lambda handler, run on one event against the fakes."""

import json
import os
import sys
import time
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from litcoach._io.clock import Clock
from litcoach._scan.runtime import Runtime
from tests import demo
from tests.fake import Invented, Upstream
from tests.fake.aws import FakeAws
from tests.fake.papers import arxiv_filler
from tests.fake.sns import FakeSns
from tests.handlers import Context, handler
from tests.support import ROOT, SOURCES


class Function(NamedTuple):
    """A function of the template: its folder, its default event, and its source if it has one."""

    folder: str
    event: str
    source: str = ""


FUNCTIONS = {
    "ScanFunction": Function("scan", "scan"),
    "ApiFunction": Function("api", "api-post"),
    "BiorxivFunction": Function("source", "scan", "biorxiv"),
    "MedrxivFunction": Function("source", "scan", "medrxiv"),
    "PubmedFunction": Function("source", "scan", "pubmed"),
    "ArxivFunction": Function("source", "scan", "arxiv"),
    "EuropepmcFunction": Function("source", "scan", "europepmc"),
    "MergeFunction": Function("merge", "scan"),
    "PlanFunction": Function("plan", "watchlist"),
    "SearchFunction": Function("search", "watchlist"),
    "DoctorFunction": Function("doctor", "empty"),
    "WarmFunction": Function("warm", "empty"),
    "WatchFunction": Function("watch", "empty"),
}
# These read the last few days, so they run just after the week of the invented papers.
_FOLDERS_WITHOUT_A_WINDOW = ("doctor", "warm", "watch")


class JuneClock(Clock):
    """Runs at the real speed, from noon on 8 June 2026."""

    def __init__(self):
        self._offset = datetime(2026, 6, 8, 12, tzinfo=UTC).timestamp() - time.time()

    def now(self):
        return time.time() + self._offset


def papers():
    """Return the demo's papers, and those that the other sample events and the doctor look for."""
    names = (*SOURCES, "europepmc")
    about_models = [Invented(name, f"Bees in {name}", "A model of a hive.") for name in names]
    return [
        *demo.papers(),
        *about_models,
        Invented("europepmc", "Bees in May", day=date(2026, 5, 15)),
        Invented("pubmed", "Base editing makes invented moths glow", day=date(2026, 6, 3)),
        *arxiv_filler(date(2026, 4, 25), days=30),  # The warmer reads further back than the demo.
    ]


def find_function(name):
    """Return the function with this logical id or folder, or exit with the right names."""
    wanted = Path(name or "scan").name.lower().removesuffix("function")
    for logical_id, function in FUNCTIONS.items():
        if logical_id.lower() == f"{wanted}function":
            return function
    if wanted == "source":
        names = ", ".join(key for key, function in FUNCTIONS.items() if function.source)
        sys.exit(f"Several functions share the folder {name!r}. Set FUNCTION to one of: {names}")
    sys.exit(f"There is no function {name!r}. Set FUNCTION to one of: {', '.join(FUNCTIONS)}")


def read_event(name):
    """Return the JSON at this path or under this name in events/, or exit with the reason."""
    samples = ROOT / "events"
    for path in (Path(name), samples / name, samples / f"{name}.json"):
        if path.exists() and not path.is_dir():
            try:
                return json.loads(path.read_bytes())
            except (OSError, ValueError) as error:
                sys.exit(f"The event {name!r} cannot be read as JSON: {error}")
    names = ", ".join(sorted(path.stem for path in samples.glob("*.json")))
    sys.exit(f"There is no event {name!r}. Set EVENT to a JSON file's path, or one of: {names}")


@contextmanager
def fakes():
    """Start the fakes, and replace this process's environment with one that names only them."""
    with Upstream(papers()) as upstream, FakeAws() as aws, FakeSns() as sns:
        aws.objects["watch/watchlist.txt"] = "\n".join(demo.WATCHLIST).encode()
        os.environ.clear()
        os.environ.update(upstream.env | aws.env | sns.env)
        # Files and the system's settings can also name an endpoint, a profile or a proxy.
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
            os.environ[name] = os.devnull
        os.environ["no_proxy"] = "*"
        os.environ["AWS_LAMBDA_FUNCTION_NAME"] = Context.function_name
        yield
        for message in sns.messages:
            print(f"\nThe mail, which was not sent:\n{message['Subject']}\n{message['Message']}\n")


def call(function, event):
    """Call a function's handler, and return its response after a trip through JSON."""
    os.environ["LITCOACH_SOURCE"] = function.source
    clock = JuneClock() if function.folder in _FOLDERS_WITHOUT_A_WINDOW else Clock()
    response = handler(function.folder)(event, Context(), Runtime(clock=clock))
    return json.loads(json.dumps(response))


def respond(function, event):
    """Return a function's response, after running the steps that come before it on AWS."""
    if function.folder == "merge":
        return call(function, {"request": event, "responses": ask_each_source(event)})
    if function.folder == "plan":
        return call(function, {"watchlist": event})
    if function.folder == "search":
        plan = respond(FUNCTIONS["PlanFunction"], event)
        if "error" in plan:
            return plan
        return call(function, {"run": plan["run"], "search": plan["searches"][0]})
    if function.folder == "api" and not (isinstance(event, dict) and "httpMethod" in event):
        sys.exit("ApiFunction takes an event of API Gateway. Set EVENT to api-post or api-get.")
    return call(function, event)


def ask_each_source(request):
    """Return the source functions' responses to a request."""
    if isinstance(request, dict):
        request = request | {"format": "json"}  # Text cannot be merged.
    return [call(function, request) for function in FUNCTIONS.values() if function.source]


def main(function_name="", event_name=""):
    """Print the response on standard output, and all else on standard error."""
    function = find_function(function_name)
    event = read_event(event_name or str(ROOT / "events" / f"{function.event}.json"))
    # A handler writes its log and its metrics to standard output, as Lambda expects.
    with redirect_stdout(sys.stderr), fakes():
        print("Running against fakes on this machine. All records are invented.")
        response = respond(function, event)
    if not isinstance(response, str):
        response = json.dumps(response, indent=2, ensure_ascii=False)
    print(response)


if __name__ == "__main__":
    main(*sys.argv[1:])
