"""Scans and Lambda functions that share a fake S3 and DynamoDB, whose requests are counted."""

import json
import time
from datetime import timedelta

from tests.benchmarks.checks import problems_of_scan
from tests.benchmarks.deployment import deployed, request
from tests.benchmarks.report import show
from tests.benchmarks.week import MONDAY, SUNDAY, TODAY, Literature, last_week
from tests.benchmarks.whole_scans import summary, time_batch, time_workers
from tests.support import ROOT

_QUERY = "quillwort"  # No paper of the feeds has it.
# These are as in template.yaml.
_API_TIMEOUT = 28
_WARMER_TIMEOUT = 610
_WARMER_EVERY = timedelta(minutes=50)
_WARMER_REACH = timedelta(days=31)
_GATEWAY_TIMEOUT = 29


def aws_workers():
    """Time a process for each query, all at once."""
    with deployed(last_week(), on_aws=True) as deployment:
        time_workers(deployment, "20 processes, nothing cached, AWS store")


def aws_hits():
    """Compare what 2,000 PubMed hits cost on the two stores."""
    literature = Literature()
    literature.add_pubmed(2000, [_QUERY])
    cpu_seconds = {}
    for store in ("SQLite", "AWS store"):
        with deployed(literature, on_aws=store != "SQLite") as deployment:
            run = deployment.scan(_QUERY, sources=["pubmed"])
            cpu_seconds[store] = run.cpu_seconds
            result = summary(run, run.output)
            if deployment.aws:
                requests = deployment.aws.requests
                result += f", {requests['s3_get'] + requests['s3_put']:,} S3 requests"
            problems = problems_of_scan(run.output, literature.expected(_QUERY))
            show(f"2,000 PubMed hits, {store}", result, problems)
            deployment.show_traffic()
    ratio = cpu_seconds["AWS store"] / cpu_seconds["SQLite"]
    show("The AWS store's CPU against SQLite's", f"{ratio:.1f} times")


def api():
    """Post a query with 5,000 PubMed hits to the API's handler, with the feeds cached."""
    literature = Literature()
    literature.add_preprints(MONDAY, SUNDAY)
    literature.add_arxiv(MONDAY, TODAY)
    literature.add_pubmed(5000, [_QUERY])
    with deployed(literature, on_aws=True) as deployment:
        deployment.cache_feeds()
        event = json.loads((ROOT / "events/api-post.json").read_text())
        event["body"] = json.dumps(request(_QUERY))
        event["requestContext"]["requestTimeEpoch"] = int(1000 * (time.time() + deployment.shift))
        run = deployment.function("api", _API_TIMEOUT, event)

        response = _whole_response(run.output, deployment.aws)
        result = (
            f"HTTP {run.output.get('statusCode')}, {response['status']}, {summary(run, response)}"
        )
        problems = problems_of_scan(response, literature.expected(_QUERY))
        if run.seconds > _GATEWAY_TIMEOUT:
            problems.insert(0, f"the gateway would have given up after {_GATEWAY_TIMEOUT} s")
        show("5,000 PubMed hits through the API", result, problems)
        deployment.show_traffic()


def _whole_response(reply, aws):
    """Return the response in the handler's reply, or in the bucket if it was too large for that."""
    if "body" not in reply:
        return reply
    response = json.loads(reply["body"])
    if "result_s3" not in response:
        return response
    _bucket, _, key = response["result_s3"].removeprefix("s3://").partition("/")
    return json.loads(aws.objects[key])


def aws_batch():
    """Count the store's requests for the watchlist as one process."""
    with deployed(last_week(), on_aws=True) as deployment:
        time_batch(deployment, "Batch of 20, nothing cached, AWS store")


def warmer():
    """Count the store's requests for a run of the warmer that follows the one before on schedule."""
    literature = Literature()
    literature.add_preprints(TODAY - _WARMER_REACH, TODAY)
    literature.add_arxiv(TODAY - _WARMER_REACH, TODAY)
    literature.add_other_servers(TODAY - _WARMER_REACH, TODAY)
    with deployed(literature, on_aws=True) as deployment:
        with deployment.setting_up():
            first = deployment.function("warm", _WARMER_TIMEOUT, {})
        deployment.shift += _WARMER_EVERY.total_seconds()
        run = deployment.function("warm", _WARMER_TIMEOUT, {})
        result = f"{run.seconds:.1f} s, CPU {run.cpu_seconds:.1f} s, {run.megabytes:.0f} MB"
        problems = _problems_of_warmer(first.output) + _problems_of_warmer(run.output)
        show("The warmer in its steady state", result, problems)
        deployment.show_traffic()


def _problems_of_warmer(output):
    if "error" in output:
        return [f"{output['status']}: {output['error']}"]
    problems = []
    for feed, outcome in output.items():
        if outcome["days_incomplete"]:
            problems.append(f"{feed}: {outcome['days_incomplete']} days are incomplete")
    return problems
