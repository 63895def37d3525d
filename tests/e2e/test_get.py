"""`litcoach get` and `litcoach.get`."""

import io
import json
from dataclasses import replace
from datetime import date

import pytest

import litcoach
from tests.fake import Invented
from tests.fake.papers import many, one_of_each
from tests.support import WEEK, fail_arxiv, warned


@pytest.fixture
def get(cli):
    def run(*ids, status=0):
        code, out, err = cli("get", *ids)
        assert code == status, err
        return json.loads(out)

    return run


def ids_in(response):
    return [record["id"] for record in response["records"]]


def test_records_are_a_scans_and_come_in_the_order_asked(get, scan, upstream):
    upstream.add(*(papers := one_of_each()))
    response = get(*(paper.key for paper in papers[::-1]), papers[0].id.upper())
    assert ids_in(response) == [paper.id for paper in papers[::-1]]
    scanned = scan(details=True, arxiv_date="announced", **WEEK)["records"]
    for record in response["records"]:
        assert record | {"matched_keywords": ["organoid"]} in scanned
    assert (response["status"], response["warnings"]) == ("ok", [])


def test_preprint_comes_as_it_stands_today(get, upstream):
    first = upstream.add(Invented("biorxiv", doi="10.5555/lake.1"))
    upstream.add(
        replace(first, version=10, title="WITHDRAWN: Newts", abstract=""), replace(first, version=2)
    )
    response = get(f"{first.key}v1")
    [record] = response["records"]
    assert (record["details"]["version"], record["abstract"]) == (10, first.abstract)
    assert record["details"]["published_as"] == "10.5555/lake.1"
    assert warned(response, "is withdrawn")


def test_doi_gives_only_the_article_whose_own_it_is(get, upstream):
    notice = "<PublicationTypeList><PublicationType>Published Erratum</PublicationType></PublicationTypeList>"
    upstream.add(Invented("pubmed", doi="10.5555/lake.1", wire={"article": notice}))
    article = upstream.add(
        Invented("pubmed", doi="10.5555/Lake.1"), Invented("pubmed", doi="10.5555/lake.2.1")
    )
    response = get("10.5555/LAKE.1", "10.5555/lake.2", article.key)
    assert (ids_in(response), response["unknown"]) == ([article.id], ["10.5555/lake.2"])


def test_id_adds_nothing_to_a_query_or_a_path(get, upstream):
    upstream.add(*one_of_each())
    ids = [
        "10.5555/*",
        "10.5555/a[tiab]OR(b)",
        "10.64898/../../2026-06-01/2026-06-01/0",
        '10.5555/"x',
    ]
    assert get(*ids)["unknown"] == ids
    terms = {call.params["term"] for call in upstream.calls_to("pubmed", "biorxiv", "medrxiv")}
    assert terms == {'"10.5555/ "[doi] OR "10.5555/a tiab or(b)"[doi]', f'"{ids[2]}"[doi]'}
    [search] = [call.params["query"] for call in upstream.calls_to("europepmc")]
    assert search.startswith(f'(DOI:"{ids[2]}") AND SRC:PPR')


@pytest.mark.parametrize("fault", [503, 429, "empty", "html", "error", "cut"])
def test_outage_is_partial_and_never_unknown(get, upstream, fault):
    upstream.add(*(papers := one_of_each()))
    for target in ("biorxiv", "medrxiv", "pubmed", "arxiv", "datacite"):
        upstream.fail(target, fault)
    response = get(*(paper.id for paper in papers), "10.5555/lake.1")
    assert (response["status"], response["retryable"]) == ("partial", True)
    assert (response["records"], response["unknown"]) == ([], [])
    assert all(warned(response, "did not answer", paper.id) for paper in papers)


@pytest.mark.parametrize(
    ("source", "target", "fault"),
    [("pubmed", "efetch", "none"), ("biorxiv", "medrxiv-host", "none"), ("biorxiv", "medrxiv-host", 403),
     ("arxiv", "datacite", "none"), ("arxiv", "datacite", 403)],
)  # fmt: skip
def test_paper_that_one_reply_lacks_is_asked_for_again(get, upstream, source, target, fault):
    paper = upstream.add(Invented(source))
    upstream.fail(target, fault, times=1)
    response = get(paper.id)
    assert (ids_in(response), response["status"]) == ([paper.id], "ok")


def test_one_source_down_costs_only_its_own_ids_and_a_repeat_goes_on(get, upstream):
    upstream.add(*(papers := one_of_each()))
    ids = [paper.id for paper in papers]
    fail_arxiv(upstream, 503)
    assert ids_in(get(*ids, "--strict", status=3)) == ids[:3]
    upstream.reset()
    assert ids_in(get(*ids)) == ids
    assert not upstream.calls_to("pubmed", "medrxiv")


def test_arxiv_paper_from_before_the_feed_is_dated_by_the_schedule(get, upstream):
    registered = {"attributes": {"registered": "2022-02-01T00:00:00Z"}}
    upstream.add(Invented("arxiv", day=date(1997, 11, 27), key="hep-th/9711001", wire=registered))
    assert get("hep-th/9711001v3")["records"][0]["date"] == "1997-11-28"


def test_old_records_without_abstracts_are_given_with_a_warning(get, upstream):
    upstream.add(*(papers := many("pubmed", 12, abstract="")))
    response = get(*(paper.key for paper in papers))
    assert (response["status"], len(response["records"])) == ("ok", 12)
    assert warned(response, papers[0].id, "has no abstract")


def test_a_thousand_ids_take_few_requests_and_more_are_refused(get, upstream):
    upstream.add(*(papers := many("pubmed", 550) + many("arxiv", 450)))
    ids = [paper.id for paper in papers]
    assert "the most is 1,000" in get(*ids, "1", status=2)["error"]["message"]
    assert not upstream.calls
    assert ids_in(get(*ids)) == ids
    assert len(upstream.calls) == 9


@pytest.mark.parametrize(
    "saved",
    [b"pmid: 7\r\n\r\n8  # a comment\r\n", "7\n8".encode("utf-16"), b"\xef\xbb\xbf7, 8", b"7;\t8\r",
     b'["PMID:7","PMID:8"]', b'[\n  "7",\n  "8"\n]\n'],
)  # fmt: skip
def test_ids_on_standard_input(get, upstream, monkeypatch, saved):
    upstream.add(Invented("pubmed", key="7"), Invented("pubmed", key="8"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(saved)))
    response = get()
    assert (ids_in(response), response["unknown"]) == (["PMID:7", "PMID:8"], [])


@pytest.mark.parametrize(
    "format", ["ris", "bibtex", "csv", "jsonl", "table", "text", "html", "markdown", "atom"]
)
def test_every_format_has_the_paper_and_tells_of_an_unknown_id(cli, upstream, format):
    paper = upstream.add(Invented("biorxiv"))
    status, out, err = cli("get", paper.id, "PMID:404", "--format", format)
    assert status == 0
    assert paper.abstract in out
    assert "PMID:404" in out + err


def test_python_takes_any_iterable_and_returns_errors(upstream):
    paper = upstream.add(Invented("pubmed"))
    for ids in (paper.id, [int(paper.key)], (each for each in [paper.id])):
        assert ids_in(litcoach.get(ids)) == [paper.id]
    assert litcoach.get([paper.id, None])["error"]["message"] == "ids: item 2 must be a string"


def test_scan_for_an_id_points_to_get_whatever_it_finds(scan, upstream):
    upstream.add(Invented("biorxiv", abstract="It corrects 10.5555/lake.1 in part."))
    response = scan("10.5555/lake.1")
    assert response["records"]
    assert warned(response, "is an id", "litcoach get")


def test_unknown_item_of_a_json_array_comes_back_as_the_caller_has_it(get, upstream):
    upstream.add(Invented("pubmed", key="7"))
    response = get('["PMID 7", "PMC1", 8]', "#9")
    assert (ids_in(response), response["unknown"]) == (["PMID:7"], ["PMC1", "8", "#9"])


@pytest.mark.parametrize(("asked", "is_told"), [("PMID:90000001", False), ("PMID:90000002", True)])
def test_file_that_lacks_a_paper_is_told_of(cli, upstream, tmp_path, asked, is_told):
    upstream.add(Invented("pubmed", key="90000001"))
    status, out, err = cli("get", asked, "--output", tmp_path / "chosen.json")
    assert (status, out) == (0, "")
    assert (asked in err) if is_told else not err
