"""POST /scan and GET /scan behind API Gateway."""

import base64
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayRestResolver, Response
from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._io.parsing import value_at, whole_number
from litcoach._lambda.invocation import PAYLOAD_BYTES, observe_answer, payload_size
from litcoach._model.errors import LitcoachError
from litcoach._model.shorthand import split_list
from litcoach._model.user_input import check_once_each, read_json
from litcoach._output.delivery import Channel, body_pieces, to_body
from litcoach._scan.scanner import Answer, Scanner

# The gateway answers 504 after 29 s. The rest is for merging, spilling and the way back.
_SECONDS = 25
_LONGEST_COLD_START = 10
_STATUS_CODES = {"invalid_request": 400, "sources_failed": 502}
_QUOTES = 2
# The body leaves the function as a string inside the proxy's JSON, so it is escaped twice.
_GATEWAY = Channel(
    size=lambda result: _QUOTES + sum(payload_size(p) - _QUOTES for p in body_pieces(result)),
    max_bytes=PAYLOAD_BYTES - 1024,
)

_resolver = APIGatewayRestResolver()


def respond(event: dict[str, Any], scanner: Scanner) -> object:
    # The gateway's time runs from when it took the request, so a cold start counts.
    taken_at = value_at(event, "requestContext", "requestTimeEpoch")
    waited = scanner.clock.now() - taken_at / 1000 if isinstance(taken_at, int) else 0
    seconds = min(scanner.seconds, _SECONDS - min(max(waited, 0), _LONGEST_COLD_START))
    _resolver.context["scanner"] = replace(scanner, seconds=seconds, channel=_GATEWAY)
    return _resolver.resolve(event, LambdaContext())


@_resolver.post("/scan")
def _post() -> Response[str]:
    return _response(_request_in_body)


@_resolver.get("/scan")
def _get() -> Response[str]:
    return _response(_request_in_query_string)


def _response(read_request: Callable[[], object]) -> Response[str]:
    scanner: Scanner = _resolver.context["scanner"]
    try:
        answer = scanner.answer(read_request())
    except LitcoachError as refusal:
        answer = Answer.refusing(None, refusal)
    observe_answer(answer)
    is_text = isinstance(answer.result, str)
    return Response(
        status_code=_STATUS_CODES.get(answer.error["code"], 500) if answer.error else 200,
        content_type="text/plain; charset=utf-8" if is_text else "application/json",
        headers={"X-Content-Type-Options": "nosniff"},
        body=to_body(answer.result),
    )


def _request_in_body() -> object:
    event = _resolver.current_event
    body = (event.body or "").encode(errors="surrogatepass")
    return read_json(base64.b64decode(body) if event.is_base64_encoded else body)


def _request_in_query_string() -> dict[str, Any]:
    event = _resolver.current_event
    single = {name: [value] for name, value in (event.query_string_parameters or {}).items()}
    given = single | (event.multi_value_query_string_parameters or {})
    lists = {name: split_list(given.pop(name, None)) for name in ("arxiv_categories", "sources")}
    check_once_each(name for name, values in given.items() for _ in values)
    request: dict[str, Any] = {name: values[0] for name, values in given.items()}
    # What does not convert stays a string, for validation to name.
    if request.get("details") in ("true", "false"):
        request["details"] = request["details"] == "true"
    if (size := whole_number(request.get("max_inline_bytes"))) is not None:
        request["max_inline_bytes"] = size
    return request | lists
