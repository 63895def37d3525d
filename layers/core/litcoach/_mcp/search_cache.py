"""The searches that the server remembers, so that paging searches nothing again."""

import secrets
from collections import OrderedDict
from threading import Lock
from typing import NamedTuple

from litcoach._model.response import Record
from litcoach._output.digest import Digest
from litcoach._text.ids import read_id

_MAX_SEARCHES = 100
_MAX_CHARACTERS = 100_000_000
_CHARACTERS_PER_PAPER = 2000  # besides its abstract and authors
_CHARACTERS_PER_AUTHOR = 70
_TOKEN_BYTES = 6


class _HeldSearch(NamedTuple):
    digest: Digest
    searched_at: float
    characters: int


class SearchCache:
    """The latest searches' digests, each under a token. Threads may share it.

    It is bounded: the search that was used longest ago goes first, but never the newest.
    """

    def __init__(self, max_characters: int = _MAX_CHARACTERS) -> None:
        self._searches: OrderedDict[str, _HeldSearch] = OrderedDict()
        self._max_characters = max_characters
        self._lock = Lock()

    def put(self, digest: Digest, searched_at: float) -> str:
        """Hold a search's digest, and return its token."""
        token = secrets.token_hex(_TOKEN_BYTES)
        search = _HeldSearch(digest, searched_at, _estimate_characters(digest))
        with self._lock:
            self._searches[token] = search
            while len(self._searches) > 1 and self._is_too_full():
                self._searches.popitem(last=False)
        return token

    def get(self, token: str) -> Digest | None:
        """Return the digest under a token and count it as used, or None if it is not held."""
        with self._lock:
            if token not in self._searches:
                return None
            self._searches.move_to_end(token)
            return self._searches[token].digest

    def recent_records(self, since: float) -> dict[str, Record]:
        """Return the records of the searches since a time, by each one's id and its DOI."""
        with self._lock:
            searches = [search for search in self._searches.values() if search.searched_at >= since]
        records: dict[str, Record] = {}
        for search in sorted(searches, key=lambda search: search.searched_at):
            for paper in search.digest.papers:
                record = paper.copy()
                del record["queries"]
                records[read_id(paper["id"]) or paper["id"]] = record
                if paper["details"]["kind"] != "preprint":  # A preprint may show its journal's.
                    records[read_id(paper["doi"] or "") or paper["id"]] = record
        return records

    def _is_too_full(self) -> bool:
        characters = sum(search.characters for search in self._searches.values())
        return len(self._searches) > _MAX_SEARCHES or characters > self._max_characters


def _estimate_characters(digest: Digest) -> int:
    characters = sum(len(warning.text) for warning in digest.warnings)
    for paper in digest.papers:
        characters += _CHARACTERS_PER_PAPER + len(paper["abstract"])
        characters += _CHARACTERS_PER_AUTHOR * len(paper["authors"])
    return characters
