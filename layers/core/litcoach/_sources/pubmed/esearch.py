"""Listing the PMIDs that a search finds."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from litcoach._io.parsing import list_at, parse_json, text_at, value_at, whole_number
from litcoach._io.store.cache import HOUR, CacheEntry, cache_key
from litcoach._model.errors import DoubtfulReply, OutOfTime, UpstreamError
from litcoach._model.request import Options
from litcoach._sources.client import SCAN_POLICY, Client, ReadPolicy
from litcoach._sources.pubmed.efetch import seconds_to_fetch
from litcoach._sources.pubmed.eutils import ADDRESS, TIMEOUT_SECONDS, post
from litcoach._sources.search import COMMON_WORD, Listing, Search, SearchSyntax
from litcoach._sources.search_parts import CEILING
from litcoach._text.plain import excerpt

# Not [edat], which is set back for a late record: https://github.com/wcmc-its/ReCiter/issues/450
_DATE_TAGS = {"added": "crdt", "published": "dp"}
_DAY_OF_INDEXING = "mhda"
_DATE_RANGE = r"[\d/]+:[\d/]+\[[^\]]+\]"
_ONLY_DATES = re.compile(rf"\(?{_DATE_RANGE}(?: OR {_DATE_RANGE})?\)?")
_TEXT_TAG = re.compile(r"\[(?:ti|tiab)(?::~0)?\]$")
_MAX_WILDCARDS = 256  # more give an error that is worded as an outage
_MIN_TIMEOUT_SECONDS = 2
_SECONDS_FOR_A_TURN = 4  # for a search that overruns, and then the wait at the rate limit
_MAX_IGNORED_NAMED = 5
_TOO_FEW_IDS = "the search listed fewer ids than it counted"


class IdList(NamedTuple):
    """One reply of esearch."""

    total: int
    pmids: list[str]
    ignored: list[str]  # parts of the query that PubMed left out, which changes its meaning
    not_found: list[str]  # names that it does not know, but for words of the text

    def is_short(self, max_ids: int = CEILING) -> bool:
        """Say whether it has fewer PMIDs than it should, when `max_ids` were asked for."""
        return len(self.pmids) < min(self.total, max_ids)


def date_tags(options: Options, policy: ReadPolicy) -> list[str]:
    """Return the tags of the dates that can put a record in the window."""
    tags = [_DATE_TAGS[options.pubmed_date]]
    if policy.by_indexing:
        tags.append(_DAY_OF_INDEXING)
    return tags


class PubmedSyntax(SearchSyntax):
    """Writes PubMed's searches. No limit on their length is documented; a refused one is split."""

    room = 20_000

    def __init__(self, options: Options, policy: ReadPolicy = SCAN_POLICY) -> None:
        self._date_tags = date_tags(options, policy)

    def size(self, text: str) -> int:
        """Return a text's length, with each wildcard so long that no search can hold too many."""
        return len(text) + text.count("*") * math.ceil(self.room / _MAX_WILDCARDS)

    def text(self, clauses: str, days: Sequence[date]) -> str:
        """Return the search for some clauses, among the records of the days."""
        span = f"{days[0]}:{days[-1]}".replace("-", "/")
        dates = " OR ".join(f"{span}[{tag}]" for tag in self._date_tags)
        if len(self._date_tags) > 1:
            dates = f"({dates})"
        return f"{clauses} AND {dates}"


class PubmedSearch(PubmedSyntax, Search[str]):
    """PubMed's search, which lists all its PMIDs in one page."""

    def __init__(self, options: Options, client: Client, *, is_shared: bool = False) -> None:
        super().__init__(options, client.policy)
        self.not_found: set[str] = set()  # the names that PubMed has said it does not know
        self._is_shared = is_shared
        self._seconds_at_start = client.deadline.remaining
        self._client = client
        self._cache = client.cache(IdList)
        self._listed: set[str] = set()

    def open(self, text: str, days: Sequence[date]) -> Listing[str]:
        """Return the PMIDs that a search finds, from the cache if it has them."""

        def download() -> CacheEntry[IdList]:
            started = self._client.clock.now()
            ids = esearch(self._client, text, CEILING, self._timeout())
            return CacheEntry(ids, started, life=0 if ids.is_short() else HOUR)

        entry = self._cache.through(cache_key("pubmed", self._client.url(ADDRESS), text), download)
        ids = entry.value
        self.not_found.update(ids.not_found)
        notes = []
        if ids.ignored:
            notes.append(f"it ignored part of the query: {', '.join(ids.ignored)}")
        return Listing(ids.total, self._one_page(ids), entry.fetched_at, notes)

    def seconds_to_read(self, total: int) -> float:
        """Estimate the time for a listing's records, which wait behind all those listed before."""
        return seconds_to_fetch(len(self._listed) + total)

    def ping(self, days: Sequence[date]) -> None:
        """Search for one common word."""
        text = self.text(f'"{COMMON_WORD}"[tiab]', days)
        if esearch(self._client, text, 1, self._timeout()).is_short(1):
            raise DoubtfulReply(_TOO_FEW_IDS)

    def _seconds_to_spare(self) -> float:
        """Return the time that searches may take, which leaves enough to fetch what is listed."""
        remaining = self._client.deadline.remaining
        if not self._listed:
            return remaining
        seconds_needed = 2 * seconds_to_fetch(len(self._listed)) + _SECONDS_FOR_A_TURN
        return remaining - min(seconds_needed, self._seconds_at_start / 2)

    def _timeout(self) -> float:
        """Return how long to wait for a reply. Raise OutOfTime if there is no time to spare.

        One query's slow term must leave the others time.
        """
        seconds_to_spare = self._seconds_to_spare()
        if self._listed and seconds_to_spare <= 0:
            raise OutOfTime("no time was left for this search before the deadline")
        if not self._is_shared:
            return TIMEOUT_SECONDS
        return min(max(seconds_to_spare / 3, _MIN_TIMEOUT_SECONDS), TIMEOUT_SECONDS)

    def _one_page(self, ids: IdList) -> Iterator[list[str]]:
        self._listed.update(ids.pmids)
        yield ids.pmids
        if ids.is_short():
            raise DoubtfulReply(_TOO_FEW_IDS)


def esearch(client: Client, term: str, max_ids: int, timeout: float = TIMEOUT_SECONDS) -> IdList:
    """Send a search. A list that is short is asked for again, and the longest is returned."""
    replies: list[IdList] = []

    def read(body: bytes) -> IdList:
        ids = _read_ids(body, max_ids)
        replies.append(ids)
        if ids.is_short(max_ids):
            raise DoubtfulReply(_TOO_FEW_IDS)
        return ids

    form = {"term": term, "retmode": "json", "retmax": str(max_ids)}
    try:
        return post(client, "esearch", form, read, timeout)
    except UpstreamError:
        if not replies:
            raise
        return max(replies, key=lambda ids: len(ids.pmids))


def _read_ids(body: bytes, max_ids: int) -> IdList:
    result = parse_json(body).get("esearchresult")
    total = whole_number(value_at(result, "count"))
    listed = value_at(result, "idlist")
    # It comes under HTTP 200: https://github.com/cyanheads/pubmed-mcp-server/issues/95
    if value_at(result, "ERROR") or total is None or not isinstance(listed, list):
        raise UpstreamError("the search backend reported an error (HTTP 200)", try_smaller=True)
    if len(listed) > total:
        raise DoubtfulReply(f"it sent more ids than its count of {total:,}")
    # PubMed can drop a word that it does not know from an AND, which would leave only the dates.
    if _ONLY_DATES.fullmatch(text_at(result, "querytranslation")):
        return IdList(0, [], ["every term, as it knows none of them"], _names_not_found(result))

    numbers = [whole_number(item) for item in listed[:max_ids]]
    pmids = [str(number) for number in dict.fromkeys(numbers) if number]
    ignored = list_at(result, "warninglist", "phrasesignored")[:_MAX_IGNORED_NAMED]
    ignored += list_at(result, "errorlist", "fieldsnotfound")[:_MAX_IGNORED_NAMED]
    return IdList(total, pmids, [excerpt(str(item)) for item in ignored], _names_not_found(result))


def _names_not_found(result: object) -> list[str]:
    """Return what PubMed did not find, without the variants of text, of which most never occur."""
    parts = [
        *list_at(result, "warninglist", "quotedphrasesnotfound"),
        *list_at(result, "errorlist", "phrasesnotfound"),
    ]
    return [part for part in parts if isinstance(part, str) and not _TEXT_TAG.search(part)]
