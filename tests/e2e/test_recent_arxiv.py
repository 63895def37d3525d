"""A recent window by submission day, which reads arXiv from the daily feed."""

from datetime import date

import pytest

from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.support import WEEK, ids, ids_of, warned

ARXIV = {**WEEK, "sources": ["arxiv"], "arxiv_date": "submitted"}


def june(day):
    return date(2026, 6, day)


@pytest.fixture
def papers(upstream, clock):
    """The week's papers as they stand on the Wednesday after it, and some that do not belong."""
    clock.set("2026-06-10T12:00")
    inside = [
        Invented("arxiv", day=june(1), time="00:00:00", doi="10.5555/a", version=2),
        Invented("arxiv", "Organoids at $T<T_c$", day=june(2), held=6),
        Invented("arxiv", day=june(7), time="23:59:59", authors=[("P. H.", "de Reiger")]),
    ]
    outside = [Invented("arxiv", day=date(2026, 5, 31)), Invented("arxiv", day=june(8))]
    upstream.add(*inside, *outside, *arxiv_filler())
    return inside


@pytest.mark.parametrize(("today", "service"), [(7, "datacite"), (15, "datacite"), (16, "arxiv")])
def test_window_is_recent_for_14_days_from_its_start(scan, upstream, clock, papers, today, service):
    clock.set(f"{june(today)}T12:00")
    assert scan(**ARXIV)["status"] == "ok"
    assert {call.source for call in upstream.calls} == {service}


def test_records_are_the_same_by_either_route(scan, clock, papers):
    from_feed = scan(**ARXIV, details=True)
    clock.set("2026-09-01T12:00")
    assert ids(from_feed) == ids_of(papers)
    assert from_feed["records"] == scan(**ARXIV, details=True)["records"]


def test_another_query_costs_no_request(scan, upstream, papers):
    paper = upstream.add(Invented("arxiv", "Spatio-temporal newts"))
    scan(**ARXIV)
    upstream.reset()
    assert ids(scan("spatiotemporal", **ARXIV)) == {paper.id}
    assert upstream.calls == []


@pytest.mark.parametrize("lost_day", ["2026-06", "2026-06-02", "2026-06-09"])
def test_search_makes_up_for_the_feed_in_full(scan, upstream, papers, lost_day):
    upstream.fail("datacite", 503, when=lambda call: lost_day in call.params.get("query", ""))
    response = scan(**ARXIV)
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)
    assert warned(response, "taken from arXiv's search", "HTTP 503")


def test_search_also_makes_up_for_a_stale_day(scan, upstream, clock, papers):
    scan(**ARXIV)
    clock.skip(7200)
    late = upstream.add(Invented("arxiv", day=june(7)))
    upstream.fail("datacite", 503)
    response = scan(**ARXIV)
    assert response["status"] == "ok"
    assert late.id in ids(response)


@pytest.mark.parametrize(("fault", "told"), [(503, "failed too"), ("short", "is incomplete")])
def test_lost_announcement_stays_a_gap_if_the_search_falls_short(
    scan, upstream, papers, fault, told
):
    upstream.fail("datacite", 503, when=lambda call: "06-09" in call.params.get("query", ""))
    upstream.fail("arxiv", fault)
    response = scan(**ARXIV)
    assert response["status"] == "partial"
    assert response["sources"]["arxiv"]["retryable"]
    assert warned(response, "2026-06-09 not read", told)


def test_search_starts_in_time_when_the_feed_hangs(scan, upstream, clock, papers, monkeypatch):
    clock.run_at(5)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "30")
    upstream.fail("datacite", "hang")
    response = scan(**ARXIV)
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


@pytest.mark.parametrize(
    ("today", "provisional"),
    [("06-10", "2026-06-01/2026-06-07"), ("07-03", "2026-06-04/2026-06-07"), ("07-07", None)],
)
def test_days_are_provisional_for_as_long_as_moderation_may_hold_papers(
    scan, clock, papers, today, provisional
):
    clock.set(f"2026-{today}T12:00")
    response = scan(**ARXIV)
    assert response["status"] == "ok"
    assert warned(response, "provisional", provisional or "", "2026-07-07") == bool(provisional)


def test_window_with_no_announcement_yet_asks_for_nothing(scan, upstream, clock):
    clock.set("2026-06-07T12:00")
    assert warned(scan(**ARXIV | {"window_from": "2026-06-06"}), "provisional")
    assert upstream.calls == []


def test_weekday_that_the_feed_wrongly_calls_empty_is_taken_from_the_search(scan, upstream, papers):
    upstream.fail("datacite", "none", when=lambda call: "06-02" in call.params.get("query", ""))
    response = scan(**ARXIV)
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)
    assert warned(response, "few papers or none for 2026-06-02", "did not come later")


def test_holiday_whose_papers_come_a_day_late_needs_no_search(scan, upstream, papers):
    for paper in upstream.papers:
        if paper.announced == june(2):
            paper.held = 1
    assert ids(scan(**ARXIV)) == ids_of(papers)
    assert upstream.calls_to("arxiv") == []
