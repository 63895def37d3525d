"""The other preprint servers, by way of Europe PMC."""

import json
from datetime import timedelta

import pytest

import litcoach
from tests.e2e.watching import changes, day
from tests.entry_points import ENTRY_POINTS
from tests.fake import Invented, wire
from tests.fake.faults import edit_json
from tests.fake.papers import many
from tests.handlers import Context, handler
from tests.support import DAY_FLAGS, WEEK, ids, ids_of, warned

ONLY = {"sources": ["europepmc"]}
ONLY_FLAGS = ("--sources", "europepmc")


def preprint(*text, **more):
    return Invented("europepmc", *text, **more)


def busy_days(*numbers):
    return [p for n in numbers for p in many("europepmc", 60, title="Ferns", day=day(n))]


@pytest.mark.parametrize("entry_point", ENTRY_POINTS, ids=lambda call: call.__name__)
def test_only_those_who_ask_search_it(request, upstream, entry_point):
    upstream.add(usual := Invented("biorxiv"), other := preprint())
    assert ids(entry_point(request.getfixturevalue, "organoid", {})) == {usual.id}
    assert upstream.calls_to("europepmc") == []
    found = entry_point(request.getfixturevalue, "organoid", {"sources": ["all"]})
    assert ids(found) == {usual.id, other.id}


def test_record(scan, upstream):
    links = [
        {"availabilityCode": "S", "documentStyle": "pdf", "url": "https://pond.example/paid.pdf"},
        {"availabilityCode": "F", "documentStyle": "doi", "url": "https://doi.org/x"},
        {"availabilityCode": "OA", "documentStyle": "pdf", "url": "https://pond.example/free.pdf"},
    ]
    abstract = "<h4>Aim: </h4> <italic>Gut</italic>  at 10<sup>3</sup>, p < 0.05 &amp; <xref rid='a'>more</xref>"
    sent = {"fullTextUrlList": {"fullTextUrl": links}, "authorList": None}
    sent["authorString"] = "Heron AB, de la Grebe C."
    paper = upstream.add(
        preprint("An <i>organoid</i>", abstract, key="10.5555/Pond.1/v2", wire=sent)
    )
    upstream.add(Invented("biorxiv"))

    [record] = scan(**ONLY, details=True)["records"]
    details = record.pop("details")
    assert record == {
        "id": paper.key,
        "title": "An organoid",
        "authors": ["Heron AB", "de la Grebe C"],
        "abstract": "Aim: Gut at 10³, p < 0.05 & more",
        "date": "2026-06-01",
        "source": "europepmc",
        "url": f"https://doi.org/{paper.key}",
        "doi": paper.key,
        "pdf_url": "https://pond.example/free.pdf",
        "matched_keywords": ["organoid"],
        "also_versions": [],
    }
    facts = [details[key] for key in ("kind", "journal", "version", "publication_date")]
    assert facts == ["preprint", "Pond Square", 2, "2026-05-30"]


@pytest.mark.parametrize("format", ["html", "markdown", "atom", "ris", "bibtex"])
def test_pages_and_citations_name_its_server(cli, upstream, format):
    upstream.add(preprint())
    text = cli("scan", "organoid", *DAY_FLAGS, *ONLY_FLAGS, "--format", format)[1]
    assert "Pond Square" in text
    assert "Europe PMC" not in text


@pytest.mark.parametrize(
    "sent", [{"doi": None, "id": "PPR7"}, {"abstractText": None}, {"title": ["no string"]}]
)
def test_odd_record_is_warned_of_and_costs_no_other(scan, upstream, sent):
    upstream.add(sound := preprint(), preprint(wire=sent))
    response = scan(**ONLY)
    assert (response["status"], ids(response)) == ("ok", {sound.id})
    assert warned(response, "dropped record")
    assert "https://" in response["warnings"][0]


VERSIONS = [
    ("10.5555/rs.3.rs-1/v1", "10.5555/rs.3.rs-1/v2"),
    ("10.5555/preprints202606.0001.v2", "10.5555/preprints202606.0001.v3"),
    ("10.5555/osf.io/abcde", "10.5555/osf.io/abcde_v2"),
    ("10.5555/osf.io/abcde_v1", "10.5555/osf.io/abcde_v2"),
    ("10.5555/pond-2026-abc", "10.5555/pond-2026-abc-v3"),
    ("10.3310/nihropenres.123.1", "10.3310/nihropenres.123.2"),
    ("10.12688/pondresearch.123.1", "10.12688/pondresearch.123.2"),
]


@pytest.mark.parametrize(("first", "second"), VERSIONS)
def test_paper_comes_once_though_each_version_has_a_doi(scan, watch, upstream, first, second):
    upstream.add(preprint("Gut organoids", "On newts.", key=first))
    assert changes(watch(8, *ONLY_FLAGS)) == {first: "new"}
    renamed = [("Di", "Kestrel")]
    upstream.add(preprint("An organoid atlas", "On frogs.", day(8), renamed, key=second))
    assert watch(15, *ONLY_FLAGS)["papers"] == []
    assert ids(scan(**ONLY, window_to=str(day(8)))) == {second}


def test_dois_that_only_look_alike_stay_apart(scan, upstream):
    keys = ["10.5555/rs.3.rs-1/v1", "10.5555/rs.3.rs-11/v1", "10.5555/au.1.2", "10.5555/au.1.3"]
    upstream.add(*(preprint(key=key) for key in keys))
    assert ids(scan(**ONLY)) == set(keys)


def test_watch_tells_of_a_withdrawal_that_no_query_matches(watch, upstream):
    upstream.add(preprint(key="10.5555/a/v2"))
    watch(8, *ONLY_FLAGS)
    upstream.add(preprint("WITHDRAWN: Untitled", "Gone.", day(9), key="10.5555/a/v3"))
    assert changes(watch(15, *ONLY_FLAGS)) == {"10.5555/a/v3": "withdrawn"}


def test_watch_tells_of_its_journal_version(watch, upstream):
    upstream.add(preprint(doi="10.5555/journal"))
    watch(8, *ONLY_FLAGS)
    article = upstream.add(Invented("pubmed", "Newts", "Frogs.", day(30), doi="10.5555/journal"))
    assert changes(watch(40, *ONLY_FLAGS)) == {article.id: "published"}


@pytest.mark.parametrize("tie", ["link", "same DOI", "DOI of its first version", "title"])
def test_it_merges_into_pubmeds_record(scan, upstream, tie):
    own = upstream.add(preprint("Gut organoids", key="10.5555/a/v2", doi="10.5555/journal"))
    doi = {"link": own.doi, "same DOI": own.key, "DOI of its first version": "10.5555/a/v1"}
    title = own.title if tie == "title" else "An organoid of another name"
    kind = {"article": wire.PREPRINT_TYPE} if "DOI" in tie else {}
    upstream.add(Invented("pubmed", title, doi=doi.get(tie, ""), wire=kind))
    [record] = scan(sources=["pubmed", "europepmc"])["records"]
    assert record["also_versions"] == [{"server": "europepmc", "url": f"https://doi.org/{own.key}"}]
    [alone] = scan(**ONLY)["records"]
    assert len(litcoach.dedupe([record, alone])) == 1


def test_day_of_several_pages_is_read_once_for_all_queries(scan, upstream, clock):
    clock.run_at(5)
    upstream.add(*(papers := many("europepmc", 1100)))
    assert ids(scan(**ONLY)) == ids_of(papers)
    assert scan("newt", **ONLY)["records"] == []
    assert len(upstream.calls) == 2


@pytest.mark.parametrize(
    "fault",
    [
        "error",
        "html",
        503,
        edit_json(lambda reply: reply.update(hitCount=0, resultList={"result": []})),
        edit_json(lambda reply: reply["resultList"]["result"].clear()),
        lambda body: body.replace("2026-06-01", "2025-01-01"),
        lambda body: body.replace("Pond Square", "bioRxiv"),
    ],
)
def test_bad_reply_is_never_a_quiet_day_nor_cached(scan, upstream, fault):
    paper = upstream.add(preprint())
    upstream.fail("europepmc", fault)
    response = scan(sources=["pubmed", "europepmc"])
    assert (response["status"], response["next_window_from"]) == ("partial", "2026-06-01")
    upstream.reset()
    assert ids(scan(**ONLY)) == {paper.id}


def test_replies_without_results_now_and_then_cost_nothing(scan, upstream):
    paper = upstream.add(preprint())
    upstream.fail("europepmc", "error", times=5)
    assert ids(scan(**ONLY)) == {paper.id}


def test_empty_weekday_is_doubted_and_an_empty_weekend_is_not(scan, upstream, clock):
    upstream.add(*busy_days(1, 2, 4, 5))
    response = scan(**WEEK, **ONLY)
    assert response["status"] == "partial"
    assert warned(response, "2026-06-03 not read (it lists no papers for a weekday)")
    clock.set(f"{day(4)}T12:00")
    response = scan(window_to=str(day(3)), **ONLY)
    assert response["status"] == "ok"
    assert warned(response, "provisional")


def test_watch_gives_an_empty_weekday_up_in_the_end(watch, upstream):
    upstream.add(*busy_days(*(n for n in range(1, 50) if n != 3 and day(n).weekday() < 5)))
    runs = [watch(today, *ONLY_FLAGS) for today in (8, 22, 43, 50)]
    assert [run["status"] for run in runs] == ["partial", "partial", "partial", "ok"]
    assert warned(runs[2], "gave up on 2026-06-03")


def test_get_and_why(cli, upstream):
    paper = upstream.add(preprint(key="10.5555/Pond.1/v1"))
    response = json.loads(cli("get", f"https://doi.org/{paper.key}", "10.5555/none")[1])
    assert (ids(response), response["unknown"]) == ({paper.id}, ["10.5555/none"])

    def reasons(*flags):
        verdict = json.loads(cli("why", paper.key, "organoid", *flags)[1])
        return {reason["code"]: reason["text"] for reason in verdict["reasons"]}

    assert reasons(*DAY_FLAGS, "--sources", "all") == {}
    late = reasons("--from", day(2), "--to", day(3))
    assert "europepmc" in late["source_not_searched"]
    assert "indexed on 2026-06-01" in late["outside_window"]


def test_warmer_keeps_it_cached(scan, runtime, upstream, clock):
    clock.set(f"{day(1) + timedelta(5)}T12:00")
    paper = upstream.add(preprint())
    handler("warm")({}, Context(3000), runtime)
    upstream.reset()
    assert ids(scan(**ONLY)) == {paper.id}
    assert upstream.calls == []


def test_doctor_proves_its_search_and_only_warns_of_it(cli, upstream, clock):
    clock.set(f"{day(8)}T12:00")
    clock.run_at(5)
    upstream.add(preprint(), preprint(day=day(5)))

    def verdicts():
        lines = cli("doctor", "--deep")[1].splitlines()
        return [line.split()[0] for line in lines if "europepmc, feed" in line]

    assert verdicts() == ["ok", "ok", "ok"]
    upstream.fail("europepmc", "none", when=lambda call: "FIRST_IDATE" in call.target)
    assert verdicts() == ["warn", "warn", "skip"]


@pytest.mark.parametrize("stem", ["10.5555/pond.preprints.123v", "10.5555/pond.123."])
def test_stated_version_ties_dois_of_any_shape(scan, upstream, stem):
    upstream.add(*(preprint(key=f"{stem}{n}", wire={"versionNumber": n}) for n in (1, 2)))
    assert ids(scan(**ONLY)) == {f"{stem}2"}


@pytest.mark.parametrize("sent", [None, "2026-05-31"])
def test_record_is_of_the_day_that_it_was_listed_for(scan, upstream, sent):
    upstream.add(preprint(), preprint(), preprint(wire={"firstIndexDate": sent}))
    assert [record["date"] for record in scan(**ONLY)["records"]] == ["2026-06-01"] * 3


def test_earlier_versions_link_to_the_journal_counts(scan, upstream):
    upstream.add(preprint(key="10.5555/a/v1", doi="10.5555/journal"), preprint(key="10.5555/a/v2"))
    article = upstream.add(Invented("pubmed", "Organoids anew", doi="10.5555/journal"))
    assert ids(scan(sources=["pubmed", "europepmc"])) == {article.id}


def test_withdrawal_without_an_abstract_is_listed(watch, upstream):
    upstream.add(preprint(key="10.5555/a/v1"))
    watch(8, *ONLY_FLAGS)
    upstream.add(preprint("WITHDRAWN: Organoids", "", day(9), key="10.5555/a/v2"))
    assert changes(watch(15, *ONLY_FLAGS)) == {"10.5555/a/v2": "withdrawn"}


def test_page_of_a_bulk_load_without_abstracts_hides_no_later_one(scan, upstream, clock):
    clock.run_at(5)
    upstream.add(*many("europepmc", 1000, title="Ferns", abstract=""), last := preprint())
    response = scan(**ONLY)
    assert (response["status"], ids(response)) == ("ok", {last.id})


def test_why_judges_the_newest_version_in_the_window(cli, upstream):
    upstream.add(preprint(key="10.5555/a/v1"), preprint("Newts", "Frogs.", key="10.5555/a/v3"))
    verdict = json.loads(cli("why", "10.5555/a/v1", "organoid", *DAY_FLAGS, *ONLY_FLAGS)[1])
    assert [reason["code"] for reason in verdict["reasons"]] == ["term_missing"]


def test_publishers_markup_is_taken_out(scan, upstream):
    abstract = (
        "<ns3:p>&lt;i&gt;E. coli&lt;/i&gt; at 10<jats:sup>3</jats:sup> in CO<jats:sub>2</jats:sub>"
        "<disp-formula><graphic href='a'/></disp-formula></ns3:p>"
    )
    upstream.add(preprint("Organoids", abstract))
    assert scan(**ONLY)["records"][0]["abstract"] == "E. coli at 10³ in CO2"
