import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

from tests.fake.papers import one_of_each
from tests.support import ids, ids_of


def test_agent_lists_the_tool_and_searches_with_progress(upstream, event):
    upstream.add(*(papers := one_of_each()))
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "litcoach", "mcp"], env=dict(os.environ)
    )
    steps = []

    async def note(progress, total, message):
        steps.append((progress, total, message))

    async def converse():
        async with Client(server) as client:
            tool, *_ = (await client.list_tools()).tools
            requests = event(), event(format="text"), event("a AND")
            found = await client.call_tool(tool.name, requests[0], progress_callback=note)
            return tool, found, *[await client.call_tool(tool.name, r) for r in requests[1:]]

    tool, found, as_text, bad = asyncio.run(converse())
    assert set(tool.input_schema["required"]) == {"query", "window_from", "window_to"}
    assert set(found.structured_content) < set(tool.output_schema["properties"])
    assert not found.is_error
    assert ids(found.structured_content) == ids_of(papers)
    assert json.loads(found.content[0].text) == found.structured_content
    assert json.loads(as_text.content[0].text) == found.structured_content["records"]
    assert bad.is_error
    assert bad.structured_content["error"]["fields"] == ["query"]
    progress = [step[0] for step in steps]
    assert progress == sorted(set(progress))
    assert progress[-1] < steps[-1][1]
    assert steps[0][1] == 4
    assert "pubmed" in steps[0][2]
