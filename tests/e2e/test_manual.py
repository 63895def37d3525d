"""The manual's examples, run as they are printed."""

import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import ROOT


def examples(page, language):
    blocks = re.findall(r"```(\w*)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [text for kind, text in blocks if kind == language]


@pytest.fixture
def papers(upstream):
    today = datetime.now(UTC).date()
    upstream.add(*arxiv_filler(today - timedelta(20), 20))
    titles = ("Organoids aloft", "CRISPR for bees")
    return [upstream.add(Invented("medrxiv", t, day=today - timedelta(2))) for t in titles]


@pytest.fixture
def run(tmp_path, papers):
    def output_of(language, text):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = [sys.executable, "-c", text] if language == "python" else ["sh", "-ec", text]
        env = os.environ | {"PATH": path, "HOME": str(tmp_path)}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True)

    return output_of


@pytest.mark.parametrize(("language", "place"), [("python", 0), ("sh", 0), ("python", 1)])
def test_fan_out(run, papers, language, place):
    output = run(language, examples("docs/agents.md", language)[place])
    assert [paper.key in output for paper in papers] == [True, True]
    assert len(re.findall(r"\bok\b|exited with 0", output)) == 2


def test_readme(run):
    assert run("python", *examples("README.md", "python")).startswith("ok ")


def test_cron_recipe(run, papers, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / ".venv").symlink_to(sys.prefix)
    (folder / "watchlist.txt").write_text("organoid")
    [line] = examples("docs/weekly.md", "")
    run("sh", line.split(maxsplit=5)[5].replace(r"\%", "%"))
    [page] = folder.glob("2*.html")
    assert papers[0].key in page.read_text()


def test_github_actions_recipe(run, papers):
    steps = yaml.safe_load(*examples("docs/weekly.md", "yaml"))["jobs"]["watch"]["steps"]
    clone = "git init -q --bare origin; git clone -q origin clone; cd clone; git config push.default current"
    pushed = "git -C ../origin log --all --patch"
    output = run("sh", f"{clone}; echo organoid > watchlist.txt\n{steps[-1]['run']}{pushed}")
    assert (papers[0].key in output, "b/watchlist.txt.state" in output) == (True, True)


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, anchor)
