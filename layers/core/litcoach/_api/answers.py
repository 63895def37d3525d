"""Answering a request in this process: validate, search, merge, deliver. Errors are returned."""

from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.request import BatchRequest, ScanRequest, validate
from litcoach._model.response import DeliveredResponse, LookedUp, ScanResponse, error_response
from litcoach._model.topics import Topic
from litcoach._model.watchlist import check_queries
from litcoach._output.delivery import Channel, deliver, deliver_digest
from litcoach._output.digest import Digest, digest_of, with_bad_queries
from litcoach._output.responses import echo_of_bad, refuse_bad_queries, response_of, response_to_ids
from litcoach._query.parsing.synonyms import query_text
from litcoach._scan.lookup import look_up, read_ids
from litcoach._scan.merge import merge
from litcoach._scan.runtime import Runtime
from litcoach._scan.search import search
from litcoach._sources.registry import SOURCES


def answer(event: object, runtime: Runtime) -> tuple[ScanResponse, DeliveredResponse]:
    """Return the response to one request, both in full and as it is delivered."""
    try:
        request = validate(ScanRequest, event, SOURCES)
        runtime = runtime.with_settings()
    except LitcoachError as error:
        refusal = error_response(error, event)
        return refusal, refusal
    [outcome] = search([Topic.of(request.query, request)], request, runtime)
    response = response_of(merge(outcome, request), request)
    return response, deliver(response, request, Channel.within_process(runtime.require_settings()))


def answer_watchlist(event: object, runtime: Runtime) -> object:
    """Return each query of a watchlist with its response, or the error of a bad shared field."""
    try:
        watchlist = validate(BatchRequest, event, SOURCES)
        runtime = runtime.with_settings()
    except LitcoachError as error:
        return error_response(error, event)
    refusals = refuse_bad_queries(watchlist)
    valid = [query for index, query in enumerate(watchlist.queries) if index not in refusals]
    topics = [Topic.of(query_text(query), watchlist) for query in valid]
    outcomes = iter(search(topics, watchlist, runtime))

    channel = Channel.within_process(runtime.require_settings())
    results = []
    for index, query in enumerate(watchlist.queries):
        if index in refusals:
            results.append({"query": echo_of_bad(query), "response": refusals[index]})
        else:
            response = response_of(merge(next(outcomes), watchlist), watchlist)
            given = query if isinstance(query, str) else list(query)
            results.append({"query": given, "response": deliver(response, watchlist, channel)})
    return {"results": results}


def answer_uniquely(event: object, runtime: Runtime) -> object:
    """Return a watchlist's digest as JSON, with each paper once, or the error of a bad request."""
    try:
        watchlist = validate(BatchRequest, event, SOURCES)
        if watchlist.format == "text":
            raise InvalidRequest("format: must be json, to list each paper once", ["format"])
        runtime = runtime.with_settings()
        digest = digest_for(watchlist, runtime)
    except LitcoachError as error:
        return error_response(error, event)
    document = (digest if watchlist.details else digest.without_details()).as_json()
    return deliver_digest(document, watchlist, Channel.within_process(runtime.require_settings()))


def digest_for(watchlist: BatchRequest, runtime: Runtime) -> Digest:
    """Search for a watchlist's good queries. If it has none, raise InvalidRequest."""
    refusals = refuse_bad_queries(watchlist)
    queries = {index: (f"query {index + 1}", each) for index, each in enumerate(watchlist.queries)}
    good = [queries[index] for index in queries if index not in refusals]
    texts = check_queries(good or list(queries.values()), "queries")  # Bad ones make it raise.
    outcomes = search([Topic.of(text, watchlist) for text in texts], watchlist, runtime)
    digest = digest_of([merge(outcome, watchlist) for outcome in outcomes], watchlist)
    return with_bad_queries(digest, watchlist, refusals)


def answer_ids(given: object, runtime: Runtime) -> LookedUp:
    """Return the papers with some ids. Bad ids or settings raise LitcoachError."""
    ids = read_ids(given)
    with runtime.session() as session:
        answers = look_up([paper_id for paper_id in ids.values() if paper_id], session)
    return response_to_ids(ids, answers)
