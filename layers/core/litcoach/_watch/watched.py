"""A watchlist's topics as the watch sees them, each with a history on each of its sources."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from litcoach._model.topics import Topic
from litcoach._query.query import Query, read_query
from litcoach._scan.search import sources_of
from litcoach._watch.history import HistoryKey


class WatchedTopic(NamedTuple):
    """A topic and the keys of its histories. They leave out its name, so that it can be renamed."""

    topic: Topic  # Its query has single spaces, so that spacing is no edit.
    query: Query  # This keeps the line breaks, so that synonyms parted by them earn advice.
    keys: Sequence[HistoryKey]


def watched_topics(topics: Iterable[Topic]) -> list[WatchedTopic]:
    """Return each topic once, with its keys."""
    queries: dict[str, Query] = {}
    watched: dict[str, WatchedTopic] = {}
    for given in topics:
        lines = [" ".join(line.split()) for line in given.query.strip().split("\n")]
        topic = given._replace(query=" ".join(given.query.split()))
        query = queries.setdefault(topic.query, read_query("\n".join(lines)))
        categories = " ".join(topic.arxiv_categories or ())
        keys = [HistoryKey(topic.query, categories, source.name) for source in sources_of(topic)]
        watched.setdefault(topic.label, WatchedTopic(topic, query, keys))
    return list(watched.values())
