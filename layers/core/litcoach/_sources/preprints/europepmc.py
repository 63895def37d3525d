"""Europe PMC, the stand-in for days that neither preprint host can give."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

from litcoach._io.parsing import check_rows, parse_json, text_at, value_at, whole_number
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import UpstreamError
from litcoach._query.phrasing import phrasings
from litcoach._query.terms import Term
from litcoach._sources.preprints.rows import Row, preprint, read_day, to_row
from litcoach._sources.source import MOST_RECORDS, PROBE_DAY, PROBE_WORD, Job, check_shape, packed
from litcoach._text.names import initials
from litcoach._text.plain import plain

CAVEAT = "which may lack revisions, the newest 1-3 days and papers that it has not indexed"

_PUBLISHERS = {"biorxiv": "bioRxiv", "medrxiv": "medRxiv"}
_PAGE_SIZE = 500
_MOST_PAGES = 40
_MOST_QUERY_BYTES = 3500


class Results(NamedTuple):
    rows: list[Row]
    fault: str | None


class _Page(NamedTuple):
    hits: int
    cursor: str
    rows: list[Row]


def search(server: str, terms: Sequence[Term], days: Sequence[date], job: Job) -> Results:
    """Raises UpstreamError if not even one page came."""
    if not days:
        return Results([], None)
    clauses = (f'TITLE_ABS:"{p}"' for term in terms for p in phrasings(term, greek_letters=True))
    query_for = partial(_query, server, min(days), max(days))
    rows: list[Row] = []
    has_replied = False
    try:
        for group in packed(
            clauses, lambda g: len(urlencode({"": query_for(g)})) <= _MOST_QUERY_BYTES
        ):
            cursor, start = "*", len(rows)
            for _ in range(_MOST_PAGES):
                page = _fetch(job, server, query_for(group), cursor, _PAGE_SIZE)
                has_replied = True
                rows += page.rows
                if len(rows) - start >= page.hits:
                    break
                if not page.rows or page.cursor in ("", cursor):
                    raise UpstreamError(f"it gave {len(rows) - start} of its {page.hits} hits")
                if len(rows) > MOST_RECORDS:
                    raise UpstreamError(f"over {MOST_RECORDS:,} hits")
                cursor = page.cursor
            else:
                raise UpstreamError(f"over {_MOST_PAGES} pages")
    except UpstreamError as error:
        if not has_replied:
            raise
        return Results(rows, str(error))
    return Results(rows, None)


def probe(job: Job) -> str:
    query = _query("biorxiv", PROBE_DAY, PROBE_DAY, [f'TITLE_ABS:"{PROBE_WORD}"'])
    page = _fetch(job, "biorxiv", query, "*", 5)
    check_shape([row.paper for row in page.rows])
    return f"{len(page.rows)} of {page.hits} hits read"


def _query(server: str, first: date, last: date, clauses: list[str]) -> str:
    scope = f'SRC:PPR AND PUBLISHER:"{_PUBLISHERS[server]}" AND FIRST_PDATE:[{first} TO {last}]'
    return f"({' OR '.join(clauses)}) AND {scope}"


def _fetch(job: Job, server: str, query: str, cursor: str, size: int) -> _Page:
    url = job.settings.europepmc_url
    service = Service(
        url,
        limit=cache_key("europepmc", url),
        accept="application/json",
        most_bytes=8 * 2**20,
        timeout=30,
        interval=0.15,
        backoff=0.2,
    )
    parameters = {"format": "json", "resultType": "core", "pageSize": size, "cursorMark": cursor}
    path = f"?{urlencode({'query': query, **parameters})}"
    return job.fetch(service, path, partial(_read_page, server=server))


def _read_page(body: bytes, server: str) -> _Page:
    document = parse_json(body)
    results = value_at(document, "resultList", "result")
    hits = whole_number(document.get("hitCount"))
    if hits is None or not isinstance(results, list):  # often it sends only {"version": "6.9"}
        raise UpstreamError("a reply without a result list (HTTP 200)")
    check_rows(results)
    cursor = plain(text_at(document, "nextCursorMark"))
    return _Page(hits, cursor, [_read_result(result, server) for result in results])


def _read_result(result: object, server: str) -> Row:
    authors = value_at(result, "authorList", "author")
    paper = preprint(
        server,
        doi=text_at(result, "doi"),
        version=1,  # its date is the first version's
        title=text_at(result, "title"),
        abstract=text_at(result, "abstractText"),
        authors=list(filter(None, map(_author, authors))) if isinstance(authors, list) else [],
        day=read_day(text_at(result, "firstPublicationDate")) or "",
    )
    return to_row(paper, is_readable=bool(paper.title and paper.abstract))


def _author(author: object) -> str:
    if surname := text_at(author, "lastName"):
        given = text_at(author, "initials").upper() or initials(text_at(author, "firstName"))
        return plain(f"{surname} {given}")
    return plain(text_at(author, "collectiveName") or text_at(author, "fullName"))
