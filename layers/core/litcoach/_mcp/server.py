"""`litcoach mcp`: the search as tools for an agent, over standard input and output."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from litcoach._io.session import Session
from litcoach._mcp.paper_tools import find_papers, get_papers
from litcoach._mcp.search_cache import SearchCache
from litcoach._mcp.tools import tools, with_categories
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.response import error_response
from litcoach._output.delivery import to_body, to_json
from litcoach._scan.scanner import Scanner
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import excerpt
from litcoach._version import __version__

T = TypeVar("T")

_HEARTBEAT_SECONDS = 5
_CALLS_AT_ONCE = 256  # asyncio's own pool has a few threads, and a queued call would time out
_LONGEST_ERROR = 3500


def build_server(scanner: Scanner, shelf: SearchCache) -> Server[Any]:
    pool = ThreadPoolExecutor(_CALLS_AT_ONCE)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools())

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = partial(_call, params.name, params.arguments or {}, shelf)
        return await _with_progress(context, call, scanner, pool)

    return Server("litcoach", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def serve(scanner: Scanner) -> None:
    async def run() -> None:
        server = build_server(scanner, SearchCache())
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    asyncio.run(run())


def _call(
    name: str, arguments: dict[str, Any], shelf: SearchCache, scanner: Scanner
) -> types.CallToolResult:
    if name == "search_literature":
        answer = scanner.answer(with_categories(arguments))
        whole = answer.response if isinstance(answer.result, str) else answer.result
        return _result(to_body(answer.result), dict(whole), is_error=answer.error is not None)
    try:
        if name not in ("find_papers", "get_papers"):
            raise InvalidRequest("the tools are find_papers, get_papers and search_literature")
        reply = (
            find_papers(arguments, scanner, shelf)
            if name == "find_papers"
            else get_papers(arguments, shelf)
        )
    except LitcoachError as refusal:
        reply = dict(
            error_response(
                LitcoachError(refusal.code, excerpt(str(refusal), _LONGEST_ERROR), refusal.fields)
            )
        )
    return _result(to_json(reply), reply, is_error=reply["status"] == "error")


def _result(text: str, structured: dict[str, Any], *, is_error: bool) -> types.CallToolResult:
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], structured_content=structured, is_error=is_error)


async def _with_progress(
    context: ServerRequestContext[Any],
    call: Callable[[Scanner], T],
    scanner: Scanner,
    pool: ThreadPoolExecutor,
) -> T:
    shares = dict.fromkeys(SOURCES, 0.0)
    sessions: list[Session] = []
    loop, moved = asyncio.get_running_loop(), asyncio.Event()

    def note(source: str, share: float) -> None:
        shares[source] = max(shares[source], share)
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(moved.set)

    async def report() -> None:
        """Progress must rise each time, and clients time out if none comes, so it creeps."""
        sent, total = 0.0, len(shares)
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(moved.wait(), _HEARTBEAT_SECONDS)
            moved.clear()
            fetched = 0.99 * sum(shares.values())  # the merge is still to come
            sent = max(fetched, sent + 0.0001 * (total - sent))
            message = ", ".join(f"{source} {share:.0%}" for source, share in shares.items())
            await context.session.report_progress(sent, total, message)

    reporter = asyncio.create_task(report())
    try:
        watched = replace(scanner, progress=note, on_session=sessions.append)
        return await loop.run_in_executor(pool, call, watched)
    finally:
        reporter.cancel()
        for session in sessions:
            session.deadline.cancel()  # if the client cancelled, stop fetching
