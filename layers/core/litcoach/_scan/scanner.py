"""From an event to its answer, for every entry point that takes one request."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, cast

from litcoach._io.session import Session
from litcoach._model.errors import Refusal
from litcoach._model.request import Request, validate
from litcoach._model.response import Error, Failed, Found, Response, Spilled, refused
from litcoach._output.delivery import DIRECT, Channel, Result, deliver
from litcoach._scan.run import run_all
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source


class Answer(NamedTuple):
    response: Response  # in full
    result: Result  # as it is returned: perhaps as text, or as a pointer to S3

    @classmethod
    def refusing(cls, refusal: Refusal) -> "Answer":
        return cls(refused(refusal), refused(refusal))

    @property
    def error(self) -> Error | None:
        """The delivery's, or else the search's."""
        outcomes = (o for o in (self.result, self.response) if not isinstance(o, str))
        return next((cast("Failed", o)["error"] for o in outcomes if "error" in o), None)

    @property
    def error_code(self) -> str | None:
        return self.error["code"] if self.error else None

    @property
    def found(self) -> Found | None:
        """The records, if they were delivered as they are."""
        response = self.response
        return response if self.result is response and response["status"] != "error" else None

    @property
    def in_place_of_records(self) -> str:
        if self.error:
            return f"error: {self.error['message']}"
        return f"the response was written to {cast('Spilled', self.result)['result_s3']}"


def answer(
    event: object,
    open_session: Callable[[], Session] = Session,
    channel: Channel = DIRECT,
    sources: Iterable[Source] = SOURCES.values(),
) -> Answer:
    try:
        request = validate(Request, event)
        session = open_session()
    except Refusal as refusal:
        return Answer.refusing(refusal)
    [response] = run_all([request], session, sources)
    return Answer(response, deliver(response, request, session.settings, channel))


def scan(request: Mapping[str, Any]) -> dict[str, Any]:
    """Search the four sources for one query over one window.

    Errors are returned, not raised: check the response's "status". With "format": "text", a
    response that is not an error comes as a string.
    """
    return cast("dict[str, Any]", answer(request).result)
