"""Europe PMC, the stand-in for days that neither preprint host can give.

It is never cached, nor taken for whole: https://github.com/sciety/sciety/issues/2577
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from urllib.parse import quote_plus

from litcoach._io.parsing import text_at
from litcoach._model.days import day_in, days_between
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.asking.clauses import ANYTHING, Clause, any_of
from litcoach._query.asking.dialect import LUCENE_STOP_WORDS, Dialect
from litcoach._query.query import Query
from litcoach._query.tree import Field, Term
from litcoach._query.variants.authors import surnames_to_ask
from litcoach._sources.checks import check_page
from litcoach._sources.client import Client
from litcoach._sources.europepmc.api import (
    FIRST_CURSOR,
    ResultPage,
    fetch,
    read_results,
    with_people_and_links,
)
from litcoach._sources.hits import Candidate, HitCollector
from litcoach._sources.lookup import check_asked_for
from litcoach._sources.preprints.rows import preprint
from litcoach._sources.search import COMMON_WORD, Listing, Search, SearchSyntax
from litcoach._sources.search_parts import CEILING, SearchPart
from litcoach._sources.shared_search import clauses_for, search_and_match
from litcoach._sources.standin import StandIn

_CAVEAT = "which may lack revisions, the newest 1-3 days and papers that it has not indexed"
_PAGE_SIZE = 500
_SECONDS_A_RESULT = 0.004
_MAX_PAGES = 40
MAX_DOIS = 80  # which keeps the URL under 4,000 characters


class _EuropePmcDialect(Dialect):
    """Europe PMC's query language: https://europepmc.org/searchsyntax"""

    stop_words = LUCENE_STOP_WORDS
    indexes_as_written = True

    def phrase(self, writing: str, field: Field) -> Clause:
        """Ask for some words, side by side, in the title or the abstract."""
        return f'TITLE_ABS:"{writing}"'

    def prefix(self, letters: str, field: Field) -> Clause:
        """Ask for any word that starts with the letters."""
        return f"TITLE_ABS:{letters}*"

    def author(self, term: Term) -> Clause:
        """Ask for the surname alone, in each of its spellings."""
        return any_of(f'AUTH:"{surname}"' for surname in surnames_to_ask(term.text))


DIALECT = _EuropePmcDialect()


def stand_in(server: str, label: str, client: Client) -> StandIn:
    """Return Europe PMC as the stand-in for one server."""

    def route(queries: Sequence[Query], days: Sequence[date]) -> list[SourceResult]:
        search = EuropePmcSearch(server, label, client)
        clauses = clauses_for(queries, DIALECT, client.deadline)
        collector = HitCollector(queries, client, alphas_lost=True)
        span = days_between(days[0], days[-1])
        return search_and_match(search, clauses, span, collector, client.deadline)

    return StandIn("Europe PMC", _CAVEAT, route, seconds=20, share=0.3)


def explain(label: str, query: Query, options: Options) -> Mapping[str, str]:
    """Return what Europe PMC would be sent for a query."""
    days = [options.window_from, options.window_to]
    sent = _EuropePmcSyntax(label).explain(DIALECT.widened(query.tree), days)
    return {"Europe PMC, if the feed fails": sent}


class _EuropePmcSyntax(SearchSyntax):
    """Writes searches of one server's preprints, within the limit on a URL."""

    room = 3300

    def __init__(self, label: str) -> None:
        self._server_filter = f'SRC:PPR AND PUBLISHER:"{label}"'

    def size(self, text: str) -> int:
        """Return the length of a text once it is escaped for the URL."""
        return len(quote_plus(text))

    def text(self, clauses: str, days: Sequence[date]) -> str:
        """Return the search for some clauses, among the preprints first posted on the days."""
        return f"{clauses} AND {self._server_filter} AND FIRST_PDATE:[{days[0]} TO {days[-1]}]"

    def text_of(self, part: SearchPart) -> str:
        """Return a part's search. A query such as `english[la]` alone asks for every preprint."""
        clauses = ["SRC:PPR" if clause == str(ANYTHING) else clause for clause in part.clauses]
        return super().text_of(part._replace(clauses=clauses))


class EuropePmcSearch(_EuropePmcSyntax, Search[Candidate]):
    """Europe PMC's search, which is paged by cursor."""

    def __init__(self, server: str, label: str, client: Client) -> None:
        super().__init__(label)
        self._server = server
        self._client = client

    def open(self, text: str, days: Sequence[date]) -> Listing[Candidate]:
        """Fetch a search's first page, and return a listing that fetches the rest on demand."""
        first = self.fetch_page(text, days, FIRST_CURSOR)
        return Listing(first.total, self._pages(text, days, first), self._client.clock.now())

    def seconds_to_read(self, total: int) -> float:
        """Estimate the time for a listing's pages, the first of which has come already."""
        return max(total - _PAGE_SIZE, 0) * _SECONDS_A_RESULT

    def ping(self, days: Sequence[date]) -> None:
        """Search for one common word."""
        self.fetch_page(self.text(f'TITLE_ABS:"{COMMON_WORD}"', days), days, FIRST_CURSOR, 1)

    def fetch_page(
        self, text: str, days: Sequence[date], cursor: str, size: int = _PAGE_SIZE
    ) -> ResultPage:
        """Fetch the page that a cursor points to."""
        read = partial(_read_page, self._server, days)
        return fetch(self._client, text, cursor, size, read)

    def _pages(
        self, text: str, days: Sequence[date], page: ResultPage
    ) -> Iterator[list[Candidate]]:
        total = min(page.total, CEILING)
        cursor = FIRST_CURSOR
        seen: set[tuple[str, str]] = set()
        for _ in range(_MAX_PAGES):
            yield page.candidates
            seen.update(candidate.paper.identity for candidate in page.candidates)
            if len(seen) >= total:
                return
            if not page.candidates or page.cursor in ("", cursor):
                raise DoubtfulReply("its pages ran out early")
            cursor = page.cursor
            page = self.fetch_page(text, days, cursor)
        raise UpstreamError(f"over {_MAX_PAGES} pages")


def papers_with_dois(client: Client, server: str, dois: Sequence[str]) -> list[Paper]:
    """Fetch the first versions of up to `MAX_DOIS` preprints. One that it lacks is left out."""

    def read(body: bytes) -> list[Paper]:
        page = _read_results(server, body)
        papers = [candidate.paper for candidate in page.candidates]
        if len(papers) < page.total:
            raise DoubtfulReply("a page came short")
        check_asked_for(papers, dois)
        return papers

    # Without SRC:PPR, a preprint that PubMed holds would come twice.
    any_doi = " OR ".join(f'DOI:"{doi}"' for doi in dois)
    return fetch(client, f"({any_doi}) AND SRC:PPR", FIRST_CURSOR, _PAGE_SIZE, read)


def _read_page(server: str, days: Sequence[date], body: bytes) -> ResultPage:
    page = _read_results(server, body)
    check_page([candidate.paper for candidate in page.candidates], page.total, 0, days[0], days[-1])
    return page


def _read_results(server: str, body: bytes) -> ResultPage:
    return read_results(body, partial(_read_result, server=server))


def _read_result(result: object, server: str) -> Candidate:
    paper = preprint(
        server,
        doi=text_at(result, "doi"),
        version=1,  # its date is the first version's
        title=text_at(result, "title"),
        abstract=text_at(result, "abstractText"),
        day=day_in(text_at(result, "firstPublicationDate")) or "",
    )
    return Candidate.of(with_people_and_links(paper, result), alphas_lost=True)
