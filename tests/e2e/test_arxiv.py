from datetime import date

import pytest

from litcoach._query.categories import _ARCHIVES, _CODES
from tests.fake import Invented
from tests.fake.faults import Reply
from tests.fake.papers import many
from tests.support import ids, ids_of, warned


def test_window_holds_its_last_minute_and_not_the_next_midnight(scan, upstream):
    inside = [Invented("arxiv", time=time) for time in ("00:00:00", "23:59:59")]
    upstream.add(*inside, Invented("arxiv", day=date(2026, 6, 2), time="00:00:00"))
    upstream.add(Invented("arxiv", "Gut", day=date(2026, 5, 31)))
    response = scan("gut OR organoid")
    assert ids(response) == ids_of(inside)
    assert response["sources"]["arxiv"]["fetched"] == 3


def test_stemmed_hits_are_matched_again(scan, upstream):
    upstream.add(Invented("arxiv", "Folding"), wanted := Invented("arxiv", "Folds"))
    assert ids(scan("fold")) == {wanted.id}


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        (["CS.lg"], {"cs.LG"}),
        (["cs.SY"], {"eess.SY"}),
        (["cs.*"], {"cs.LG", "eess.SY"}),
        (["math"], {"math-ph"}),
        (["hep-th", "q-bio"], {"hep-th", "q-bio.NC"}),
        (
            [
                code
                for code in _CODES
                if "." in code and "*" not in code and code[:2] not in ("cs", "ee")
            ],
            {"math-ph", "q-bio.NC"},
        ),
    ],
)
def test_categories(scan, upstream, asked, found):
    papers = {
        c: Invented("arxiv", categories=(c,))
        for c in ("cs.LG", "eess.SY", "math-ph", "hep-th", "q-bio.NC")
    }
    upstream.add(*papers.values())
    assert ids(scan(arxiv_categories=asked)) == {papers[code].id for code in found}


def test_hyphenated_category(scan, upstream):
    paper = upstream.add(Invented("arxiv", categories=("physics.soc-ph",)), Invented("arxiv"))
    assert ids(scan(arxiv_categories=["physics.soc-ph"])) == {paper.id}


def test_table_holds_as_many_categories_as_arxiv_has():
    assert len({code for code in _CODES.values() if not _ARCHIVES.get(code)}) == 155


def test_long_query_is_split_under_the_request_line_limit(scan, upstream):
    terms = [f"anti-tumor-signaling-{letter}q" for letter in "abcdefghijklmnop"]
    upstream.add(
        *(
            papers := [
                Invented("arxiv", term.replace("tumor", "tumour"), authors=[("A", term)])
                for term in terms
            ]
        )
    )
    response = scan(" OR ".join(terms))
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)
    assert len(upstream.calls_to("arxiv")) > 1


def test_one_term_on_one_day_is_read_up_to_the_ceiling(scan, upstream, clock):
    clock.run_at(10)
    upstream.add(*many("arxiv", 10_010))
    response = scan()
    assert len(response["records"]) == 9999
    assert not (response["sources"]["arxiv"]["retryable"])
    assert {call.params["max_results"] for call in upstream.calls_to("arxiv")} == {"500", "499"}
    assert warned(response, "arxiv", "10,010 hits", "narrow the window")


def test_page_that_stays_short_is_reported(scan, upstream):
    upstream.add(*many("arxiv", 3))
    upstream.fail("arxiv", "short")
    upstream.fail("datacite", 403)
    response = scan()
    assert len(response["records"]) == 2
    assert warned(response, "arxiv", "2 of 3 hits")


def test_refusal_under_status_200_is_a_rate_limit(scan, upstream):
    upstream.fail("arxiv", lambda _: Reply(200, "Rate exceeded."))
    assert warned(scan(), "source arxiv failed: rate limited")


def test_group_authors_and_several_dois(scan, upstream):
    authors = [("", "Invented Sky Survey"), ("", ":"), ("Piet H. N.", "de Reiger")]
    entry = "<arxiv:doi>10.5555/one,</arxiv:doi><arxiv:doi>10.5555/two</arxiv:doi>"
    upstream.add(Invented("arxiv", authors=authors, wire={"entry": entry}))
    [record] = scan()["records"]
    assert record["authors"] == ["Invented Sky Survey", "de Reiger PHN"]
    assert record["doi"] == "10.5555/one"


def test_common_word_can_be_searched_for(scan, upstream):
    paper = upstream.add(Invented("arxiv", abstract="On NO synthase."))
    response = scan("NO")
    assert ids(response) == {paper.id}
    assert response["warnings"] == []
