"""Suggestions in responses, and what they find when a caller sends them."""

import json

import pytest

from tests.fake import Invented
from tests.support import DAY_FLAGS, ids, ids_of, warned

SOURCES = {"sources": ["biorxiv", "pubmed"]}


@pytest.fixture
def papers(upstream):
    return [upstream.add(Invented("biorxiv", f"A {plant} grew")) for plant in ("moss", "fern")]


@pytest.mark.parametrize(
    "query",
    ["moss / fern", "moss, fern", "grew AND Review[pt]", "grew AND 2020[dp]", '["moss", "fern"]'],
)
def test_suggestion_finds_what_was_meant_and_needs_no_other(scan, papers, query):
    [suggestion] = scan(query, **SOURCES)["suggestions"]
    response = scan(suggestion["query"], **SOURCES)
    assert ids(response) == ids_of(papers)
    assert "suggestions" not in response


@pytest.mark.usefixtures("papers")
def test_preprints_that_a_tag_leaves_out_are_counted(scan):
    response = scan("grew AND Review[pt]", **SOURCES)
    assert warned(response, "left out 2 preprints", "grew AND (Review[pt] OR preprint[pt])")
    assert response["suggestions"][0]["count"] == 2


def test_suggestion_in_an_error_has_no_count(scan):
    assert scan("moss, fern")["suggestions"][0]["count"] is None


@pytest.mark.usefixtures("papers")
def test_digest_gives_each_query_its_suggestions(cli, saved):
    _, out, _ = cli(
        "batch", saved("moss\nmoss or fern"), *DAY_FLAGS, "--unique", "--sources", "biorxiv"
    )
    plain, misread = json.loads(out)["queries"]
    assert "suggestions" not in plain
    assert misread["suggestions"][0]["query"] == "moss OR fern"


def test_numbered_watchlist_is_warned_of(cli, saved):
    _, out, _ = cli("batch", saved("1. moss\n2. #1 OR fern"), *DAY_FLAGS, "--sources", "biorxiv")
    for result in json.loads(out)["results"]:
        assert warned(result["response"], "a line's number")
