"""Europe PMC, the stand-in for days that neither preprint host can give.

It is never cached, nor taken for whole: https://github.com/sciety/sciety/issues/2577
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple
from urllib.parse import quote_plus, urlencode

from litcoach._io.parsing import check_count, list_at, parse_json, text_at, value_at, whole_number
from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.days import days_between
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.asking.clauses import Clause, any_of
from litcoach._query.asking.dialect import LUCENE_STOP_WORDS, Dialect
from litcoach._query.query import Query
from litcoach._query.tree import Field, Term
from litcoach._query.variants.authors import surnames_to_ask
from litcoach._sources.checks import PROBE_DAY, PROBE_WORD, check_page, check_probe
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate, Candidates, HitCollector
from litcoach._sources.preprints.rows import preprint, read_day
from litcoach._sources.search import CEILING, Listing, Search, SearchSyntax, run_search
from litcoach._sources.standin import StandIn
from litcoach._text.names import initials, tidied
from litcoach._text.plain import plain

ADDRESS = Address("europepmc", "https://www.ebi.ac.uk/europepmc/webservices/rest/search")

_CAVEAT = "which may lack revisions, the newest 1-3 days and papers that it has not indexed"
_PAGE_SIZE = 500
_MAX_PAGES = 40


class _EuropePmcDialect(Dialect):
    """https://europepmc.org/searchsyntax"""

    stop_words = LUCENE_STOP_WORDS
    indexes_as_written = True

    def phrase(self, writing: str, field: Field) -> Clause:
        return f'TITLE_ABS:"{writing}"'

    def prefix(self, letters: str, field: Field) -> Clause:
        return f"TITLE_ABS:{letters}*"

    def author(self, term: Term) -> Clause:
        return any_of(f'AUTH:"{surname}"' for surname in surnames_to_ask(term.text))


DIALECT = _EuropePmcDialect()


def stand_in(server: str, label: str, client: Client) -> StandIn:
    def route(queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
        sieve = HitCollector(queries, alphas_lost=True)
        results = run_search(
            _EuropePmc(server, label, client),
            {query: DIALECT.widened(query.tree) for query in queries},
            days_between(days[0], days[-1]),
            lambda page, _askers: sieve.add(Candidates.of(page)),
        )
        return [sieve.filled(results[query], query) for query in queries]

    return StandIn("Europe PMC", _CAVEAT, route, seconds=20, share=0.3)


def explain(label: str, query: Query, options: Options) -> Mapping[str, str]:
    days = options.window_from, options.window_to
    sent = _EuropePmcSyntax(label).explain(DIALECT.widened(query.tree), days)
    return {"Europe PMC, if the feed fails": sent}


def probe(client: Client) -> str:
    search = _EuropePmc("biorxiv", "bioRxiv", client)
    page = search.fetch(search.text(f'TITLE_ABS:"{PROBE_WORD}"', [PROBE_DAY]), [PROBE_DAY], "*", 5)
    check_probe([candidate.paper for candidate in page.candidates])
    return f"{len(page.candidates)} of {page.total} hits read"


class _EuropePmcSyntax(SearchSyntax):
    """Held to one server's preprints, within the limit on a URL."""

    room = 3300

    def __init__(self, label: str) -> None:
        self._scope = f'SRC:PPR AND PUBLISHER:"{label}"'

    def size(self, text: str) -> int:
        return len(quote_plus(text))

    def text(self, clauses: str, days: Sequence[date]) -> str:
        return f"{clauses} AND {self._scope} AND FIRST_PDATE:[{days[0]} TO {days[-1]}]"


class _ResultPage(NamedTuple):
    """One reply."""

    total: int
    cursor: str
    candidates: list[Candidate]


class _EuropePmc(_EuropePmcSyntax, Search[list[Candidate]]):
    """A listing is paged by cursor."""

    def __init__(self, server: str, label: str, client: Client) -> None:
        super().__init__(label)
        self._server, self._client = server, client

    def open(self, text: str, days: Sequence[date]) -> Listing[list[Candidate]]:
        first = self.fetch(text, days, "*")
        return Listing(first.total, self._pages(text, days, first), self._client.clock.now())

    def _pages(
        self, text: str, days: Sequence[date], page: _ResultPage
    ) -> Iterator[list[Candidate]]:
        total, cursor, seen = min(page.total, CEILING), "*", set()
        for _ in range(_MAX_PAGES):
            yield page.candidates
            seen |= {candidate.paper.identity for candidate in page.candidates}
            if len(seen) >= total:
                return
            if not page.candidates or page.cursor in ("", cursor):
                raise DoubtfulReply("its pages ran out early")
            page = self.fetch(text, days, cursor := page.cursor)
        raise UpstreamError(f"over {_MAX_PAGES} pages")

    def fetch(
        self, text: str, days: Sequence[date], cursor: str, size: int = _PAGE_SIZE
    ) -> _ResultPage:
        url = self._client.url(ADDRESS)
        service = Service(
            url,
            limit=cache_key("europepmc", url),
            accept="application/json",
            max_bytes=8 * 2**20,
            timeout=30,
            interval=0.15,
            backoff=0.2,
        )
        options = {"format": "json", "resultType": "core", "pageSize": size, "cursorMark": cursor}
        path = f"?{urlencode({'query': text, **options})}"
        return self._client.fetch(service, path, partial(_read_page, self._server, days))


def _read_page(server: str, days: Sequence[date], body: bytes) -> _ResultPage:
    document = parse_json(body)
    results = value_at(document, "resultList", "result")
    total = whole_number(document.get("hitCount"))
    # Often it sends only its version: https://github.com/cyanheads/biorxiv-mcp-server/issues/43
    if total is None or not isinstance(results, list):
        raise UpstreamError("a reply without a result list (HTTP 200)")
    check_count(results)
    candidates = [_read_result(result, server) for result in results]
    check_page([candidate.paper for candidate in candidates], total, 0, days[0], days[-1])
    return _ResultPage(total, plain(text_at(document, "nextCursorMark")), candidates)


def _read_result(result: object, server: str) -> Candidate:
    authors = list_at(result, "authorList", "author")
    paper = preprint(
        server,
        doi=text_at(result, "doi"),
        version=1,  # its date is the first version's
        title=text_at(result, "title"),
        abstract=text_at(result, "abstractText"),
        day=read_day(text_at(result, "firstPublicationDate")) or "",
    )._replace(
        authors=list(filter(None, map(_author, authors))),
        group_authors=[_author(author) for author in authors if text_at(author, "collectiveName")],
    )
    return Candidate.of(paper, alphas_lost=True)


def _author(author: object) -> str:
    if surname := text_at(author, "lastName"):
        given = text_at(author, "initials").upper() or initials(text_at(author, "firstName"))
        return tidied(f"{tidied(surname)} {given}")
    return plain(text_at(author, "collectiveName") or text_at(author, "fullName"))
