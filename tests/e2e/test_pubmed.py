import json
import re
from datetime import date

import pytest

from tests.fake import Invented
from tests.fake.faults import edit_json
from tests.fake.papers import many
from tests.fake.wire import PREPRINT_TYPE, related
from tests.support import DAY_FLAGS, ids, ids_of, warned

MATH = '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML">{}</mml:math>'.format
BOOK = """<PubmedBookArticle><BookDocument><PMID>{pmid}</PMID><Book><BookTitle>Organoids</BookTitle>
<PubDate><Year>1993</Year></PubDate><ELocationID EIdType="doi">10.5555/book</ELocationID>
<AuthorList Type="editors"><Author><LastName>Tern</LastName><Initials>E</Initials></Author>
</AuthorList></Book>{chapter}<Abstract><AbstractText>Organoid {pmid}.</AbstractText></Abstract>
</BookDocument><PubmedBookData><History><PubMedPubDate PubStatus="entrez"><Year>2026</Year>
<Month>6</Month><Day>1</Day></PubMedPubDate></History></PubmedBookData></PubmedBookArticle>"""


def relation(kind, inner):
    link = f'<CommentsCorrections RefType="{kind}">{inner}</CommentsCorrections>'
    return {"citation": f"<CommentsCorrectionsList>{link}</CommentsCorrectionsList>"}


def doi(text):
    return f'<ArticleId IdType="doi">{text}</ArticleId>'


@pytest.mark.parametrize(
    ("wire", "field", "read"),
    [
        ({"title": "<i>E. coli</i> at 10<sup>-5</sup> and CO<sub>2</sub>"}, "title", "E. coli at 10⁻⁵ and CO2"),
        ({"title": "CD4<sup>high</sup>, 2<sup>nd</sup>, 10<sub>2</sub>"}, "title", "CD4^(high), 2nd, 10_2"),
        ({"title": "&lt;i&gt;Apis&lt;/i&gt;\u00a0at 9&amp;percnt;"}, "title", "Apis at 9%"),
        ({"title": "At " + MATH("\n <mml:msup>\n <mml:mn>10</mml:mn>\n <mml:mn>3</mml:mn></mml:msup>")}, "title", "At 10³"),
        ({"title": MATH("<mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:mfrac>")}, "title", "1/2"),
        ({"title": "", "article": "<VernacularTitle>Organoïdes</VernacularTitle>"}, "title", "Organoïdes"),
        (
            {"abstract": '<AbstractText Label="UNLABELLED">A.</AbstractText><AbstractText Label="AIM">'
             "B <b>c</b>.</AbstractText><CopyrightInformation>Mine</CopyrightInformation>"},
            "abstract",
            "A. AIM: B c.",
        ),
        (
            {"authors": '<Author ValidYN="N"><LastName>Typo</LastName></Author><Author><LastName>Heron'
             "</LastName><Initials>A</Initials><Suffix>Jr</Suffix></Author><Author><CollectiveName>"
             "<i>Bee</i> Group</CollectiveName></Author>"},
            "authors",
            ["Heron A Jr", "Bee Group"],
        ),
        ({"references": f"<Reference><ArticleIdList>{doi('10.5555/cited')}</ArticleIdList></Reference>"}, "doi", None),
        ({"article": '<ELocationID EIdType="doi">e22.00123</ELocationID>'}, "doi", None),
        ({"article": '<ELocationID EIdType="doi">10.5555/b</ELocationID>', "ids": doi("10.5555/a")}, "doi", "10.5555/a"),
        ({"ids": '<ArticleId IdType="pmc">PMC1</ArticleId>'}, "pdf_url", "https://pmc.ncbi.nlm.nih.gov/articles/PMC1/pdf/"),
    ],
)  # fmt: skip
def test_fields(scan, upstream, wire, field, read):
    upstream.add(Invented("pubmed", abstract="On organoids.", wire=wire))
    assert scan()["records"][0][field] == read


def test_books_and_chapters(scan, upstream):
    chapter = (
        '<ArticleTitle>Gut</ArticleTitle><AuthorList Type="authors"><Author><LastName>Wren</LastName>'
        "<Initials>F</Initials></Author></AuthorList>"
    )
    for pmid, part in (("1", ""), ("2", chapter)):
        upstream.add(
            Invented("pubmed", key=pmid, wire={"record": BOOK.format(pmid=pmid, chapter=part)})
        )
    assert [(r["title"], r["authors"], r["doi"], r["date"]) for r in scan()["records"]] == [
        ("Organoids", ["Tern E"], "10.5555/book", "2026-06-01"),
        ("Gut", ["Wren F"], None, "2026-06-01"),
    ]


def test_window_selects_on_the_day_added_unless_asked_otherwise(scan, upstream):
    late = upstream.add(Invented("pubmed", published=date(2026, 3, 1)))
    prompt = upstream.add(Invented("pubmed", day=date(2026, 7, 9), published=date(2026, 6, 1)))
    for choice, paper in (("added", late), ("published", prompt)):
        assert [(r["id"], r["date"]) for r in scan(pubmed_date=choice)["records"]] == [
            (paper.id, "2026-06-01")
        ]


@pytest.mark.parametrize(
    ("pubdate", "read"),
    [
        ("<Year>2026</Year><Month>Jun</Month>", "2026-06-01"),
        ("<Year>2026</Year><Month>07</Month><Day>09</Day>", "2026-07-09"),
        ("<Year>2026</Year><Season>Fall</Season>", "2026-10-01"),
        ("<MedlineDate>2026 Mar-Apr</MedlineDate>", "2026-03-01"),
        ("<MedlineDate>2025-2026</MedlineDate>", "2025-01-01"),
    ],
)
def test_partial_dates_are_padded_and_never_filter_a_hit(scan, upstream, pubdate, read):
    upstream.add(Invented("pubmed", wire={"pubdate": pubdate}))
    assert scan(pubmed_date="published")["records"][0]["date"] == read


def test_hit_on_author_keywords_stands(scan, upstream):
    upstream.add(Invented("pubmed", "Tiny guts", keywords="organoids"))
    assert [record["matched_keywords"] for record in scan()["records"]] == [["organoid"]]


def test_update_of_links_a_retitled_preprint_and_pubmeds_copy_of_it(scan, upstream):
    preprint = upstream.add(Invented("biorxiv"))
    copy = upstream.add(Invented("pubmed", doi=preprint.key))
    link = relation("UpdateOf", f"<RefSource>bioRxiv. 2026. doi: {preprint.key}.</RefSource>")
    journal = upstream.add(Invented("pubmed", day=date(2026, 6, 2), wire=link))
    [record] = scan(window_to="2026-06-02")["records"]
    assert record["id"] == journal.id
    assert [version["url"].split("/")[3] for version in record["also_versions"]] == [
        copy.key,
        "content",
    ]


def test_erratum_with_its_subjects_very_title_stays_apart(scan, upstream):
    erratum = Invented(
        "pubmed", "Organoids", "Same.", wire=relation("ErratumFor", "<PMID>1</PMID>")
    )
    upstream.add(erratum, Invented("pubmed", "Organoids", "Same.", key="1"))
    assert len(scan()["records"]) == 2


def test_every_pmid_is_accounted_for(scan, upstream):
    upstream.add(*(papers := many("pubmed", 450)))
    gone = papers[300]
    pattern = rf'<PubmedArticle><MedlineCitation><PMID Version="1">{gone.key}<.*?</PubmedArticle>'
    upstream.fail("efetch", lambda body: re.sub(pattern, "", body))
    response = scan()
    assert response["status"] == "partial"
    assert ids(response) == ids_of(papers) - {gone.id}
    assert warned(response, "1 of 450", gone.id)

    upstream.reset()
    assert ids(scan()) == ids_of(papers)
    assert ([call.params["id"] for call in upstream.calls_to("pubmed")]) == [gone.key]


def test_search_over_the_ceiling_is_split_by_days_and_then_by_terms(
    scan, upstream, clock, monkeypatch
):
    clock.run_at(3)
    monkeypatch.setenv("NCBI_API_KEY", "key")
    papers = [*many("pubmed", 5010, abstract="gut"), *many("pubmed", 5010, abstract="bee")]
    upstream.add(*papers, later := Invented("pubmed", "Gut", day=date(2026, 6, 2)))
    response = scan("gut OR bee", window_to="2026-06-02")
    assert response["status"] == "ok"
    assert ids(response) == ids_of([*papers, later])
    assert max(call.params["id"].count(",") + 1 for call in upstream.calls_to("efetch")) <= 300


def test_ignored_part_of_the_query_is_passed_on(scan, upstream):
    ignore = edit_json(
        lambda reply: reply["esearchresult"].update(warninglist={"phrasesignored": ["the"]})
    )
    upstream.fail("esearch", ignore)
    assert warned(scan(), "pubmed", "ignored", "the")


def test_search_widened_to_the_whole_window_is_not_taken_for_hits(scan, upstream):
    upstream.add(Invented("pubmed"))
    widened = {"querytranslation": "2026/06/01:2026/06/01[Date - Create]"}
    upstream.fail("esearch", edit_json(lambda reply: reply["esearchresult"].update(widened)))
    response = scan()
    assert response["records"] == []
    assert warned(response, "pubmed", "every term")


def test_identifies_itself_and_leaves_a_blank_key_out(scan, upstream, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", " ")
    monkeypatch.setenv("LITCOACH_CONTACT_EMAIL", "lab@example.org")
    scan()
    [call] = upstream.calls_to("pubmed")
    assert call.params["tool"] == "litcoach"
    assert call.params["email"] == "lab@example.org"
    assert "api_key" not in call.params


def test_rejected_key_is_named_but_not_shown_or_retried(scan, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "wrong")
    response = scan()
    assert warned(response, "rejected NCBI_API_KEY")
    assert response["sources"]["pubmed"]["requests"] == 1
    assert "wrong" not in json.dumps(response)


def test_repeated_scan_fetches_only_the_batches_that_were_lost(scan, upstream):
    upstream.add(*(papers := many("pubmed", 450)))
    upstream.fail("efetch", 503, when=lambda call: papers[0].key in call.params["id"])
    assert len(scan()["records"]) == 300
    upstream.reset()
    assert ids(scan()) == ids_of(papers)
    assert len(upstream.calls_to("pubmed")) == 1


def test_long_run_of_records_without_abstracts_is_not_doubted(scan, upstream):
    upstream.add(*many("pubmed", 300, abstract=""), *(papers := many("pubmed", 150)))
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


def test_short_deadline_asks_for_batches_that_can_come_in_time(scan, upstream, clock):
    clock.run_at(1)
    upstream.add(*many("pubmed", 120))
    scan(sources=["pubmed"], deadline_seconds=5)
    assert {call.params["id"].count(",") + 1 for call in upstream.calls_to("efetch")} == {40}


def test_efetch_that_always_fails_is_soon_given_up(scan, upstream):
    upstream.add(*many("pubmed", 2400))
    upstream.fail("efetch", 500)
    assert scan()["sources"]["pubmed"]["status"] == "failed"
    assert len(upstream.calls_to("efetch")) < 100


@pytest.mark.parametrize(
    ("types", "source", "published_as"),
    [(PREPRINT_TYPE, "J Invent. 2026", "PMID:7"), (PREPRINT_TYPE, "J Invent. doi: 10.5555/a.", "10.5555/a"),
     (PREPRINT_TYPE, "medRxiv. 2026 Jun 1", None), ("", "J Invent. 2026", None)],
)  # fmt: skip
def test_only_a_preprint_is_published_as_its_update(scan, upstream, types, source, published_as):
    upstream.add(
        Invented("pubmed", wire={"article": types, "citation": related("UpdateIn", 7, source)})
    )
    [record] = scan(sources=["pubmed"], details=True)["records"]
    assert record["details"]["published_as"] == published_as


def test_expression_of_concern_is_warned_of_and_listed_among_the_changes(scan, cli, upstream):
    doubted = upstream.add(
        Invented("pubmed", wire={"citation": related("ExpressionOfConcernIn", 7)})
    )
    notice = upstream.add(
        Invented("pubmed", abstract="", wire={"citation": related("ExpressionOfConcernFor", 8)})
    )
    assert warned(scan(sources=["pubmed"]), doubted.id, "has an expression of concern")
    _, page, _ = cli("scan", "organoid", *DAY_FLAGS, "--sources", "pubmed", "--format", "markdown")
    changes = page.partition("**Changes**")[2].partition("| Topic")[0]
    for paper in (doubted, notice):
        assert f"EXPRESSION OF CONCERN: [{paper.title}]" in changes
