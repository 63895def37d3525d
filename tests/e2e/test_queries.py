"""A query has one meaning on every source, and by every route."""

import pytest

from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import DAY_FLAGS, SOURCES, WEEK, ids, ids_of, warned

SPELLINGS = {
    "Huntington disease": "Huntington's disease", "waste water": "wastewater", "healthcare": "health care",
    "type II diabetes": "type 2 diabetes", "E. coli": "Escherichia coli", "Candida albicans": "C. albicans",
    "mechanism of action": "mechanisms of action", "ionising": "ionizing", "SSRIs": "SSRI", "followup": "follow-up",
    "wellbeing": "well-being", "converting enzyme inhibitor": "converting enzyme (ACE) inhibitor", "IκBα": "IκBα",
    "Qwen2.5": "Qwen2.5", "GPT-4": "GPT-4.1", "Llama 3.1": "Llama-3.1", "MoS2": "MoS$_2$", "WSe2": "WSe$_{2}$",
    "moire": "moiré", "Schrodinger": "Schrödinger", "SARS-CoV-2": "SARSCoV2", "MnSOD": "Mn-SOD", "coinfection": "co-infection",
    "immunizat*": "immunization", '"language model*"': "language modeling", "IL-17*": "IL-17A", "O'Heron": "O'Heron",
    "tumor growth": "tumourgrowth", "TNF-alpha": "TNFα",
}  # fmt: skip
TEXTS = {
    "a": ("Gut", "In mice."),
    "b": ("Gut", "In newts."),
    "c": ("Liver", "The gut of mice."),
    "d": ("Liver", "A data set."),
}
MEANINGS = {
    "gut AND mouse": "ac", "gut NOT mouse": "b", "gut[ti]": "ab", "abs:gut": "c", "liver NOT SET": "cd",
    "(gut OR liver) AND (newt* OR data)": "bd", "gut AND newt OR liver": "bcd", "mice gut": "", "liver[mh]": "cd",
    "Wrenb A[au]": "b", "gut NOT Wrenb[au]": "ac", "liver NOT (gut NOT mouse)": "cd",
}  # fmt: skip


@pytest.fixture(params=["first choice", "announced", "Europe PMC"])
def route(request, upstream):
    """Steer a scan down one route to the papers, and return the request's other fields."""
    upstream.add(*arxiv_filler())
    if request.param == "Europe PMC":
        upstream.fail("biorxiv", 403)
        upstream.fail("medrxiv", 403)
    if request.param == "announced":
        return WEEK | {"arxiv_date": "announced"}
    return WEEK


def keys_in(response):
    """Return the last part of the URL of every version in a response, as `keys_of` gives it."""
    keys = set()
    for record in response["records"]:
        for version in (record, *record["also_versions"]):
            url = version["url"].rstrip("/").removesuffix("v1")
            keys.add(url.rpartition("/")[2])
    return keys


def keys_of(papers):
    return {paper.key.rpartition("/")[2] for paper in papers}


def test_every_source_finds_each_spelling(batch, upstream, route):
    papers = {}
    for query, text in SPELLINGS.items():
        papers[query] = [Invented(s, f"A {s} paper", f"On {text} here.") for s in SOURCES]
        upstream.add(*papers[query])
    for query, own in papers.items():
        [response] = batch(query, **route)  # alone, so that no other query's search brings it
        assert keys_of(own) <= keys_in(response), query


def test_operators_and_fields(batch, upstream, route):
    keys = {}
    for letter, (title, abstract) in TEXTS.items():
        details = {"authors": [("A", f"Wren{letter}")], "judged": (f"{title.lower()}[mh]",)}
        papers = [Invented(s, f"{title} {s}", abstract, **details) for s in SOURCES]
        upstream.add(*papers)
        keys[letter] = keys_of(papers)
    responses = batch(*MEANINGS, **route)
    for (query, letters), response in zip(MEANINGS.items(), responses, strict=True):
        expected = set()
        for letter in letters:
            expected |= keys[letter]
        assert keys_in(response) == expected, query


def test_pubmed_judges_journals_types_and_headings(batch, upstream):
    review = Invented("pubmed", judged=("review[pt]", "nature[ta]", "stem cells[mh]"))
    other = Invented("pubmed", abstract="On stem cells.")
    preprint = Invented("biorxiv", abstract="A review of stem cells.")
    upstream.add(review, other, preprint)
    of_type, not_of_type, in_journal, under_heading = batch(
        "organoid AND Review[pt]", "organoid NOT Review[pt]", '"Nature"[Journal]', "stem cells[mh]"
    )
    assert ids(of_type) == {review.id}
    assert ids(not_of_type) == ids_of([other, preprint])
    assert ids(in_journal) == {review.id}
    assert ids(under_heading) == ids_of([review, preprint])
    assert of_type["records"][0]["matched_keywords"] == ["organoid", "Review"]
    assert warned(under_heading, "no MeSH headings yet")


def test_verdict_that_cannot_be_had_is_a_shortfall(scan, upstream):
    upstream.add(Invented("pubmed"))
    upstream.fail("esearch", 503, when=lambda call: "[pt]" in call.params["term"])
    assert warned(
        scan("organoid NOT Review[pt]"), "pubmed is incomplete", "'Review' was not judged"
    )


def test_matched_keywords_never_hold_an_excluded_term(scan, upstream):
    upstream.add(Invented("biorxiv", "Gut of mice", "And newts."))
    assert scan("gut NOT (mouse AND frog) OR newt")["records"][0]["matched_keywords"] == [
        "gut",
        "newt",
    ]


def test_query_too_long_for_a_url_still_finds_its_paper(scan, upstream):
    groups = [" OR ".join(f"{start}{n}x tissue" for n in range(60)) for start in ("gut", "bee")]
    paper = upstream.add(
        Invented("arxiv", "Gut59x tissue", "And bee0x tissue."), Invented("arxiv", "Gut3x tissue")
    )
    response = scan(f"({groups[0]}) AND ({groups[1]})", sources=["arxiv"])
    assert response["status"] == "ok"
    assert ids(response) == {paper.id}


def test_pubmed_search_that_fails_for_its_size_is_split(batch, upstream):
    words = [f"topic{letter}" for letter in "bcdfghjk"]
    papers = [Invented("pubmed", word) for word in words]
    upstream.add(*papers)
    upstream.fail("esearch", 414, when=lambda call: call.params["term"].count("[tiab]") > 4)
    for response, paper in zip(batch(*words), papers, strict=True):
        assert response["status"] == "ok"
        assert ids(response) == {paper.id}


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ("gut or newt", "3 papers that this query misses would match: gut OR newt"),
        ("gut -mouse", "1 paper that this query misses would match: gut NOT mouse"),
        ("mice of gut", "2 papers that this query misses would match: mice AND gut"),
        ("'gut' AND 'newt'", '1 paper that this query misses would match: "gut" AND "newt"'),
        ("SET", "1 paper left out for having SET only in lower case"),
    ],
)
def test_likely_misreading_is_warned_of(scan, upstream, query, told):
    upstream.add(*(Invented("biorxiv", title, abstract) for title, abstract in TEXTS.values()))
    assert warned(scan(query), told)


def test_no_suggestion_when_the_query_finds_something_or_the_other_reading_nothing(scan, upstream):
    upstream.add(Invented("biorxiv", "Fight or flight"), Invented("medrxiv", "Flight"))
    assert scan("fight or flight")["warnings"] == []
    assert "suggestions" not in scan("gut or newt")


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ("lake fern uptake", "`lake fern uptake` was read as one phrase; to find more"),
        ("lake fern uptake recent advances", "was read as keywords, and a paper must have every one"),
        ("(lake fern uptake) OR (pond moss growth)", "like 1 other term, was read as one phrase"),
        (["lake fern carbon uptake", "moss"], "`lake fern carbon uptake` was read as one phrase"),
        ("gut or newt", "operators are AND, OR and NOT"), ("Okafor NE AND moss", "try: Okafor NE[au] AND moss"),
        ("Smith JA AND moss", "a person's name needs [au]"), (["fern, moss"], "was read as one phrase"),
        ("PMID:98000001", "is an id"), ("10.5555/lake.1", "is an id"), ("arXiv:2606.00001v2", "is an id"),
        ("https://doi.org/10.5555/lake.1", "is an id"),
    ],
)  # fmt: skip
def test_zero_results_comes_after_words_on_how_the_query_was_read(scan, query, told):
    advice, zero_results = scan(query)["warnings"]
    assert told in advice
    assert zero_results.startswith("zero results")


@pytest.mark.parametrize("query", ["lake fern", '"lake fern uptake"', "lake AND fern AND uptake"])
def test_zero_results_stands_alone_for_a_query_with_one_reading(scan, query):
    assert len(scan(query)["warnings"]) == 1


def test_keywords_under_one_tag_are_told_so(scan):
    assert warned(scan("fern carbon uptake review[pt]"), "was read as one publication type")


def test_query_is_not_blamed_for_an_outage(scan, upstream):
    upstream.fail("pubmed", 403)
    assert not warned(scan("lake fern uptake"), "was read as")


def test_explain_fetches_nothing_and_shows_what_would_be_sent(cli, scan, upstream):
    status, out, _ = cli("explain", "tumor[ti] NOT SET", *DAY_FLAGS)
    assert status == 0
    assert upstream.calls == []
    assert '"tumor" as a phrase in the title' in out
    assert "tumour" in out
    assert "not in lower case" in out
    reports = scan("tumor[ti] NOT SET")["sources"]
    assert reports["pubmed"]["query"] in out
    assert reports["arxiv"]["query"] in out


KEYWORDS = {
    "fern carbon uptake root growth": "Root growth is slow, like the uptake of carbon in a fern.",
    "AI model toad song": "A model of song in toads, by AI.",
    "newts from ponds via canals using rafts": "Rafts carry newts down canals to ponds.",
    "WHO heron use nests egg": "Herons' use of nests and eggs, says the WHO.",
    "waste water eel spawn": "Spawn of eels in wastewater.",
    "Candida albicans mole burrow": "In burrows of moles, C. albicans.",
    "TNF alpha vole fur": "The fur of voles has TNFα.",
    "stoat 30 day survival rates": "Rates of 30-day survival in stoats.",
    "type II quill E. coli moult": "Escherichia coli in moults of type 2 quills.",
}


def test_every_source_finds_keywords_wherever_they_stand(batch, upstream, route):
    papers = {}
    for query, text in KEYWORDS.items():
        papers[query] = [Invented(source, f"A {source} paper", text) for source in SOURCES]
        upstream.add(*papers[query])
    for query, own in papers.items():
        [response] = batch(query, **route)
        assert keys_in(response) == keys_of(own), query


def test_explain_lists_the_keywords(cli):
    _, out, _ = cli("explain", "loss of T cell help in mice", *DAY_FLAGS)
    assert "as keywords, all of which must be somewhere in the title or abstract" in out
    assert [line.strip() for line in out.splitlines() if line.startswith('      "')] == ['"loss"', '"T cell"', '"help"', '"mice"']  # fmt: skip
