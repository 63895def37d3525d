"""The watch on its schedule, with its files in the bucket."""

import json
from datetime import UTC, datetime, timedelta

import feedparser
import pytest

from litcoach._io.aws.s3 import WorkingCopy
from litcoach._scan.runtime import Runtime
from tests.fake import Invented
from tests.fake.papers import arxiv_filler
from tests.handlers import Context, handler
from tests.released import watch_history as released
from tests.support import ids_of, wait_until

pytestmark = pytest.mark.aws

STATE = "watch/state.sqlite3"


def days_ago(number):
    return datetime.now(UTC).date() - timedelta(number)


@pytest.fixture
def run(stack, services):
    services.add(*arxiv_filler(days_ago(20), 20))
    stack.put("watch/watchlist.txt", "organoid\n")
    return lambda: stack.invoke("WatchFunction", {})


@pytest.fixture
def mail(stack):
    """Gives the messages that have been published since it was last called."""
    sqs, sns = stack.client("sqs"), stack.client("sns")
    queue = {"QueueUrl": sqs.create_queue(QueueName="mail")["QueueUrl"]}
    arn = sqs.get_queue_attributes(**queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    subscription = sns.subscribe(
        TopicArn=stack.outputs["WatchTopicArn"], Protocol="sqs", Endpoint=arn
    )
    yield lambda: [
        json.loads(message["Body"])
        for message in sqs.receive_message(**queue, WaitTimeSeconds=5).get("Messages", ())
    ]
    sns.unsubscribe(SubscriptionArn=subscription["SubscriptionArn"])
    sqs.delete_queue(**queue)


def test_it_reports_each_paper_once(stack, services, run, mail):
    paper = services.add(Invented("biorxiv", "Organoids\nWarning: <b>none", day=days_ago(2)))
    first = run()
    assert first["status"] == "ok"
    assert first["paper_count"] == 1
    page = stack.get(first["report_s3"].split("/", 3)[3])
    assert page == stack.get("watch/reports/latest.html")
    assert paper.key.encode() in page
    assert json.loads(stack.get("watch/reports/latest.json"))["papers"][0]["id"] == paper.id
    [message] = mail()
    assert message["Subject"] == "litcoach: 1 paper"
    assert "\n* Organoids Warning: " in message["Message"]
    assert f"The whole report: {first['report_s3']}" in message["Message"]

    assert run()["paper_count"] == 0
    assert paper.key.encode() in stack.get("watch/reports/latest.html")  # It is the same day.
    assert len(feedparser.parse(stack.get("watch/reports/latest.atom")).entries) == 1
    versions = stack.client("s3").list_object_versions(Bucket=stack.ids["Bucket"], Prefix=STATE)
    assert len(versions["Versions"]) > 1


@pytest.fixture
def as_the_function(stack, monkeypatch):
    """Gives this process the function's variables, so that a test can call the handler itself."""
    for name, value in stack.configuration("WatchFunction")["Environment"]["Variables"].items():
        monkeypatch.setenv(name, value)


@pytest.mark.usefixtures("as_the_function")
def test_it_goes_on_from_a_released_state_and_can_reread(stack, services, clock):
    before_the_watch = Invented("pubmed", "Newts aloft", day=released.june(-1))
    services.add(*released.served(), before_the_watch)
    s3 = stack.client("s3")
    s3.put_object(Bucket=stack.ids["Bucket"], Key=STATE, Body=released.STATE.read_bytes())
    topic = '[[topic]]\nname = "All"\nquery = "aloft OR hid OR newt"\nsources = ["pubmed"]'
    stack.put("watch/watchlist.toml", topic)
    clock.run_at(1)
    clock.set(f"{released.june(29)}T12:00")

    handler("watch")({"reread": str(released.june(-1))}, Context(), Runtime(clock=clock))

    papers = json.loads(stack.get("watch/reports/latest.json"))["papers"]
    assert {paper["id"] for paper in papers} == ids_of([before_the_watch, released.IN_THE_GAP])


def test_toml_watchlist_comes_before_the_text_one(stack, services, run, mail):
    services.add(Invented("biorxiv", "Newts aloft", day=days_ago(2)))
    stack.put("watch/watchlist.toml", '[[topic]]\nname = "Amphibians"\nquery = "newt"\n')
    assert run()["paper_count"] == 1
    assert "Amphibians" in mail()[0]["Message"]


def test_state_that_another_run_changed_is_not_overwritten(stack, services, run):
    services.add(*(papers := [Invented("pubmed", day=days_ago(2))]))
    services.fail("esearch", lambda body: stack.put(STATE, "another run's") or body)
    assert run()["error"]["code"] == "state_in_use"
    assert stack.get(STATE) == b"another run's"
    reported = json.loads(stack.get("watch/reports/latest.json"))["papers"]
    assert {paper["id"] for paper in reported} == ids_of(papers)


@pytest.mark.usefixtures("as_the_function")
def test_failed_last_save_is_mailed_and_is_no_crash(stack, services, run, mail, monkeypatch):
    """Lambda runs a scheduled function again only if it crashes."""
    run()  # After this the queries are known, so the last save is the only one.
    mail()
    services.add(Invented("pubmed", day=days_ago(2)))
    stack.client("s3").delete_objects(Bucket=stack.ids["Bucket"], Delete=cached_keys(stack))

    def time_out(_copy):
        raise TimeoutError("an invented time-out")

    with monkeypatch.context() as patch:
        patch.setattr(WorkingCopy, "save", time_out)
        result = handler("watch")({}, Context())

    assert result["error"]["code"] == "state_unusable"
    subjects = sorted(message["Subject"] for message in mail() + mail())
    assert subjects == ["litcoach: 1 paper", "litcoach: the watch could not save its state"]
    assert run()["paper_count"] == 1


def cached_keys(stack):
    listing = stack.client("s3").list_objects_v2(Bucket=stack.ids["Bucket"], Prefix="cache/")
    return {"Objects": [{"Key": item["Key"]} for item in listing["Contents"]]}


def test_lambda_is_told_not_to_run_a_crashed_watch_again(stack):
    config = stack.client("lambda").get_function_event_invoke_config(
        FunctionName=stack.ids["WatchFunction"], Qualifier="$LATEST"
    )
    assert config["MaximumRetryAttempts"] == 0


def test_bad_watchlist_raises_the_alarms_metric(stack, run):
    before = stack.logged("ErrorOutcome")
    stack.put("watch/watchlist.txt", "(gut\n")
    run()
    wait_until(lambda: stack.logged("ErrorOutcome") > before)


def test_bad_watchlist_is_mailed(stack, run, mail):
    stack.put("watch/watchlist.txt", "organoid\ngut AND\n")
    assert run()["error"]["code"] == "invalid_request"
    assert "line 2" in mail()[0]["Message"]
