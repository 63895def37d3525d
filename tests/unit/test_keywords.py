"""Four or more bare keywords, which may stand anywhere."""

import pytest

from litcoach._query.query import read_query
from litcoach._query.variants.keywords import keywords_in
from litcoach._sources.pubmed.dialect import DIALECT as PUBMED
from tests.support import matcher_over, matches

APART = "Root growth is slow. We measured the uptake of carbon in a lake fern."


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("uptake of carbon and roots", "uptake|carbon|roots"), ("What does a fern eat?", "fern|eat"),
        ("regulatory T cell loss", "regulatory|T cell|loss"), ("b cell loss", "b cell|loss"),
        ("type 2 diabetes", "type 2|diabetes"), ("stage IV disease", "stage IV|disease"),
        ("vitamin A deficiency", "vitamin A|deficiency"), ("vitamin D protein", "vitamin D|protein"),
        ("A study of ferns", "study|ferns"), ("gut E. coli loss", "gut|E. coli|loss"),
        ("amyloid β plaque", "amyloid|β|plaque"), ("loss of cytochrome c", "loss|cytochrome c"),
        ("WHO advice on NO", "WHO|advice|NO"), ("FERN UPTAKE OF CARBON", "fern|uptake|carbon"),
        ("fern uptake 2026", "fern|uptake|2026"), ("(lake fern) poly(A) (R)-ketamine", "lake|fern|poly(A)|(R)-ketamine"),
        ("hemophilia A gene", "hemophilia A|gene"), ("stroke 30 day risk", "stroke|30|day|risk"),
        ("ferns: roots / roots", "ferns|roots"),
    ],
)  # fmt: skip
def test_keywords(text, keywords):
    assert keywords_in(text) == keywords.split("|")


@pytest.mark.parametrize(
    "query",
    ["fern carbon uptake root growth", "uptake of carbon and root growth in ferns", "lake fern carbon upta*",
     "(lake fern carbon uptake) OR moss", "(lake fern carbon uptake) AND slow", "(lake fern) (carbon uptake)",
     r"fern \bf carbon uptake root", "fern carbon ʼʼ uptake root",
     "LAKE FERN CARBON UPTAKE", "fern NOT lake carbon root growth", "fern NOT (moss OR lake carbon root growth)"],
)  # fmt: skip
def test_keywords_are_found_apart(query):
    assert matches(query, "Title", APART)


@pytest.mark.parametrize(
    "query",
    ["fern carbon uptake root depth", "fern carbon uptake", "uptake of carbon in the fern", '"fern carbon uptake root"',
     "[fern carbon uptake root]", "fern carbon uptake root[tiab]", "all:fern carbon uptake root",
     "(moss OR fern carbon uptake root)[ab]", '["fern carbon uptake root"]', "lake fern carbon (LFC) uptake",
     "(lake fern carbon (LFC) uptake) OR moss", "lake carbon uptake root -fern", "lake carbon uptake root not fern",
     "fern carbon uptake LAKE"],
)  # fmt: skip
def test_phrase_is_not(query):
    assert not matches(query, "LFC", APART)


def test_phrase_is_found_where_its_keywords_are_not():
    assert matches("health care cost burden", "Title", "The healthcare cost burden.")


@pytest.mark.parametrize(
    ("query", "text", "is_hit"),
    [
        ("Escherichia coli biofilm resistance", "Resistance of E. coli biofilms", True),
        ("TNF alpha inhibitor psoriasis", "Psoriasis and inhibitors of TNFα", True),
        ("NF kappa B macrophage inflammation", "Inflammation in macrophages needs NF-κB", True),
        ("stroke 30 day mortality prediction", "Prediction of 30-day mortality after stroke", True),
        ("caspase 3 neuron death mouse", "Death of mouse neurons by caspase-3", True),
        ("caspase 3 neuron death mouse", "Death of 3 mouse neurons by caspase-9", False),
        ("hemophilia A gene therapy trial", "A trial of a gene therapy in hemophilia B", False),
        ("hemophilia B gene therapy trial", "A trial of a gene therapy in hemophilia B", True),
        ("tumor T cell loss mouse", "Loss of B cells in mouse tumors at time T", False),
    ],
)
def test_neighbouring_keywords_keep_their_variants_and_labels(query, text, is_hit):
    assert matches(query, "Title", text) == is_hit


def test_hit_has_the_term_as_typed():
    query = read_query("Ferns and  carbon uptake by roots OR moss")
    hits = matcher_over(("On ferns", "Roots aid the uptake of carbon.")).hits(query.tree)
    assert hits == {0: ["Ferns and carbon uptake by roots"]}


def test_pubmed_is_asked_no_more_than_for_the_phrase():
    words = "fern carbon uptake root growth"
    assert PUBMED.widened(read_query(words).tree) == PUBMED.widened(read_query(f'"{words}"').tree)
