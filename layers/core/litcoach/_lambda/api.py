"""POST /scan and GET /scan behind API Gateway."""

import base64
import time
from collections.abc import Callable
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayRestResolver, Response

from litcoach._io.parsing import value_at, whole_number
from litcoach._io.session import Session
from litcoach._lambda.invocation import PAYLOAD_BYTES, observe, open_session, payload_size
from litcoach._model.errors import Refusal
from litcoach._model.reading import check_once_each, read_json
from litcoach._output.delivery import Channel, to_body
from litcoach._query.categories import listed_categories
from litcoach._scan.scanner import Answer, answer

# The gateway answers 504 after 29 s. The rest is for merging, spilling and the way back.
_SECONDS = 25
_LONGEST_COLD_START = 10
_STATUS_CODES = {None: 200, "invalid_request": 400, "sources_failed": 502}
# The body leaves the function as a string inside the proxy's JSON, so it is escaped twice.
_GATEWAY = Channel(
    size=lambda result: payload_size(to_body(result)), most_bytes=PAYLOAD_BYTES - 1024
)

resolver = APIGatewayRestResolver()


@resolver.post("/scan")
def _post() -> Response[str]:
    return _respond(_request_in_body)


@resolver.get("/scan")
def _get() -> Response[str]:
    return _respond(_request_in_query_string)


def _respond(read_request: Callable[[], object]) -> Response[str]:
    request = None
    try:
        request = read_request()
        answered = answer(request, _open_session, _GATEWAY)
    except Refusal as refusal:
        answered = Answer.refusing(refusal)
    observe(value_at(request, "query"), answered)
    is_text = isinstance(answered.result, str)
    return Response(
        status_code=_STATUS_CODES.get(answered.error_code, 500),
        content_type="text/plain; charset=utf-8" if is_text else "application/json",
        headers={"X-Content-Type-Options": "nosniff"},
        body=to_body(answered.result),
    )


def _open_session() -> Session:
    """The gateway's time runs from when it took the request, so a cold start counts."""
    taken_at = value_at(resolver.current_event.raw_event, "requestContext", "requestTimeEpoch")
    waited = time.time() - taken_at / 1000 if isinstance(taken_at, int) else 0
    waited = min(max(waited, 0), _LONGEST_COLD_START)
    return open_session(resolver.lambda_context, seconds=_SECONDS - waited)


def _request_in_body() -> object:
    event = resolver.current_event
    body = (event.body or "").encode(errors="surrogatepass")
    return read_json(base64.b64decode(body) if event.is_base64_encoded else body)


def _request_in_query_string() -> dict[str, Any]:
    event = resolver.current_event
    single = {name: [value] for name, value in (event.query_string_parameters or {}).items()}
    given = single | (event.multi_value_query_string_parameters or {})
    codes = given.pop("arxiv_categories", None)
    check_once_each(name for name, values in given.items() for _ in values)
    request: dict[str, Any] = {name: values[0] for name, values in given.items()}
    request["arxiv_categories"] = listed_categories(codes)
    # What does not convert stays a string, for validation to name.
    if request.get("details") in ("true", "false"):
        request["details"] = request["details"] == "true"
    if (size := whole_number(request.get("max_inline_bytes"))) is not None:
        request["max_inline_bytes"] = size
    return request
