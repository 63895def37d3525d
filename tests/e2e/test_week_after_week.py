"""A caller that sends four fields every week, and keeps only `next_window_from`, loses no paper."""

import json
from collections import Counter
from datetime import date, timedelta

import pytest

from litcoach._api.answers import answer
from litcoach._sources import shared_search
from tests import entry_points
from tests.fake import Invented
from tests.fake.papers import arxiv_filler, many
from tests.support import DATE_FLAGS, DAY, ids, ids_of, warned


def june(day):
    return date(2026, 5, 31) + timedelta(day)


@pytest.fixture
def four_fields(runtime, clock):
    """Scans from a day until yesterday, on a day of June, with no option but those given."""

    def scan(first, today, **more):
        clock.set(f"{june(today)}T10:00")
        window = {"window_from": str(first), "window_to": str(june(today - 1))}
        return answer({"query": "organoid", "arxiv_categories": None} | window | more, runtime)[1]

    return scan


def test_weeks_in_a_row_return_every_arxiv_paper_once(four_fields, upstream):
    papers = [Invented("arxiv", day=june(n - 7), held=9 * (n % 5 == 0)) for n in range(28)]
    returned = Counter()
    for monday in (8, 15, 22):
        upstream.papers = [p for p in (*papers, *arxiv_filler()) if p.announced <= june(monday)]
        returned.update(ids(four_fields(june(monday - 7), monday)))
    wanted = [paper for paper in papers if june(1) <= paper.announced <= june(21)]
    assert returned == Counter(ids_of(wanted))


@pytest.mark.parametrize("entry_point", entry_points.ENTRY_POINTS, ids=lambda call: call.__name__)
def test_every_entry_point_dates_by_announcement_and_says_where_to_go_on(
    request, upstream, monkeypatch, entry_point
):
    monkeypatch.delitem(DAY, "arxiv_date")
    monkeypatch.setattr(entry_points, "DAY_FLAGS", DATE_FLAGS)
    announced = upstream.add(
        Invented("arxiv", day=june(-2)), Invented("arxiv", day=june(1)), *arxiv_filler()
    )
    response = entry_point(request.getfixturevalue, "organoid", {"sources": ["arxiv"]})
    assert ids(response) == {announced.id}
    assert response["next_window_from"] == "2026-06-02"


@pytest.mark.parametrize(
    ("failing", "fault"),
    [(["pubmed"], 403), (["efetch"], 503), (["biorxiv", "europepmc"], 404), (["datacite"], 503),
     (["pubmed", "biorxiv", "medrxiv", "europepmc"], 403)],
    ids=str,
)  # fmt: skip
def test_next_window_makes_up_for_an_outage_and_for_late_papers(
    four_fields, upstream, failing, fault
):
    late = Invented("biorxiv", day=june(7))
    papers = [Invented(source, day=june(9)) for source in ("pubmed", "biorxiv")]
    papers.append(Invented("arxiv", day=june(-10), held=20))
    upstream.add(*papers, *arxiv_filler())
    start = june(1)
    returned = set()
    for monday in (8, 15, 22):
        upstream.reset()
        for target in failing if monday == 15 else ():
            upstream.fail(target, fault)
        response = four_fields(start, monday)
        returned |= {record["id"] for record in response.get("records", [])}
        start = response["next_window_from"]
        if monday == 8:
            upstream.add(late)
    assert returned == ids_of([late, *papers])
    assert start == "2026-06-20"


def test_next_window_starts_at_the_first_day_that_was_lost(four_fields, upstream):
    upstream.fail("biorxiv", 503, when=lambda call: "06-04" in call.target)
    response = four_fields(june(1), 30, sources=["biorxiv"], window_to="2026-06-07")
    assert response["next_window_from"] == "2026-06-04"


@pytest.mark.parametrize(
    ("last", "wanted"), [("2026-06-07", "2026-06-08"), ("9999-12-31", "9999-12-30")]
)
def test_next_window_follows_a_settled_one_and_waits_for_days_to_come(four_fields, last, wanted):
    first = date.fromisoformat(last) - timedelta(1)
    assert four_fields(first, 30, sources=["pubmed"], window_to=last)["next_window_from"] == wanted


def test_record_that_never_comes_holds_the_window_back_for_only_a_month(four_fields, upstream):
    missing = upstream.add(*many("pubmed", 2))
    upstream.fail("efetch", lambda body: body.replace(f">{missing.key}<", ">1<"))
    start = june(1)
    statuses = []
    for monday in (8, 15, 22, 29, 36, 43):
        response = four_fields(start, monday, sources=["pubmed"])
        statuses.append(response["status"])
        assert warned(response, missing.id) == (response["status"] == "partial")
        start = response["next_window_from"]
    assert statuses == ["partial"] * 5 + ["ok"]


def test_query_with_too_many_hits_does_not_hold_the_window_back(four_fields, upstream, monkeypatch):
    monkeypatch.setattr(shared_search, "CEILING", 2)
    upstream.add(*many("pubmed", 3))
    response = four_fields(june(1), 30, sources=["pubmed"], window_to="2026-06-01")
    assert warned(response, "narrow the window")
    assert response["next_window_from"] == "2026-06-02"


@pytest.mark.parametrize(
    ("change", "wanted"),
    [({"query": "(gut"}, "2026-06-01"), ({"max_inline_bytes": 0}, "2026-06-01"), ({"window_from": "June"}, None)],
    ids=["a bad query", "a response that cannot be delivered", "no first day"],
)  # fmt: skip
def test_error_does_not_move_the_window_on(four_fields, tmp_path, change, wanted):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/results").write_text("a file, where the folder of results should be")
    response = four_fields(june(1), 30, sources=["pubmed"], **change)
    assert (response["status"], response["next_window_from"]) == ("error", wanted)


@pytest.mark.usefixtures("bucket")
@pytest.mark.parametrize("format", ["json", "text"])
def test_pointer_says_where_to_go_on(four_fields, format):
    pointer = four_fields(june(1), 8, sources=["pubmed"], max_inline_bytes=0, format=format)
    assert "result_s3" in pointer
    assert pointer["next_window_from"] == "2026-06-06"


def test_unique_batch_goes_on_from_its_earliest_query(cli, saved, upstream):
    upstream.fail("esearch", 400, when=lambda call: "kappa" in call.params["term"])
    flags = (*DATE_FLAGS, "--sources", "pubmed,medrxiv", "--unique")
    assert json.loads(cli("batch", saved("gut"), *flags)[1])["next_window_from"] == "2026-06-02"
    assert (
        json.loads(cli("batch", saved("gut\nkappa"), *flags)[1])["next_window_from"] == "2026-06-01"
    )
