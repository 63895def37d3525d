"""arXiv by announcement over more than 31 days: its search, with each hit dated by DataCite."""

from datetime import date

import pytest

from tests.fake import Invented
from tests.fake.papers import arxiv_filler, many
from tests.support import ids, ids_of, warned

ANNOUNCED = {"arxiv_date": "announced", "sources": ["arxiv"], "window_from": "2026-06-01"}
LONG = ANNOUNCED | {"window_to": "2026-07-02"}


def dates(response):
    return {record["id"]: record["date"] for record in response["records"]}


def is_by_ids(call):
    return "ids" in call.params


@pytest.fixture
def inside(upstream):
    """The papers announced in the window, of which the first was submitted well before it."""
    papers = [
        Invented("arxiv", day=date(2026, 5, 4), held=28),
        Invented("arxiv", day=date(2026, 5, 29)),
        Invented("arxiv", day=date(2026, 6, 20), held=5),
    ]
    outside = [
        Invented("arxiv", day=date(2026, 5, 20)),
        Invented("arxiv", day=date(2026, 6, 30), held=9),
    ]
    upstream.add(*papers, *outside, *arxiv_filler())
    return papers


def test_long_window_is_searched_and_gives_what_the_feed_would(scan, upstream, inside):
    response = scan(**LONG)
    assert dates(response) == {paper.id: str(paper.announced) for paper in inside}
    assert (response["status"], response["warnings"]) == ("ok", [])
    assert [is_by_ids(call) for call in upstream.calls_to("datacite")] == [True]

    upstream.reset()
    assert scan(**ANNOUNCED, window_to="2026-07-01")["records"] == response["records"]
    assert upstream.calls_to("arxiv") == []


def test_days_to_come_do_not_make_a_window_long(scan, upstream, clock, inside):
    clock.set("2026-06-10T12:00")
    scan(**LONG)
    assert upstream.calls_to("arxiv") == []


def test_many_hits_are_dated_a_hundred_at_a_time(scan, upstream):
    upstream.add(*(papers := many("arxiv", 230)))
    assert ids(scan(**LONG)) == ids_of(papers)
    assert len(upstream.calls_to("datacite")) == 3


def test_feed_makes_up_for_the_search_in_full(scan, upstream, inside):
    upstream.fail("arxiv", 406)
    response = scan(**LONG)
    assert dates(response) == {paper.id: str(paper.announced) for paper in inside}
    assert response["status"] == "ok"
    assert warned(response, "taken from DataCite", "HTTP 406")


def test_without_datacite_hits_are_dated_by_the_schedule_and_that_is_said(scan, upstream, inside):
    upstream.fail("datacite", 503)
    response = scan(**LONG)
    assert ids_of(inside[1:]) <= ids(response)
    assert all("2026-06-01" <= day <= "2026-07-02" for day in dates(response).values())
    assert (response["status"], response["retryable"]) == ("partial", True)
    assert warned(response, "could not date", "HTTP 503")

    upstream.reset()
    assert ids(scan(**LONG)) == ids_of(inside)


def test_hit_that_datacite_lacks_is_returned_or_named(scan, inside):
    held, on_time, _ = inside
    held.is_lost = on_time.is_lost = True
    response = scan(**LONG)
    assert (response["status"], ids(response)) == ("ok", ids_of(inside[1:]))
    assert warned(response, "DataCite lacks 1 earlier paper", held.id)
    assert response["next_window_from"] == "2026-06-03"  # The two days before are 30 days old.


def test_datacite_is_doubted_if_it_knows_none_of_many_hits(scan, upstream):
    upstream.add(*(papers := many("arxiv", 20, is_lost=True)))
    response = scan(**LONG)
    assert (response["status"], ids(response)) == ("partial", ids_of(papers))


def test_window_around_the_feeds_first_day_is_whole(scan, upstream):
    back_catalogue = {"attributes": {"registered": "2022-03-22T10:00:00Z"}}
    early = Invented("arxiv", day=date(2022, 3, 18), wire=back_catalogue)
    held = Invented("arxiv", day=date(2022, 3, 10), held=13)
    upstream.add(early, held, Invented("arxiv", day=date(2022, 3, 10), wire=back_catalogue))
    response = scan(**ANNOUNCED | {"window_from": "2022-03-21", "window_to": "2022-03-24"})
    assert dates(response) == {early.id: "2022-03-21", held.id: "2022-03-24"}
    assert (response["status"], response["warnings"]) == ("ok", [])
