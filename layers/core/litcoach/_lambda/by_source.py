"""A caller's own fan-out by source: the source functions, and the merging of their responses."""

import json
from typing import Any

from litcoach._io.aws.s3 import load_result
from litcoach._io.parsing import text_at, value_at
from litcoach._lambda.direct import channel_for, invoke, merge_and_deliver, refuse, request_in
from litcoach._model.errors import InvalidRequest, LitcoachError, UpstreamError
from litcoach._model.request import ScanRequest, printable_key, validate
from litcoach._model.response import DeliveredResponse
from litcoach._model.source_result import SourceResult
from litcoach._model.topics import Topic
from litcoach._scan.handover import unpack
from litcoach._scan.runtime import Runtime
from litcoach._scan.search import Outcome, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import excerpt

_USAGE = 'give {"request": …, "responses": […]}, with the responses of the source functions'


def search_source(source: str, event: object, runtime: Runtime) -> DeliveredResponse:
    """Answer a request from one source, whatever sources it names, in a form that can be merged."""
    if isinstance(event, dict):
        event = event | {"sources": [source], "for_merge": True}
    return invoke(event, runtime)


def merge_responses(event: object, runtime: Runtime) -> DeliveredResponse:
    """Merge the source functions' responses to a request, and answer as the scan function would."""
    channel = channel_for(event, runtime)
    given_request = request_in(value_at(event, "request"))
    try:
        responses = _responses_in(request_in(event))
        request = validate(ScanRequest, given_request, SOURCES)
        results = _results_in(responses, request, runtime.require_settings().bucket)
    except LitcoachError as error:
        return refuse(error, given_request, channel)
    return merge_and_deliver(Outcome(Topic.of(request.query, request), results), request, channel)


def _responses_in(event: object) -> list[object]:
    """Return an event's responses. Raise InvalidRequest unless it has the two keys and no other."""
    if not isinstance(event, dict):
        raise InvalidRequest(_USAGE, ["request", "responses"])
    faults = {}
    if "request" not in event:
        faults["request"] = "is required"
    if not isinstance(event.get("responses"), list) or not event["responses"]:
        faults["responses"] = "must be a list that is not empty"
    for key in sorted(event.keys() - {"request", "responses"})[:1]:
        faults[printable_key(key)] = "unknown field"
    if faults:
        message = ". ".join(f"{field}: {fault}" for field, fault in faults.items())
        raise InvalidRequest(f"{message}; {_USAGE}", faults)
    return list(event["responses"])


def _results_in(
    responses: list[object], request: ScanRequest, bucket: str | None
) -> dict[str, SourceResult]:
    """Return the best result of each source of the request. One without any has failed."""
    results: dict[str, SourceResult] = {}
    troubles = []  # A function that crashed cannot say which source it was.
    for index, response in enumerate(responses):
        try:
            found = _read_response(response, request, bucket)
        except UpstreamError as error:
            troubles.append(str(error))
            continue
        except ValueError as error:
            raise InvalidRequest(f"responses: number {index + 1} {error}", ["responses"]) from None
        for name, result in found.items():
            if name not in results or result.quality > results[name].quality:
                results[name] = result

    reason = excerpt(", ".join(dict.fromkeys(troubles)) or "it is not among the responses")
    missing = SourceResult.failure(UpstreamError(f"its function gave no result ({reason})"))
    return {source.name: results.get(source.name, missing) for source in sources_of(request)}


def _read_response(
    response: Any, request: ScanRequest, bucket: str | None
) -> dict[str, SourceResult]:
    """Return what one source function found, by the source's name.

    Raise UpstreamError if the function failed, and ValueError if the caller gave the wrong thing.
    """
    # A state that uses arn:aws:states:::lambda:invoke gets the response under this key.
    response = value_at(response, "Payload") or response
    if text_at(response, "result_s3"):
        response = _follow_pointer(response["result_s3"], bucket)
    if isinstance(response, str):
        raise ValueError('is text; give format: "text" to the merge function alone')

    if not isinstance(value_at(response, "for_merge"), str):
        failure = _name_of_failure(response)
        if failure:
            raise UpstreamError(failure)
        raise ValueError("is not the whole response of a source function, or a pointer to one")

    return unpack(response["for_merge"], request.query, request, response.get("records"))


def _name_of_failure(response: object) -> str:
    """Return our error's code, or a crash's name as Lambda or a Catch gives it, or else ""."""
    names = [text_at(response, "error", "code"), text_at(response, "Error")]
    names += [text_at(response, "errorType"), text_at(response, "errorMessage")]
    if isinstance(response, dict):  # A Catch with a ResultPath puts it under a key of any name.
        names += [text_at(value, "Error") for value in response.values()]
    return next((name for name in names if name), "")


def _follow_pointer(address: str, bucket: str | None) -> object:
    """Return the response that a pointer's `result_s3` stands for."""
    stored = load_result(bucket, address)
    if stored is None:
        raise UpstreamError("its response is no longer in S3")
    text = stored.decode()
    return json.loads(text) if address.endswith(".json") else text
