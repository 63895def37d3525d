"""Finding a person by name, and citing that name."""

import pytest

from tests.fake import Invented
from tests.support import ids


@pytest.mark.parametrize("source", ["pubmed", "arxiv"])
@pytest.mark.parametrize(
    ("typed", "given", "surname", "is_hit"),
    [
        ("Ann Heron", "Ann B", "Heron", True), ("Ann Heron", "A", "Heron", True),
        ("Ann Heron", "Abe", "Heron", False), ("Ann Heron", "Annika", "Heron", False),
        ("Heron, Ann", "Abe", "Heron", False), ("Heron Ann", "Ann", "Heron", True),
        ("Heron Ann B", "Ann", "Heron", True), ("ann heron", "Abe", "Heron", False),
        ("Ann B Heron", "Ann", "Heron", True), ("Ann B Heron", "A", "Heron", True),
        ("Ann B Heron", "Ann C", "Heron", False), ("Ann B Heron", "A C", "Heron", False),
        ("Heron A", "Abe", "Heron", True), ("Heron AB", "Ann", "Heron", False),
        ("Xiao-Ming Wren", "Xiaoming", "Wren", True), ("Xiaoming Wren", "Xiao Ming", "Wren", True),
        ("Xiao-Ming Wren", "Xiao-Li", "Wren", False), ("Jose Wren", "José", "Wren", True),
        ("Juergen Wren", "Jürgen", "Wren", True), ("Yuri Wren", "Yu. A.", "Wren", True),
        ("Ana Garza Lopez", "Ana", "Garza Lopez", True), ("Garza Lopez Ana", "Ana", "Garza Lopez", True),
        ("de la Grebe Cyril", "Cyril", "de la Grebe", True), ("Garza Lopez A", "Luis", "Garza", False),
        ("Omar Tern III", "Omar", "Tern", True),
        ("Tern O Jr", "Omar", "Tern", True), ("Tern, Omar, Jr.", "Omar", "Tern", True),
        ("Omar Tern SJ", "Omar", "Tern", True),
        ("Tern SJ", "Omar", "Tern", False), ("Tern SJ", "Sam J", "Tern", True),
        ("Rui Prado Neto", "Rui", "Prado Neto", True), ("Prado Filho R", "Rui", "Prado Filho", True),
    ],
)  # fmt: skip
def test_name(scan, upstream, source, typed, given, surname, is_hit):
    upstream.add(Invented(source, authors=[(given, surname)]))
    assert bool(scan(f'"{typed}"[au]', sources=[source])["records"]) == is_hit


@pytest.mark.parametrize(
    ("listed", "corresponding", "is_hit"),
    [
        ("Heron, A.", "Cy Plover", True),
        ("Heron, A.", "Abe Heron", False),
        ("Heron, A.; Heron, A. B.", "Abe Heron", True),
        ("Plover, C.", "Ann Heron", True),
    ],
)
def test_corresponding_author_has_a_given_name(scan, upstream, listed, corresponding, is_hit):
    upstream.add(
        Invented("biorxiv", wire={"authors": listed, "author_corresponding": corresponding})
    )
    assert bool(scan('au:"Ann Heron"', sources=["biorxiv"])["records"]) == is_hit


def test_europe_pmc_has_given_names(scan, upstream):
    ann, _ = (upstream.add(Invented("biorxiv", authors=[(n, "Heron")])) for n in ("Ann", "Abe"))
    upstream.fail("biorxiv", 503)
    assert ids(scan('au:"Ann Heron"', sources=["biorxiv"])) == {ann.id}


@pytest.mark.parametrize(
    ("surname", "read"), [("Heron,", "Heron A"), ("Heron, S.J.", "Heron A SJ")]
)
def test_what_follows_a_surname(scan, upstream, surname, read):
    upstream.add(Invented("arxiv", authors=[("Ann", surname)]))
    assert scan(sources=["arxiv"])["records"][0]["authors"] == [read]


@pytest.mark.parametrize("suffix", ["III", "SJ", "Neto"])
def test_suffix_in_a_sources_name_is_not_the_surname(scan, upstream, suffix):
    paper = upstream.add(Invented("arxiv", authors=[("Omar", f"Tern {suffix}")]))
    assert ids(scan('au:"Omar Tern"', sources=["arxiv"])) == {paper.id}


def test_hyphenated_initials_are_cited_as_initials(cli, upstream):
    author = "<Author><LastName>Heron</LastName><Initials>C-A</Initials></Author>"
    upstream.add(Invented("pubmed", wire={"authors": author}))
    day = ("--from", "2026-06-01", "--to", "2026-06-01")
    _, out, _ = cli("scan", "Heron C-A[au] OR organoid", *day, "--format", "ris")
    assert "AU  - Heron, C.-A." in out
