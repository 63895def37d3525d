"""A watchlist's topics, and reading them from TOML. A text file's topics are bare queries."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from litcoach._model.errors import InvalidRequest
from litcoach._model.request import Options, printable_key, validate
from litcoach._model.user_input import read_text
from litcoach._model.watchlist import check_queries, read_watchlist, without_comment
from litcoach._text.plain import excerpt, plain

_FILE_KEYS = ("title", "topic")
_SCOPE_KEYS = ("arxiv_categories", "sources")
_SCOPE_EXAMPLES = {"arxiv_categories": '["q-bio"] or ["all"]', "sources": '["pubmed"]'}
_TOPIC_KEYS = ("name", "query", "queries", *_SCOPE_KEYS)
_MAX_NAME_CHARACTERS = 200
_TOPIC_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*topic[ \t]*\]\]", re.MULTILINE)
_NAME_LINE = re.compile(r"""^[ \t]*name[ \t]*=[ \t]*["'](.+)["']""", re.MULTILINE)
_LINE_OF_ERROR = re.compile(r"at line (\d+)")


class Topic(NamedTuple):
    """One query of a watchlist, and where it is searched.

    A file's topic with several queries is read as several of these, which have one name.
    """

    query: str
    name: str = ""
    sources: Sequence[str] | None = None  # None for the default ones
    arxiv_categories: Sequence[str] | None = None  # None for all of arXiv
    shares_name: bool = False  # whether it is one of several queries under its name

    @classmethod
    def of(cls, query: str, scope: Options, name: str = "") -> "Topic":
        """Build a topic that has the sources and the categories of some options."""
        return cls(query, name, scope.sources, scope.arxiv_categories)

    @property
    def shown_query(self) -> str:
        """The query on one line."""
        return self.query.replace("\n", " ") if self.name else self.query

    @property
    def label(self) -> str:
        """What a warning calls the topic. No two topics of a report have the same."""
        if self.shares_name:
            return f"{self.name}: {self.shown_query}"
        return self.name or self.query


class WatchlistFile(NamedTuple):
    """The topics of a file, in its order."""

    topics: Sequence[Topic]
    title: str = ""


def read_topics(
    file_name: str, data: bytes, scope: Options, sources: Collection[str]
) -> WatchlistFile:
    """Read a watchlist of either kind. Raises InvalidRequest, naming every mistake.

    A topic is searched in `scope` unless it has its own. `sources` are the names that exist.
    """
    text = read_text(data)
    # TOML may also come on standard input, or be saved as lab.toml.txt.
    looks_like_toml = _TOPIC_HEADER.search(text) and _NAME_LINE.search(text)
    if file_name.lower().endswith(".toml") or looks_like_toml:
        return _read_toml(text, scope, sources)
    return WatchlistFile([Topic.of(query, scope) for query in read_watchlist(text)])


def _read_toml(text: str, scope: Options, sources: Collection[str]) -> WatchlistFile:
    document = _parse_toml(text)
    faults = _unknown_keys(document, _FILE_KEYS)
    title = document.get("title", "")
    if not _is_name(title) and title != "":
        faults.append(f"title: must be a text of up to {_MAX_NAME_CHARACTERS} characters")
    tables = document.get("topic")
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        faults.append("each topic must start with a line that says [[topic]]")
        raise InvalidRequest("\n".join(faults), ["topic"])

    names = []
    queries = []  # each after its place in the file
    unread_topics = []  # one for each query, which is still to be filled in
    for number, table in enumerate(tables, 1):
        name = plain(table["name"]) if _is_name(table.get("name")) else ""
        place = f'topic "{name}"' if name else f"topic {number}"
        own_faults = _faults_of_topic(table)
        own_scope = scope
        try:
            own_scope = _own_scope(table, scope, sources)
        except InvalidRequest as error:
            own_faults.append(str(error))
        faults += [f"{place}: {fault}" for fault in own_faults]
        names.append(name)
        own_queries = _queries_of(table, place)
        for own_place, query in own_queries:
            queries.append((own_place, _without_comments(query, text)))
            topic = Topic.of("", own_scope, name)
            unread_topics.append(topic._replace(shares_name=len(own_queries) > 1))
    for name, count in Counter(names).items():
        if name and count > 1:
            faults.append(f'topic "{name}": {count} topics have this name')

    try:
        texts = check_queries(queries) if queries or not faults else []
    except InvalidRequest as error:
        message = "\n".join([*faults, str(error)])
        raise InvalidRequest(message, ["query"], error.suggestions) from None
    if faults:
        raise InvalidRequest("\n".join(faults), ["topic"])
    topics = [topic._replace(query=text) for topic, text in zip(unread_topics, texts, strict=True)]
    return WatchlistFile(topics, plain(str(title)))


def _parse_toml(text: str) -> dict[str, object]:
    """Parse TOML. An error names the topic that its line is in, if it is in one."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InvalidRequest("the TOML is nested too deeply") from None
    except ValueError as error:
        line = _LINE_OF_ERROR.search(str(error))
        lines_so_far = text.split("\n")[: int(line[1]) if line else None]
        _, *topics = _TOPIC_HEADER.split("\n".join(lines_so_far))
        message = f"not valid TOML: {excerpt(str(error), _MAX_NAME_CHARACTERS)}"
        if topics:
            name = _NAME_LINE.search(topics[-1])
            place = f'topic "{excerpt(name[1])}"' if name else f"topic {len(topics)}"
            message = f"{place}: {message}"
        advice = "a text stands between straight quotes, and one that has quotes of its own in '''"
        raise InvalidRequest(f"{message}; {advice}") from None


def _faults_of_topic(table: Mapping[str, object]) -> list[str]:
    """Return what is wrong with a topic's keys and its name."""
    faults = _unknown_keys(table, _TOPIC_KEYS)
    if not _is_name(table.get("name")):
        faults.append(f"name: is required, as a text of up to {_MAX_NAME_CHARACTERS} characters")
    if "query" not in table and "queries" not in table:
        faults.append("query: is required, or else queries")
    if "query" in table and "queries" in table:
        faults.append("queries: give either this or query")
    elif "queries" in table and not (isinstance(table["queries"], list) and table["queries"]):
        faults.append('queries: must be a list such as ["organoid", "gut AND mouse"]')
    return faults


def _queries_of(table: Mapping[str, object], place: str) -> list[tuple[str, object]]:
    """Return each of a topic's queries, after the words that say where it is."""
    if "query" in table:
        return [(place, table["query"])]
    queries = table.get("queries")
    if not isinstance(queries, list):
        return []
    return [(f"{place}, query {number}", query) for number, query in enumerate(queries, 1)]


def _unknown_keys(table: Mapping[str, object], known: Sequence[str]) -> list[str]:
    faults = []
    for key in table:
        if key not in known:
            close = get_close_matches(key.lower(), known, n=1)
            advice = f"use {close[0]}" if close else f"the keys here are {', '.join(known)}"
            faults.append(f"{printable_key(key)}: unknown key; {advice}")
    return faults


def _is_name(value: object) -> bool:
    return isinstance(value, str) and 0 < len(plain(value)) <= _MAX_NAME_CHARACTERS


def _own_scope(table: Mapping[str, object], scope: Options, sources: Collection[str]) -> Options:
    """Return the scope with a topic's own sources and categories, checked as a request's are."""
    fields = scope.model_dump(include={"window_from", "window_to", *_SCOPE_KEYS})
    for key in _SCOPE_KEYS:
        if key not in table:
            continue
        # A request's own message would advise null, which TOML does not have.
        if not isinstance(table[key], list) or not table[key]:
            raise InvalidRequest(
                f"{key}: must be a list such as {_SCOPE_EXAMPLES[key]}, or left out"
            )
        fields[key] = table[key]
    return validate(Options, fields, sources)


def _without_comments(query: object, document: str) -> object:
    """Take the comments out of a query in triple quotes. To TOML they are part of its text."""
    if not isinstance(query, str):
        return query
    ends_in_triple_quotes = any(query + quote * 3 in document for quote in "'\"")
    if "\n" not in query and not ends_in_triple_quotes:
        return query
    lines = [without_comment(line).strip() for line in query.split("\n")]
    return "\n".join(line for line in lines if line)
