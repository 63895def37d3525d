"""The one way through: validate, run the sources, merge, deliver. A query is a watchlist of one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, cast

from litcoach._io.clock import Clock
from litcoach._io.http import Http
from litcoach._io.session import Session
from litcoach._io.settings import Settings
from litcoach._model.errors import LitcoachError
from litcoach._model.paper import Paper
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
from litcoach._model.topics import Topic
from litcoach._model.warning import ScanWarning
from litcoach._output.delivery import DIRECT, Channel, deliver
from litcoach._query.parsing.synonyms import query_text, quotable
from litcoach._query.query import Query, read_query
from litcoach._scan import categories
from litcoach._scan.handover import Handover, describe_search, pack
from litcoach._scan.merge import merge
from litcoach._scan.run import Progress, SourceTask, run_tasks
from litcoach._sources.registry import SOURCES, addresses
from litcoach._sources.source import Source
from litcoach._text.plain import excerpt

_MAX_BAD_QUERY_CHARACTERS = 500


class TopicResults(NamedTuple):
    """What each source found for one topic."""

    topic: Topic
    by_source: Mapping[str, SourceResult]


class Answer(NamedTuple):
    """What one query came to."""

    query: str
    response: ScanResponse  # in full
    delivered: DeliveredResponse  # as it is returned: perhaps as text, or as a pointer to S3
    # A digest is built from these, which the response holds only as records and strings.
    papers: Sequence[Paper] = ()
    warnings: Sequence[ScanWarning] = ()
    synonyms: list[str] | None = None  # the query, if a watchlist gave it as a list
    name: str = ""  # its topic's, if a watchlist gave it one

    @classmethod
    def from_error(cls, query: object, error: LitcoachError, request: object) -> "Answer":
        """Return the answer to a query that was not searched. It need not even be a string."""
        text = quotable(query)
        shown = excerpt(text, _MAX_BAD_QUERY_CHARACTERS)
        answer = cls(shown, error_response(error, request), error_response(error, request))
        if shown == text:  # Otherwise it is too long to echo, or cannot be printed.
            return answer.echoing(query)
        return answer

    def echoing(self, query: object) -> "Answer":
        """Return an answer that shows its query as a list, if it was given as one of strings."""
        if isinstance(query, list | tuple) and all(isinstance(item, str) for item in query):
            return self._replace(synonyms=list(query))
        return self

    def as_result(self) -> dict[str, object]:
        """Return this answer's entry in a watchlist's output."""
        query = self.query if self.synonyms is None else self.synonyms
        name = {"name": self.name} if self.name else {}
        return {**name, "query": query, "response": self.delivered}

    @property
    def label(self) -> str:
        """The name of the query's topic, or else the query."""
        return self.name or self.query

    @property
    def status(self) -> Status:
        """The search's status, whatever became of the delivery."""
        return self.response["status"]

    @property
    def error(self) -> Error | None:
        """The delivery's error, or else the search's, or else None."""
        is_inline = not isinstance(self.delivered, str) and "result_s3" not in self.delivered
        if is_inline and "error" in self.delivered:
            return cast("Failed", self.delivered)["error"]
        if self.response["status"] == "error":
            return self.response["error"]
        return None


@dataclass(frozen=True)
class Runtime:
    """What an entry point scans with. All that a scan depends on is passed in here.

    A runtime without `settings` reads them from the environment, once for each call. It does so
    after it has checked the request, so a bad request is told before a bad setting.
    """

    settings: Settings | None = None
    clock: Clock = field(default_factory=Clock)
    new_http: Callable[[], Http] = Http
    seconds: float = float("inf")  # the entry point's own limit on time
    channel: Channel = DIRECT
    hands_over: bool = False  # whether a response from one source is to have `for_merge`
    progress: Progress = lambda _source, _share: None
    on_session: Callable[[Session], None] = lambda _session: None

    def answer(self, event: object) -> Answer:
        """Check one request, and answer it. Errors are returned, not raised."""
        try:
            request = validate(ScanRequest, event, SOURCES)
            [answer] = self.answer_each([request.query], request)
        except LitcoachError as error:
            query = event.get("query") if isinstance(event, dict) else None
            return Answer.from_error(query, error, event)
        return answer

    def answer_watchlist(self, event: object) -> list[Answer]:
        """Check a watchlist, and answer each of its queries, in order.

        A bad query gets its error as its answer. A bad shared field raises LitcoachError.
        """
        watchlist = validate(BatchRequest, event, SOURCES)
        answers = answer_bad_queries(watchlist)
        indexes = range(len(watchlist.queries))
        valid = {index: watchlist.queries[index] for index in indexes if index not in answers}
        searched = self.answer_each([query_text(query) for query in valid.values()], watchlist)
        for index, answer in zip(valid, searched, strict=True):
            answers[index] = answer.echoing(valid[index])
        return [answers[index] for index in indexes]

    def answer_each(self, texts: Sequence[str], options: Options) -> list[Answer]:
        """Search for valid queries all at once, and answer each. Bad settings raise."""
        runtime = self.with_settings()
        topics = [Topic.of(text, options) for text in texts]
        return runtime.answers_from(runtime.search(topics, options), options)

    def search(self, topics: Sequence[Topic], options: Options) -> list[TopicResults]:
        """Search for valid topics all at once, and return what each one's sources found for it."""
        tasks = []
        for source in SOURCES.values():
            askers = [topic for topic in topics if source in sources_of(topic)]
            if askers:
                shared = categories.all_of(topic.arxiv_categories for topic in askers)
                own_options = options.model_copy(update={"arxiv_categories": shared})
                queries = [read_query(topic.query) for topic in askers]
                tasks.append(SourceTask(source, own_options, queries))
        names = [task.source.name for task in tasks]
        results_of_sources = dict(zip(names, self.run(tasks), strict=True))

        found = []
        for topic in topics:
            by_source = {}
            for source in sources_of(topic):
                result = results_of_sources[source.name][read_query(topic.query)]
                by_source[source.name] = categories.kept_to(topic.arxiv_categories, source, result)
            found.append(TopicResults(topic, by_source))
        return found

    def answers_from(self, found: Sequence[TopicResults], options: Options) -> list[Answer]:
        """Answer each topic from what a search found for it."""
        answers = []
        for topic, by_source in found:
            answer = self.answer_from(read_query(topic.query), options, by_source)
            answers.append(answer._replace(query=topic.shown_query, name=topic.name))
        return answers

    def run(self, tasks: Sequence[SourceTask]) -> list[dict[Query, SourceResult]]:
        """Run the tasks side by side in one session, and return each one's results by query.

        A deadline in their options shortens the runtime's own.
        """
        seconds = self.seconds
        for task in tasks:
            if task.options.deadline_seconds is not None:
                seconds = min(seconds, task.options.deadline_seconds)
        with replace(self, seconds=seconds).session() as session:
            return run_tasks(tasks, session, self.progress)

    def answer_from(
        self, query: Query, options: Options, by_source: Mapping[str, SourceResult]
    ) -> Answer:
        """Merge the sources' results for a query, and deliver the response."""
        merged = merge(query, options, by_source)
        if self.hands_over:
            [(source, result)] = by_source.items()
            handover = Handover(source, describe_search(query, options), result)
            records = [] if merged.response["status"] == "error" else merged.response["records"]
            merged.response["for_merge"] = pack(handover, records)
        bucket = self.require_settings().bucket
        delivered = deliver(merged.response, options, bucket, self.channel)
        return Answer(query.text, merged.response, delivered, merged.papers, merged.warnings)

    @contextmanager
    def session(self) -> Iterator[Session]:
        """Open the connections and the store, and start the time to the deadline."""
        settings = self.require_settings()
        with Session(settings, self.clock, self.new_http(), seconds=self.seconds) as session:
            self.on_session(session)
            yield session

    def with_settings(self) -> Self:
        """Return a runtime that has its settings, and so will not read the environment again."""
        return replace(self, settings=self.require_settings())

    def require_settings(self) -> Settings:
        """Return the settings given, or else the environment's. Bad ones raise LitcoachError."""
        return self.settings or Settings.from_environment(addresses())


def sources_of(asker: Options | Topic) -> list[Source]:
    """Return the sources that a request or a topic asks for, in the registry's order."""
    wanted = asker.sources or SOURCES
    return [source for name, source in SOURCES.items() if name in wanted]


def answer_bad_queries(watchlist: BatchRequest) -> dict[int, Answer]:
    """Return an error as the answer to each bad query, by its index in the watchlist."""
    options = watchlist.model_dump(mode="json", exclude={"queries"})
    answers = {}
    for index, query in enumerate(watchlist.queries):
        try:
            validate(ScanRequest, options | {"query": query}, SOURCES)
        except LitcoachError as error:
            answers[index] = Answer.from_error(query, error, watchlist)
    return answers


def as_results(answers: Sequence[Answer]) -> dict[str, list[dict[str, object]]]:
    """Return a watchlist's output, in the shape that the state machine gives it too."""
    return {"results": [answer.as_result() for answer in answers]}
