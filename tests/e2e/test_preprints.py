from datetime import date

import pytest

from tests.fake import Invented
from tests.fake.faults import edit_json
from tests.fake.papers import many
from tests.support import WEEK, ids, ids_of, warned

TUESDAY = date(2026, 6, 2)


def later_page(call):
    return not call.target.endswith("/0/json")


def set_message(**fields):
    return edit_json(lambda page: page["messages"][0].update(fields))


def test_every_page_is_read_from_the_first_host(scan, upstream, clock):
    clock.run_at(1)
    upstream.add(*(papers := many("biorxiv", 730)))
    response = scan()
    assert ids(response) == ids_of(papers)
    assert [call.endpoint for call in upstream.calls_to("biorxiv")] == ["medrxiv-host"] * 8
    report = response["sources"]["biorxiv"]
    assert report["expected"] == 730
    assert report["fetched"] == 730
    assert report["requests"] == 8


@pytest.mark.parametrize(
    ("fault", "when"),
    [
        ("empty", bool),
        (500, later_page),
        ("short", later_page),
        (set_message(total=999), later_page),
        (set_message(cursor=0), later_page),
        (lambda _: '{"messages":[{"status":"no posts found"}],"collection":[]}', bool),
    ],
)
def test_a_day_that_fails_is_taken_whole_from_the_other_host(scan, upstream, fault, when):
    upstream.add(*(papers := many("biorxiv", 130)))
    upstream.fail("medrxiv-host", fault, when=when)
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


def test_hanging_host_leaves_time_for_the_other(scan, upstream, clock, monkeypatch):
    clock.run_at(10)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "40")
    paper = upstream.add(Invented("biorxiv", day=date(2026, 6, 7)))
    upstream.fail("medrxiv-host", "hang")
    assert ids(scan(window_from="2026-06-07", window_to="2026-06-07")) == {paper.id}


def test_page_size_that_shrinks_midway_skips_no_row(scan, upstream):
    def shrink(page):
        del page["collection"][40:]
        page["messages"][0]["count"] = len(page["collection"])

    upstream.add(*(papers := many("biorxiv", 290)))
    upstream.fail("medrxiv-host", edit_json(shrink), when=later_page)
    upstream.fail("biorxiv-host", 500, when=lambda call: call.source == "biorxiv")
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


def test_inflated_total_keeps_the_rows_and_reports_the_shortfall(scan, upstream):
    upstream.add(*(papers := many("biorxiv", 35, version=2)))
    upstream.fail("biorxiv", set_message(total=1_000_000))
    response = scan()
    assert response["status"] == "partial"
    assert ids(response) == ids_of(papers)
    assert warned(response, "biorxiv", "35 of 1000000 rows")
    assert len(upstream.calls_to("biorxiv")) < 60


def test_one_host_calling_a_past_day_empty_is_not_believed(scan, upstream):
    upstream.fail("biorxiv-host", 500)
    assert warned(scan(), "source biorxiv", "one host had no posts")


def test_only_the_newest_version_in_the_window_counts(scan, upstream):
    def versions(key, *rows):
        return [
            Invented("biorxiv", t, day=date(2026, 6, d), key=key, version=v) for v, d, t in rows
        ]

    upstream.add(
        *versions(
            "10.1101/1",
            (9, 3, "Organoid"),
            (13, 2, "Organoid"),
            (13, 2, "Organoid"),
            (14, 8, "Organoid"),
        ),
        *versions("10.1101/2", (1, 1, "Organoid"), (2, 4, "Spheroid")),
    )
    [record] = scan(**WEEK)["records"]
    assert record["url"][-12:] == "10.1101/1v13"
    assert record["date"] == "2026-06-02"
    assert record["also_versions"] == []


def test_unpadded_date_and_both_author_styles(scan, upstream):
    cut = [("Ann", f"Heronsbill{n:03}") for n in range(40)]
    upstream.add(
        Invented(
            "biorxiv",
            key="10.1101/1",
            wire={"date": "2026-6-1", "authors": "Ann B Heron;Cy de Grebe"},
        ),
        Invented("biorxiv", key="10.1101/2", authors=[("", "Bee Consortium"), *cut]),
    )
    old, long = scan()["records"]
    assert old["date"] == "2026-06-01"
    assert old["authors"] == ["Heron AB", "de Grebe C"]
    assert long["authors"] == ["Bee Consortium", *(f"Heronsbill{n:03} A" for n in range(30))]


def test_europe_pmc_stands_in_for_the_missing_days_only(scan, upstream):
    served, missing = Invented("biorxiv"), Invented("biorxiv", day=TUESDAY)
    upstream.add(served, missing, Invented("biorxiv", "Bees", day=TUESDAY))
    upstream.fail("biorxiv", "empty", when=lambda call: "06-02" in call.target)
    upstream.fail("europepmc", "error", times=1)
    response = scan(**WEEK)
    assert response["sources"]["biorxiv"]["status"] == "partial"
    assert ids(response) == ids_of([served, missing])
    assert warned(response, "2026-06-02 taken from Europe PMC", "may lack revisions")
    assert response["records"][0]["abstract"] == f"Background: {missing.abstract}"

    upstream.reset()
    assert scan(**WEEK)["status"] == "ok"  # the stand-in was not cached as the feed
    assert len(upstream.calls_to("biorxiv")) == 1


def test_europe_pmc_is_paged(scan, upstream):
    upstream.add(*(papers := many("medrxiv", 520)))
    upstream.fail("medrxiv", 503)
    assert ids(scan()) == ids_of(papers)


def test_europe_pmc_is_asked_in_time_when_the_hosts_hang(scan, upstream, clock, monkeypatch):
    clock.run_at(5)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "15")
    paper = upstream.add(Invented("biorxiv"))
    upstream.fail("biorxiv", "hang")
    response = scan(**WEEK)
    assert ids(response) == {paper.id}
    assert warned(response, "Europe PMC")


def test_stale_cache_comes_before_europe_pmc(scan, upstream, clock):
    paper = upstream.add(Invented("biorxiv", version=2))
    scan()
    clock.skip(8 * 86_400)
    upstream.fail("biorxiv", 503)
    response = scan()
    assert response["status"] == "partial"
    assert ids(response) == {paper.id}
    assert warned(response, "biorxiv", "stale cache of 2026-09-01")
    assert upstream.calls_to("europepmc") == []


def test_cached_days_are_not_lost_behind_days_that_hang(scan, upstream, clock, monkeypatch):
    paper = upstream.add(Invented("biorxiv", day=date(2026, 6, 7), version=2))
    scan(window_from="2026-06-07", window_to="2026-06-07")
    clock.run_at(2)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "8")
    upstream.fail("biorxiv", "hang")
    response = scan(**WEEK)
    assert ids(response) == {paper.id}
    assert warned(response, "2026-06-01/2026-06-06")


def test_long_window_gives_up_on_dead_hosts(scan, upstream):
    upstream.fail("biorxiv", 503)
    upstream.fail("europepmc", 503)
    response = scan(window_to="2026-08-01")
    assert warned(response, "source biorxiv failed", "2026-06-01/2026-08-01 not read")
    assert len(upstream.calls_to("biorxiv")) <= 16 * 6  # Eight fail, and eight are under way.


def test_paper_that_comes_five_days_late_is_found_within_a_day(scan, upstream, clock):
    clock.set("2026-06-06T09:00")
    first = upstream.add(Invented("biorxiv"))
    assert ids(scan(sources=["biorxiv"])) == {first.id}
    late = upstream.add(Invented("biorxiv"))
    clock.set("2026-06-07T09:01")
    assert ids(scan(sources=["biorxiv"])) == {first.id, late.id}
