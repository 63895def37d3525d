"""No thread outlives its scan, whatever the thread was waiting for."""

import socket
import threading

import pytest

from tests.fake import Invented
from tests.fake.papers import many, one_of_each
from tests.support import SOURCES, ids, wait_until

SERVICES = (*SOURCES, "europepmc", "datacite")
# In real time. A socket that was left to time out by itself would take over 20 s.
SECONDS_TO_END = 5


def threads_since(before):
    """List the threads that are alive and were not before, apart from the fakes'."""
    started = set(threading.enumerate()) - before
    return [thread for thread in started if "process_request" not in thread.name]


@pytest.fixture
def scans_threads():
    before = set(threading.enumerate())
    return lambda: threads_since(before)


@pytest.fixture(autouse=True)
def _short_deadline(upstream, monkeypatch):
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "25")


@pytest.mark.parametrize("fault", ["hang", "drip", "drip-headers"])
def test_no_thread_is_left_waiting_for_a_reply(scan, upstream, scans_threads, fault):
    upstream.add(*one_of_each())
    for service in SERVICES:
        upstream.fail(service, fault)
    scan()
    wait_until(lambda: not scans_threads(), SECONDS_TO_END)


def test_no_thread_is_left_waiting_on_a_reused_connection(scan, upstream, clock, scans_threads):
    clock.run_at(10)
    upstream.add(*many("pubmed", 3))
    upstream.fail("efetch", "hang")
    scan(sources=["pubmed"])
    assert len({call.port for call in upstream.calls}) == 1
    wait_until(lambda: not scans_threads(), SECONDS_TO_END)


def test_headers_that_we_cut_short_are_not_logged(scan, upstream, clock, scans_threads, caplog):
    clock.run_at(7)  # so that the deadline comes within the first header
    upstream.fail("pubmed", "drip-headers")
    scan(sources=["pubmed"])
    wait_until(lambda: not scans_threads(), SECONDS_TO_END)
    assert "headers" not in caplog.text


def test_no_thread_is_left_in_a_tls_handshake(scan, monkeypatch, scans_threads):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("LITCOACH_PUBMED_URL", f"https://127.0.0.1:{silent.getsockname()[1]}")
        scan(sources=["pubmed"])
        wait_until(lambda: not scans_threads(), SECONDS_TO_END)


def test_stand_in_that_was_not_needed_is_stopped(scan, upstream, clock, scans_threads):
    def answer_once_the_stand_in_runs(body):
        wait_until(lambda: upstream.calls_to("datacite"))
        return body

    clock.run_at(5)
    paper = upstream.add(Invented("arxiv"))
    upstream.fail("arxiv", answer_once_the_stand_in_runs)
    upstream.fail("datacite", "drip-headers")
    assert ids(scan(sources=["arxiv"])) == {paper.id}
    wait_until(lambda: not scans_threads(), SECONDS_TO_END)
