"""Replies that look whole and are not."""

import re
from datetime import date, timedelta

import pytest

from tests.fake import Invented
from tests.fake.faults import edit_json
from tests.fake.papers import arxiv_filler, many
from tests.support import WEEK, ids, ids_of, warned

DOUBTFUL = ["repeat", "low-total", "other-day", "blank", "short"]
TUESDAY = {"window_from": "2026-06-02", "window_to": "2026-06-02", "arxiv_date": "announced"}
ROUTES = [(t, f) for t in ("biorxiv", "arxiv", "datacite") for f in DOUBTFUL] + [
    ("esearch", "repeat"), ("esearch", "low-total"), ("efetch", "repeat"), ("efetch", "blank"),
]  # fmt: skip
ROUTES.remove(("biorxiv", "repeat"))  # its two hosts make up for each other


@pytest.mark.parametrize("fault", DOUBTFUL)
def test_doubted_day_is_taken_from_the_other_host(scan, upstream, fault):
    upstream.add(*(papers := many("biorxiv", 250)))
    upstream.fail("medrxiv-host", fault, when=lambda call: call.source == "biorxiv")
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


@pytest.mark.parametrize(("target", "fault"), ROUTES)
def test_lasting_doubt_is_told_and_never_cached(scan, upstream, clock, target, fault):
    source = {"datacite": "arxiv", "esearch": "pubmed", "efetch": "pubmed"}.get(target, target)
    upstream.add(*(papers := many(source, 20)))
    more = TUESDAY if target == "datacite" else {}
    upstream.fail(target, fault)
    assert scan(**more)["sources"][source]["status"] != "ok"
    upstream.reset()
    clock.skip(1)
    response = scan(**more)
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


def test_row_that_both_hosts_repeat_is_believed(scan, upstream):
    paper = Invented("biorxiv")
    upstream.add(paper, paper, other := Invented("biorxiv"))
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of([paper, other])
    assert scan()["sources"]["biorxiv"]["requests"] == 0


@pytest.mark.parametrize(
    ("source", "more"), [("biorxiv", {}), ("pubmed", {}), ("arxiv", {}), ("arxiv", TUESDAY)]
)
def test_nothing_where_there_was_something_keeps_the_good_copy(scan, upstream, clock, source, more):
    clock.set("2026-06-03T12:00")
    upstream.add(*(papers := many(source, 5)))
    scan(**more)
    upstream.papers.clear()
    for _ in range(2):
        clock.skip(3700)
        response = scan(**more)
        assert response["status"] == "partial"
        assert ids(response) == ids_of(papers)
        assert warned(response, f"source {source}", "stale cache of 2026-06-03")


@pytest.mark.parametrize(("target", "more"), [("arxiv", {}), ("datacite", TUESDAY)])
def test_one_empty_feed_is_not_believed(scan, upstream, target, more):
    paper = upstream.add(Invented("arxiv"))
    upstream.fail(target, "none", times=1)
    response = scan(**more)
    assert response["status"] == "ok"
    assert ids(response) == {paper.id}


def test_entry_that_slips_between_arxivs_pages_is_fetched_again(scan, upstream):
    upstream.add(*(papers := many("arxiv", 502)))
    slip = lambda body: body.replace(papers[500].key, papers[499].key)  # noqa: E731
    upstream.fail("arxiv", slip, times=1, when=lambda call: call.params["start"] == "500")
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


@pytest.mark.parametrize(("source", "target"), [("pubmed", "efetch"), ("arxiv", "arxiv")])
def test_ill_formed_record_costs_at_most_itself(scan, upstream, source, target):
    upstream.add(*(papers := many(source, 150)))
    upstream.fail(target, "ampersand")
    response = scan()
    assert ids(response) == ids_of(papers)
    assert response["records"][0]["abstract"][:8] == "An R & D"

    upstream.reset()
    upstream.add(*(papers := many(source, 150, title="Gut")))
    upstream.fail(target, "broken-record")
    response = scan("gut")
    assert response["sources"][source]["status"] == "ok"
    assert warned(response, "dropped record", papers[0].id)
    assert sum(1 + len(record["also_versions"]) for record in response["records"]) == 149


def test_withdrawal_notice_without_the_term_still_gives_the_paper(scan, upstream):
    first = Invented("biorxiv", key="10.1101/1")
    upstream.add(
        first,
        Invented("biorxiv", "WITHDRAWN: Gone", "", date(2026, 6, 4), key=first.key, version=2),
    )
    response = scan(**WEEK)
    [record] = response["records"]
    assert record["url"][-2:] == "v2"
    assert record["date"] == "2026-06-04"
    assert record["matched_keywords"] == ["organoid"]
    assert warned(response, first.id, "is withdrawn")


def test_provisional_goes_by_when_the_search_was_made(scan, upstream, clock):
    def is_provisional_at(moment):
        clock.set(moment)
        return scan(**WEEK, sources=["arxiv"])["sources"]["arxiv"].get("provisional", False)

    assert is_provisional_at("2026-07-06T23:40")
    assert is_provisional_at("2026-07-07T00:20")
    assert not is_provisional_at("2026-07-07T00:50")


@pytest.mark.parametrize(
    ("source", "last_day"), [("pubmed", "2026-06-09"), ("arxiv", "2026-07-06")]
)
def test_cached_listing_is_as_old_as_its_search(scan, upstream, clock, source, last_day):
    upstream.add(Invented(source))
    clock.set(f"{last_day}T23:40")
    scan(**WEEK, query="organoid", sources=[source])
    upstream.fail(source, 403)

    clock.set(f"{date.fromisoformat(last_day) + timedelta(1)}T00:20")
    # Spelt otherwise, the query has no cached result, but it sends the same search.
    response = scan(**WEEK, query="(organoid)", sources=[source])
    assert len(response["records"]) == 1
    assert response["sources"][source]["provisional"]


def test_feed_day_cached_while_it_was_filling_stays_provisional(scan, upstream, clock):
    upstream.add(Invented("biorxiv"))
    seen = []
    for moment in ("2026-06-03T23:40", "2026-06-04T00:20", "2026-06-04T00:50"):
        clock.set(moment)
        seen.append("provisional" in scan(sources=["biorxiv"])["sources"]["biorxiv"])
    assert seen == [True, True, False]


def test_english_other_abstract_stands_in_and_any_is_searched(scan, upstream):
    other = '<OtherAbstract Language="{}"><AbstractText>{}</AbstractText></OtherAbstract>'.format
    upstream.add(
        Invented(
            "pubmed", abstract="", wire={"citation": other("fre", "Un.") + other("eng", "One.")}
        )
    )
    assert [record["abstract"] for record in scan()["records"]] == ["One."]


def test_heading_stuck_in_pubmeds_text_is_parted(scan, upstream):
    upstream.add(Invented("pubmed", abstract="BackgroundNewts swim."))
    [record] = scan("organoid AND NOT frog OR newt")["records"]
    assert record["abstract"] == "Background: Newts swim."
    assert record["matched_keywords"] == ["organoid", "newt"]


def test_identifiers_hold_nothing_invisible(scan, upstream):
    upstream.add(Invented("biorxiv", key="10.1101/1\u200e\u200d\x07", doi="10.5555/a\u202eb"))
    upstream.add(Invented("pubmed", doi="10.5555/\u2066ab"))
    [record] = scan()["records"]
    assert record["doi"] == "10.5555/ab"
    assert record["also_versions"][0]["url"][-11:] == "10.1101/1v1"


def test_cut_author_list_ends_in_a_whole_name_and_says_so(scan, upstream):
    authors = [("Ann B C", f"Heronsbill{n}x") for n in range(40)]
    upstream.add(Invented("biorxiv", authors=authors, wire={"author_corresponding": "Ines Plover"}))
    [record] = scan("Plover I[au]", details=True)["records"]
    assert all(re.fullmatch(r"Heronsbill\d+x ABC", name) for name in record["authors"])
    assert record["details"]["authors_truncated"]


def test_datacite_that_counts_more_than_it_lists_is_partial(scan, upstream):
    upstream.add(Invented("arxiv"), *arxiv_filler())
    upstream.fail("datacite", edit_json(lambda page: page["meta"].update(total=99)))
    assert warned(scan(**TUESDAY), "of 99 rows read")


def test_doubted_batch_is_not_believed_in_smaller_parts(scan, upstream):
    upstream.add(*(papers := many("pubmed", 24)))
    upstream.fail("efetch", "blank")
    assert not warned(scan(), "dropped")
    upstream.reset()
    assert ids(scan()) == ids_of(papers)
