"""The searches that the server remembers, so that paging searches nothing again."""

import secrets
from collections import OrderedDict
from threading import Lock

from litcoach._model.digest import Digest, DigestPaper

_MAX_SEARCHES = 100
_MAX_CHARACTERS = 100_000_000
_CHARACTERS_A_PAPER = 2000  # besides its abstract and authors


class SearchCache:
    """Bounded: the search that was used longest ago goes first, but never the newest."""

    def __init__(self, max_characters: int = _MAX_CHARACTERS) -> None:
        self._searches: OrderedDict[str, tuple[Digest, int]] = OrderedDict()
        self._max_characters = max_characters
        self._lock = Lock()

    def put(self, digest: Digest) -> str:
        """Gives its token."""
        token = secrets.token_hex(6)
        size = sum(map(len, digest.warning_texts)) + sum(
            _CHARACTERS_A_PAPER + len(paper["abstract"]) + 70 * len(paper["authors"])
            for paper in digest.papers
        )
        with self._lock:
            self._searches[token] = digest, size
            while len(self._searches) > 1 and (
                len(self._searches) > _MAX_SEARCHES
                or sum(size for _, size in self._searches.values()) > self._max_characters
            ):
                self._searches.popitem(last=False)
        return token

    def get(self, token: str) -> Digest | None:
        with self._lock:
            if token not in self._searches:
                return None
            self._searches.move_to_end(token)
            return self._searches[token][0]

    def papers(self, ids: set[str]) -> dict[str, DigestPaper]:
        """Each as the latest search that found it has it."""
        with self._lock:
            digests = [digest for digest, _ in self._searches.values()]
        return {paper["id"]: paper for d in digests for paper in d.papers if paper["id"] in ids}
