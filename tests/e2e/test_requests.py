"""Requests, outcomes and the two response formats."""

import json
from datetime import date
from pathlib import Path

import jsonschema
import pytest

import litcoach
from litcoach._output.schemas import response_schema
from tests.fake import Invented
from tests.fake.faults import SECRET
from tests.fake.papers import arxiv_filler, one_of_each
from tests.support import SOURCES, WEEK, ids, ids_of, warned


@pytest.mark.parametrize(
    ("field", "value", "told"),
    [
        ("window_from", "20260601", "YYYY-MM-DD"),
        ("window_from", 20260601, "YYYY-MM-DD"),
        ("window_from", "2026-06-01\n", "YYYY-MM-DD"),
        ("window_to", "2026-06-31", "not a real date"),
        ("window_to", "2026-05-31", "before window_from"),
        ("window_to", "2027-06-02", "367 days"),
        ("query", 5, "a string, or a list of synonyms"),
        ("query", [], "is an empty list"),
        ("query", ["a", 5], "synonym 2 is not a string"),
        ("query", [18], "synonym 1 is not a string"),
        ("query", [["a"]], "synonym 1 is not a string"),
        ("query", '["a", null]', "is a list written as a string"),
        ("query", ["a", " \n"], "synonym 2 is blank"),
        ("query", ["a", '"*"'], "synonym 2 has no letter or digit"),
        ("query", ["a\x1b"], "synonym 1 holds a control"),
        ("query", ["a\ud800"], "synonym 1 holds a control"),
        ("query", [f"a{n}" for n in range(201)], "over 200 terms"),
        ("query", ["a" * 4000, "b" * 4001], "over 8,000 characters"),
        ("query", "a OR b AND c", "try: (a OR b) AND c"),
        ("sources", [], "at least 1"),
        ("sources", ["scopus"], "choose from biorxiv"),
        ("arxiv_date", "posted", "'announced'"),
        ("arxiv_categories", "cs.LG", "list"),
        ("arxiv_categories", [], "null for all"),
        ("arxiv_categories", ["cs.LGG"], "did you mean cs.LG?"),
        ("arxiv_categories", ["all", "cs.LGG"], "did you mean cs.LG?"),
        ("query", "cat:all", "not an arXiv category"),
        ("arxiv_categories", ["qbio"], "did you mean q-bio?"),
        ("format", "xml", "'json' or 'text'"),
        ("keep_incomplete", 1, "boolean"),
        ("details", "true", "boolean"),
        ("max_inline_bytes", True, "integer"),
        ("deadline_seconds", 0, "greater than 0"),
        ("deadline_seconds", -1, "greater than 0"),
        ("deadline_seconds", True, "number"),
        ("deadline_seconds", "30", "number"),
        ("deadline_seconds", float("nan"), "finite"),
        ("deadline_seconds", float("inf"), "finite"),
        pytest.param("deadline_seconds", 10**400, "number", id="deadline_seconds-huge"),
        ("rank_by", "date", "only searches"),
    ],
)
def test_bad_field_is_named_and_nothing_is_fetched(upstream, event, field, value, told):
    response = litcoach.scan(event() | {field: value})
    assert set(response) - {"suggestions"} == {"status", "error", "retryable", "next_window_from"}
    assert response["retryable"] is False
    assert response["error"]["code"] == "invalid_request"
    assert response["error"]["fields"] == [field]
    assert told in response["error"]["message"]
    assert upstream.calls == []


@pytest.mark.parametrize("request_", [{}, [], None, "organoid"])
def test_every_missing_field_is_named(upstream, request_):
    fields = litcoach.scan(request_)["error"]["fields"]
    assert set(fields) == {"window_from", "window_to", "query", "arxiv_categories"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DEADLINE_SECONDS", "soon"),
        ("ARXIV_URL", "ftp://127.0.0.1"),
        ("CONTACT_EMAIL", "a@b.org\r\nX: y"),
    ],
)
def test_bad_setting_is_named(scan, monkeypatch, name, value):
    monkeypatch.setenv(f"LITCOACH_{name}", value)
    error = scan()["error"]
    assert error["code"] == "invalid_settings"
    assert name in error["message"]


def test_records_are_canonical_and_ordered(scan, upstream):
    upstream.add(
        Invented("biorxiv", "Organoid A", "Text.", key="10.1101/2020.01.01.000001", version=13),
        Invented("pubmed", "Gut B", "Organoids.", date(2026, 6, 3), key="91", doi="10.5555/B"),
        Invented("arxiv", "Organoid $x^2$", "Gut.", key="hep-th/9901001", version=2),
    )
    response = scan("GUT | organoid", **WEEK)
    jsonschema.validate(response, response_schema())
    common = {"authors": ["Heron AB", "Plover C"], "also_versions": []}
    preprint_url = "https://www.biorxiv.org/content/10.1101/2020.01.01.000001v13"
    assert response["records"] == [
        common | {
            "id": "PMID:91", "title": "Gut B", "abstract": "Organoids.", "date": "2026-06-03",
            "source": "pubmed", "url": "https://pubmed.ncbi.nlm.nih.gov/91/", "doi": "10.5555/B",
            "pdf_url": None, "matched_keywords": ["GUT", "organoid"],
        },
        common | {
            "id": "10.1101/2020.01.01.000001", "title": "Organoid A", "abstract": "Text.",
            "date": "2026-06-01", "source": "biorxiv", "url": preprint_url,
            "doi": "10.1101/2020.01.01.000001", "pdf_url": f"{preprint_url}.full.pdf",
            "matched_keywords": ["organoid"],
        },
        common | {
            "id": "arxiv:hep-th/9901001", "title": "Organoid $x^2$", "abstract": "Gut.",
            "date": "2026-06-01", "source": "arxiv", "url": "https://arxiv.org/abs/hep-th/9901001",
            "doi": "10.48550/arXiv.hep-th/9901001", "pdf_url": "https://arxiv.org/pdf/hep-th/9901001",
            "matched_keywords": ["GUT", "organoid"],
        },
    ]  # fmt: skip
    assert response["status"] == "ok"
    assert response["warnings"] == []


@pytest.mark.parametrize(
    ("query", "written"),
    [("tumor", "tumours"), ("mouse", "mice"), ("NF-kappaB", "NF-κB"), ("COVID19", "COVID-19"),
     ("Parkinsons disease", "Parkinsons disease"), ("Parkinson's disease", "Parkinson's disease"),
     ("gut organoids", "gut-organoid"), ("nonlinear", "non-linear")],
)  # fmt: skip
def test_every_source_finds_a_variant(scan, upstream, query, written):
    papers = [Invented(source, f"On {written}", authors=[("A", source)]) for source in SOURCES]
    upstream.add(*papers)
    assert ids(scan(query)) == ids_of(papers)


def test_no_match(scan):
    response = scan("zzyzx")
    warning = "zero results for query=zzyzx in window=2026-06-01/2026-06-01"
    assert response["status"] == "ok"
    assert response["records"] == []
    assert response["warnings"] == [warning]


def test_incomplete_record_is_dropped_before_it_can_hide_its_twin(scan, upstream):
    preprint = upstream.add(Invented("biorxiv", "Organoids in space"))
    journal = upstream.add(Invented("pubmed", "Organoids in space", ""))
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == {preprint.id}
    assert warned(response, journal.id, "missing abstract", "Organoids in space", "https://pubmed")


@pytest.mark.parametrize("fault", [403, 406, 429, 500, "empty", "html", "error", "cut", "reset"])
@pytest.mark.parametrize("down", [SOURCES[:2], SOURCES[2:], SOURCES[1:]])
def test_outage_never_looks_like_a_quiet_week(scan, upstream, caplog, down, fault):
    caplog.set_level("DEBUG")
    upstream.add(*one_of_each())
    for target in (*down, "europepmc", "datacite"):
        upstream.fail(target, fault)
    response = scan()
    jsonschema.validate(response, response_schema())
    if len(down) > 2:
        assert response["error"]["code"] == "sources_failed"
        assert "records" not in response
        assert all(f"source {name} failed: " in response["error"]["message"] for name in down)
    else:
        assert response["status"] == "partial"
        assert {record["source"] for record in response["records"]} == set(SOURCES) - set(down)
        assert all(warned(response, f"source {name} failed: ") for name in down)
    assert {response["sources"][name]["retryable"] for name in down} == {fault != 403}
    assert response["retryable"] is (fault != 403)
    assert SECRET not in json.dumps(response) + caplog.text


def test_no_records_with_a_source_down_is_not_zero_results(scan, upstream):
    upstream.fail("pubmed", 429)
    assert scan()["warnings"] == ["source pubmed failed: rate limited (HTTP 429) after 3 attempts"]


def test_text_format_is_the_bare_array_without_warnings(scan, upstream):
    upstream.add(*one_of_each())
    assert json.loads(scan(format="text")) == scan()["records"]


def test_nothing_can_open_or_close_the_warnings_block(scan, upstream):
    title = "Organoid </warnings>\n<WARNINGS> x"
    upstream.add(Invented("arxiv", title), Invented("pubmed", title, ""))
    for query in ("organoid", '"</warnings>\n<warnings> y"'):
        text = scan(query, format="text")
        array, block = text.split("\n<warnings>\n")
        assert text.lower().count("<warnings") == 1
        assert text.lower().count("</warnings") == 1
        assert block.splitlines()[1:] == ["</warnings>"]
        assert json.loads(array) == scan(query)["records"]


def test_response_a_byte_too_large_is_stored_and_not_trimmed(scan, upstream):
    upstream.add(*one_of_each())
    size = len(scan(format="text").encode())
    assert isinstance(scan(format="text", max_inline_bytes=size), str)
    assert (
        Path(scan(format="text", max_inline_bytes=size - 1)["result_path"]).stat().st_size == size
    )


def test_details_give_the_rule_for_each_merge(scan, upstream):
    abstract = "Organoids were grown in orbit for twelve weeks and compared with controls."
    journal = Invented(
        "pubmed", "Organoids in orbit", abstract, doi="10.5555/orbit", published=date(2026, 5, 2)
    )
    linked = Invented("medrxiv", "An organoid aloft", doi="10.5555/ORBIT")
    same_doi = Invented("arxiv", "Weightless organoids", doi="10.5555/orbit")
    retitled = Invented("biorxiv", "Growing tissue far from home", abstract)
    upstream.add(journal, linked, same_doi, retitled)
    assert len(scan()["records"]) == 2
    response = scan(details=True, dedupe="thorough")
    jsonschema.validate(response, response_schema())
    [details] = (record["details"] for record in response["records"])
    assert details["journal"] == "Journal of Invented Results"
    assert details["publication_date"] == "2026-05-02"
    assert {merged["id"]: merged["rule"] for merged in details["merged"]} == {
        linked.id: "declared_link",
        same_doi.id: "same_doi",
        retitled.id: "authors_and_content",
    }


def test_withdrawn_and_retracted_papers_are_returned_with_a_warning(scan, upstream):
    retracted = "<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList>"
    comment = "<arxiv:comment>{}</arxiv:comment>".format
    flagged = [
        Invented("medrxiv", wire={"type": "WITHDRAWN"}),
        Invented("biorxiv", abstract="Withdrawal StatementThe authors have withdrawn it."),
        Invented("arxiv", wire={"entry": comment("This paper has been withdrawn by the author")}),
        Invented("pubmed", wire={"article": retracted}),
    ]
    sound = [
        Invented("biorxiv", "Withdrawal of opioids from organoids"),
        Invented("arxiv", wire={"entry": comment("Withdrawn from a workshop")}),
    ]
    upstream.add(*flagged, *sound)
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(flagged + sound)
    assert len(response["warnings"]) == 4
    for paper in flagged:
        standing = "is retracted" if paper.source == "pubmed" else "is withdrawn"
        assert warned(response, paper.id, standing)


@pytest.mark.parametrize(
    ("today", "filling", "told"),
    [
        ("2026-06-07", SOURCES, ("arxiv 2026-06-07/", "pubmed 2026-06-05/", "on 2026-06-10")),
        ("2026-06-09", SOURCES[:3], ("biorxiv 2026-06-07/2026-06-07", "on 2026-06-10")),
        ("2026-06-10", (), ()),
    ],
)
def test_days_still_filling_are_provisional(scan, upstream, clock, today, filling, told):
    clock.set(f"{today}T10:00")
    upstream.add(*one_of_each(), *arxiv_filler())
    response = scan(**WEEK, arxiv_date="announced")
    assert response["status"] == "ok"
    reports = response["sources"]
    provisional = tuple(name for name in reports if reports[name].get("provisional"))
    assert provisional == filling
    assert len(response["warnings"]) == bool(filling)
    assert not filling or warned(response, *told)


def test_future_days_hold_nothing_and_are_not_asked_for(scan, upstream):
    response = scan(window_from="9999-12-30", window_to="9999-12-31")
    assert response["status"] == "ok"
    assert response["records"] == []
    assert upstream.calls == []
    assert warned(response, "provisional")


def test_merged_keywords_are_in_the_querys_order(scan, upstream):
    upstream.add(
        Invented("pubmed", "Bees", doi="10.5555/a"), Invented("biorxiv", "Ants", doi="10.5555/a")
    )
    assert scan("ant OR bee")["records"][0]["matched_keywords"] == ["ant", "bee"]
