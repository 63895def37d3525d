"""What each citation format says of a record, read back by parsers that we did not write."""

import csv

import bibtexparser
import pytest
import rispy

import litcoach

PART_OF_THE_LIST = "The source gives only part of the author list"


def record(details=None, **fields):
    usual = {
        "id": "PMID:1",
        "source": "pubmed",
        "url": "https://example.org/1",
        "title": "Newts",
        "authors": ["Heron AB", "Plover C"],
        "date": "2026-06-02",
    }
    if details is not None:
        usual["details"] = details
    return usual | fields


def bibtex(paper):
    [entry] = bibtexparser.parse_string(litcoach.export([paper], "bibtex")).entries
    return {field.key: field.value for field in entry.fields}


def ris(paper):
    [reference] = rispy.loads(litcoach.export([paper], "ris").replace("\r\n", "\n"))
    return reference


@pytest.mark.parametrize(
    ("is_truncated", "authors", "notes"),
    [
        (False, "Heron, A. B. and Plover, C.", None),
        (True, "Heron, A. B. and Plover, C. and others", [PART_OF_THE_LIST]),
    ],
)
def test_author_list_that_the_source_cut_short_says_so(is_truncated, authors, notes):
    paper = record({"authors_truncated": is_truncated})
    assert bibtex(paper)["author"] == authors
    assert ris(paper).get("notes") == notes


@pytest.mark.parametrize(("count", "rest"), [(500, []), (501, ["others"])])
def test_only_bibtex_cuts_a_very_long_author_list_and_says_so(count, rest):
    paper = record(authors=["Heron A"] * count)
    assert bibtex(paper)["author"].split(" and ") == ["Heron, A."] * 500 + rest
    assert len(ris(paper)["authors"]) == count


@pytest.mark.parametrize(
    ("name", "details", "in_bibtex", "in_ris"),
    [
        ("Heron AB Jr", None, "Heron, Jr, A. B.", "Heron, A. B., Jr"),
        ("Heron", None, "{Heron}", "Heron"),
        ("Heron and Plover A", None, "{Heron and Plover}, A.", "Heron and Plover, A."),
        ("Center J", None, "{Center J}", "Center J"),
        ("Center J", {"group_authors": []}, "Center, J.", "Center, J."),
        ("Lakes UK", {"group_authors": ["Lakes UK"]}, "{Lakes UK}", "Lakes UK"),
    ],
)
def test_names(name, details, in_bibtex, in_ris):
    paper = record(details, authors=[name])
    assert bibtex(paper)["author"] == in_bibtex
    assert ris(paper)["authors"] == [in_ris]


@pytest.mark.parametrize(
    ("details", "standing"),
    [
        ({"withdrawn": True}, "Withdrawn"),
        ({"retracted": True}, "Retracted"),
        ({"withdrawn": True, "retracted": True}, "Retracted"),
    ],
)
def test_graver_standing_is_noted(details, standing):
    assert bibtex(record(details))["note"] == standing
    assert ris(record(details))["notes"] == [standing]


@pytest.mark.parametrize(
    ("pages", "in_bibtex", "first", "last"),
    [
        ("737-48", "737--748", "737", "748"),
        ("98-102", "98--102", "98", "102"),
        ("S12-S19", "S12--S19", "S12", "S19"),
        ("e1002", "e1002", "e1002", None),
        ("1-5, 9", "1-5, 9", "1-5, 9", None),
        (None, None, None, None),
    ],
)
def test_pages(pages, in_bibtex, first, last):
    paper = record({"pages": pages})
    assert bibtex(paper).get("pages") == in_bibtex
    assert ris(paper).get("start_page") == first
    assert ris(paper).get("end_page") == last


@pytest.mark.parametrize(
    ("precision", "in_bibtex", "in_ris"),
    [
        ("year", "2025", "2025"),
        ("month", "2025-03", "2025/03"),
        ("day", "2025-03-01", "2025/03/01"),
    ],
)
def test_date_goes_only_as_far_as_is_known(precision, in_bibtex, in_ris):
    paper = record({"publication_date": "2025-03-01", "publication_date_precision": precision})
    assert bibtex(paper)["date"] == in_bibtex
    assert bibtex(paper)["year"] == "2025"
    assert ris(paper)["date"] == in_ris
    assert ris(paper)["year"] == "2025"


@pytest.mark.parametrize(
    ("source", "kind", "in_bibtex", "in_ris"),
    [
        ("pubmed", "article", {"journal": "Ponds"}, "Ponds"),
        ("pubmed", "chapter", {"booktitle": "Ponds"}, "Ponds"),
        ("pubmed", "book", {}, None),
        ("biorxiv", "preprint", {"howpublished": "bioRxiv"}, "bioRxiv"),
    ],
)
def test_venue(source, kind, in_bibtex, in_ris):
    paper = record({"kind": kind, "journal": "Ponds"}, source=source)
    fields = bibtex(paper)
    venues = {name: fields[name] for name in fields if fields[name] in ("Ponds", "bioRxiv")}
    assert venues == in_bibtex
    assert ris(paper).get("secondary_title") == in_ris


@pytest.mark.parametrize(
    ("source", "title", "cited"),
    [
        ("pubmed", "Newts.", "Newts"),
        ("pubmed", "Newts of the U.K.", "Newts of the U.K."),
        ("pubmed", "Triturus spp.", "Triturus spp."),
        ("biorxiv", "Newts.", "Newts."),
    ],
)
def test_only_the_full_stop_that_pubmed_added_is_dropped(source, title, cited):
    assert ris(record(source=source, title=title))["title"] == cited


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        ({"query": "newt"}, "Query: newt"),
        ({"queries": ["newt", "frog"]}, "Query: newt; Query: frog"),
        ({"also_versions": [{"server": "arxiv", "url": "https://example.org/2"}]}, "Also at https://example.org/2"),
    ],
)  # fmt: skip
def test_queries_and_other_versions_are_noted(fields, note):
    assert bibtex(record(**fields))["annote"] == note
    assert ris(record(**fields))["notes"] == [note]


def test_bibtex_has_the_eprint_of_a_merged_version():
    fields = bibtex(record({"merged": [{"id": "arxiv:2606.00001", "rule": "same_doi"}]}))
    assert fields["pmid"] == "1"
    assert fields["eprint"] == "2606.00001"
    assert fields["archiveprefix"] == "arXiv"
    assert "archiveprefix" not in bibtex(record())


def test_bibtex_keys_differ_in_more_than_letter_case():
    text = litcoach.export([record(id="a"), record(id="A"), record(id="b")], "bibtex")
    keys = [entry.key for entry in bibtexparser.parse_string(text).entries]
    assert keys == ["heron:a", "heron:A-2", "heron:b"]


def test_link_cannot_break_a_bibtex_field():
    assert bibtex(record(doi="10.5555/a}b\\c d"))["doi"] == "10.5555/a%7Db%5Cc%20d"


@pytest.mark.parametrize(
    ("details", "keywords"),
    [
        ({"keywords": ["newt", "eft"], "headings": ["Ponds"]}, ["newt", "eft", "Ponds"]),
        ({"journal": "Newt Letters"}, ["newt"]),
        (None, ["newt"]),
    ],
)
def test_ris_has_the_matched_terms_and_then_the_papers_own(details, keywords):
    assert ris(record(details, matched_keywords=["newt"]))["keywords"] == keywords


@pytest.mark.parametrize(
    ("paper", "year"),
    [
        (record(), "2026"),
        (record({"publication_date": "2027-01-01", "publication_date_precision": "year"}), "2027"),
        (record(date=None), ""),
    ],
)
def test_csv_ends_with_the_year_of_the_citation(paper, year):
    header, row = csv.reader(litcoach.export([paper], "csv").splitlines())
    assert (header[-1], row[-1]) == ("year", year)
    assert ris(paper).get("year", "") == year
