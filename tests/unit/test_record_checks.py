"""`export` and `dedupe` take partial details, and name a detail of the wrong type."""

import json
from copy import deepcopy
from typing import get_args

import pytest

from litcoach import dedupe, export
from litcoach._model.response import Details
from litcoach._output.exports import ExportFormat

FORMATS = get_args(ExportFormat)
MERGE = {"id": "arxiv:1", "source": "arxiv", "doi": None, "pdf_url": "https://example.org/1.pdf", "rule": "same_doi"}  # fmt: skip
DETAILS = {
    "kind": "article",
    "journal": "Newt Letters",
    "volume": "7",
    "issue": "2",
    "pages": "737-48",
    "publication_date": "2026-06-01",
    "publication_date_precision": "month",
    "version": 2,
    "categories": ["q-bio.TO"],
    "withdrawn": False,
    "retracted": True,
    "is_notice": False,
    "is_retraction_notice": False,
    "is_concern_notice": False,
    "has_concern": True,
    "published_as": "10.5555/b",
    "group_authors": [],
    "authors_truncated": False,
    "declared_links": ["10.5555/b"],
    "merged": [MERGE],
    "keywords": ["newt"],
    "headings": ["Salamandridae/growth & development"],
}


def record(details, source="pubmed"):
    return {
        "id": f"{source}-1",
        "source": source,
        "url": f"https://example.org/{source}",
        "title": "Organoids aloft",
        "authors": ["Heron A"],
        "doi": "10.5555/a",
        "details": details,
    }


def partial_forms(whole):
    """Yield each key alone, each key left out, and each key as null."""
    for name in whole:
        yield {name: whole[name]}
        yield {key: value for key, value in whole.items() if key != name}
        yield whole | {name: None}


PARTIAL = [None, {}, {"title": [1], "mine": {}}, *partial_forms(DETAILS)]
PARTIAL += [{"merged": [merge]} for merge in ({}, *partial_forms(MERGE))]


def test_the_cases_cover_every_detail():
    assert set(DETAILS) == set(Details.__annotations__)


@pytest.mark.parametrize("format", FORMATS)
def test_partial_details_are_exported(format):
    for details in PARTIAL:
        assert "Organoids aloft" in export([record(details)], format), details


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "index"])
def test_the_one_detail_given_is_used(format):
    assert "Newt Letters" in export([record({"journal": "Newt Letters"})], format)


@pytest.mark.parametrize("format", ["json", "jsonl"])
def test_json_adds_no_detail(format):
    exported = json.loads(export([record({"journal": "J"})], format).strip("[]\n"))
    assert exported["details"] == {"journal": "J"}


def test_partial_details_are_deduped_and_left_as_they_were():
    for details in PARTIAL:
        given = [record(details), record(details, "biorxiv")]
        before = deepcopy(given)
        [merged] = dedupe(given)
        assert "Organoids aloft" in export([merged], "html"), details
        assert given == before


@pytest.mark.parametrize(
    "details",
    [
        "J",
        [],
        *({name: 1.5} for name in DETAILS),
        *({name: [1.5]} for name in DETAILS),
        *({name: {}} for name in DETAILS),
        *({"merged": [{name: 5}]} for name in MERGE),
        {"kind": "poster"},
        {"publication_date_precision": "week"},
        {"version": True},
        {"volume": 0},
        {"retracted": "no"},
        {"categories": "cs.LG"},
        {"merged": [None]},
    ],
    ids=repr,
)
def test_wrong_type_in_details_is_a_value_error(details):
    given = [record(DETAILS, "biorxiv"), record(details)]
    with pytest.raises(ValueError, match=r"record 1: .*details.* must be"):
        dedupe(given)
    for format in FORMATS:
        with pytest.raises(ValueError, match=r"record 1: .*details.* must be"):
            export(given, format)


@pytest.mark.parametrize("version", [{"server": "arxiv", "url": 5}, {"server": [], "url": "u"}])
def test_wrong_type_in_a_version_is_a_value_error(version):
    with pytest.raises(ValueError, match=r"record 0: .*also_versions"):
        dedupe([record(None) | {"also_versions": [version]}])


@pytest.mark.parametrize("name", ["keywords", "headings"])
def test_dedupe_keeps_the_primarys_keywords_and_headings(name):
    [merged] = dedupe([record(DETAILS), record({"kind": "preprint"}, "arxiv")])
    assert merged["details"][name] == DETAILS[name]
