"""`--stack NAME`: having a deployed stack do the search."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from litcoach._io.aws.stack import Stack, explaining_errors
from litcoach._model.errors import LitcoachError, UpstreamError
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._model.topics import Topic
from litcoach._query.parsing.synonyms import as_given
from litcoach._scan.handover import unpack
from litcoach._scan.search import Outcome, sources_of


def search_on_stack(name: str, topics: Sequence[Topic], options: Options) -> list[Outcome]:
    """Do on a stack what `search` does here. Topics that have the same scope go together."""
    indexes_by_scope: defaultdict[str, list[int]] = defaultdict(list)
    for index, topic in enumerate(topics):
        names = [source.name for source in sources_of(topic)]
        indexes_by_scope[f"{names} {topic.arxiv_categories}"].append(index)

    outcomes = {}
    with explaining_errors(name):
        stack = Stack(name)
        for indexes in indexes_by_scope.values():
            alike = [topics[index] for index in indexes]
            scope = {"sources": alike[0].sources, "arxiv_categories": alike[0].arxiv_categories}
            own_options = options.model_copy(update=scope)
            for index, result in zip(indexes, _ask(stack, alike, own_options), strict=True):
                outcomes[index] = _outcome_in(stack.whole(result), topics[index], own_options)
    return [outcomes[index] for index in range(len(topics))]


def _ask(stack: Stack, topics: Sequence[Topic], options: Options) -> list[Any]:
    """Return each topic's response or pointer. One goes to the scan function, and more together."""
    fields = options.model_dump(mode="json", exclude={"query"}) | {"for_merge": True}
    queries = [as_given(topic.query) for topic in topics]
    if len(queries) == 1:
        return [stack.invoke("ScanFunctionName", fields | {"query": queries[0]})]
    output = stack.execute(fields | {"queries": queries})
    if "results" not in output:
        raise _error_in(output)
    return [result["response"] for result in output["results"]]


def _outcome_in(response: Any, topic: Topic, options: Options) -> Outcome:
    """Return the sources' results that a response carries. Raise if the stack refused to search."""
    if "for_merge" in response:
        results = unpack(response["for_merge"], topic.query, options, response.get("records"))
        return Outcome(topic, results)
    if not response["retryable"]:
        raise _error_in(response)
    # One query's merge crashed, or its response could not be stored. The others still count.
    cause = f"the stack lost its result: {response['error']['message']}"
    failure = SourceResult.failure(UpstreamError(cause))
    return Outcome(topic, {source.name: failure for source in sources_of(topic)})


def _error_in(response: Any) -> LitcoachError:
    error = response["error"]
    return LitcoachError(error["code"], error["message"], error.get("fields"))
