"""The plugin's files say what is so. No coding agent's client is run."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml
from mcp import Client, StdioServerParameters
from skills_ref import validate

import litcoach
from litcoach._mcp.tools import tools
from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import DAY, ROOT

OWN_ENVIRONMENT = dict(os.environ)  # with any proxy that the package index needs
SKILL = ROOT / "plugin/skills/literature-search"
MANIFEST = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
SERVERS = json.loads((ROOT / MANIFEST["mcpServers"]).read_text())["mcpServers"]


def test_skill_is_valid():
    assert validate(SKILL) == []


def test_manifests_lead_to_what_is_there():
    [listed] = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    assert (listed["name"], ROOT / listed["source"]) == (MANIFEST["name"], ROOT)
    assert MANIFEST["version"] == litcoach.__version__
    assert list((ROOT / MANIFEST["skills"]).iterdir()) == [SKILL]
    for path in (MANIFEST["skills"], MANIFEST["mcpServers"], *MANIFEST["agents"]):
        assert path.startswith("./")


def test_subagent_names_a_real_tool_and_real_fields():
    [path] = [ROOT / agent for agent in MANIFEST["agents"]]
    _, head, prompt = path.read_text().split("---\n")
    agent = yaml.safe_load(head)
    [server] = SERVERS
    by_name = {f"mcp__plugin_{MANIFEST['name']}_{server}__{tool.name}": tool for tool in tools()}
    tool = by_name[agent["tools"]]
    assert agent["name"] == path.stem
    known = {
        tool.name,
        "error",
        *tool.input_schema["properties"],
        *tool.output_schema["properties"],
    }
    assert set(re.findall(r'`"?(\w+)["`]', prompt)) <= known


def test_every_command_of_the_skill(upstream, tmp_path):
    today = datetime.now(UTC).date()
    upstream.add(*arxiv_filler(today - timedelta(20), 20), Invented("arxiv", key="2606.00002"))
    upstream.add(Invented("pubmed", key="90000002"))
    paper = upstream.add(
        Invented("pubmed", "Gut organoids by AlphaFold", day=today - timedelta(2), key="90000001")
    )
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    outputs = []
    for script in re.findall(r"```sh\n(.*?)```", (SKILL / "SKILL.md").read_text(), re.DOTALL):
        outputs.append(
            subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=env, text=True)
        )

    *silent, index, chosen, abstracts, why = outputs
    assert "".join([*silent, chosen]) == ""
    assert index.startswith("# status: ok\n")
    assert index.endswith(f"{paper.id}\tOrganoids; Protein models\t{paper.title}\n")
    for name in ("week-1.json", "once.json"):
        assert [each["id"] for each in json.loads((tmp_path / name).read_text())["papers"]] == [
            paper.id
        ]
    assert len(json.loads((tmp_path / "chosen.json").read_text())["records"]) == 2
    assert paper.abstract in abstracts
    assert json.loads(why)["returned"] is False


def test_copy_of_the_repository_starts_its_own_server_and_command(upstream, tmp_path):
    """As on a user's machine, this needs a package index, or uv's cache of one."""
    uv_folder = ROOT / ".tools/uv/bin"
    path = f"{uv_folder}{os.pathsep}{os.environ['PATH']}"
    if not shutil.which("uv", path=path):
        pytest.skip("it needs uv, which `make test` installs")
    copy = tmp_path / "a copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "tests", "__pycache__"))
    env = OWN_ENVIRONMENT | {
        name: value for name, value in os.environ.items() if name.startswith("LITCOACH_")
    }
    env |= {"PATH": path, "UV_PYTHON": sys.executable, "no_proxy": "127.0.0.1"}
    env.pop("PYTHONPATH", None)
    (copy / "layers/core/litcoach/_version.py").write_text('__version__ = "7.7.7"\n')
    paper = upstream.add(Invented("biorxiv"))
    [server] = SERVERS.values()
    arguments = [each.replace("${CLAUDE_PLUGIN_ROOT}", str(copy)) for each in server["args"]]

    async def search():
        parameters = StdioServerParameters(
            command=server["command"], args=arguments, env=env, cwd=tmp_path
        )
        async with Client(parameters) as client:
            request = {"query": "organoid", "sources": ["biorxiv"], **DAY}
            return (await client.call_tool("search_literature", request)).structured_content

    assert [record["id"] for record in asyncio.run(search())["records"]] == [paper.id]
    assert upstream.calls[0].headers["User-Agent"] == "litcoach/7.7.7"
    env["PATH"] = f"{copy / 'bin'}{os.pathsep}{path}"
    assert (
        subprocess.check_output(["litcoach", "--version"], env=env, cwd=tmp_path)
        == b"litcoach 7.7.7\n"
    )
