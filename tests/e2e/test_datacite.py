"""What DataCite gets wrong of arXiv's papers, and how the feed makes up for it."""

import pytest

from tests.fake import Invented
from tests.fake.papers import arxiv_filler, many
from tests.support import WEEK, ids, ids_of, warned

FEED = {**WEEK, "arxiv_date": "announced", "sources": ["arxiv"]}
TUESDAY = {"window_from": "2026-06-02", "window_to": "2026-06-02"}
CUT = "Cooled to $T<T_c$, a quillwort thrives."


def by_cursor(call):
    return "page[cursor]" in call.params


@pytest.mark.parametrize(
    ("title", "abstract"),
    [
        ("Lakes", CUT),
        ("Lakes", r"At any \(T<T_c\), a quillwort thrives."),
        ("Lakes", "It is cold. For 0.2<z<1 a quillwort thrives."),
        ("Lakes", "We cool it (to T<Tc) and a quillwort (of n>3 fronds.) [Sic."),
        ("Lakes", "For $a<b$ a quillwort thrives, if c>1 too."),
        ("Lakes", "For $T<T_c$ quillwort is stable, and for $T>T_c$ it melts."),
        ("Lakes", "The <quillwort> token is rare."),
        ("Lakes", "It ends with </quillwort>, and writes &lt; for <."),
        ("The <quillwort> token", "A lake study."),
        ("Lakes", "<quillwort is the first word."),
        ("Growth at $x<y$ in quillwort", "A lake study."),
        ("Growth at x<y in quillwort", "A lake study."),
        ("Growth at Tc<Tn in quillwort", "A lake study."),
        ("Growth at 0.2<z in quillwort", "A lake study."),
        ("Growth of <quillwort", "A lake study."),
    ],
)
def test_text_is_read_as_it_was_deposited(scan, upstream, title, abstract):
    upstream.add(Invented("arxiv", title, abstract), *arxiv_filler())
    response = scan("quillwort", **FEED)
    [record] = response["records"]
    assert record["title"] == title
    assert record["abstract"] == abstract
    assert response["warnings"] == []


def test_excluded_word_counts_where_datacite_cuts_it(scan, upstream):
    abstract = "For $T<T_c$ quillwort is stable, and for $T>T_c$ it melts."
    upstream.add(Invented("arxiv", abstract=abstract), *arxiv_filler())
    assert scan("melts NOT quillwort", **FEED)["records"] == []


@pytest.mark.parametrize("xml", [None, "not base64!", "PGEvPg==", 7])
def test_paper_without_its_deposit_is_named_and_soon_read_again(scan, upstream, clock, xml):
    spoilt = Invented("arxiv", "Lakes", CUT, wire={"attributes": {"xml": xml}})
    other = Invented("arxiv", abstract=CUT)
    upstream.add(spoilt, other, *arxiv_filler())
    response = scan("quillwort", **FEED)
    assert (response["status"], ids(response)) == ("ok", {other.id})
    assert warned(response, "lacks the deposited text of 1 paper", spoilt.id)
    assert ids(scan("lakes", **FEED)) == {spoilt.id}
    assert not warned(scan("quillwort", **FEED, arxiv_categories=["q-bio"]), "deposited")

    spoilt.wire = {}
    clock.skip(3700)
    assert ids(scan("quillwort", **FEED)) == {spoilt.id, other.id}


def test_watch_keeps_a_day_open_and_tells_of_it_while_a_text_may_be_cut(watch, upstream, hook):
    spoilt = Invented(
        "arxiv", "Lakes", "At $T<T_c$ the gut heals.", wire={"attributes": {"xml": None}}
    )
    upstream.add(spoilt)
    flags = ("--sources", "arxiv", "--notify", hook.url)
    for today in (8, 15, 22):
        hook.posts.clear()
        assert watch(today, *flags)["papers"] == []
        [post] = hook.posts
        assert "arXiv may lack some papers" in post["message"]
        assert spoilt.id in post["message"]
    spoilt.wire = {}
    assert [paper["id"] for paper in watch(29, *flags)["papers"]] == [spoilt.id]


def test_days_later_pages_are_asked_for_at_once_by_number(scan, upstream):
    upstream.add(*(papers := many("arxiv", 1100)))
    assert ids(scan(**FEED | TUESDAY)) == ids_of(papers)
    numbers = [
        call.params.get("page[number]") for call in upstream.calls if "detail" in call.params
    ]
    assert sorted(numbers) == ["1", "2", "3"]


@pytest.mark.parametrize("fault", ["short", "repeat"])
def test_day_whose_numbered_pages_fall_short_is_read_by_cursor(scan, upstream, fault):
    upstream.add(*(papers := many("arxiv", 520)))
    upstream.fail("datacite", fault, when=lambda call: call.params.get("page[number]") == "2")
    response = scan(**FEED | TUESDAY)
    assert (response["status"], ids(response)) == ("ok", ids_of(papers))


def test_day_with_more_papers_than_can_be_had_by_number_is_whole(scan, upstream):
    last = Invented("arxiv", "Quillworts", key="2699.99999")
    upstream.add(*many("arxiv", 10_000, authors=[("A", "Heron")]), last)
    response = scan("quillwort", **FEED | TUESDAY)
    assert (response["status"], ids(response)) == ("ok", {last.id})
    assert sum(map(by_cursor, upstream.calls)) == 21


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


def test_paper_without_an_abstract_is_still_matched_on_its_title(scan, upstream):
    upstream.add(Invented("arxiv", "Quillworts", ""), *arxiv_filler())
    [match] = scan("quillwort", **FEED, keep_incomplete=True)["records"]
    assert match["matched_keywords"] == ["quillwort"]
    other = scan("bee", **FEED, keep_incomplete=True)
    assert other["records"] == []
    assert warned(other, "dropped record")
