"""No run of a watch destroys a report, and `litcoach report` gives any of them again."""

import json
import re
import time

import feedparser
import pytest

from litcoach import __version__
from tests.e2e.watching import changes, day
from tests.fake import Invented
from tests.support import DATE_FLAGS, warned

BIORXIV = ("--sources", "biorxiv")


@pytest.fixture
def papers(upstream):
    """One for the run of 8 June, and one for the next day's."""
    both = Invented("biorxiv", "Gut in sand"), Invented("biorxiv", "Gut of geese", day=day(8))
    upstream.add(*both)
    return both


@pytest.fixture
def report(watch, upstream):
    def run(*flags, status=0):
        upstream.reset()
        output = watch(20, *flags, status=status, command="report")
        assert upstream.calls == []
        return output

    return run


@pytest.mark.parametrize("name", ["new.html", "new.md", "new.ris", "new.bib", "new.csv"])
def test_page_keeps_its_papers_until_the_day_ends(watch, upstream, papers, tmp_path, name):
    page = tmp_path / name
    watch(8, *BIORXIV, "--output", page)
    upstream.add(Invented("biorxiv", "Gut at dusk", day=day(8)))
    for _ in range(2):
        watch(8, *BIORXIV, "--output", page, "--to", day(8))
    for title in ("in sand", "of geese", "at dusk"):
        assert page.read_text().count(title) == 1
    watch(9, *BIORXIV, "--output", page)
    assert "in sand" not in page.read_text()


@pytest.mark.usefixtures("papers")
def test_page_keeps_its_papers_through_an_edit_an_outage_and_a_dry_run(
    watch, upstream, queries, tmp_path
):
    page = tmp_path / "new.html"
    watch(8, "--output", page, "--sources", "biorxiv,pubmed")
    queries.write_text("newt")
    watch(8, *BIORXIV, "--output", page, "--dry-run")
    assert "in sand" in page.read_text()
    upstream.fail("pubmed", 403)
    watch(8, "--sources", "pubmed", "--output", page, status=1)
    assert "in sand" in page.read_text()
    assert "403" in page.read_text()


@pytest.mark.usefixtures("papers")
def test_only_a_page_that_is_replaced_is_kept(watch, tmp_path):
    names = ("moved.html", "data.jsonl", "other.html")
    moved, data, other = (tmp_path / name for name in names)
    watch(8, *BIORXIV, "--output", moved, "--output", data)
    moved.unlink()
    watch(8, *BIORXIV, "--output", moved, "--output", data, "--output", other)
    assert not any("in sand" in path.read_text() for path in (moved, data, other))


@pytest.mark.usefixtures("papers")
def test_day_of_a_page_is_the_local_one(cli, queries, clock, tmp_path, monkeypatch):
    page = tmp_path / "new.html"
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        for moment in ("2026-06-07T20:00", "2026-06-08T03:00"):  # noon and evening there
            clock.set(moment)
            cli("watch", queries, *BIORXIV, "--output", page)
    time.tzset()
    assert "in sand" in page.read_text()


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize("command", ["watch", "batch"])
def test_each_output_takes_the_format_of_its_suffix(watch, upstream, tmp_path, command):
    starts = {"a.HTML": "<!doctype", "a.md": "# ", "a.atom": "<?xml", "a.ris": "TY", "a.bib": "@",
              "a.csv": '\ufeff"quer', "a.jsonl": '{"', "a.json": "{\n", "a.dat": "{\n"}  # fmt: skip
    flags = [flag for name in starts for flag in ("--output", tmp_path / name)]
    watch(8, *BIORXIV, *DATE_FLAGS, *flags, "--bom", command=command)
    for name, start in starts.items():
        assert (tmp_path / name).read_text().startswith(start), name
    assert '"details"' not in (tmp_path / "a.json").read_text()
    assert len(upstream.calls) == 1


@pytest.mark.usefixtures("papers")
def test_format_flag_comes_before_the_suffix(watch, tmp_path):
    watch(8, *BIORXIV, "--format", "json", "--output", path := tmp_path / "a.html")
    assert json.loads(path.read_text())["status"] == "ok"


def test_one_output_that_fails_keeps_the_papers_for_the_next_run(watch, papers, tmp_path):
    outputs = ("--output", tmp_path / "a.html", "--output", tmp_path / "absent/a.ris")
    watch(8, *BIORXIV, *outputs, status=1)
    assert changes(watch(8, *BIORXIV)) == {papers[0].id: "new"}


@pytest.mark.parametrize("command", ["watch", "batch"])
@pytest.mark.parametrize("format", ["html", "markdown", "atom"])
def test_pages_list_a_match_that_has_no_abstract(watch, upstream, command, format):
    upstream.add(Invented("pubmed", "Gut: an editorial", ""))
    page = watch(8, "--sources", "pubmed", *DATE_FLAGS, "--format", format, command=command)
    assert "an editorial" in page
    assert "No abstract" in page
    assert "dropped record" not in page


def test_feed_has_one_entry_for_a_match_that_was_completed(watch, upstream):
    paper = upstream.add(Invented("pubmed", "Gut: an editorial", ""))
    watch(8, "--sources", "pubmed")
    paper.abstract = "Now it has one."
    [entry] = feedparser.parse(watch(9, "--sources", "pubmed", "--format", "atom")).entries
    assert "Now it has one." in entry.summary


def test_report_gives_the_last_run_with_papers_or_the_one_asked_for(watch, report, papers, state):
    first, quiet, second, _ = (watch(today, *BIORXIV) for today in (8, 8, 9, 10))
    before = state.read_bytes()
    assert report() == second
    assert report("--number", 1) == first
    assert report("--number", 2) == quiet
    assert papers[1].title in report("--format", "ris")
    assert state.read_bytes() == before


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize("format", ["html", "markdown", "atom", "csv", "table"])
def test_report_is_what_the_run_wrote(watch, report, format):
    watch(8, *BIORXIV)
    written = watch(9, *BIORXIV, "--format", format)
    watch(10, *BIORXIV)
    assert report("--format", format) == written


@pytest.mark.usefixtures("papers")
def test_report_of_over_a_year_ago_is_kept(watch, report, upstream):
    upstream.add(*(Invented("pubmed", day=day(40 * number)) for number in range(1, 11)))
    first = watch(8, *BIORXIV)
    for number in range(1, 11):
        assert watch(40 * number + 1, "--sources", "pubmed")["papers"]
    assert report("--number", 1) == first


def test_list_shows_what_each_run_searched_and_found(watch, report, upstream):
    preprint = upstream.add(Invented("biorxiv", "Gut in sand"))
    upstream.add(Invented("pubmed", preprint.title, doi=preprint.key))
    flags = ("--sources", "biorxiv,pubmed", "--categories", "q-bio")
    watch(8, *flags)
    watch(9, *flags)
    upstream.fail("pubmed", 403)
    watch(10, "--sources", "pubmed", status=1)

    first, quiet, failed = report("--list")["runs"]
    week = "2026-06-01/2026-06-07"
    assert first["time"].startswith("2026-06-08T12:")
    assert first["litcoach"] == __version__
    assert first["sources"] == {
        "biorxiv": {
            "status": "ok",
            "days": week,
            "found": 1,
            "before_dedupe": 1,
            "after_dedupe": 0,
        },
        "pubmed": {"status": "ok", "days": week, "found": 1, "before_dedupe": 1, "after_dedupe": 1},
    }
    assert [(q["query"], q["count"]) for q in first["queries"]] == [("organoid", 0), ("gut", 1)]
    assert first["queries"][0]["arxiv_categories"] == ["q-bio"]
    assert quiet["papers"] == 0
    assert quiet["sources"]["pubmed"]["found"] == 1
    assert quiet["sources"]["pubmed"]["before_dedupe"] == 0
    assert failed["status"] == "error"
    assert "Run 2, 2026-06-09 12:" in report("--list", "--format", "table")
    assert warned(report("--number", 3), "pubmed failed")


def test_report_names_what_is_wrong(watch, report, state):
    assert "there is no state" in report(status=2)["error"]["message"]
    assert not state.exists()
    watch(8, *BIORXIV)
    for number in (0, 2):
        assert "the state has 1 run" in report("--number", number, status=2)["error"]["message"]
    assert "overwrite the state" in report("--output", state, status=2)["error"]["message"]
    report("--list", "--format", "ris", status=2)


@pytest.mark.usefixtures("papers")
def test_list_counts_a_record_once_though_a_failed_run_found_it(watch, report, upstream):
    sources = ("--sources", "biorxiv,medrxiv,pubmed")
    for target in ("medrxiv", "pubmed", "europepmc"):
        upstream.fail(target, 403)
    watch(8, *sources, status=1)
    upstream.reset()
    watch(8, *sources)
    counts = [run["sources"]["biorxiv"] for run in report("--list")["runs"]]
    assert [(count["found"], count["before_dedupe"]) for count in counts] == [(1, 0), (1, 1)]


def test_report_as_data_passes_over_a_run_with_only_incomplete_matches(watch, report, upstream):
    paper = upstream.add(Invented("pubmed", "Gut in sand"))
    watch(8, "--sources", "pubmed")
    upstream.add(Invented("pubmed", "Gut: an editorial", "", day=day(9)))
    watch(15, "--sources", "pubmed")
    assert changes(report()) == {paper.id: "new"}
    assert "an editorial" in report("--format", "html")


@pytest.mark.usefixtures("papers")
def test_link_that_leads_to_itself_gives_no_traceback(watch, tmp_path):
    loop = tmp_path / "loop.html"
    loop.symlink_to(loop)
    error = watch(8, "--state", loop, "--output", tmp_path / "a.json", status=1)["error"]
    assert error["code"] == "state_unusable"
    watch(8, *BIORXIV, "--output", loop)
    assert "in sand" in loop.read_text()


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize("name", ["new.html", "new.ris"])
@pytest.mark.parametrize(
    ("later", "is_kept"),
    [
        (["09T00:10"], True),
        (["09T11:40"], True),
        (["09T12:00"], False),
        (["09T00:10", "09T20:00"], True),
        (["09T10:00", "09T20:00", "10T06:00"], False),
    ],
)
def test_file_keeps_its_papers_past_midnight_but_not_for_ever(cli, queries, clock, tmp_path, name, later, is_kept):  # fmt: skip
    for moment in ("08T23:50", *later):
        clock.set(f"2026-06-{moment}")
        cli("watch", queries, *BIORXIV, "--output", tmp_path / name)
    assert ("in sand" in (tmp_path / name).read_text()) == is_kept


def topics_on(page):
    """Return the titles under each topic of a Markdown page."""
    sections = [section.partition("\n") for section in page.read_text().split("\n## ")[1:]]
    titles = {name: re.findall(r"### \[(.*?)\]", text) for name, _, text in sections}
    return {name: sorted(titles[name]) for name in titles if titles[name]}


def test_rerun_lists_its_papers_under_a_topic_that_was_added_or_edited(watch, upstream, queries, tmp_path):  # fmt: skip
    upstream.add(Invented("biorxiv", "Gut of newts"), Invented("biorxiv", "Gut in sand"))
    page = tmp_path / "new.md"
    watch(8, *BIORXIV, "--output", page)
    queries.write_text("gut OR liver\nnewt\nhornwort")
    for _ in range(2):
        watch(8, *BIORXIV, "--output", page)
        both = ["Gut in sand", "Gut of newts"]
        assert topics_on(page) == {"gut OR liver": both, "newt": ["Gut of newts"]}
        assert "No papers for: hornwort." in page.read_text()
        assert "under other topics" not in page.read_text()
    queries.write_text("newt")
    watch(8, *BIORXIV, "--output", page)
    assert topics_on(page) == {"newt": ["Gut of newts"], "From earlier queries": ["Gut in sand"]}


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_added_topic_counts_its_papers_that_were_reported_before(watch, report, upstream, queries, format):  # fmt: skip
    upstream.add(Invented("biorxiv", "Gut of newts"), Invented("biorxiv", "Gut in sand"))
    watch(8, *BIORXIV)
    upstream.add(Invented("biorxiv", "Dunes of sand", day=day(9)))
    queries.write_text("gut\nnewt\nsand")
    page = watch(15, *BIORXIV, "--format", format)
    assert re.search(r"reported before, under other topics, for: newt \(1\\?\)", page)
    assert "It also has 1 paper that earlier reports listed" in page
    assert "No papers for: gut." in page
    assert report("--format", format) == page
    assert "No papers for: gut · newt · sand." in watch(15, *BIORXIV, "--format", format)


def toml_of(**queries):
    return "".join(
        f'[[topic]]\nname = "{name}"\nqueries = {own}\n' for name, own in queries.items()
    )


def test_rerun_follows_the_edits_of_named_topics(watch, upstream, queries, tmp_path):
    upstream.add(Invented("pubmed", "Ferns"), Invented("pubmed", "Mosses"))
    page = tmp_path / "new.md"

    def run(*flags, status=0, **topics):
        queries.write_text(toml_of(**topics))
        watch(8, "--sources", "pubmed", "--output", page, *flags, status=status)
        return topics_on(page)

    run(A=["fern", "moss"])
    assert run(A=["fern"], B=["moss"]) == {"A": ["Ferns"], "B": ["Mosses"]}
    assert run(A=["newt"], B=["moss"]) == {"B": ["Mosses"], "From earlier queries": ["Ferns"]}
    upstream.fail("pubmed", 403)
    assert run("--reread", day(-9), status=1, C=["fern", "moss"]) == {"C": ["Ferns", "Mosses"]}


def test_count_of_papers_reported_before_stays_through_a_rerun(watch, upstream, queries, tmp_path):
    upstream.add(Invented("biorxiv", "Ferns"))
    queries.write_text(toml_of(A=["fern"]))
    watch(8, *BIORXIV)
    queries.write_text(toml_of(A=["fern"], B=["fern"]))
    for _ in range(2):
        watch(9, *BIORXIV, "--output", page := tmp_path / "new.html")
        assert "under other topics, for: B (1)." in page.read_text()
