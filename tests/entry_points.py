"""Every way to send one query. Each takes a getter of fixtures, and gives the response."""

import asyncio
import io
import json
import sys
from contextlib import redirect_stdout

from mcp import Client

from litcoach._cli import remote
from litcoach._lambda import fanout
from litcoach._lambda.monitoring import logger
from litcoach._mcp.search_cache import SearchCache
from litcoach._mcp.server import build_server
from tests.handlers import Context, handler
from tests.support import DAY, DAY_FLAGS


def tools_of(runtime):
    """Return a function that calls an MCP tool, and gives its reply."""
    server = build_server(runtime, SearchCache())

    async def ask(name, arguments):
        async with Client(server) as client:
            return (await client.call_tool(name, arguments)).structured_content

    return lambda name, **arguments: asyncio.run(ask(name, arguments))


def execute(watchlist, runtime, monkeypatch):
    """Run the state machine's steps, each once and with S3 in memory, and return the results."""
    objects = {}
    monkeypatch.setenv("LITCOACH_BUCKET", "bucket")
    monkeypatch.setattr(fanout, "get_object", lambda _bucket, key: objects.get(key))
    monkeypatch.setattr(
        fanout, "put_object", lambda _bucket, key, body: objects.update({key: body})
    )

    def step(name, given):
        return json.loads(json.dumps(handler(name)(given, Context(), runtime)))

    plan = step("plan", {"watchlist": watchlist})
    for search in plan["searches"]:
        step("search", {**plan, "search": search})
    results = []
    for item in plan["items"]:
        if "response" in item:
            results.append(item)
        else:
            results.append(step("merge", {**plan, "item": item, "outcomes": []}))
    return results


def stand_in_for_stack(runtime, monkeypatch):
    """Have `--stack` call the handlers here, and return the list of what it sends them."""
    requests = []

    class LocalStack:
        def __init__(self, name):
            pass

        def invoke(self, function, request):
            requests.append(request)
            with redirect_stdout(sys.stderr):  # where a handler's metrics would go
                return json.loads(json.dumps(handler("scan")(request, Context(), runtime)))

        def execute(self, watchlist):
            requests.append(watchlist)
            with redirect_stdout(sys.stderr), monkeypatch.context() as patch:
                return {"results": execute(watchlist, runtime, patch)}

        def whole(self, result):
            return result

    monkeypatch.setattr(remote, "Stack", LocalStack)
    monkeypatch.setattr(logger.registered_handler, "stream", io.StringIO())
    return requests


def _as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _as_flags(fields):
    flags = list(DAY_FLAGS)
    for name, value in fields.items():
        flags.append(f"--{name.replace('_', '-')}")
        if value is not True:
            flags.append(",".join(value) if isinstance(value, list) else value)
    return flags


def _output(fixture, *arguments):
    return json.loads(fixture("cli")(*arguments)[1])


def python(fixture, query, fields):
    return fixture("scan")(query, **fields)


def python_batch(fixture, query, fields):
    return fixture("batch")(query, **fields)[0]


def invoke(fixture, query, fields):
    path = fixture("saved")(json.dumps(fixture("event")(query, **fields)))
    return _output(fixture, "invoke", path)


def scan_flags(fixture, query, fields):
    return _output(fixture, "scan", _as_text(query), *_as_flags(fields))


def batch_flags(fixture, query, fields):
    output = _output(fixture, "batch", fixture("saved")(_as_text(query)), *_as_flags(fields))
    return output["results"][0]["response"]


def stack(fixture, query, fields):
    stand_in_for_stack(fixture("runtime"), fixture("monkeypatch"))
    return scan_flags(fixture, query, fields | {"stack": "lab"})


def scan_function(fixture, query, fields):
    return handler("scan")(fixture("event")(query, **fields), Context(), fixture("runtime"))


def post(fixture, query, fields):
    _, body = fixture("api")("POST", body=json.dumps(fixture("event")(query, **fields)))
    return json.loads(body)


def get(fixture, query, fields):
    parameters = {"query": [_as_text(query)]}
    for name, value in (DAY | fields).items():
        parameters[name] = value if isinstance(value, list) else [_as_text(value)]
    _, body = fixture("api")("GET", multiValueQueryStringParameters=parameters)
    return json.loads(body)


def state_machine(fixture, query, fields):
    watchlist = fixture("watchlist")(query, **fields)
    [result] = execute(watchlist, fixture("runtime"), fixture("monkeypatch"))
    return result["response"]


def search_literature(fixture, query, fields):
    return tools_of(fixture("runtime"))("search_literature", query=query, **DAY, **fields)


def find_papers(fixture, query, fields):
    tool = tools_of(fixture("runtime"))
    page = tool("find_papers", queries=[query], **DAY, **fields)
    if page.get("papers"):
        read = tool("get_papers", ids=[paper["id"] for paper in page["papers"]])
        page["records"] = read["records"]
    return page


ENTRY_POINTS = [
    python, python_batch, invoke, scan_flags, batch_flags, stack, scan_function, post, get,
    state_machine, search_literature, find_papers,
]  # fmt: skip
