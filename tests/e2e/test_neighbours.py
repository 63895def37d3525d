"""A query in a batch gets what it would alone, whatever shares its search."""

import re
from datetime import date
from itertools import product

import pytest

from litcoach._sources.pubmed.efetch import plan_batches
from tests.fake import Invented
from tests.fake.papers import many
from tests.support import ids, ids_of, warned

PUBMED = {"sources": ["pubmed"]}
WORDS = ["zq" + "".join(letters) for letters in product("bcdfghjklm", repeat=3)]


@pytest.mark.parametrize("status", [400, 403, 500])
@pytest.mark.parametrize(("source", "field"), [("pubmed", "term"), ("arxiv", "search_query")])
def test_refused_term_fails_only_its_own_query(batch, upstream, source, field, status):
    papers = [upstream.add(Invented(source, abstract=f"On {word}.")) for word in WORDS[:4]]
    upstream.fail(source, status, when=lambda call: "kappa" in call.params.get(field, ""))
    upstream.fail("datacite", 403)
    refused, *others = batch("NF-kappaB", *WORDS[:4], sources=[source])
    assert refused["status"] != "ok"
    assert [response["status"] for response in others] == ["ok"] * 4
    assert [ids(response) for response in others] == [{paper.id} for paper in papers]


def test_narrow_query_is_served_before_a_broad_one_that_the_deadline_cuts_short(
    batch, upstream, clock, monkeypatch
):
    clock.run_at(2)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "16")
    rare = [Invented("pubmed", f"Hornwort {n}") for n in range(5)]
    upstream.add(*rare, *many("pubmed", 2500))
    upstream.fail("efetch", "hang", when=lambda call: call.params["id"].count(",") > 50)
    broad, narrow = batch("organoid", "hornwort", **PUBMED)
    assert broad["status"] != "ok"
    assert narrow["status"] == "ok"
    assert ids(narrow) == ids_of(rare)


def test_heading_is_never_judged_by_the_text_of_a_neighbours_records(batch, upstream):
    upstream.add(*many("pubmed", 5, abstract="On quillwort."))
    others = [f"{word} cell protein assay" for word in WORDS[:90]]
    plain, *_, heading = batch("quillwort", *others, "quillwort[mh]", **PUBMED)
    assert len(plain["records"]) == 5
    assert heading["records"] == []


def test_excluded_heading_is_judged_for_a_neighbours_records_too(batch, upstream):
    # PubMed cannot be asked for every way of parting a word, but the matcher knows them all.
    upstream.add(Invented("pubmed", "Zqb-cdzqf and newts", judged=("mice[mh]",)))
    upstream.add(own := Invented("pubmed", "Zqbcdzqf"))
    _, excluding = batch("newt", "zqbcdzqf NOT mice[mh]", **PUBMED)
    assert ids(excluding) == {own.id}


def test_record_that_pubmed_leaves_out_is_missed_only_by_its_own_query(batch, upstream):
    papers = [upstream.add(Invented("pubmed", abstract=f"On {word}.")) for word in WORDS[:6]]
    gone = rf'<PubmedArticle><MedlineCitation><PMID Version="1">{papers[4].key}<.*?</PubmedArticle>'
    upstream.fail("efetch", lambda body: re.sub(gone, "", body))
    responses = batch(*WORDS[:6], **PUBMED)
    assert [r["status"] for r in responses] == ["ok", "ok", "ok", "ok", "partial", "ok"]
    assert warned(responses[4], papers[4].id)


def test_long_queries_over_a_year_that_passes_the_deadline_get_what_was_read(
    batch, upstream, clock, monkeypatch
):
    year = {"window_from": "2025-08-01", "window_to": "2026-07-31", "sources": ["biorxiv"]}
    paper = upstream.add(Invented("biorxiv", day=date(2025, 8, 1)))
    long_queries = [" OR ".join(WORDS[start : start + 150]) for start in range(99)]
    upstream.fail("biorxiv", "hang", when=lambda call: "2025-08-01" not in call.target)
    upstream.fail("europepmc", "hang")
    clock.run_at(2)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "30")
    first, *others = batch("organoid", *long_queries, **year)
    assert ids(first) == {paper.id}
    assert {response["status"] for response in (first, *others)} == {"partial"}


def test_no_search_holds_more_wildcards_than_pubmed_takes(scan, upstream):
    paper = upstream.add(Invented("pubmed", abstract=f"A cell {WORDS[139]}x."))
    either = " OR ".join(f"cell {word}*" for word in WORDS[:140])
    response = scan(f"organoid AND ({either})", **PUBMED)
    wildcards = [call.params["term"].count("*") for call in upstream.calls_to("esearch")]
    assert ids(response) == {paper.id}
    assert sum(wildcards) > 256
    assert max(wildcards) < 256


@pytest.mark.parametrize(
    ("hits", "count", "largest"),
    [(0, 0, 0), (1, 1, 1), (150, 1, 150), (225, 2, 113), (1200, 8, 150), (2000, 8, 250), (4500, 16, 282)],
)  # fmt: skip
def test_batches_hold_every_pmid_in_full_waves(hits, count, largest):
    pmids = [str(number) for number in range(hits)]
    batches = plan_batches(pmids)
    assert sorted(pmid for batch in batches for pmid in batch) == sorted(pmids)
    assert len(batches) == count
    assert max(map(len, batches), default=0) == largest


@pytest.fixture
def hornworts(upstream):
    return [upstream.add(Invented("pubmed", f"Hornwort {number}")) for number in range(3)]


def test_neighbours_headings_leave_time_to_fetch(batch, upstream, clock, hornworts):
    clock.run_at(5)
    headings = [f"{WORDS[n]}[mh] OR {WORDS[n + 1]}[mh] OR hornwort" for n in range(0, 80, 2)]
    narrow, *others = batch("hornwort", *headings, **PUBMED, deadline_seconds=25)
    assert narrow["status"] == "ok"
    assert ids(narrow) == ids_of(hornworts)
    assert warned(others[-1], "was not judged")


def test_neighbours_search_that_hangs_leaves_time(batch, upstream, clock, hornworts):
    clock.run_at(5)
    upstream.fail("esearch", "hang", when=lambda call: "kappa" in call.params["term"])
    hanging, narrow = batch("NF-kappaB", "hornwort", **PUBMED, deadline_seconds=30)
    assert hanging["retryable"]
    assert narrow["status"] == "ok"
    assert ids(narrow) == ids_of(hornworts)


@pytest.mark.parametrize("status", [400, 500])
def test_record_that_pubmed_fails_on_costs_only_itself(batch, upstream, hornworts, status):
    upstream.add(*(papers := many("pubmed", 30)))
    upstream.fail("efetch", status, when=lambda call: papers[7].key in call.params["id"])
    broad, narrow = batch("organoid", "hornwort", **PUBMED)
    assert ids(broad) == ids_of(papers) - {papers[7].id}
    assert narrow["status"] == "ok"
    assert ids(narrow) == ids_of(hornworts)


@pytest.mark.parametrize("fault", [400, 403, "error"])
@pytest.mark.parametrize("neighbour", ["kappa OR organoid", "(kappa OR organoid) NOT review[pt]"])
def test_tags_are_judged_as_if_alone_beside_a_refused_term(batch, upstream, fault, neighbour):
    review = upstream.add(Invented("pubmed", judged=("review[pt]",)))
    letter = upstream.add(Invented("pubmed", judged=("letter[pt]",)))
    upstream.fail("esearch", fault, when=lambda call: "kappa" in call.params["term"])
    queries = ("organoid NOT review[pt]", "organoid AND review[pt]", neighbour)
    without, only, refused = batch(*queries, **PUBMED)
    assert (without["status"], ids(without)) == ("ok", {letter.id})
    assert (only["status"], ids(only)) == ("ok", {review.id})
    assert refused["status"] != "ok"


def test_missing_record_is_traced_to_its_query_beside_a_refused_term(batch, upstream):
    papers = [upstream.add(Invented("pubmed", abstract=f"On {word}.")) for word in WORDS[:4]]
    gone = rf'<PubmedArticle><MedlineCitation><PMID Version="1">{papers[1].key}<.*?</PubmedArticle>'
    upstream.fail("efetch", lambda body: re.sub(gone, "", body))
    upstream.fail("esearch", 400, when=lambda call: "kappa" in call.params["term"])
    responses = batch(*WORDS[:4], "kappa", **PUBMED)
    assert [r["status"] for r in responses[:4]] == ["ok", "partial", "ok", "ok"]
