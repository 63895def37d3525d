"""How one session's requests to a service wait for each other."""

from dataclasses import replace
from functools import partial
from threading import Event

import pytest

from litcoach._io.store.gate import Gate
from litcoach._io.transport import Service
from litcoach._sources.client import Client
from tests.support import wait_until


@pytest.fixture
def session(runtime):
    with runtime.session() as session:
        yield session


@pytest.fixture
def service(upstream):
    return Service(f"{upstream.url}/pondrxiv", "pond", "*/*", max_bytes=2**20, timeout=3000)


def start_request(session, service, number):
    """Send a request from a client of its own, as each task of a watch has."""
    path = f"/2026-06-01?number={number}"
    return session.start(partial(Client(session).fetch, service, path, bytes))


def let_time_pass(clock, seconds):
    clock.wait(Event(), seconds)


def test_limit_for_one_worker_holds_across_its_clients(session, service, upstream, clock):
    upstream.fail("pondrxiv", "hang")
    for number in range(5):
        start_request(session, replace(service, in_flight_per_worker=3), number)
    wait_until(lambda: len(upstream.calls) >= 3)
    let_time_pass(clock, 5)
    assert len(upstream.calls) == 3


def test_requests_take_their_turns_in_the_order_in_which_they_came(
    session, service, upstream, clock
):
    Gate(session.store, session.deadline, "limit/pond", seats=None).pause(service.url, 15)
    requests = []
    for number in range(6):
        requests.append(start_request(session, replace(service, in_flight=1), number))
        let_time_pass(clock, 2)
    for request in requests:
        request.result()
    assert [call.params["number"] for call in upstream.calls] == list("012345")


def test_cool_down_on_one_host_holds_up_no_request_to_the_other(session, service, upstream, clock):
    healthy = replace(service, in_flight=2)
    cooling = replace(healthy, url=f"{service.url}/other")
    Gate(session.store, session.deadline, "limit/pond", seats=None).pause(cooling.url, 500)
    for number in range(3):
        start_request(session, cooling, number)
    let_time_pass(clock, 2)
    start_request(session, healthy, "healthy").result()
    assert [call.params["number"] for call in upstream.calls] == ["healthy"]
