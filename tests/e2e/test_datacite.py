"""What DataCite gets wrong of arXiv's papers, and how the feed makes up for it."""

from datetime import date

import pytest

from tests.fake import Invented
from tests.fake.papers import arxiv_filler, many
from tests.support import WEEK, ids, ids_of, warned

FEED = {**WEEK, "arxiv_date": "announced", "sources": ["arxiv"]}
CUT = "Cooled to $T<T_c$, a quillwort thrives."


def asks_for_deposits(call):
    return "ids" in call.params


@pytest.mark.parametrize(
    ("title", "abstract"),
    [
        ("Lakes", CUT),
        ("Lakes", r"At any \(T<T_c\), a quillwort thrives."),
        ("Lakes", "It is cold. For 0.2<z<1 a quillwort thrives."),
        ("Lakes", "We cool it (to T<Tc) and a quillwort (of n>3 fronds.) [Sic."),
        ("Lakes", "For $a<b$ a quillwort thrives, if c>1 too."),
        ("Lakes", "<quillwort is the first word."),
        ("Growth at $x<y$ in quillwort", "A lake study."),
        ("Growth at x<y in quillwort", "A lake study."),
        ("Growth at Tc<Tn in quillwort", "A lake study."),
        ("Growth at 0.2<z in quillwort", "A lake study."),
        ("Growth of <quillwort", "A lake study."),
    ],
)
def test_cut_text_is_completed_before_it_is_matched(scan, upstream, title, abstract):
    upstream.add(Invented("arxiv", title, abstract), *arxiv_filler())
    response = scan("quillwort", **FEED)
    [record] = response["records"]
    assert record["title"] == title
    assert record["abstract"] == abstract
    assert response["warnings"] == []


def test_completed_text_is_what_is_cached(scan, upstream):
    paper = upstream.add(Invented("arxiv", abstract=CUT), *arxiv_filler())
    scan("bee", **FEED)
    upstream.reset()
    assert ids(scan("quillwort", **FEED)) == {paper.id}
    assert upstream.calls == []


@pytest.mark.parametrize(
    ("title", "abstract"),
    [
        ("Quillworts and AI", "It costs \\$5 (in all.)"),
        ("Quillworts at $T_c$", "Code: https://example.org/quillwort"),
        ("Quillworts in 3D", "Is p < 0.05?"),
    ],
)
def test_whole_text_costs_no_request(scan, upstream, title, abstract):
    upstream.add(Invented("arxiv", title, abstract))
    scan("quillwort", **FEED)
    assert not any(map(asks_for_deposits, upstream.calls))


def test_many_cut_papers_are_completed_in_a_few_requests(scan, upstream):
    upstream.add(*(papers := many("arxiv", 230, abstract=CUT)))
    tuesday = {"window_from": "2026-06-02", "window_to": "2026-06-02"}
    assert ids(scan("quillwort", **FEED | tuesday)) == ids_of(papers)
    assert sum(map(asks_for_deposits, upstream.calls)) == 3


@pytest.mark.parametrize("fault", [503, "none", "html"])
def test_text_that_cannot_be_completed_is_counted_and_soon_tried_again(
    scan, upstream, clock, fault
):
    paper = upstream.add(Invented("arxiv", "Lakes", CUT), *arxiv_filler())
    upstream.fail("datacite", fault, when=asks_for_deposits)
    assert warned(scan("quillwort", **FEED), "looks cut short", paper.id)
    upstream.reset()
    clock.skip(3700)
    assert ids(scan("quillwort", **FEED)) == {paper.id}


@pytest.mark.parametrize("xml", [None, "not base64!", "PGEvPg==", 7])
def test_unreadable_deposit_costs_only_its_own_paper(scan, upstream, xml):
    spoilt = Invented("arxiv", abstract=CUT, wire={"deposit": {"xml": xml}})
    other = Invented("arxiv", abstract=CUT)
    upstream.add(spoilt, other, *arxiv_filler())
    response = scan("quillwort", **FEED)
    assert ids(response) == {other.id}
    assert warned(response, "the text of 1 paper looks cut", spoilt.id)
    assert not warned(scan("quillwort", **FEED, arxiv_categories=["q-bio"]), "looks cut")


def test_paper_without_a_day_of_registration_is_dated_by_its_creation(scan, upstream):
    upstream.add(Invented("arxiv", wire={"attributes": {"registered": None}}), *arxiv_filler())
    assert [record["date"] for record in scan(**FEED)["records"]] == ["2026-06-02"]


@pytest.mark.parametrize("status", [502, 504])
def test_page_is_made_smaller_after_a_gateways_error(scan, upstream, status):
    upstream.add(*(papers := many("arxiv", 260)), *arxiv_filler())
    upstream.fail("datacite", status, when=lambda call: int(call.params["page[size]"]) > 250)
    response = scan(**FEED)
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


def test_feed_begins_once_the_back_catalogue_was_registered(scan, upstream):
    upstream.add(*arxiv_filler(date(2022, 3, 14), 20))
    response = scan(**FEED | {"window_from": "2022-03-21", "window_to": "2022-03-24"})
    listed = [call for call in upstream.calls_to("datacite") if not asks_for_deposits(call)]
    assert {call.params["query"][12:22] for call in listed} == {"2022-03-23", "2022-03-24"}
    assert warned(response, "2022-03-21/2022-03-22 taken from arXiv's search")


def test_paper_without_an_abstract_is_still_matched_on_its_title(scan, upstream):
    upstream.add(Invented("arxiv", "Quillworts", ""), *arxiv_filler())
    [match] = scan("quillwort", **FEED, keep_incomplete=True)["records"]
    assert match["matched_keywords"] == ["quillwort"]
    other = scan("bee", **FEED, keep_incomplete=True)
    assert other["records"] == []
    assert warned(other, "dropped record")
