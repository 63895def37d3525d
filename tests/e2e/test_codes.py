"""A program can tell the warnings apart without reading them."""

import json

import pytest

from tests import entry_points
from tests.fake import Invented
from tests.support import DATE_FLAGS


def details(response):
    assert len(response["warning_details"]) == len(response["warnings"])
    return [(detail["code"], detail["about"]) for detail in response["warning_details"]]


@pytest.fixture
def troubles(upstream, clock):
    """Makes one warning of each of several kinds, and gives their details."""
    clock.set("2026-06-02T12:00")
    dropped = upstream.add(Invented("pubmed", abstract=""))
    withdrawn = upstream.add(Invented("biorxiv", "WITHDRAWN: Organoids"))
    for service in ("medrxiv", "europepmc"):
        upstream.fail(service, 403)
    about_records = {("dropped_record", dropped.id), ("withdrawn", withdrawn.id)}
    return {("source_failed", "medrxiv"), ("provisional", None), *about_records}


@pytest.mark.parametrize("entry_point", entry_points.ENTRY_POINTS, ids=lambda call: call.__name__)
def test_every_entry_point_gives_codes(request, troubles, entry_point):
    sources = {"sources": ["biorxiv", "medrxiv", "pubmed"]}
    assert set(details(entry_point(request.getfixturevalue, "organoid", sources))) == troubles


@pytest.mark.parametrize(
    ("command", "more"), [(("batch", "--unique"), set()), (("watch",), {("new_state", None)})]
)
def test_digests_give_codes_and_say_whether_to_retry(cli, saved, upstream, troubles, command, more):
    flags = (saved("organoid"), *DATE_FLAGS, "--sources", "biorxiv,medrxiv,pubmed")
    report = json.loads(cli(*command, *flags)[1])
    assert set(details(report)) == troubles | more
    assert report["retryable"] is False
    upstream.reset()
    upstream.fail("medrxiv", 503)
    assert json.loads(cli(*command, *flags)[1])["retryable"] is True


@pytest.mark.parametrize(
    ("query", "codes"),
    [("newt", {"zero_results"}), ("organoid or newt", {"zero_results", "suggestion"}),
     ("cancer[mh] OR organoid", {"source_note"}), ("newt AND mice[mh]", {"zero_results", "query_advice"})],
)  # fmt: skip
def test_warnings_about_a_query(scan, upstream, query, codes):
    upstream.add(Invented("biorxiv"))
    assert {code for code, _ in details(scan(query, sources=["biorxiv", "pubmed"]))} == codes
