"""The handlers, given the variables and events of `sam local`."""

import json

import pytest

from tests.fake.aws import FakeAws
from tests.fake.papers import one_of_each
from tests.handlers import Context, handler


@pytest.fixture(autouse=True)
def aws(monkeypatch):
    """Set what SAM makes of the template, and give a fake that counts any call to AWS."""
    variables = {
        "AWS_SAM_LOCAL": "true",
        "LITCOACH_BUCKET": "Bucket",
        "LITCOACH_TABLE": "Table",
        "LITCOACH_NCBI_KEY_PARAMETER": "",
        "LITCOACH_NCBI_KEY_SECRET": "",
    }
    with FakeAws() as fake:
        for name, value in (fake.env | variables).items():
            monkeypatch.setenv(name, value)
        yield fake


def test_api_keeps_its_time_however_long_ago_sam_started(api, upstream, event, clock):
    clock.run_at(8)
    upstream.fail("pubmed", "hang")
    started_an_hour_ago = {"requestTimeEpoch": int((clock.now() - 3600) * 1000)}

    _, body = api("POST", body=json.dumps(event()), requestContext=started_an_hour_ago)

    assert json.loads(body)["sources"]["pubmed"]["seconds"] > 20


def test_scan_does_without_the_bucket_and_table(aws, upstream, runtime, event):
    upstream.add(*one_of_each())

    response = handler("scan")(event(), Context(), runtime)

    assert len(response["records"]) == 4
    assert not aws.requests


def test_large_response_is_an_error_rather_than_a_pointer(upstream, runtime, event):
    upstream.add(*one_of_each())

    response = handler("scan")(event(max_inline_bytes=1000), Context(), runtime)

    assert response["error"]["code"] == "result_too_large"
