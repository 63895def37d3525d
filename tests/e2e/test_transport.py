import base64
from email.utils import formatdate
from itertools import pairwise

import pytest

from tests.fake import Invented
from tests.fake.faults import Reply
from tests.fake.papers import many, one_of_each
from tests.support import fail_arxiv, ids, ids_of, warned


@pytest.mark.parametrize(
    "fault", [406, 429, 500, "empty", "html", "error", "cut", "reset", "short"]
)
def test_passing_fault_costs_no_paper(scan, upstream, fault):
    upstream.add(*(papers := one_of_each()))
    for target in ("biorxiv", "medrxiv", "esearch", "efetch", "arxiv"):
        upstream.fail(target, fault, times=2)
    response = scan()
    assert response["status"] == "ok"
    assert ids(response) == ids_of(papers)


@pytest.mark.parametrize("fault", ["hang", "drip", "drip-headers"])
def test_deadline_holds_against_a_stalling_server(scan, upstream, clock, monkeypatch, fault):
    clock.run_at(10)
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "20")
    upstream.add(*one_of_each())
    fail_arxiv(upstream, fault)
    response = scan()
    assert len(response["records"]) == 3
    assert response["sources"]["arxiv"]["retryable"] is True
    assert warned(response, "source arxiv failed", "deadline")


def test_stalled_request_is_retried(scan, upstream):
    paper = upstream.add(Invented("arxiv"))
    upstream.fail("arxiv", "drip", times=1)
    assert ids(scan()) == {paper.id}


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_honoured(scan, upstream, clock, form):
    def refuse(_):
        value = "20" if form == "seconds" else formatdate(clock.now() + 21, usegmt=True)
        return Reply(503, "", {"Retry-After": value})

    upstream.fail("esearch", refuse, times=1)
    assert scan()["status"] == "ok"
    [(first, second)] = pairwise(upstream.calls_to("pubmed"))
    assert second.at - first.at >= 20


def test_cool_down_past_the_deadline_fails_the_next_scan_without_a_request(
    scan, upstream, monkeypatch
):
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "600")
    upstream.fail("datacite", 403)
    upstream.fail("arxiv", lambda _: Reply(429, "", {"Retry-After": "800"}))
    scan()
    report = scan("gut")["sources"]["arxiv"]
    assert report["status"] == "failed"
    assert report["retryable"] is True
    assert len(upstream.calls_to("arxiv")) == 1


def test_connections_are_pooled_and_requests_say_who_asks(scan, upstream, clock):
    clock.run_at(1)
    upstream.add(*many("biorxiv", 1200))
    scan()
    assert len({call.port for call in upstream.calls_to("biorxiv")}) <= 8
    call = upstream.calls_to("arxiv")[0]
    assert call.headers["Accept"] == "application/atom+xml"
    assert call.headers["Accept-Encoding"] == "gzip"
    assert call.headers["User-Agent"].startswith("litcoach/")


def test_proxy_variables(scan, upstream, monkeypatch):
    """The fake plays the proxy too: a proxy is sent the whole URL."""
    monkeypatch.setenv("http_proxy", upstream.url.replace("//", "//me:p%40ss@"))
    assert scan()["status"] == "ok"
    assert all(call.target.startswith("http://") for call in upstream.calls)
    assert (
        upstream.calls[0].headers["proxy-authorization"]
        == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    )
    upstream.reset()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    scan("gut")
    assert {call.target[0] for call in upstream.calls} == {"/"}


def test_redirect_within_the_host_is_followed(scan, upstream):
    paper = upstream.add(Invented("arxiv"))
    upstream.fail(
        "arxiv",
        lambda _: Reply(301, "", {"Location": upstream.calls_to("arxiv")[0].target + "&x"}),
        times=1,
    )
    assert ids(scan()) == {paper.id}
    assert "x" in upstream.calls_to("arxiv")[1].params
