import pytest

import litcoach
from litcoach._io.aws import clients
from litcoach._io.aws.store import AwsStore
from litcoach._lambda import invocation
from tests.aws.relay import Relay
from tests.fake.papers import many, one_of_each
from tests.handlers import Context, handler
from tests.store_contract import StoreContract
from tests.support import ids, ids_of

pytestmark = pytest.mark.aws


class TestAwsStore(StoreContract):
    @pytest.fixture
    def connect(self, stack):
        return lambda: AwsStore(stack.ids["Bucket"], stack.ids["Table"])


def test_missing_bucket_and_table_cost_no_paper(stack, services, event, monkeypatch, caplog):
    services.add(*(papers := one_of_each()))
    monkeypatch.setenv("LITCOACH_BUCKET", "no-such-bucket")
    monkeypatch.setenv("LITCOACH_TABLE", "no-such-table")
    assert ids(litcoach.scan(event())) == ids_of(papers)
    assert "the store cannot" in caplog.text
    error = litcoach.scan(event(max_inline_bytes=1))["error"]
    assert error["code"] == "result_too_large"
    assert "could not be written" in error["message"]


@pytest.mark.parametrize(("secret", "sent"), [("ncbi", "from-secret"), ("unreadable", None)])
def test_ncbi_key_from_secrets_manager(stack, services, event, monkeypatch, capsys, secret, sent):
    if sent:
        stack.client("secretsmanager").create_secret(Name=secret, SecretString=sent)
    invocation._provider.cache_clear()
    monkeypatch.setenv("LITCOACH_NCBI_KEY_SECRET", secret)
    monkeypatch.setenv("LITCOACH_SOURCE", "pubmed")
    assert handler("source")(event(), Context())["status"] == "ok"
    assert [call.params.get("api_key") for call in services.calls] == [sent]
    assert "from-secret" not in capsys.readouterr().out


def test_sockets_that_died_while_frozen_cost_no_store(stack, services, event, monkeypatch, capsys):
    services.add(*many("biorxiv", 3), *one_of_each())
    monkeypatch.setenv("LITCOACH_BUCKET", stack.ids["Bucket"])
    monkeypatch.setenv("LITCOACH_TABLE", stack.ids["Table"])
    monkeypatch.setattr(clients, "_clients", {})
    with Relay(stack.endpoint) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", relay.url)
        handler("scan")(event(), Context())
        assert relay.forget_connections() > 3  # more than boto3 has attempts
        services.reset()
        assert handler("scan")(event(), Context())["status"] == "ok"
    assert services.calls == []
    assert "StoreLost" not in capsys.readouterr().out
