"""A search runs once, and its results go from one process to another in one versioned form."""

import base64
import json
import zlib

import pytest

from litcoach._lambda import fanout
from litcoach._scan import handover
from tests import entry_points
from tests.fake import Invented
from tests.handlers import Context, handler
from tests.support import DAY_FLAGS, ids, warned

FILES = ("all.json", "all.html", "all.ris", "all.csv")
TWO_SOURCES = {"sources": ["biorxiv", "pubmed"]}


@pytest.fixture
def papers(upstream):
    """Copies that only their links join, a retraction, and a match that only a page lists."""
    upstream.add(
        Invented("arxiv", "Newts aloft", "Gut."),
        Invented("biorxiv", "Newts aloft", "Gut.", doi="10.5555/a"),
        Invented("pubmed", "RETRACTED: Frogs", "Bees.", doi="10.5555/a"),
        Invented("pubmed", "Gut letters", ""),
    )


def without_costs(text):
    costs = ('"requests"', '"cache_hits"', '"seconds"')
    return [line for line in text.splitlines() if not line.strip().startswith(costs)]


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize("more", [[], ["--unique"]])
@pytest.mark.parametrize("queries", ["gut", 'gut\n["bee", "gut"]\nNewts and frogs'])
def test_stack_searches_once_and_writes_what_a_local_search_would(
    cli, saved, runtime, upstream, monkeypatch, tmp_path, queries, more
):
    def files_of(*flags):
        outputs = [f"--output={tmp_path / name}" for name in FILES]
        assert cli("batch", saved(queries), *DAY_FLAGS, *outputs, *more, *flags)[0] == 0
        return {name: without_costs((tmp_path / name).read_text()) for name in FILES}

    upstream.fail("medrxiv", 403)
    here = files_of()
    requests = entry_points.stand_in_for_stack(runtime, monkeypatch)
    assert files_of("--stack", "lab") == here
    assert len(requests) == 1
    assert " letters" in str(here["all.html"])
    assert " letters" not in str(here["all.ris"])


def test_crash_of_one_querys_merge_on_a_stack_costs_only_that_query(
    cli, saved, runtime, monkeypatch
):
    crash = {"code": "merge_failed", "message": "the merge function crashed"}
    execute = entry_points.execute

    def execute_with_a_crash(*arguments):
        first, second = execute(*arguments)
        return [
            first | {"response": {"status": "error", "error": crash, "retryable": True}},
            second,
        ]

    monkeypatch.setattr(entry_points, "execute", execute_with_a_crash)
    entry_points.stand_in_for_stack(runtime, monkeypatch)
    status, out, _ = cli("batch", saved("gut\nbee"), *DAY_FLAGS, "--stack", "lab")
    crashed, other = (result["response"] for result in json.loads(out)["results"])
    assert (status, crashed["retryable"], other["status"]) == (1, True, "ok")
    assert crash["message"] in crashed["error"]["message"]


def as_0_3_0_packed_it(*_):
    return base64.b64encode(zlib.compress(b'["0a1b2c3d", [], ["pubmed", "gut", [[]]]]')).decode()


def as_0_3_0_stored_it(*_):
    return json.dumps([[["pubmed", "PMID:1", "Gut"]], "sent", 1, 1, [], False])


def as_another_version_packs_it(*arguments, pack=handover.pack):
    document = json.loads(zlib.decompress(base64.b64decode(pack(*arguments))))
    return base64.b64encode(
        zlib.compress(json.dumps(document | {"litcoach": "9"}).encode())
    ).decode()


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize("old_pack", [as_0_3_0_stored_it, as_another_version_packs_it])
def test_source_that_ran_before_a_deploy_has_failed_in_the_state_machine(
    runtime, watchlist, monkeypatch, old_pack
):
    pack = handover.pack

    def pack_by_source(outcome, options):
        return (old_pack if "pubmed" in outcome.results else pack)(outcome, options)

    monkeypatch.setattr(fanout.handover, "pack", pack_by_source)
    [result] = entry_points.execute(watchlist("gut", **TWO_SOURCES), runtime, monkeypatch)
    response = result["response"]
    assert (response["status"], response["retryable"], len(ids(response))) == ("partial", True, 1)
    assert warned(response, "source pubmed failed", "a deploy")


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize("old_pack", [as_0_3_0_packed_it, as_another_version_packs_it])
def test_source_that_ran_before_a_deploy_has_failed_in_a_parallel(
    runtime, event, monkeypatch, old_pack
):
    request = event("gut", **TWO_SOURCES)
    responses = []
    for source, pack in (("biorxiv", handover.pack), ("pubmed", old_pack)):
        monkeypatch.setenv("LITCOACH_SOURCE", source)
        monkeypatch.setattr("litcoach._lambda.direct.pack", pack)
        responses.append(handler("source")(request, Context(), runtime))
    response = handler("merge")({"request": request, "responses": responses}, Context(), runtime)
    assert (response["status"], response["retryable"], len(ids(response))) == ("partial", True, 1)
    assert warned(response, "source pubmed failed", "another version")
