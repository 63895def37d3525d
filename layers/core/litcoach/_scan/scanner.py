"""The one way through: validate, run the sources, merge, deliver. A query is a watchlist of one."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

from litcoach._io.clock import Clock
from litcoach._io.http import Http
from litcoach._io.session import Session
from litcoach._io.settings import Settings
from litcoach._model.errors import LitcoachError
from litcoach._model.request import BatchRequest, Options, ScanRequest, validate
from litcoach._model.response import (
    DeliveredResponse,
    Error,
    Failed,
    ScanResponse,
    Status,
    error_response,
)
from litcoach._model.source_result import SourceResult
from litcoach._output.delivery import DIRECT, Channel, deliver
from litcoach._query.query import Query, read_query
from litcoach._scan.merge import merge
from litcoach._scan.run import Progress, SourceTask, run
from litcoach._sources.registry import SOURCES, addresses
from litcoach._sources.source import Source
from litcoach._text.plain import excerpt


class Answer(NamedTuple):
    """What one query came to."""

    query: str
    response: ScanResponse  # in full
    result: DeliveredResponse  # as it is returned: perhaps as text, or as a pointer to S3

    @classmethod
    def refusing(cls, query: object, refusal: LitcoachError) -> "Answer":
        shown = excerpt(query if isinstance(query, str) else json.dumps(query, default=repr), 500)
        return cls(shown, error_response(refusal), error_response(refusal))

    @property
    def status(self) -> Status:
        return self.response["status"]

    @property
    def error(self) -> Error | None:
        """The delivery's, or else the search's."""
        outcomes = (o for o in (self.result, self.response) if not isinstance(o, str))
        return next((cast("Failed", o)["error"] for o in outcomes if "error" in o), None)


@dataclass(frozen=True)
class Scanner:
    """How an entry point scans. All that it depends on is passed in here."""

    clock: Clock = field(default_factory=Clock)
    new_http: Callable[[], Http] = Http
    seconds: float = float("inf")  # the entry point's own limit on time
    channel: Channel = DIRECT
    progress: Progress = lambda _source, _share: None
    ncbi_api_key: str | None = field(default=None, repr=False)  # unless the environment has one
    on_session: Callable[[Session], None] = lambda _session: None

    def answer(self, event: object) -> Answer:
        """For one request. Errors are returned, not raised."""
        try:
            request = validate(ScanRequest, event, SOURCES)
            return self.answer_each([request.query], request)[0]
        except LitcoachError as refusal:
            return Answer.refusing(event.get("query") if isinstance(event, dict) else None, refusal)

    def answer_watchlist(self, event: object) -> list[Answer]:
        """A bad query gets its error as its answer. A bad shared field raises LitcoachError."""
        watchlist = validate(BatchRequest, event, SOURCES)
        refusals = refusals_in(watchlist)
        sound = [query for place, query in enumerate(watchlist.queries) if place not in refusals]
        answers = iter(self.answer_each(sound, watchlist))
        return [refusals.get(place) or next(answers) for place in range(len(watchlist.queries))]

    def answer_each(self, texts: Sequence[str], options: Options) -> list[Answer]:
        queries, sources = list(map(read_query, texts)), sources_of(options)
        found = self.run([SourceTask(source, options, queries) for source in sources])
        by_source = dict(zip((source.name for source in sources), found, strict=True))
        return [
            self.merged(
                query, options, {name: results[query] for name, results in by_source.items()}
            )
            for query in queries
        ]

    def run(self, assignments: Sequence[SourceTask]) -> list[dict[Query, SourceResult]]:
        with self.session() as session:
            return run(assignments, session, self.progress)

    def merged(self, query: Query, options: Options, results: dict[str, SourceResult]) -> Answer:
        response = merge(query, options, results)
        bucket = Settings.from_environment().bucket
        return Answer(query.text, response, deliver(response, options, bucket, self.channel))

    def settings(self) -> Settings:
        settings = Settings.from_environment(addresses())
        return replace(settings, ncbi_api_key=settings.ncbi_api_key or self.ncbi_api_key)

    @contextmanager
    def session(self) -> Iterator[Session]:
        with Session(self.settings(), self.clock, self.new_http(), seconds=self.seconds) as session:
            self.on_session(session)
            yield session


def sources_of(options: Options) -> list[Source]:
    return [source for name, source in SOURCES.items() if name in (options.sources or SOURCES)]


def refusals_in(watchlist: BatchRequest) -> dict[int, Answer]:
    """The answer to each bad query, by its place."""
    options, refusals = watchlist.model_dump(mode="json", exclude={"queries"}), {}
    for place, query in enumerate(watchlist.queries):
        try:
            validate(ScanRequest, options | {"query": query}, SOURCES)
        except LitcoachError as refusal:
            refusals[place] = Answer.refusing(query, refusal)
    return refusals


def as_results(answers: Sequence[Answer]) -> dict[str, list[dict[str, DeliveredResponse]]]:
    """A watchlist's output, as the state machine gives it too."""
    return {"results": [{"query": answer.query, "response": answer.result} for answer in answers]}
