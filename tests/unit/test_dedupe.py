import copy
from itertools import count, permutations

import pytest

from litcoach import dedupe
from tests.fake.papers import Author

TITLE = "Seasonal changes in the foraging range of wild honey bees across northern meadows"
TEAM = ["Heron A", "Plover B", "Kestrel C", "Avocet D"]
ABSTRACT = "Tagged workers travelled further during summer, whenever clover became scarce nearby."
_numbers = count()


def record(source, title=TITLE, **fields):
    number = next(_numbers)
    return {
        "id": f"id{number}", "title": title, "authors": TEAM, "abstract": ABSTRACT,
        "date": "2026-06-01", "source": source, "url": f"https://example.org/{number}",
        "doi": None, "pdf_url": None, "matched_keywords": [], "also_versions": [],
    } | fields  # fmt: skip


def merges(*records, mode="standard"):
    return len(dedupe(records, mode=mode)) == 1


def test_primary_is_pubmed_then_the_later_preprint_then_arxiv():
    arxiv = record("arxiv", date="2026-06-09", matched_keywords=["bee"])
    early, late = record("biorxiv"), record("medrxiv", date="2026-06-02")
    pubmed = record("pubmed", date="2026-05-01", matched_keywords=["meadow"], mine=1)
    given = [arxiv, early, late, pubmed]
    untouched = copy.deepcopy(given)
    [merged] = dedupe(given)
    others = [{"server": r["source"], "url": r["url"]} for r in (late, early, arxiv)]
    assert merged == pubmed | {"also_versions": others, "matched_keywords": ["meadow", "bee"]}
    assert given == untouched


@pytest.mark.parametrize(
    "doi", ["10.5555/ABC(1)", "https://doi.org/10.5555/abc%281%29", "doi: 10.5555/abc(1)."]
)
def test_same_doi_in_any_form(doi):
    assert merges(record("pubmed", "One", doi="10.5555/abc(1)"), record("arxiv", "Other", doi=doi))


@pytest.mark.parametrize(
    ("a", "b", "agree"),
    [
        ("García-López M", "Garcia Lopez M", True),
        ("García López M", "Lopez MG", True),
        ("van der Fuut J", "Fuut J", True),
        ("Müller A", "Mueller A", True),
        ("O'Heron A", "OHeron A", True),
        ("The Bee Consortium", "Bee Consortium", True),
        ("van der Fuut J", "van der Reiger J", False),
        ("Xue A", "Xu A", False),
        ("Bee Consortium", "Wasp Consortium", False),
    ],
)
def test_first_authors(a, b, agree):
    assert merges(record("pubmed", authors=[a]), record("biorxiv", authors=[b])) == agree


@pytest.mark.parametrize("mode", ["standard", "thorough"])
@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("{}.", "{}", True),
        ("{}", "WITHDRAWN: {}", True),
        ("{}: part II", "{}: Part 2", True),
        ("{} with COVID-19", "{} with SARS-CoV-2", True),
        ("{}", "{}, 2025", True),
        ("{}: part I", "{}: part II", False),
        ("{}", "{}: part 2", False),
        ("{}", "{} II", False),
        ("{} in 2024", "{} in 2025", False),
        ("Type 1 {} at 2 sites", "Type 2 {} at 2 sites", False),
        ("Vitamin D and {}", "Vitamin E and {}", False),
        ("{}", "Erratum: {}", False),
        ("{}", "Author Correction: {}", False),
        ("{}", "Retraction: {}", False),
        ("{}", "Comment on {}", False),
        ("{}", "Re: {}", False),
        ("Re-assessing {}", "Reassessing {}", True),
        ("{}", "{}. Reply.", False),
        ("Comment on {}", "Reply to comment on {}", False),
    ],
)
def test_guards(a, b, same, mode):
    pair = record("biorxiv", a.format(TITLE)), record("pubmed", b.format(TITLE))
    assert merges(*pair, mode=mode) == same


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({}, {"abstract": ABSTRACT.upper()}, True),
        ({}, {"title": f"{TITLE}s"}, False),
        ({}, {"abstract": "Something else was done, and something else was found."}, False),
        ({"abstract": ""}, {"abstract": ""}, False),
    ],
)
def test_one_source_needs_the_same_title_and_abstract(first, second, same):
    assert merges(record("pubmed", **first), record("pubmed", **second), mode="thorough") == same


def test_two_ids_of_one_source_are_not_chained_through_a_third():
    twin, rival = record("biorxiv"), record("biorxiv", f"{TITLE} too", abstract="Other work.")
    for records in permutations([twin, rival, record("pubmed")]):
        result = {r["source"]: r for r in dedupe(records)}
        assert result["biorxiv"] == rival
        assert dedupe(result.values()) == dedupe(records)


def test_look_alikes_from_three_sources_are_not_chained():
    ends = record("biorxiv", f"Unexpected {TITLE}"), record("arxiv", f"{TITLE} revisited")
    middle = record("pubmed")
    assert all(merges(end, middle) for end in ends)
    assert len(dedupe([*ends, middle])) == 2


def test_deduping_two_weeks_together_keeps_each_paper_once():
    preprint, journal = record("biorxiv"), record("pubmed")
    merged = dedupe([preprint, journal])
    assert dedupe([preprint, *merged, journal]) == merged


@pytest.mark.parametrize(
    ("changes", "same"),
    [
        ({}, True),
        ({"authors": TEAM[::-1]}, True),
        ({"abstract": "Queens were weighed before winter, and heavier ones survived."}, False),
        ({"authors": ["Heron A", "Wren E", "Tern F"]}, False),
        ({"abstract": ""}, False),
        ({"abstract": "", "title": "Foraging range of wild honey bees: seasonal changes"}, True),
        ({"title": TITLE, "authors": ["Plover B"]}, True),
    ],
)
def test_thorough_finds_a_retitled_paper(changes, same):
    pair = record("medrxiv"), record("pubmed", "Why do workers fly so far?") | changes
    assert merges(*pair, mode="thorough") == same
    assert not merges(*pair)


def test_twins_are_found_among_many_namesakes():
    author = Author()
    titles = [author.text(12) for _ in range(600)]
    records = [record("biorxiv", title, authors=["Wren X"]) for title in titles]
    records += [record("pubmed", f"On {title}s", authors=["Wren X"]) for title in titles]
    assert len(dedupe(records)) == 600


@pytest.mark.parametrize(
    ("bad", "told"),
    [({"id": None}, "id"), ({"title": 5}, "title"), ({"authors": "Heron A"}, "authors"),
     ({"also_versions": [{}]}, "also_versions")],
)  # fmt: skip
def test_malformed_record_is_named(bad, told):
    with pytest.raises(ValueError, match=f"record 1: .*{told}"):
        dedupe([record("arxiv"), record("pubmed") | bad])


def test_unknown_mode():
    with pytest.raises(ValueError, match="'standard' or 'thorough'"):
        dedupe([], mode="fast")


def test_chapters_that_share_their_books_doi_stay_apart():
    first = record("pubmed", doi="10.5555/book")
    second = record("pubmed", "What geese graze on", abstract="Grass.", doi="10.5555/book")
    assert not merges(first, second)
    assert len(dedupe([first, second, record("arxiv", "A third", doi="10.5555/book")])) == 3
    assert merges(first, record("pubmed", f"{TITLE}.", abstract="", doi="10.5555/book"))


LONG = " ".join(Author().text(120).split())


@pytest.mark.parametrize(
    ("preprint", "journal"),
    [
        ({"title": "Bees of the past 2,000 years"}, {"title": "The bees of the past 2000 years, in brief"}),
        ({}, {"title": "Why so far?", "authors": [*TEAM, *(f"Tern{n} E" for n in "abcdefghij")]}),
        ({"authors": ["The Bee Consortium"], "abstract": LONG}, {"abstract": LONG}),
        (
            {"abstract": "Here we show that Apis mellifera foragers carry Nosema ceranae and Varroa."},
            {"title": "Why so far?", "abstract": "Nosema ceranae and Varroa were found among many older Apis mellifera foragers living close together."},
        ),
    ],
    ids=["a number written two ways", "a grown team", "a consortium", "a rewritten abstract"],
)  # fmt: skip
def test_thorough_finds_a_changed_paper(preprint, journal):
    pair = record("biorxiv") | preprint, record("pubmed") | journal
    assert not merges(*pair)
    assert merges(*pair, mode="thorough")


def test_record_that_absorbed_others_still_merges_with_a_later_version():
    old = dedupe([record("biorxiv"), record("arxiv")])
    [merged] = dedupe([*old, record("pubmed", f"The {TITLE}")])
    assert [version["server"] for version in merged["also_versions"]] == ["biorxiv", "arxiv"]


def test_revision_of_an_absorbed_preprint_is_known_by_its_url():
    url = "https://www.biorxiv.org/content/10.1101/1v{}".format
    old = record("pubmed", also_versions=[{"server": "biorxiv", "url": url(1)}])
    assert merges(old, record("biorxiv", "Retitled", id="10.1101/1", url=url(2)))


@pytest.mark.parametrize("abstract", ["N/A", "None.", "tbc", "No abstract is available."])
def test_abstract_that_says_nothing_counts_as_empty(abstract):
    assert not merges(record("pubmed", abstract=abstract), record("pubmed", abstract=abstract))
    retitled = record("pubmed", "Foraging range of wild honey bees across northern meadows")
    assert merges(retitled, record("biorxiv", abstract=abstract), mode="thorough")


MALES = (
    "We dosed forty males for a whole year. Their recall fell by half in the water maze, and "
    "synapses thinned throughout the dentate gyrus."
)
FEMALES = (
    "Ovariectomy changed nothing, while oestrogen rescued place cells among twelve dams, whose "
    "litters grew normally until weaning."
)


@pytest.mark.parametrize("mode", ["standard", "thorough"])
@pytest.mark.parametrize(
    ("sex", "abstract", "same"),
    [
        ("female", FEMALES, False),
        ("female", f"{FEMALES} Their recall in the water maze was whole.", False),
        ("adult male", f"{FEMALES} Their recall in the water maze was whole.", True),
        ("male", FEMALES, True),
        ("female", "Oestrogen rescues place cells.", True),
        ("female", "", True),
        ("female", f"{MALES} {LONG} {Author(1).text(300)}", True),
    ],
    ids=[
        "another study",
        "a companion study",
        "a word is added",
        "the same title",
        "a summary",
        "no abstract",
        "one abstract is cut",
    ],
)
def test_nearly_the_same_title_needs_something_of_the_abstract(sex, abstract, same, mode):
    first = record("pubmed", f"{TITLE} in male bees", abstract=MALES)
    second = record("biorxiv", f"{TITLE} in {sex} bees", abstract=abstract)
    assert merges(first, second, mode=mode) == same
