"""A search is asked for enough: it gives the same hits as a feed that is read whole."""

import random

import pytest

from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import WEEK, ids

# Each word is written in any of its ways. A | stands for a hyphen or nothing.
WORDS = [
    ["co|morbidity", "co|morbidities"], ["spatio|temporal"], ["gastro|esophageal", "gastro|oesophageal"],
    ["thermo|responsive"], ["sero|prevalence"], ["limno|chemical"], ["quasi|periodic"], ["re|use"],
    ["multi|omics"], ["membrane|less"], ["co|localization", "co|localisation"], ["doesn't", "doesn’t"],
    ["PPAR|α", "PPAR|alpha"], ["IL|6", "IL 6"], ["T"], ["peptide|1"], ["tumor", "tumours"], ["cell", "cells"],
]  # fmt: skip
GAPS = [" ", " ", "-"]
BRACKETS = [" (QW) ", " (QW-1) ", " (QW)-"]


def written(chance, words, gaps):
    """Return one of the ways to write some words side by side."""
    text = ""
    for ways in words:
        if text:
            text += chance.choice(gaps)
        text += chance.choice(ways).replace("|", chance.choice(["", "-"]))
    return text


def post_everywhere(upstream, text):
    """Give a text to a feed and to each search, and return its papers by source."""
    sources = ("biorxiv", "medrxiv", "pubmed", "arxiv")
    papers = {source: Invented(source, abstract=f"On {text} here.") for source in sources}
    upstream.add(*papers.values())
    return papers


@pytest.fixture
def hits(scan, upstream):
    """Return a function that gives a source's hits. Europe PMC's search answers for medRxiv."""
    upstream.add(*arxiv_filler())

    def of(term, source):
        if source == "medrxiv" and not upstream.calls_to("europepmc"):
            upstream.fail("biorxiv", 403)  # Either host has both feeds.
            upstream.fail("medrxiv", 403)
        return ids(scan(f'"{term}"', sources=[source], **WEEK))

    return of


@pytest.mark.parametrize("source", ["pubmed", "arxiv", "medrxiv"])
@pytest.mark.parametrize("seed", range(3))
def test_search_and_feed_agree(hits, upstream, source, seed):
    chance = random.Random(seed)
    phrases = [chance.sample(WORDS, chance.randint(1, 3)) for _ in range(8)]
    posted = {}
    for words in phrases:
        for _ in range(5):
            text = written(chance, words, GAPS + BRACKETS)
            posted[text] = posted.get(text) or post_everywhere(upstream, text)

    def texts_found(term, source):
        found = hits(term, source)
        return {text for text, papers in posted.items() if papers[source].id in found}

    terms = [written(chance, words, GAPS) for words in phrases]
    by_feed = {term: texts_found(term, "biorxiv") for term in terms}
    by_search = {term: texts_found(term, source) for term in terms}
    assert all(by_feed.values())
    assert by_search == by_feed


@pytest.mark.parametrize("source", ["pubmed", "arxiv", "medrxiv"])
@pytest.mark.parametrize(
    "text", ["PPARα-induced", "doesn't", "we’re", "CO₂ uptake", "IκBα/NF-κB", "lake_id", "H3K27me3"]
)
def test_search_finds_the_very_text_that_was_typed(hits, upstream, source, text):
    papers = post_everywhere(upstream, text)
    assert hits(text, source) == {papers[source].id}


def test_arxiv_is_asked_for_a_decimal_subscript(hits, upstream):
    papers = post_everywhere(upstream, "PM$_{2.5}$")
    assert hits("PM2.5", "arxiv") == {papers["arxiv"].id}
