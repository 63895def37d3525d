"""The watch over many weeks: edits, odd dates, late papers, and gaps that never fill."""

import random
from collections import Counter
from functools import partial

import pytest

from tests.e2e.watching import changes, day
from tests.fake import Invented
from tests.fake.faults import edit_json
from tests.fake.papers import Author
from tests.support import SOURCES, ids_of, warned

BIORXIV = ("--sources", "biorxiv")
PUBMED = ("--sources", "pubmed")


def daily(upstream, source, last):
    papers = [Invented(source, day=day(number)) for number in range(1, last + 1)]
    upstream.add(*papers)
    return papers


def listed(*reports):
    return Counter(paper["id"] for report in reports for paper in report["papers"])


def each_once(papers):
    return Counter(ids_of(papers))


def first_day_read(report):
    return report["queries"][0]["window_from"]


@pytest.mark.parametrize(
    ("text", "flags"), [("organoid OR newt", ()), ("organoid", ("--categories", "q-bio"))]
)
def test_edit_after_three_weeks_away_skips_no_day(watch, upstream, queries, text, flags):
    papers = daily(upstream, "biorxiv", 28)
    first = watch(8, *BIORXIV)
    queries.write_text(text)
    assert listed(first, watch(29, *BIORXIV, *flags)) == each_once(papers)


def test_edit_takes_over_an_outage_but_not_a_removed_querys_days(watch, upstream, queries):
    watch(8, *PUBMED)
    queries.write_text("gut")
    watch(40, *PUBMED)  # "organoid" stays where it was
    upstream.fail("pubmed", 403)
    watch(70, *PUBMED, status=1)
    upstream.reset()
    queries.write_text("gut OR newt")
    assert first_day_read(watch(77, *PUBMED)) == str(day(30))


def test_edit_skips_no_day_of_a_source_that_the_last_run_left_out(watch, upstream, queries):
    papers = daily(upstream, "pubmed", 28)
    first = watch(8, "--sources", "biorxiv,pubmed")
    queries.write_text("organoid OR newt")
    watch(29, *BIORXIV)
    assert listed(first, watch(29, "--sources", "biorxiv,pubmed")) == each_once(papers)


def test_future_last_day_gives_a_normal_start(watch, upstream):
    papers = daily(upstream, "biorxiv", 8)
    assert listed(watch(8, *BIORXIV, "--to", "2026-12-31")) == each_once(papers[1:])


def test_fixed_first_day_works_for_years_and_earns_no_warning(watch):
    fixed = (*PUBMED, "--from", "2025-06-20")
    assert first_day_read(watch(8, *fixed)) == "2025-06-20"
    assert watch(38, *fixed)["warnings"] == [
        "provisional: papers are still arriving in pubmed; the next run reads those days again"
    ]


def test_earlier_first_day_is_told_of_reread_which_lists_only_the_unreported(watch, upstream):
    papers = daily(upstream, "biorxiv", 28)
    first = watch(29, *BIORXIV)
    assert warned(watch(29, *BIORXIV, "--from", day(1)), "--from", f"--reread {day(1)}")
    assert listed(first, watch(29, *BIORXIV, "--reread", day(1))) == each_once(papers)


def test_reread_outlasts_a_run_that_fails(watch, upstream):
    paper = upstream.add(Invented("pubmed"))
    watch(29, *PUBMED)
    upstream.fail("pubmed", 403)
    watch(29, *PUBMED, "--reread", day(1), status=1)
    upstream.reset()
    assert changes(watch(30, *PUBMED)) == {paper.id: "new"}


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (("--reread", "June"), "reread: must be"),
        (("--reread", "2026-07-01"), "is before reread"),
        (("--to", "0026-06-07"), "over 50 years back"),
        (("--from", "1026-06-01"), "over 50 years back"),
        (("--from", "2026-06-05", "--to", "2026-06-01"), "is before window_from"),
    ],
)
def test_bad_dates_are_refused_before_the_state_is_made(watch, state, flags, told):
    assert told in watch(8, *flags, status=2)["error"]["message"]
    assert not state.exists()


@pytest.mark.parametrize("has_run_before", [True, False])
def test_days_that_a_wrong_clock_closed_are_read_again(watch, upstream, has_run_before):
    if has_run_before:
        watch(8, *PUBMED)
    watch(400, *PUBMED)
    paper = upstream.add(Invented("pubmed", day=day(9 if has_run_before else 24)))
    report = watch(29, *PUBMED)
    assert changes(report) == {paper.id: "new"}
    assert warned(report, "past today")


def test_clock_that_has_been_reset_stops_the_run_and_rewinds_nothing(watch, state):
    watch(8, *PUBMED)
    before = state.read_bytes()
    assert "the clock says" in watch(-2000, *PUBMED, status=2)["error"]["message"]
    assert state.read_bytes() == before


def test_new_state_is_told_of_in_the_first_report_that_gets_through(watch, tmp_path):
    watch(8, *PUBMED, "--output", tmp_path / "absent/page", status=1)
    assert warned(watch(8, *PUBMED), "new state")
    assert not warned(watch(9, *PUBMED), "new state")


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_state_behind_a_link_that_leads_nowhere_stops_the_run(watch, state, tmp_path, flags):
    (tmp_path / "disk").mkdir()
    state.symlink_to(tmp_path / "disk/state")
    error = watch(8, *flags, status=1)["error"]
    assert error["code"] == "state_unusable"
    assert "is a link" in error["message"]
    assert state.is_symlink()
    assert not state.exists()


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("runs", [(8, 14), (8, 11, 13, 14)])
def test_paper_that_comes_ten_days_late_is_reported_despite_the_cache(
    watch, upstream, source, runs
):
    *early, last = runs
    for today in early:
        watch(today, "--sources", source)
    paper = upstream.add(Invented(source, day=day(2 if source == "arxiv" else 3)))  # both on 3 June
    assert changes(watch(last, "--sources", source)) == {paper.id: "new"}
    assert first_day_read(watch(last + 1, "--sources", source)) == str(day(4))


@pytest.mark.parametrize(
    "query", ["organoid AND randomized controlled trial[pt]", "newts[mh] OR quillwort"]
)
def test_record_that_is_indexed_weeks_later_is_reported(watch, upstream, queries, query):
    queries.write_text(query)
    trial = upstream.add(Invented("pubmed", day=day(2)))
    for today in (8, 15, 22):
        assert changes(watch(today, *PUBMED)) == {}
    upstream.papers.remove(trial)
    judged = ("randomized controlled trial[pt]", "newts[mh]")
    upstream.add(Invented("pubmed", day=day(2), key=trial.key, indexed=day(27), judged=judged))
    assert changes(watch(29, *PUBMED)) == {trial.id: "new"}


def test_query_of_words_is_not_searched_by_the_day_of_indexing(watch, upstream, queries):
    queries.write_text("organoid\ngut AND review[pt]")
    upstream.add(Invented("pubmed", day=day(-50), indexed=day(3)))
    assert changes(watch(8, *PUBMED)) == {}


def test_advice_is_given_once_though_its_count_changes(watch, upstream, queries):
    queries.write_text("organoid or newt")
    daily(upstream, "biorxiv", 14)
    first, second = watch(8, *BIORXIV), watch(15, *BIORXIV)
    assert warned(first, "organoid OR newt")
    assert first["queries"][0]["suggestions"]
    assert not warned(second, "organoid OR newt")
    assert "suggestions" not in second["queries"][0]


def leave_out_a_record(upstream):
    papers = daily(upstream, "pubmed", 56)
    missing = papers.pop(1)
    upstream.fail("efetch", lambda body: body.replace(f">{missing.key}<", ">1<"))
    return "pubmed", papers, missing.id


def inflate_a_total(upstream):
    papers = daily(upstream, "biorxiv", 56)
    inflate = edit_json(lambda page: page["messages"][0].update(total="2"))
    upstream.fail("biorxiv", inflate, when=lambda call: "06-02" in call.target)
    return "biorxiv", papers, "2026-06-02 1 of 2 rows read"


def lose_three_days(upstream):
    for paper in upstream.papers:
        paper.is_lost = day(2) <= paper.announced <= day(4)
    return "arxiv", [], "few papers or none for 2026-06-02/2026-06-04"


@pytest.mark.parametrize("fault", [leave_out_a_record, inflate_a_total, lose_three_days])
def test_day_that_stays_short_is_given_up_after_three_runs_and_thirty_days(watch, upstream, fault):
    source, papers, missing = fault(upstream)
    reports = [watch(today, "--sources", source) for today in (8, 15, 22, 37, 38, 57)]
    assert [warned(report, "gave up", missing) for report in reports] == [0, 0, 0, 0, 1, 0]
    assert [report["status"] for report in reports] == ["partial"] * 5 + ["ok"]
    assert first_day_read(reports[-1]) == str(day(28))
    assert listed(*reports) == each_once(papers)


@pytest.mark.parametrize(
    ("source", "target", "fault"),
    [("pubmed", "pubmed", 403), ("pubmed", "efetch", 403), ("biorxiv", "biorxiv", 404),
     ("arxiv", "datacite", "none")],
)  # fmt: skip
def test_outage_never_closes_a_day(watch, upstream, source, target, fault):
    papers = daily(upstream, source, 40)
    sources = ("--sources", f"{source},medrxiv")
    for failing in (target, "europepmc", "arxiv"):
        upstream.fail(failing, fault if failing == target else 403)
    reports = [watch(today, *sources) for today in (8, 15, 22, 43, 50)]
    upstream.reset()
    assert listed(*reports, watch(57, *sources)) == each_once(papers)


def asks_for_any(pmids, call):
    return not pmids.isdisjoint(call.params["id"].split(","))


def test_every_run_shortens_a_backlog_from_its_oldest_day(watch, upstream, monkeypatch):
    papers = daily(upstream, "pubmed", 60)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "50")
    reports = []
    for last_served in (4, 20, 60):
        upstream.reset()
        # PubMed sends the records of only so many days before the time runs out.
        unserved = {paper.key for paper in papers[last_served:]}
        upstream.fail("efetch", "hang", when=partial(asks_for_any, unserved))
        reports.append(watch(70, *PUBMED, "--from", day(1)))
    assert warned(reports[0], "not read (the deadline was reached)")
    assert [report["status"] for report in reports] == ["partial", "partial", "ok"]
    assert [first_day_read(report) for report in reports] == [str(day(n)) for n in (1, 5, 21)]
    assert listed(*reports) == each_once(papers)


@pytest.mark.parametrize("seed", range(6))
def test_any_schedule_reports_what_one_long_scan_does_each_once(
    watch, batch, upstream, queries, seed
):
    """Runs, edits, outages and late arrivals are all at random. No edit changes what matches."""
    chance, author = random.Random(seed), Author(seed)
    papers = []
    arrives = {}
    for _ in range(60):
        topic = chance.choice(("gut", "organoid", ""))
        paper = author.paper(chance.choice(SOURCES), day(chance.randint(1, 25)), topic)
        visible = paper.announced if paper.source == "arxiv" else paper.day
        arrives[paper.key] = (visible - day(0)).days + chance.choice((0, 1, 5, 9, 10, 11))
        papers.append(paper)

    filler = list(upstream.papers)
    reports = [watch(1, "--from", day(1), "--to", day(1))]
    today = 1
    while today < 45:
        today += chance.choice((0, 1, 3, 7, 7, 16))
        upstream.reset()
        upstream.papers[:] = filler + [paper for paper in papers if arrives[paper.key] <= today]
        if chance.random() < 0.4:
            queries.write_text(f"organoid OR nothing{today}\ngut OR nought{today}")
        failing = chance.sample(("biorxiv", "esearch", "efetch", "datacite", "europepmc"), 2)
        for target in failing if today < 45 else ():
            fault = chance.choice((403, "short", "empty"))
            upstream.fail(target, fault, times=chance.choice((1, None)))
        reports.append(
            watch(today, "--to", day(today) if chance.random() < 0.3 else day(today - 1))
        )

    long_scan = batch("gut", "organoid", window_to=str(day(30)), arxiv_date="announced")
    expected = {record["id"] for response in long_scan for record in response["records"]}
    assert listed(*reports) == Counter(expected)
    assert len(expected) > 20
