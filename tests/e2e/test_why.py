"""`litcoach why` gives every reason, and agrees with the scan."""

import json
import random
from dataclasses import replace

import pytest

from tests.e2e.watching import day
from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import SOURCES

WEEK = ("--from", day(1), "--to", day(7))


@pytest.fixture
def why(cli):
    def run(*arguments):
        status, out, err = cli("why", *arguments)
        assert status == 0, err
        verdict = json.loads(out)
        assert verdict["returned"] == (not verdict["reasons"])
        return {reason["code"]: reason["text"] for reason in verdict["reasons"]}

    return run


def random_papers(chance):
    def words(count):
        return " ".join(
            chance.sample(
                ["newt", "gut", "mouse", "SET", "set", "lake", "-synuclein", "fern"], count
            )
        )

    for source in SOURCES * 6:
        paper = Invented(
            source,
            words(2),
            chance.choice([words(4), words(3), words(2), words(2), ""]),
            day(chance.randint(-1, 10)),
        )
        paper.authors = [
            ("Ann", chance.choice(["Heron", "Plover"])),
            ("Cy", f"Wren{chance.random()}"),
        ]
        paper.categories = (chance.choice(["cs.LG", "q-bio.GN"]),)
        paper.published = paper.day - chance.choice([0, 5]) * (day(2) - day(1))
        paper.judged = chance.choice([(), ("review[pt]",)])
        yield paper
        if source.endswith("rxiv") and source != "arxiv":
            title = chance.choice(["WITHDRAWN: It", words(2)])
            yield replace(
                paper, title=title, abstract=words(2), version=2, day=day(chance.randint(5, 10))
            )


@pytest.mark.parametrize("seed", range(12))
def test_returned_is_what_a_scan_does(cli, why, upstream, seed):
    chance = random.Random(seed)
    papers = list(random_papers(chance))
    # A day on which no row has an abstract would be doubted, and the scan partial.
    upstream.add(*(Invented(server, day=day(n)) for server in SOURCES[:2] for n in range(1, 8)))
    upstream.add(*papers, *arxiv_filler())
    query = ["(newt OR fern) NOT mouse", "SET OR (gut AND lake)", "(fern OR newt) NOT review[pt]", "α-synuclein OR gut[ti]",
             "Heron A[au] OR (lake AND review[pt])", "newt gut lake fern OR cat:q-bio OR gut[ab]"][seed % 6]  # fmt: skip
    flags = [query, *WEEK]
    for option in (["--keep-incomplete"], ["--categories", "q-bio"], ["--pubmed-date", "published"],
                   ["--arxiv-date", "submitted"], ["--sources", "pubmed,arxiv,biorxiv"]):  # fmt: skip
        flags += chance.choice([option, [], []])
    status, out, _ = cli("scan", *flags, "--details", "--strict")
    assert status == 0, json.loads(out)["warnings"]
    records = json.loads(out)["records"]
    returned = {each["id"] for record in records for each in (record, *record["details"]["merged"])}
    returned &= {paper.id for paper in papers}
    assert returned
    assert {paper.id for paper in papers if not why(paper.id, *flags)} == returned


def test_every_reason_is_given_with_its_facts(why, upstream):
    abstract = "Newts swim, as in Fig. 2. Unlike mice, they set no clock. So."
    paper = upstream.add(Invented("arxiv", "Newts", abstract, day(15), authors=[]))
    query = "(SET OR gut[ti]) AND newt NOT (mouse OR (clock AND rat))"
    assert why(paper.key, query, *WEEK, "--categories", "q-bio", "--sources", "pubmed") == {
        "source_not_searched": "arXiv is not searched; add it to the sources, as in pubmed,arxiv",
        "outside_window": "It was announced on 2026-06-16, outside the days from 2026-06-01 to 2026-06-07",
        "category": "It is in cs.LG, and the search is kept to q-bio",
        "term_missing": 'It has neither "SET" nor gut[ti]; it has "SET" only in lower case',
        "excluded": 'NOT mouse leaves it out: "Unlike mice, they set no clock."',
        "incomplete": "It has no authors, so it only earns a warning",
    }


def test_only_the_absent_keywords_are_named(why, upstream):
    paper = upstream.add(Invented("biorxiv", abstract="Fern roots take up carbon."))
    assert why(paper.id, "fern carbon uptake root", *WEEK) == {
        "term_missing": 'It does not have "uptake"'
    }


@pytest.mark.parametrize(
    ("paper", "target", "flags"),
    [(Invented("pubmed"), "esearch", ()), (Invented("arxiv", is_lost=True), "", ()),
     (Invented("arxiv"), "arxiv", ("--arxiv-date", "submitted"))],
)  # fmt: skip
def test_match_that_the_service_does_not_list(why, upstream, paper, target, flags):
    upstream.add(paper)
    upstream.fail(target, "none")
    assert list(why(paper.id, "organoid", *WEEK, *flags)) == ["not_listed"]


def test_unknown_id_says_where_it_was_looked_for(why):
    assert "in bioRxiv and medRxiv" in why("10.64898/2026.05.20.000404", "gut", *WEEK)["unknown_id"]
    assert "no PMID" in why("a title", "gut", *WEEK)["unknown_id"]


@pytest.mark.parametrize("target", ["efetch", "esearch"])
def test_outage_is_an_error_and_no_verdict(cli, upstream, target):
    paper = upstream.add(Invented("pubmed"))
    upstream.fail(target, 503)
    status, out, _ = cli("why", paper.id, "organoid", *WEEK)
    assert (status, json.loads(out)["error"]["code"]) == (1, "sources_failed")


@pytest.mark.parametrize("more", [(), ("gut",), ("gut", "--watchlist", "x"), ("a AND", *WEEK)])
def test_bad_input_is_refused_before_any_fetch(cli, upstream, more):
    assert cli("why", "PMID:1", *more)[0] == 2
    assert not upstream.calls


def test_watch_knows_its_reports_and_its_days(why, watch, upstream, queries, state):
    reported = upstream.add(Invented("biorxiv", day=day(2)))
    early = upstream.add(Invented("pubmed", day=day(-3)))
    watch(8)
    watch(22)
    before = state.read_bytes()
    late = upstream.add(Invented("pubmed", day=day(3)))
    coming = upstream.add(Invented("pubmed", day=day(20)))
    copy = upstream.add(replace(reported, source="medrxiv", key="10.64898/2026.05.20.26000001"))

    def reasons(paper):
        return why(paper.id, "--watchlist", queries)

    for version in (reported, copy):
        assert f"run 1, on 2026-06-08, as {reported.id}" in reasons(version)["already_reported"]
    assert set(reasons(early)) == {"outside_window", "term_missing"}
    assert "--reread 2026-06-03" in reasons(late)["not_listed"]
    assert reasons(coming) == {}
    assert why(reported.id, "--watchlist", queries, *WEEK) == {}
    assert state.read_bytes() == before


def test_watch_judges_the_version_before_a_withdrawal(why, watch, upstream, queries):
    watch(8)
    first = upstream.add(Invented("biorxiv", day=day(10)))
    upstream.add(replace(first, title="WITHDRAWN: Newts", version=2, day=day(20)))
    watch(22, "--dry-run")
    assert why(first.id, "--watchlist", queries) == {}
