"""Finding what is wrong with a benchmark's result. A fast answer counts only if it is whole."""

from tests.fake.papers import WATCHLIST
from tests.support import ids


def problems_of_scan(response, expected):
    """Return the ways in which a response is not `ok` with just the ids expected."""
    if "records" not in response:
        return [f"{response['status']}: {response['error']}"]
    problems = problems_of_ids(ids(response), expected)
    if response["status"] != "ok":
        problems.append(f"{response['status']}: {'; '.join(response['warnings'])}")
    return problems


def problems_of_watchlist(responses, literature, **scope):
    """Return the problems of a response to each query, under that query's name."""
    problems = []
    for query, response in zip(WATCHLIST, responses, strict=True):
        for problem in problems_of_scan(response, literature.expected(query, **scope)):
            problems.append(f"{query}: {problem}")
    return problems


def problems_of_ids(found, expected):
    problems = []
    if missing := expected - found:
        problems.append(f"{len(missing):,} of {len(expected):,} missing, such as {min(missing)}")
    if extra := found - expected:
        problems.append(f"{len(extra):,} that do not belong, such as {min(extra)}")
    return problems


def responses_of_batch(output):
    """Return a response for each query. If the whole batch failed, that is each one's response."""
    if "results" not in output:
        return [output] * len(WATCHLIST)
    return [result["response"] for result in output["results"]]


def count_records(*responses):
    return sum(len(response.get("records", ())) for response in responses)
