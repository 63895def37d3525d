"""arXiv by announcement day, and its two routes standing in for each other."""

from datetime import date

import pytest

from tests.e2e.test_hostile_replies import bomb
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, many
from tests.support import WEEK, ids, ids_of, warned

ANNOUNCED = {**WEEK, "arxiv_date": "announced", "sources": ["arxiv"]}


def test_held_paper_comes_on_the_day_it_is_announced(scan, upstream):
    held = Invented("arxiv", day=date(2026, 5, 12), held=21)
    upstream.add(held, Invented("arxiv", day=date(2026, 6, 5)), *arxiv_filler())
    response = scan(**ANNOUNCED)
    assert [(r["id"], r["date"]) for r in response["records"]] == [(held.id, "2026-06-03")]
    assert response["status"] == "ok"
    assert response["warnings"] == []
    assert upstream.calls_to("arxiv") == []
    upstream.reset()
    assert scan("gut", **ANNOUNCED)["status"] == "ok"
    assert upstream.calls == []


def test_records_are_arxivs_own_but_for_the_date(scan, upstream):
    authors = [("Piet H. N.", "de Reiger"), ("", "Invented Sky Survey")]
    upstream.add(
        Invented("arxiv", "Organoid & $x<1$, $y<z$", authors=authors, doi="10.5555/a", version=2),
        *arxiv_filler(),
    )
    [own], [fed] = (
        scan(**ANNOUNCED | {"arxiv_date": d}, details=True)["records"]
        for d in ("submitted", "announced")
    )
    assert fed == own | {"date": "2026-06-02"}


def test_categories_and_aliases_are_matched_here(scan, upstream):
    wanted = Invented("arxiv", categories=("math.OC", "eess.SY"))
    upstream.add(wanted, Invented("arxiv", categories=("math.OC",)), *arxiv_filler())
    assert (
        ids(scan(**ANNOUNCED, arxiv_categories=["cs"]))
        == ids(scan("cat:cs.SY", **ANNOUNCED))
        == {wanted.id}
    )


@pytest.mark.parametrize(("version", "is_withdrawn"), [(2, True), (3, False)])
def test_withdrawal_date_counts_unless_a_later_version_undid_it(
    scan, upstream, version, is_withdrawn
):
    dates = [{"dateType": "Withdrawn", "dateInformation": "v2; an error"}]
    upstream.add(
        Invented("arxiv", version=version, wire={"attributes": {"dates": dates}}), *arxiv_filler()
    )
    assert warned(scan(**ANNOUNCED), "is withdrawn") == is_withdrawn


@pytest.mark.parametrize(
    ("target", "size", "more"),
    [("datacite", "page[size]", ANNOUNCED), ("arxiv", "max_results", {})],
)
def test_page_that_is_too_large_is_asked_for_in_smaller_ones(scan, upstream, target, size, more):
    upstream.add(*(papers := many("arxiv", 260)), *arxiv_filler())
    upstream.fail(target, bomb, when=lambda call: int(call.params[size]) > 250)
    response = scan(**more)
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


def test_feed_stands_in_for_the_search(scan, upstream):
    papers = [Invented("arxiv"), Invented("arxiv", day=date(2026, 6, 7), held=20)]
    upstream.add(*papers, Invented("arxiv", day=date(2026, 6, 8)), *arxiv_filler())
    upstream.fail("arxiv", 406)
    response = scan(**WEEK)
    assert [(r["id"], r["date"]) for r in response["records"]] == [
        (p.id, str(p.day)) for p in papers[::-1]
    ]
    assert response["status"] == "partial"
    assert response["sources"]["arxiv"]["retryable"]
    assert warned(response, "HTTP 406", "taken from DataCite")


def test_search_stands_in_for_the_feed_by_arxivs_schedule(scan, upstream):
    times = [
        (date(2026, 5, 28), "18:30:00"),
        (date(2026, 5, 30), "09:00:00"),
        (date(2026, 6, 4), "17:59:00"),
    ]
    papers = [Invented("arxiv", day=day, time=time) for day, time in times]
    upstream.add(*papers, Invented("arxiv", day=date(2026, 6, 4), time="18:00:00"))
    upstream.fail("datacite", 503)
    response = scan(**ANNOUNCED)
    assert {r["id"]: r["date"] for r in response["records"]} == {
        p.id: str(p.announced) for p in papers
    }
    assert warned(response, "taken from arXiv's search", "moderation held")


@pytest.mark.parametrize(("hanging", "dating"), [("arxiv", "submitted"), ("datacite", "announced")])
def test_stand_in_starts_in_time_when_the_first_hangs(
    scan, upstream, clock, monkeypatch, hanging, dating
):
    clock.run_at(5)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "30")
    paper = upstream.add(Invented("arxiv"), *arxiv_filler())
    upstream.fail(hanging, "hang")
    assert ids(scan(**ANNOUNCED | {"arxiv_date": dating})) == {paper.id}


def test_three_empty_weekdays_are_an_outage_though_no_later_day_has_papers(scan, upstream, clock):
    clock.set("2026-06-08T01:00")
    upstream.add(*(paper for paper in arxiv_filler() if paper.announced <= date(2026, 6, 2)))
    response = scan(**ANNOUNCED)
    assert response["status"] == "partial"
    assert warned(response, "2026-06-03/2026-06-05", "three or more weekdays")


@pytest.mark.parametrize(("now", "is_provisional"), [("05T18:00", True), ("06T00:30", False)])
def test_day_is_provisional_until_it_ends(scan, upstream, clock, now, is_provisional):
    clock.set(f"2026-06-{now}")
    upstream.add(*arxiv_filler())
    assert warned(scan(**ANNOUNCED | {"window_to": "2026-06-05"}), "provisional") == is_provisional


def test_days_before_the_feed_began_are_dated_by_arxivs_schedule(scan, upstream):
    paper = upstream.add(
        Invented("arxiv", day=date(2021, 5, 28)), Invented("arxiv", day=date(2021, 6, 7))
    )
    response = scan(**ANNOUNCED | {"window_from": "2021-06-01", "window_to": "2021-06-07"})
    assert ids(response) == set()
    response = scan(**ANNOUNCED | {"window_from": "2021-05-31", "window_to": "2021-06-06"})
    assert [(r["id"], r["date"]) for r in response["records"]] == [(paper.id, "2021-05-31")]
    assert (response["status"], response["warnings"]) == ("ok", [])
    assert upstream.calls_to("datacite") == []
