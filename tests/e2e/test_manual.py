"""The manual's examples, run as they are printed, and its links."""

import doctest
import json
import os
import re
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import get_args

import pytest

from litcoach._model.warning import WarningCode
from tests import cli_reference
from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import ROOT, SOURCES

PAGES = sorted(
    str(path.relative_to(ROOT)) for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
)
PAGES_WITH_OUTPUT = [page for page in PAGES if "```console" in (ROOT / page).read_text("utf-8")]

# A command that starts so installs something or needs AWS, so it is not run here.
NOT_RUN = ("pip ", "make ", "sam ", "aws ")


def june(day):
    return date(2026, 6, day)


def papers_in_the_manual():
    """Return the invented papers that the manual's output shows."""
    team = [("Ann B", "Heron"), ("Cy", "Plover")]
    title = "A protein language model predicts barrel stability"
    abstract = "We score 10,000 invented barrels, and fold the best."
    clock_team = [("Ida", "Curlew"), ("Jo", "Dunlin")]
    clock_title = "Liver organoids keep time without light"
    clock_abstract = "Invented organoids kept a daily rhythm for a month in the dark."
    preprint = "10.64898/2026.05.20.00000"
    return [
        Invented("arxiv", title, abstract, june(1), team, key="2606.00001"),
        Invented("pubmed", title, abstract, june(5), team, key="90000001", doi="10.5555/invented.1"),
        Invented("biorxiv", clock_title, clock_abstract, june(2), clock_team, key=f"{preprint}1"),
        Invented("medrxiv", "Gut organoids predict drug response", "Invented patients gave biopsies.", june(4), [("Di", "Avocet")], key=f"{preprint}2"),
        Invented("biorxiv", "Gut organoids of the mouse", "An invented atlas.", june(3), [("Kit", "Shrike")], key=f"{preprint}3"),
        Invented("pubmed", "Organoids: an editorial", "", june(6), key="90000002"),
        Invented("pubmed", clock_title, clock_abstract, june(12), clock_team, key="90000003", doi="10.5555/invented.2"),
        Invented("arxiv", "Small protein LMs are enough", "An invented benchmark.", june(9), [("Hal", "Wren")], key="2606.00002"),
        *arxiv_filler(),
    ]  # fmt: skip


def code_blocks(page):
    """Return the language and the text of each of a page's code blocks, in order."""
    return re.findall(r"```(\w*)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def examples(page, language):
    return [text for kind, text in code_blocks(page) if kind == language]


def commands_and_outputs(transcript):
    """Split a console block into each `$ command` and the output that is printed under it."""
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)


def comparable(output):
    """Return the words of some output, without what a source cost, which can differ by run."""
    output = re.sub(r"\d+ +\d+ +\d+\.\d s$", "COST", output, flags=re.MULTILINE)
    output = re.sub(r"(Run \d+), [^:]+:[^:]+:", r"\1", output)  # its time and version
    output = re.sub(r"Written on \S+", "", output)
    output = re.sub(r'"(requests|cache_hits|seconds)": [\d.]+', "COST", output)
    return output.split()


@pytest.fixture
def run(tmp_path, upstream):
    """Runs a shell or Python example in an empty folder, and returns its output."""

    def output_of(language, text):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = [sys.executable, "-c", text] if language == "python" else ["sh", "-ec", text]
        env = os.environ | {"PATH": path, "HOME": str(tmp_path), "COLUMNS": "88"}
        return subprocess.check_output(command, cwd=tmp_path, env=env, encoding="utf-8")

    return output_of


@pytest.fixture
def june_papers(upstream):
    upstream.add(*papers_in_the_manual())


@pytest.fixture
def recent_papers(upstream):
    today = datetime.now(UTC).date()
    upstream.add(*arxiv_filler(today - timedelta(20), 20))
    titles = ("Organoids aloft", "CRISPR for bees")
    return [upstream.add(Invented("medrxiv", t, day=today - timedelta(2))) for t in titles]


@pytest.mark.usefixtures("june_papers")
@pytest.mark.parametrize("page", PAGES_WITH_OUTPUT)
def test_commands_print_what_the_page_shows(run, page):
    """A page is typed through from the top, since a command may need an earlier one's file."""
    for language, text in code_blocks(page):
        if language == "sh" and text.startswith("cat > "):
            run("sh", text)
        elif language == "console":
            for command, shown in commands_and_outputs(text):
                # As on a terminal, errors are shown too. Some examples are meant to fail.
                output = run("sh", f"{command} 2>&1 || true")
                assert comparable(output) == comparable(shown), command


@pytest.mark.usefixtures("june_papers")
def test_readme_request_gets_the_response_shown(run, tmp_path):
    (tmp_path / "events").symlink_to(ROOT / "events")
    request, shown = map(json.loads, examples("README.md", "json"))
    [command] = [text for text in examples("README.md", "sh") if text.startswith("litcoach invoke")]

    response = json.loads(run("sh", command))

    assert request == json.loads((ROOT / "events/scan.json").read_text())
    assert response.pop("sources").keys() == shown.pop("sources").keys()
    assert response == shown


@pytest.mark.usefixtures("june_papers")
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_commands_shown_without_output_succeed(run, upstream, tmp_path, page):
    (tmp_path / "events").symlink_to(ROOT / "events")
    # `litcoach doctor` looks for papers about models on this day.
    upstream.add(*(Invented(source, abstract="A model.") for source in (*SOURCES, "europepmc")))
    upstream.add(*arxiv_filler(datetime.now(UTC).date() - timedelta(20), 20))
    lines = "".join(examples(page, "sh")).replace("\\\n", "").splitlines()
    script = "\n".join(line for line in lines if not line.startswith(NOT_RUN))
    # The deep checks need a whole week of papers, which test_deep_doctor.py gives them.
    script = script.replace("doctor --deep", "doctor")

    assert "All is as expected." in run("sh", script)


@pytest.mark.usefixtures("june_papers")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_sessions_print_what_the_page_shows(page):
    text = "\n".join(examples(page, "pycon"))
    session = doctest.DocTestParser().get_doctest(text, {}, page, None, 0)

    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session)

    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize(("language", "place", "oks"), [("python", 0, 1), ("sh", -1, 2)])
def test_orchestrators_scripts(run, recent_papers, language, place, oks):
    output = run(language, examples("docs/agents.md", language)[place])

    for paper in recent_papers:
        assert paper.key in output
    assert len(re.findall(r"\bok\b|exited with 0", output)) == oks


def test_scan_that_recurs(run, recent_papers):
    _, script = examples("docs/agents.md", "python")
    assert run("python", script) == f"ok ['{recent_papers[0].id}']\n"


def prose_of(path):
    """Return a page without its code blocks, where a # starts a comment and not a heading."""
    return re.sub(r"```.*?```", "", path.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    source = ROOT / page
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(source)):
        target = source.parent / path if path else source
        assert target.exists(), path
        if anchor:
            assert anchor in anchors_of(target), path


@pytest.mark.parametrize("page", [page for page in PAGES if page != "README.md"])
def test_readme_links_to_every_page(page):
    assert f"]({page})" in prose_of(ROOT / "README.md")


def test_manual_has_every_warning_code():
    told = set()
    for codes in re.findall(
        r"^\| (`[\w`, ]+`) \| `", (ROOT / "docs/warnings.md").read_text("utf-8"), re.M
    ):
        told.update(re.findall(r"`(\w+)`", codes))
    assert told == set(get_args(WarningCode))


def test_command_lines_reference_is_up_to_date():
    assert cli_reference.PAGE.read_text("utf-8").endswith(cli_reference.reference())


@pytest.mark.parametrize("page", [page for page in PAGES if page != "CHANGELOG.md"])
def test_no_two_headings_of_a_page_are_the_same(page):
    anchors = anchors_of(ROOT / page)
    assert len(anchors) == len(set(anchors))
