"""A day that DataCite has lost is not a holiday, by either dating, in a scan or in a watch."""

from datetime import date, timedelta

import pytest

from tests.fake import Invented
from tests.support import WEEK, ids, ids_of, warned

ARXIV = {"sources": ["arxiv"]}


def june(day):
    return date(2026, 5, 31) + timedelta(day)


def days(first, last):
    return {"window_from": str(june(first)), "window_to": str(june(last))}


@pytest.fixture
def papers(upstream, clock):
    """Three weeks with 120 papers a day, of which one in twenty is a hit, seen on a Wednesday."""
    clock.set("2026-06-10T12:00")
    papers = []
    for day in range(-11, 9):
        for number in range(120):
            title = f"Filler {number}" if number % 20 else ""
            papers.append(Invented("arxiv", title, day=june(day), authors=[("A", "Heron")]))
    upstream.add(*papers)
    return papers


def lose(papers, lost_days, left=0):
    for day in lost_days:
        for paper in [paper for paper in papers if paper.announced == june(day)][left:]:
            paper.is_lost = True


def hits(papers, first, last, dating="announced"):
    day_of = {"announced": lambda p: p.announced, "submitted": lambda p: p.day}[dating]
    return ids_of(
        p for p in papers if "Organoid" in p.title and june(first) <= day_of(p) <= june(last)
    )


@pytest.mark.parametrize(("dating", "status"), [("announced", "partial"), ("submitted", "ok")])
@pytest.mark.parametrize(
    ("lost_days", "left"), [([3], 0), ([3, 4], 0), ([3], 5), ([5], 5), ([2, 3, 4, 5], 5)], ids=str
)
def test_lost_days_come_from_the_search(scan, papers, dating, status, lost_days, left):
    lose(papers, lost_days, left)
    response = scan(**WEEK, **ARXIV, arxiv_date=dating)
    assert ids(response) == hits(papers, 1, 7, dating)
    assert response["status"] == status
    assert warned(response, "did not come later", "taken from arXiv's search")


@pytest.mark.parametrize("left", [0, 5])
def test_window_of_one_day_knows_that_it_is_lost(scan, papers, left):
    lose(papers, [3], left)
    response = scan(**days(3, 3), **ARXIV, arxiv_date="announced")
    assert (response["status"], ids(response)) == ("partial", hits(papers, 3, 3))


@pytest.mark.parametrize(
    ("lost_days", "left", "window"),
    [([2, 3, 4], 25, days(1, 7)), ([1, 2, 3, 4, 5, 8, 9], 5, days(8, 9)), ([3, 4], 1, days(3, 3))],
    ids=["most of the week", "the week before too", "stragglers come after it"],
)
def test_thin_days_are_not_taken_for_the_usual(scan, papers, lost_days, left, window):
    lose(papers, lost_days, left)
    response = scan(**window, **ARXIV, arxiv_date="announced")
    assert response["status"] == "partial"


def test_day_that_cannot_be_compared_with_the_weeks_before_says_so(scan, upstream, papers):
    upstream.fail("datacite", 503, when=lambda call: "detail" not in call.params)
    response = scan(**days(3, 3), **ARXIV, arxiv_date="announced")
    assert warned(response, "how many papers are usual", "HTTP 503")


@pytest.mark.parametrize("dating", ["announced", "submitted"])
@pytest.mark.parametrize("holidays", [[3], [5], [2, 3, 4, 5]], ids=str)
def test_holiday_is_no_fault(scan, upstream, papers, dating, holidays):
    for paper in papers:
        while paper.announced in map(june, holidays):
            paper.held += 1
    response = scan(**WEEK, **ARXIV, arxiv_date=dating)
    assert (response["status"], ids(response)) == ("ok", hits(papers, 1, 7, dating))
    assert upstream.calls_to("arxiv") == []


@pytest.mark.parametrize("left", [0, 5])
def test_last_weekday_is_provisional_until_a_later_one_has_papers(scan, papers, clock, left):
    lose(papers, [5], left)
    clock.set("2026-06-08T01:00")
    response = scan(**WEEK, **ARXIV, arxiv_date="announced")
    assert response["status"] == "ok"
    assert warned(response, "provisional", "2026-06-05/2026-06-07")


def test_thin_day_is_not_kept_in_the_cache_for_long(scan, papers, clock):
    clock.set("2026-06-20T12:00")
    lose(papers, [3], 5)
    assert scan(**WEEK, **ARXIV, arxiv_date="announced")["status"] == "partial"
    for paper in papers:
        paper.is_lost = False
    clock.skip(3700)
    assert scan(**WEEK, **ARXIV, arxiv_date="announced")["status"] == "ok"


@pytest.mark.parametrize("left", [0, 5])
def test_watch_keeps_a_lost_day_open(cli, queries, upstream, papers, clock, left):
    def run(today):
        clock.set(f"{june(today)}T12:00")
        flags = ("--from", june(1), "--to", june(7), "--sources", "arxiv", "--format", "jsonl")
        return cli("watch", queries, *flags)[1]

    lose(papers, [3], left)
    upstream.fail("arxiv", 403)
    listed = run(8) + run(20)
    for paper in papers:
        paper.is_lost = False
    listed += run(27)
    assert all(listed.count(f'"{hit}"') == 1 for hit in hits(papers, 1, 7))
