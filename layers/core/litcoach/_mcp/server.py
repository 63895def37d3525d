"""`litcoach mcp`: the search as tools for an agent, over standard input and output."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from statistics import fmean
from threading import Event
from typing import Any, TypeVar

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from litcoach._api.answers import answer
from litcoach._io.session import Session
from litcoach._mcp.arguments import as_meant
from litcoach._mcp.paper_tools import find_papers, get_papers
from litcoach._mcp.replies import error_reply
from litcoach._mcp.search_cache import SearchCache
from litcoach._mcp.tools import tools
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._output.delivery import error_in, to_body, to_json
from litcoach._scan.runtime import Runtime
from litcoach._sources.registry import SOURCES
from litcoach._version import __version__

T = TypeVar("T")

_HEARTBEAT_SECONDS = 5
_MAX_CALLS_AT_ONCE = 256  # asyncio's own pool has a few threads, and a queued call would time out.
_FETCHING_SHARE = 0.99  # of the progress shown, as the merge is still to come
_MIN_PROGRESS_STEP = 0.0001  # as a share of what is left


def build_server(runtime: Runtime, cache: SearchCache) -> Server[Any]:
    """Return a server of the three tools. Each call runs on a thread of its own."""
    pool = ThreadPoolExecutor(_MAX_CALLS_AT_ONCE)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools())

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = partial(_call_tool, params.name, as_meant(params.arguments or {}), cache)
        return await _run_with_progress(context, call, runtime, pool)

    return Server("litcoach", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def serve(runtime: Runtime) -> None:
    """Serve the tools on standard input and output, until the client leaves."""

    async def run() -> None:
        server = build_server(runtime, SearchCache())
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    asyncio.run(run())


def _call_tool(
    name: str, arguments: dict[str, Any], cache: SearchCache, runtime: Runtime
) -> types.CallToolResult:
    """Run one tool. An error comes back as a result, so that the agent can read it."""
    if name == "search_literature":
        return _search_literature(arguments, runtime)
    try:
        if name == "find_papers":
            reply = find_papers(arguments, runtime, cache)
        elif name == "get_papers":
            reply = get_papers(arguments, runtime, cache)
        else:
            raise InvalidRequest("the tools are find_papers, get_papers and search_literature")
    except LitcoachError as error:
        reply = error_reply(error, arguments)
    return _tool_result(to_json(reply), reply, is_error=reply["status"] == "error")


def _search_literature(arguments: dict[str, Any], runtime: Runtime) -> types.CallToolResult:
    response, delivered = answer({"arxiv_categories": None, **arguments}, runtime)
    # Structured content must be an object, even when the text format was asked for.
    structured = response if isinstance(delivered, str) else delivered
    is_error = error_in(response, delivered) is not None
    return _tool_result(to_body(delivered), dict(structured), is_error=is_error)


def _tool_result(text: str, structured: dict[str, Any], *, is_error: bool) -> types.CallToolResult:
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], structured_content=structured, is_error=is_error)


async def _run_with_progress(
    context: ServerRequestContext[Any],
    call: Callable[[Runtime], T],
    runtime: Runtime,
    pool: ThreadPoolExecutor,
) -> T:
    """Run a call on a thread and report its progress. If the client cancels, stop its fetching."""
    progress = _ProgressReporter(context)
    sessions: list[Session] = []
    is_over = Event()

    def on_session(session: Session) -> None:
        sessions.append(session)
        if is_over.is_set():  # The call was cancelled before its thread got this far.
            session.deadline.cancel()

    runtime = replace(runtime, progress=progress.note, on_session=on_session)
    reporting = asyncio.create_task(progress.keep_reporting())
    try:
        return await asyncio.get_running_loop().run_in_executor(pool, call, runtime)
    finally:
        reporting.cancel()
        is_over.set()
        for session in sessions:
            session.deadline.cancel()


class _ProgressReporter:
    """Carries one call's progress from the sources' threads to the client."""

    def __init__(self, context: ServerRequestContext[Any]) -> None:
        self._context = context
        self._shares = {name: 0.0 for name, source in SOURCES.items() if source.is_default}
        self._loop = asyncio.get_running_loop()
        self._has_moved = asyncio.Event()

    def note(self, source: str, share: float) -> None:
        """Take in how far a source is. Any thread may call this."""
        self._shares = self._shares | {source: max(self._shares.get(source, 0), share)}
        with suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._has_moved.set)

    async def keep_reporting(self) -> None:
        """Report whenever a source moves, and at each heartbeat, until cancelled.

        Progress must rise each time, and clients time out if none comes, so it creeps.
        """
        total = len(self._shares)
        reported = 0.0
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_moved.wait(), _HEARTBEAT_SECONDS)
            self._has_moved.clear()
            fetched = _FETCHING_SHARE * total * fmean(self._shares.values())
            crept = reported + _MIN_PROGRESS_STEP * (total - reported)
            reported = max(fetched, crept)
            message = ", ".join(f"{source} {share:.0%}" for source, share in self._shares.items())
            await self._context.session.report_progress(reported, total, message)
