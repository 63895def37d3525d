"""Every step of the recipes in docs/watch.md, as it is printed but for the mail server's URL."""

import os
import re
import subprocess
import sys
import sysconfig
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import ROOT, SOURCES


def recipe(heading):
    """Return the language and the text of each code block under a heading."""
    page = (ROOT / "docs/watch.md").read_text("utf-8")
    section = page.split(f"\n### {heading}\n")[1].split("\n##")[0]
    return re.findall(r"```(\w*)\n(.*?)```", section, re.DOTALL)


def cron_command(line):
    """Return what cron gives the shell. It would end the command at a bare %."""
    assert not re.search(r"(?<!\\)%", line)
    return line.split(maxsplit=5)[5].replace(r"\%", "%")


@pytest.fixture
def new_paper(upstream):
    today = datetime.now(UTC).date()
    upstream.add(*arxiv_filler(today - timedelta(20), 20))
    return lambda: upstream.add(Invented("pubmed", day=today - timedelta(1)))


@pytest.fixture
def shell(tmp_path, upstream):
    """Runs commands in a clone, for a user who has a Python with pip but no litcoach.

    In place of a package index, pip finds the tests' own packages, less litcoach, installed.
    """
    packages = tmp_path / "packages"
    packages.mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not re.match(r"pip\b|litcoach|.*literature_scan_coach", path.name):
            (packages / path.name).symlink_to(path)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "python"], check=True)

    def run(script, folder=ROOT, check=True, **variables):
        env = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        env |= {
            "HOME": str(tmp_path),
            "PATH": f"{tmp_path}/python/bin{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(packages),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # To pip, this 0 means no isolation.
            **variables,
        }
        command = ["sh", "-ec", script]
        return subprocess.run(command, cwd=folder, env=env, check=check, stdout=subprocess.PIPE, text=True)  # fmt: skip

    return run


def test_mailed_digest_and_then_a_folder_of_pages(shell, new_paper, mailbox, tmp_path):
    install, configure, first_run, crontab = [text for _, text in recipe("A weekly digest by e-mail")]  # fmt: skip
    first = new_paper()

    assert "satisfied: apprise" in shell(install).stdout
    shell(re.sub(r'mailtos://[^"]*', mailbox.url, configure))
    shell(first_run)

    assert (tmp_path / "papers/notify.txt").stat().st_mode & 0o077 == 0
    [page] = mailbox.mails.pop().iter_attachments()
    assert first.key.encode() in page.get_payload(decode=True)

    second = new_paper()
    shell(cron_command(crontab), tmp_path, LITCOACH_CACHE_DIR=str(tmp_path / "second"))
    assert second.key in mailbox.mails.pop().get_body(["html"]).get_content()

    third = new_paper()
    [(_, crontab)] = recipe("A folder of pages")
    shell(cron_command(crontab), tmp_path, LITCOACH_CACHE_DIR=str(tmp_path / "third"))
    [page] = tmp_path.glob("papers/2*.html")
    assert third.key in page.read_text()
    assert mailbox.mails == []


def test_github_actions(shell, new_paper, upstream, mailbox, tmp_path):
    (_, prepare), (_, workflow) = recipe("GitHub Actions")
    steps = yaml.safe_load(workflow)["jobs"]["watch"]["steps"]
    install, watch, commit = [step for step in steps if "run" in step]
    assert steps[0]["with"] == {"ref": "${{ github.ref }}"}  # Or a re-run takes the old state.
    assert watch["env"] == {"LITCOACH_NOTIFY": "${{ secrets.LITCOACH_NOTIFY }}"}
    assert commit["if"] == "${{ !cancelled() }}"
    clone = tmp_path / "watch"
    shell("git init -q --bare origin; git clone -q origin watch; git -C watch config push.default current", tmp_path)  # fmt: skip
    paper = new_paper()

    shell(prepare)
    assert "satisfied: apprise" in shell(install["run"], clone).stdout
    assert shell("command -v litcoach").stdout.strip() == f"{tmp_path}/python/bin/litcoach"

    def run_job(secret):
        status = shell(watch["run"], clone, check=False, LITCOACH_NOTIFY=secret).returncode
        shell(commit["run"], clone)
        return status, shell("git -C origin log --all --patch -1", tmp_path).stdout

    for target in (*SOURCES, "datacite", "europepmc"):
        upstream.fail(target, 403)
    status, pushed = run_job("")  # GitHub gives a secret that is not set as blank.
    assert status == 1
    assert "No search could be made" in pushed
    assert "b/watchlist.txt.state" in pushed

    upstream.reset()
    upstream.fail("arxiv", 403)
    upstream.fail("datacite", 403)
    shell("litcoach cache clear")  # Each job has a new machine.
    status, pushed = run_job(mailbox.url)
    assert status == 0
    assert paper.key in pushed
    assert "b/watchlist.txt.state" in pushed
    assert [mail["Subject"] for mail in mailbox.mails] == ["litcoach: 1 paper, and some may be missing"]  # fmt: skip
