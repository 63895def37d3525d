"""A watch of two queries, for the tests of `litcoach watch` and `litcoach report`."""

import json

import pytest

from litcoach._io.aws import clients
from tests.e2e.watching import day
from tests.fake.aws import FakeAws
from tests.fake.inboxes import Webhook, mail_server
from tests.fake.papers import arxiv_filler


@pytest.fixture
def queries(tmp_path):
    (path := tmp_path / "watchlist.txt").write_text("organoid\ngut\n")
    return path


@pytest.fixture
def state(queries):
    return queries.with_name("watchlist.txt.state")


@pytest.fixture
def watch(cli, queries, upstream, clock):
    """Runs it at noon on a day of June, and gives its report."""
    upstream.add(*arxiv_filler(day(-13), 100))

    def run(today, *flags, status=0, command="watch"):
        clock.set(f"{day(today)}T12:00")
        code, out, err = cli(command, queries, *flags)
        assert code == status, err
        return out if "--format" in flags or not out else json.loads(out)

    return run


@pytest.fixture
def mailbox():
    with mail_server() as mailbox:
        yield mailbox


@pytest.fixture
def hook():
    with Webhook() as hook:
        yield hook


@pytest.fixture
def aws(monkeypatch):
    """A fake S3 and DynamoDB, which the store then uses."""
    with FakeAws() as aws:
        for name, value in aws.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(clients, "_clients", {})
        yield aws
        clients.drop_sockets()


@pytest.fixture
def bucket(aws, monkeypatch):
    """A fake S3 for large responses. The store stays SQLite."""
    monkeypatch.delenv("LITCOACH_TABLE")
    return aws
