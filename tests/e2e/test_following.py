"""What becomes of a reported paper is told once, whether or not its later record matches."""

from dataclasses import replace

import pytest

from litcoach._watch import following
from tests.e2e.watching import changes, day
from tests.fake import Invented
from tests.fake.papers import many
from tests.fake.wire import PREPRINT_TYPE, related
from tests.support import warned

OTHERS = [("Di", "Avocet")]
JOURNAL_DOI = "10.5555/lake.1"


def retract(paper):
    paper.wire = {"citation": related("RetractionIn", 7)}


def retitled_article(**fields):
    return Invented("pubmed", "Newts below ground", "On sediment.", day(35), OTHERS, **fields)


@pytest.fixture
def reported(watch, upstream):
    """Reports some papers, and runs on until their days are closed."""

    def report(*papers):
        upstream.add(*papers)
        assert len(watch(8)["papers"]) == len(papers)
        watch(22)
        return papers[0]

    return report


@pytest.mark.parametrize("source", ["biorxiv", "medrxiv", "arxiv", "pubmed"])
def test_publication_under_another_title(watch, upstream, reported, source):
    preprint = reported(
        Invented(source, wire={"article": PREPRINT_TYPE} if source == "pubmed" else {})
    )
    article = upstream.add(retitled_article(doi=JOURNAL_DOI))
    if source == "pubmed":
        preprint.wire["citation"] = related("UpdateIn", article.key)
    else:
        preprint.doi = JOURNAL_DOI
    [paper] = watch(36)["papers"]
    assert (paper["id"], paper["change"], paper["queries"]) == (
        article.id,
        "published",
        ["organoid"],
    )
    assert preprint.key in paper["also_versions"][0]["url"]
    assert changes(watch(43)) == {}


def test_journal_that_no_source_has_is_told_once_by_the_preprint(watch, upstream, reported):
    eprint = reported(Invented("arxiv"), Invented("arxiv", doi="10.5555/known-at-once"))
    eprint.doi = JOURNAL_DOI
    [paper] = watch(36)["papers"]
    assert (paper["id"], paper["change"], paper["doi"]) == (eprint.id, "published", JOURNAL_DOI)
    assert changes(watch(43)) == {}
    upstream.add(retitled_article(doi=JOURNAL_DOI))
    assert changes(watch(50)) == {}


def test_article_that_matches_is_listed_though_its_publication_was_told(watch, upstream, reported):
    reported(Invented("arxiv")).doi = JOURNAL_DOI
    watch(36)
    article = upstream.add(Invented("pubmed", day=day(40), doi=JOURNAL_DOI))
    assert [changes(watch(today)) for today in (43, 50)] == [{article.id: "published"}, {}]


def test_update_of_a_review_is_no_publication(watch, upstream, reported):
    review = reported(Invented("pubmed"))
    review.wire = {"citation": related("UpdateIn", upstream.add(retitled_article()).key)}
    assert changes(watch(36)) == {}


def test_retraction_and_withdrawals_that_match_nothing(watch, upstream, reported):
    article, eprint, preprint = papers = [
        Invented(source, authors=[("A", source)]) for source in ("pubmed", "arxiv", "biorxiv")
    ]
    reported(*papers)
    retract(article)
    eprint.abstract = "This paper has been withdrawn by the authors."
    upstream.add(replace(preprint, title="WITHDRAWN: Newts", abstract="", version=2, day=day(30)))
    upstream.add(Invented("biorxiv", "WITHDRAWN: Never reported", day=day(30)))
    assert changes(watch(36)) == {paper.id: "withdrawn" for paper in papers}
    assert changes(watch(43)) == {}


def test_withdrawal_late_in_a_backlog_is_not_lost(watch, upstream):
    preprint = upstream.add(Invented("biorxiv"))
    upstream.add(replace(preprint, title="WITHDRAWN: Newts", version=2, day=day(20)))
    report = watch(50, "--from", day(1), "--sources", "biorxiv", "--details")
    assert [paper["details"]["withdrawn"] for paper in report["papers"]] == [True]


def test_concern_is_on_the_page_once_and_a_warning_in_json(watch, reported):
    article = reported(Invented("pubmed"))
    article.wire = {"citation": related("ExpressionOfConcernIn", 7)}
    report = watch(36)
    assert report["papers"] == []
    assert warned(report, article.id, "expression of concern")
    page = watch(36, "--format", "markdown", command="report")
    assert f"**Changes**\n\n- EXPRESSION OF CONCERN: [{article.title}]" in page
    assert not warned(watch(43), article.id)


def test_change_is_shown_though_its_query_has_left(watch, reported, queries):
    article = reported(Invented("pubmed"))
    queries.write_text("gut")
    retract(article)
    assert [paper["queries"] for paper in watch(36)["papers"]] == [[]]
    assert "## From earlier queries" in watch(36, "--format", "markdown", command="report")


@pytest.mark.parametrize(
    ("target", "fault"), [("europepmc", 503), ("europepmc", "hang"), ("efetch", 403)]
)
def test_failed_lookup_costs_no_paper_and_is_made_up_for(watch, upstream, reported, target, fault):
    preprint = reported(Invented("biorxiv"))
    preprint.doi = JOURNAL_DOI
    article = upstream.add(retitled_article(doi=JOURNAL_DOI))
    new = upstream.add(Invented("medrxiv", day=day(30)))
    upstream.fail(target, fault)
    report = watch(36)
    assert (report["status"], changes(report)) == ("ok", {new.id: "new"})
    assert warned(report, "could not be checked")
    upstream.reset()
    assert changes(watch(43)) == {article.id: "published"}


def test_papers_take_turns_and_an_outage_holds_up_no_other_source(
    watch, upstream, reported, monkeypatch
):
    articles = many("pubmed", 30)
    reported(*articles, *many("biorxiv", 30))
    monkeypatch.setattr(following, "PAPERS_A_RUN", 20)
    for article in articles:
        retract(article)
    upstream.fail("europepmc", 403)
    runs = [changes(watch(today)) for today in (36, 37, 38)]
    assert [len(run) for run in runs] == [10, 10, 10]
    assert set().union(*runs) == {article.id for article in articles}


def test_service_that_knows_no_paper_has_not_checked_them(watch, upstream, reported):
    reported(*many("pubmed", 20))
    upstream.fail("efetch", "none")
    assert warned(watch(36), "20 earlier papers could not be checked")


def test_lookups_take_no_turn_from_the_new_papers(watch, upstream):
    upstream.add(old := Invented("pubmed"))
    watch(20, "--sources", "pubmed", "--from", day(1))
    upstream.add(new := Invented("pubmed", day=day(45)))
    upstream.reset()
    watch(50, "--sources", "pubmed")
    *reading, last = upstream.calls
    assert last.params["id"] == old.key
    assert new.key in [call.params.get("id") for call in reading]
