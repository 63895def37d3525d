"""TOML watchlists: topics with names, and with sources and categories of their own."""

import json

import pytest

from tests.e2e.watching import changes, day
from tests.fake import Invented
from tests.fake.papers import Author
from tests.support import ids_of, warned

WEEK = ("--from", day(1), "--to", day(7))
LAB = '''
title = "Lake lab"

[[topic]]
name = "Quillworts"
query = """
quillwort    # the plant

OR isoetes
"""
arxiv_categories = ["q-bio"]

[[topic]]
name = "Waterfowl"
query = ["geese", "Sgr A*"]
sources = ["pubmed"]

[[topic]]
name = "Quillworts in computing"
query = "quillwort OR isoetes"
arxiv_categories = ["cs"]
sources = ["arxiv"]
'''


@pytest.fixture
def queries(tmp_path):
    (path := tmp_path / "lab.toml").write_text(LAB)
    return path


@pytest.fixture
def wanted(upstream):
    """The papers of each topic. Two more are served that are outside every topic's scope."""
    by_topic = {
        "Quillworts": [
            Invented("arxiv", "Isoetes roots", categories=("q-bio.PE",)),
            Invented("biorxiv", "Quillwort in sand"),
        ],
        "Waterfowl": [Invented("pubmed", "What geese graze on")],
        "Quillworts in computing": [Invented("arxiv", "Counting quillwort")],
    }
    author = Author()
    for papers in by_topic.values():
        for paper in papers:
            paper.abstract = author.text(40)  # so that none is taken for another's retitled copy
            upstream.add(paper)
    upstream.add(Invented("arxiv", "Quillwort in orbit", categories=("astro-ph.EP",)))
    upstream.add(Invented("biorxiv", "Geese at night"))
    return by_topic


def test_batch_searches_each_topic_in_its_own_scope_with_one_search(watch, upstream, wanted):
    results = watch(8, *WEEK, command="batch")["results"]
    found = {r["name"]: {record["id"] for record in r["response"]["records"]} for r in results}
    assert found == {name: ids_of(papers) for name, papers in wanted.items()}
    assert list(results[1]["response"]["sources"]) == ["pubmed"]
    assert len(upstream.calls_to("esearch")) == 1


def test_watch_counts_each_topic_and_keeps_a_papers_keys(watch, wanted):
    report = watch(8)
    assert {q["name"]: q["count"] for q in report["queries"]} == {
        name: len(papers) for name, papers in wanted.items()
    }
    assert report["queries"][0]["query"] == "quillwort OR isoetes"
    assert [len(paper) for paper in report["papers"]] == [14] * 4


@pytest.mark.usefixtures("wanted")
def test_flags_are_the_default_for_a_topic_without_its_own(watch):
    report = watch(8, "--sources", "biorxiv", "--categories", "astro-ph")
    assert [query["count"] for query in report["queries"]] == [1, 1, 1]


@pytest.mark.usefixtures("wanted")
@pytest.mark.parametrize("command", ["watch", "batch"])
@pytest.mark.parametrize("format", ["html", "markdown", "atom", "table", "csv"])
def test_reports_show_the_names(watch, command, format):
    assert "Quillworts in computing" in watch(8, *WEEK, "--format", format, command=command)


def test_renamed_topic_keeps_its_history(watch, upstream, queries):
    watch(8)
    queries.write_text(LAB.replace("Waterfowl", "Geese"))
    upstream.add(Invented("pubmed", "Geese before the watch", day=day(-3)))
    paper = upstream.add(Invented("pubmed", "Geese again", day=day(9)))
    assert changes(watch(40, "--from", day(-5))) == {paper.id: "new"}


def test_synonyms_on_lines_of_their_own_are_offered_an_or(watch, upstream, queries):
    queries.write_text('[[topic]]\nname = "Plants"\nquery = """\nquillwort\nisoetes\n"""')
    upstream.add(Invented("biorxiv", "Quillwort in sand"))
    assert warned(watch(8), "quillwort OR isoetes")


@pytest.mark.usefixtures("wanted")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["LAB.TOML", "lab.toml.txt"])
def test_file_as_an_editor_saves_it(cli, tmp_path, encoding, name):
    (path := tmp_path / name).write_bytes(LAB.replace("\n", "\r\n").encode(encoding))
    _, out, _ = cli("batch", path, *WEEK, "--sources", "biorxiv")
    assert json.loads(out)["results"][0]["response"]["records"]


@pytest.mark.parametrize(
    ("edits", "told"),
    [
        ({"sources": "sorces"}, ['topic "Waterfowl": sorces: unknown key; use sources']),
        ({'"pubmed"': '"medline"'}, ['topic "Waterfowl": sources: unknown source']),
        ({'["q-bio"]': '"q-bio"'}, ['topic "Quillworts": arxiv_categories: must be a list such as ["q-bio"]']),
        ({'["pubmed"]': "[]"}, ['topic "Waterfowl": sources: must be a list such as ["pubmed"], or left out']),
        ({"OR isoetes": "OR (isoetes", '"cs"': '"cz"'}, ['topic "Quillworts" (', '"Quillworts in computing": arxiv']),
        ({'name = "Waterfowl"': ""}, ["topic 2: name: is required"]),
        ({'"Waterfowl"': '"Quillworts"'}, ['topic "Quillworts": 2 topics have this name']),
        ({'query = ["geese", "Sgr A*"]': ""}, ['topic "Waterfowl": query: is required']),
        ({'["geese", "Sgr A*"]': "2026-06-01"}, ['topic "Waterfowl"', "must be a string"]),
        ({'["geese", "Sgr A*"]': '""wild geese" OR ducks"'}, ['topic "Waterfowl": not valid TOML', "line 15"]),
        ({'"Lake lab"': "“Lake lab”"}, ["not valid TOML", "straight quotes"]),
        ({'"Lake lab"': "7"}, ["title: must be a text"]),
        ({"title": "titel"}, ["titel: unknown key; use title"]),
        ({LAB: "[topic]\nname = 'a'"}, ["[[topic]]"]),
        ({LAB: ""}, ["[[topic]]"]),
        ({LAB: "topic = []"}, ["1 to 100 queries"]),
        ({LAB: f"a = {'[' * 9999}"}, ["nested too deeply"]),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_mistake_is_named_with_its_topic_before_any_fetch(watch, upstream, queries, edits, told):
    text = LAB
    for old, new in edits.items():
        text = text.replace(old, new, 1)
    queries.write_text(text, "utf-8")
    message = watch(8, status=2)["error"]["message"]
    assert [part for part in told if part not in message] == []
    assert upstream.calls == []
    assert not queries.with_suffix(".toml.state").exists()


@pytest.mark.usefixtures("wanted")
@pytest.mark.parametrize("before", [LAB.replace('Quillworts"', 'Ferns"'), "quillwort OR isoetes"])
def test_topic_renamed_on_the_same_day_keeps_its_papers_on_the_page(cli, clock, tmp_path, before):
    clock.set(f"{day(8)}T12:00")
    path, page = tmp_path / "watchlist", tmp_path / "week.md"
    path.write_text(before)
    cli("watch", path, "--output", page, "--categories", "q-bio")
    path.write_text(LAB.partition('[[topic]]\nname = "Waterfowl"')[0])
    cli("watch", path, "--output", page, "--categories", "q-bio")

    text = page.read_text("utf-8")
    assert "| Quillworts | 2 |" in text
    assert "No papers for" not in text
    assert "Ferns" not in text


@pytest.mark.parametrize(
    ("written", "query"),
    [
        ('"""\nlake fern  # mine"""', "lake fern"), ("'''lake fern # mine'''", "lake fern"),
        ('"""\n"Trial #3" OR C# # mine"""', '"Trial #3" OR C#'), ('"Trial #3"', "Trial #3"),
    ],
)  # fmt: skip
def test_comment_between_triple_quotes_is_left_out(cli, queries, written, query):
    queries.write_text(f'[[topic]]\nname = "Ferns"\nquery = {written}\n')
    _, out, _ = cli("batch", queries, *WEEK, "--sources", "pubmed", "--unique")
    assert [topic["query"] for topic in json.loads(out)["queries"]] == [query]
