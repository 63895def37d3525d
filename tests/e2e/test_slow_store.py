"""Scans on an S3 and a DynamoDB that are slow, or that hang."""

import json
import threading
from contextlib import suppress

import pytest
from botocore.errorfactory import ClientExceptionsFactory

from litcoach._io.aws import clients
from litcoach._io.aws.store import AwsStore
from litcoach._io.store.cache import HOUR, CacheEntry
from litcoach._sources.client import Client
from tests.e2e.test_threads import threads_since
from tests.fake.aws import BUCKET, KINDS, TABLE
from tests.fake.papers import many, one_of_each
from tests.handlers import Context, handler
from tests.store_contract import StoreContract
from tests.support import ids, ids_of, wait_until

FOR_EVER = 600


@pytest.fixture
def aws(aws):
    for service in ("s3", "dynamodb"):
        clients.client(service)  # On the fast clock, making one would take many seconds.
    return aws


@pytest.fixture
def held_writes(aws, monkeypatch):
    """Holds up every write to S3 until the event that it gives is set."""
    release = threading.Event()
    put_object = aws.put_object

    def put_when_released(*arguments):
        release.wait(30)
        return put_object(*arguments)

    monkeypatch.setattr(aws, "put_object", put_when_released)
    yield release
    release.set()


@pytest.fixture
def entry(clock):
    return CacheEntry("value", clock.now(), HOUR)


class TestAwsStore(StoreContract):
    @pytest.fixture
    def connect(self, aws):
        return lambda: AwsStore(BUCKET, TABLE)


def test_entry_is_handed_on_before_it_is_written(runtime, aws, held_writes, entry):
    with runtime.session() as session:
        Client(session).cache(str).through("key", lambda: entry)
        assert aws.objects == {}
        held_writes.set()


def test_lease_is_kept_until_the_entry_is_written(runtime, aws, held_writes, entry, clock):
    clock.run_at(5)
    with runtime.session() as first, runtime.session() as second:
        Client(first).cache(str).through("key", lambda: entry)
        waiter = second.start(lambda: Client(second).cache(str).through("key", lambda: entry))
        wait_until(lambda: aws.requests["dynamodb_read"] > 4)
        held_writes.set()
        assert waiter.result().is_from_cache


def test_session_finishes_its_writes_and_frees_its_leases(runtime, aws, entry):
    aws.latency["s3_put"] = 0.3
    with runtime.session() as session:
        cache = Client(session).cache(str)
        cache.write({f"key{number}": entry for number in range(20)})
        cache.through("key", lambda: entry)
    assert len(aws.objects) == 21
    assert '"seats": {}' in aws.items["lease/key"]["val"]["S"]


def test_small_write_just_after_the_deadline_is_made(runtime, aws, entry, clock, monkeypatch):
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "100")
    clock.run_at(1)
    with runtime.session() as session:
        monotonic = clock.monotonic
        monkeypatch.setattr(clock, "monotonic", lambda: monotonic() + 95.1)
        Client(session).cache(str).write({"key": entry})
    assert len(aws.objects) == 1


def test_ctrl_c_drops_the_writes_that_have_not_begun(runtime, aws, entry):
    before = set(threading.enumerate())
    aws.latency["s3_put"] = 0.5
    with suppress(KeyboardInterrupt), runtime.session() as session:
        Client(session).cache(str).write({f"key{number}": entry for number in range(100)})
        raise KeyboardInterrupt
    wait_until(lambda: not threads_since(before))
    assert aws.requests["s3_put"] <= 8


@pytest.mark.parametrize("kinds", [*([kind] for kind in KINDS), KINDS], ids="+".join)
def test_hanging_store_costs_no_paper_and_no_overrun(
    scan, upstream, aws, clock, monkeypatch, kinds
):
    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "60")
    clock.run_at(15)  # boto3's own time-outs are in real time, and so come too late to help
    upstream.add(*(papers := one_of_each()))
    aws.latency.update(dict.fromkeys(kinds, FOR_EVER))
    started = clock.monotonic()
    response = scan()
    assert clock.monotonic() - started < 60
    assert ids(response) == ids_of(papers)


def test_entry_is_not_lost_to_a_store_that_hangs_once_it_is_fetched(
    runtime, aws, clock, monkeypatch
):
    def fetch_until_the_deadline():
        clock.wait(threading.Event(), session.deadline.remaining)
        clock.run_at(1)
        aws.latency.update(dict.fromkeys(KINDS, FOR_EVER))
        cache.read("key")
        return CacheEntry("incomplete", clock.now(), life=0)

    monkeypatch.setenv("LITCOACH_DEADLINE_SECONDS", "100")
    with runtime.session() as session:
        cache = Client(session).cache(str)
        cache.through("key", fetch_until_the_deadline)
        assert clock.monotonic() < session.budget.matching_ends
    assert not session.store.was_lost


def test_call_that_was_abandoned_is_not_retried(runtime, aws):
    before = set(threading.enumerate())
    aws.latency["dynamodb_read"] = FOR_EVER
    with runtime.session() as session:
        session.start(lambda: session.store.read("key"))
        wait_until(lambda: aws.requests)
    wait_until(lambda: not threads_since(before))
    assert aws.requests == {"dynamodb_read": 1}


def test_request_to_s3_waits_no_longer_than_the_time_that_is_left(aws):
    aws.latency["s3_put"] = 1.5  # which is within the usual time-out
    store = AwsStore(BUCKET, TABLE, seconds_left=iter([0.05, 0]).__next__)
    with pytest.raises(RuntimeError, match="no longer wanted"):
        store.put({"key": b"blob"}, expires=0)


def test_requests_to_s3_do_not_follow_the_number_of_hits(scan, upstream, aws, clock):
    clock.run_at(3)
    upstream.add(*(papers := many("pubmed", 2000)))
    assert ids(scan(sources=["pubmed"])) == ids_of(papers)
    assert aws.requests["s3_get"] + aws.requests["s3_put"] < 40


def test_api_returns_what_it_read_while_the_cache_is_still_being_written(
    runtime, upstream, aws, held_writes, clock, event
):
    clock.run_at(4)
    upstream.add(*(papers := many("pubmed", 400)))
    body = json.dumps(event(sources=["pubmed"]))
    call = {"path": "/scan", "httpMethod": "POST", "body": body}
    reply = handler("api")(call, Context(28), runtime)
    assert reply["statusCode"] == 200
    assert ids(json.loads(reply["body"])) == ids_of(papers)


def test_threads_that_first_use_a_client_at_once_know_a_miss(aws, monkeypatch):
    make_classes = ClientExceptionsFactory._create_client_exceptions
    all_are_making_them = threading.Barrier(4)

    def make_classes_together(*arguments):
        with suppress(threading.BrokenBarrierError):
            all_are_making_them.wait(0.5)
        return make_classes(*arguments)

    monkeypatch.setattr(ClientExceptionsFactory, "_create_client_exceptions", make_classes_together)
    monkeypatch.setattr(clients, "_clients", {})
    monkeypatch.setattr(clients, "_boto_session", clients.new_session)
    assert AwsStore(BUCKET, TABLE).get(["a", "b", "c", "d"]) == {}
    assert not all_are_making_them.n_waiting
    assert all_are_making_them.broken  # Only one thread ever came.
