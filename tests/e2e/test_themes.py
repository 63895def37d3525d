"""A topic may have several queries, and each is a real one."""

import json

import pytest

from tests.e2e.watching import changes, day
from tests.fake import Invented
from tests.support import DATE_FLAGS, warned

THEMES = """
[[topic]]
name = "Lake plants"
queries = ["quillwort", "hornwort NOT mouse", ["Sgr A*", "lake fern"]]
sources = ["biorxiv"]

[[topic]]
name = "Waterfowl"
queries = ["geese", "quillwort"]
sources = ["biorxiv"]
"""


@pytest.fixture
def queries(tmp_path):
    (path := tmp_path / "lab.toml").write_text(THEMES)
    return path


@pytest.fixture
def papers(upstream):
    titles = ("Quillwort and hornwort", "A lake fern", "Hornwort in a mouse", "Geese")
    upstream.add(*(papers := [Invented("biorxiv", title) for title in titles]))
    return papers


def test_each_paper_comes_once_with_its_topics(cli, watch, queries, papers):
    unique = json.loads(cli("batch", queries, *DATE_FLAGS, "--unique")[1])
    for report in (unique, watch(8), watch(8, command="report")):
        assert [paper["topics"] for paper in report["papers"]] == [
            ["Lake plants", "Waterfowl"],
            ["Lake plants"],
            ["Waterfowl"],
        ]
        assert report["papers"][0]["queries"] == ["quillwort", "hornwort NOT mouse"]
        assert [(query["name"][0], query["count"]) for query in report["queries"]] == [
            ("L", 1)
        ] * 3 + [("W", 1)] * 2


def test_page_has_one_section_for_a_topic_with_all_its_queries(watch, papers):
    page = watch(8, "--format", "markdown")
    assert page.count("## Lake plants") == 1
    assert "| Lake plants | 2 |" in page
    assert "Query: quillwort\n\nQuery: hornwort NOT mouse" in page
    assert "     2  Lake plants" in watch(8, "--format", "table", command="report")


def test_query_that_is_added_has_its_own_history_and_advice(watch, queries, upstream, papers):
    watch(8)
    watch(30)
    queries.write_text(THEMES.replace('"geese",', '"geese", "newt or toad", "mouse",'))
    report = watch(31, "--from", day(1))
    assert changes(report) == {papers[2].id: "new"}
    starts = {query["query"]: query["window_from"] for query in report["queries"]}
    assert (starts["mouse"], starts["geese"]) == (str(day(1)), str(day(20)))
    assert warned(report, "operators are", "(for Waterfowl: newt or toad)")


@pytest.mark.parametrize(
    ("lines", "told"),
    [('queries = "a"', "queries: must be a list"), ("queries = []", "queries: must be a list"),
     ('queries = ["a"]\nquery = "b"', "give either this or query"), ('queries = ["a", "b AND"]', 'topic "T", query 2 (b AND)'),
     (f"queries = {[f'w{n}' for n in range(101)]}", "this has 101")],
)  # fmt: skip
def test_mistake_is_named(cli, queries, lines, told):
    queries.write_text(f'[[topic]]\nname = "T"\n{lines}')
    status, _, err = cli("batch", queries, *DATE_FLAGS)
    assert status == 2
    assert told in err


def test_index_has_what_is_missing_and_then_each_paper_once(watch, upstream, queries, papers):
    queries.write_text(THEMES.replace('["biorxiv"]', '["biorxiv", "pubmed"]'))
    upstream.add(Invented("biorxiv", "Geese\t\n# status: ok " + "long " * 99))
    upstream.fail("pubmed", 403)
    lines = watch(8, "--format", "index").splitlines()
    head = [line for line in lines if line.startswith("# ")]
    assert head[0] == "# status: partial"
    assert {
        "# warning: source pubmed failed: HTTP 403",
        "# 2 in Lake plants",
        "# 3 in Waterfowl",
    } < set(head)
    assert head[-1].endswith(f"The last line is {len(lines)}.")
    rows = [line.split("\t") for line in lines[len(head) :]]
    assert rows[0] == [papers[0].id, "Lake plants; Waterfowl", "Quillwort and hornwort"]
    assert [len(row) for row in rows] == [3] * 4
    assert max(map(len, lines[len(head) :])) < 250


def test_index_of_an_outage_counts_no_topic(watch, upstream, queries):
    queries.write_text(THEMES)
    upstream.fail("biorxiv", 403)
    upstream.fail("europepmc", 403)
    index = watch(8, "--format", "index", status=1)
    assert index.startswith("# status: error\n")
    assert "# 0 in" not in index
    assert "# Not searched: Waterfowl\n" in index
