"""The tags that PubMed judges."""

import pytest

from litcoach._query.parsing.fields import is_date_tag
from tests.fake import Invented
from tests.support import ids, ids_of, warned

PUBMED = {"sources": ["pubmed"]}
NAMES = [f"Pond {first}{second}" for first in "bcdfg" for second in "hjklmnpr"]


def in_journal(name):
    return Invented("pubmed", judged=(f"{name.lower()}[ta]",), wire={"journal": name})


def either(tag):
    return " OR ".join(f"{name}[{tag}]" for name in NAMES)


def keywords(response):
    return {record["id"]: record["matched_keywords"] for record in response["records"]}


@pytest.mark.parametrize(
    ("typed", "judged"),
    [
        ("Asthma / drug therapy[MeSH Terms]", "asthma/drug therapy[mh]"),
        ('"Asthma"[MeSH Major Topic:noexp]', "asthma[majr:noexp]"),
        ("therapy[MeSH Subheading]", "therapy[sh]"),
        ("cardio*[Journal]", "cardio*[ta]"),
        ("German[Language]", "german[la]"),
        ("free full text[Filter]", "free full text[filter]"),
        ("Lakeside Institute[Affiliation]", "lakeside institute[ad:~0]"),
        ("Heron A[Author - Last]", "heron-a[lastau]"),
        ("10.5555/a.1[doi]", "10.5555/a.1[aid]"),
    ],
)
def test_pubmed_judges_a_tag_in_any_spelling(scan, upstream, typed, judged):
    upstream.add(Invented("pubmed"), Invented("biorxiv"))
    paper = upstream.add(Invented("pubmed", judged=(judged,)))
    assert ids(scan(f"organoid AND {typed}")) == {paper.id}


@pytest.mark.parametrize(
    "listed",
    [either("ta"), "(" * 5 + either("ta").replace("[ta] OR", "[ta]) OR", 5)],
    ids=["flat", "nested"],
)
def test_long_list_costs_one_search_and_names_each_papers_own_term(scan, upstream, listed):
    upstream.add(first := in_journal(NAMES[0]), last := in_journal(NAMES[-1]), Invented("pubmed"))
    assert keywords(scan(f"organoid AND ({listed})", **PUBMED)) == {
        first.id: ["organoid", NAMES[0]],
        last.id: ["organoid", NAMES[-1]],
    }
    assert len(upstream.calls_to("esearch")) == 2


def test_long_run_of_exclusions_costs_one_search(scan, upstream):
    upstream.add(in_journal(NAMES[7]), kept := Invented("pubmed"))
    assert ids(scan("organoid NOT " + either("ta").replace("OR", "NOT"), **PUBMED)) == {kept.id}
    assert len(upstream.calls_to("esearch")) == 2


def test_term_held_through_a_narrower_heading_is_not_guessed_at(batch, upstream):
    heading = f"<MeshHeading><DescriptorName>{NAMES[2]}</DescriptorName></MeshHeading>"
    wire = {"citation": f"<MeshHeadingList>{heading}</MeshHeadingList>"}
    named = upstream.add(Invented("pubmed", judged=(f"{NAMES[2].lower()}[mh]",), wire=wire))
    narrower = upstream.add(Invented("pubmed", judged=(f"{NAMES[5].lower()}[mh]",)))
    listed, first, sixth = batch(either("mh"), f"{NAMES[0]}[mh]", f"{NAMES[5]}[mh]", **PUBMED)
    assert keywords(listed) == {named.id: [NAMES[2]], narrower.id: []}
    assert keywords(first) == {}
    assert keywords(sixth) == {narrower.id: [NAMES[5]]}


def test_term_that_also_stands_outside_its_list_is_judged_alone(scan, upstream):
    upstream.add(in_journal(NAMES[0]), kept := Invented("pubmed", judged=("pond bj[ta]",)))
    assert ids(scan(f"({either('ta')}) NOT {NAMES[0]}[ta]", **PUBMED)) == {kept.id}


@pytest.mark.parametrize("query", ["cancer[mh]", "organoid NOT cancer[mh]"])
def test_unknown_name_is_given_in_a_warning_to_its_own_query(batch, upstream, query):
    upstream.add(Invented("pubmed"))
    own, other = batch(query, "organoid OR cancer[ta]", **PUBMED)
    assert warned(own, "does not know the MeSH heading 'cancer'")
    assert not warned(other, "does not know")


@pytest.mark.parametrize("term", ["english[la]", "preprint[pt]"])
def test_what_holds_for_every_preprint_needs_a_verdict_in_pubmed(scan, upstream, term):
    upstream.add(Invented("pubmed"), *(preprints := [Invented("biorxiv"), Invented("arxiv")]))
    assert ids(scan(f"organoid AND {term}")) == ids_of(preprints)


def test_europe_pmc_is_asked_for_every_preprint(scan, upstream):
    paper = upstream.add(Invented("biorxiv"))
    upstream.fail("biorxiv", 503)
    assert ids(scan("english[la]", sources=["biorxiv"])) == {paper.id}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("asthma[tw]", "ht"), ("asthma[All Fields]", "ht"), ("asthma[tiab]", "t"), ("asthma", "t"),
        ("interleukin-6[tw]", "s"), ("drug therapy[tw]", "h"), ("therapy humans[tw]", ""),
        ("wheeze NOT asthma[tw]", "s"),
    ],
)  # fmt: skip
def test_text_words_take_in_headings_and_substances(batch, upstream, query, found):
    headings = (
        "<MeshHeadingList><MeshHeading><DescriptorName>Asthma</DescriptorName>"
        "<QualifierName>drug therapy</QualifierName></MeshHeading>"
        "<MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading></MeshHeadingList>"
    )
    substances = "<ChemicalList><Chemical><NameOfSubstance>Interleukin-6</NameOfSubstance></Chemical></ChemicalList>"  # fmt: skip
    papers = {
        "h": Invented("pubmed", abstract="Wheeze.", wire={"citation": headings}),
        "s": Invented("pubmed", abstract="A wheeze.", wire={"citation": substances}),
        "t": Invented("pubmed", abstract="Wheeze in asthma."),
    }
    upstream.add(*papers.values())
    [alone] = batch(query, **PUBMED)
    beside_another, _ = batch(query, "wheeze", **PUBMED, window_to="2026-06-02")
    assert ids(alone) == ids(beside_another) == ids_of(papers[letter] for letter in found)


def test_explain_shows_both_forms_of_an_abbreviation(cli):
    assert 'or "LLM" alone' in cli("explain", "large language model (LLM)")[1]


@pytest.mark.parametrize(
    ("name", "is_date"),
    [("dp", True), ("MHDA", True), ("Date - Publication", True), ("entrez date", True),
     ("candidate", False), ("update", False), ("mh", False)],
)  # fmt: skip
def test_date_tags(name, is_date):
    assert is_date_tag(name) == is_date
