"""Asking Europe PMC: https://europepmc.org/RestfulWebService

It is a source of its own, and also stands in for bioRxiv and medRxiv.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

from litcoach._io.parsing import check_count, list_at, parse_json, text_at, value_at, whole_number
from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate
from litcoach._text.names import initials, tidied
from litcoach._text.plain import plain

T = TypeVar("T")

ADDRESS = Address("europepmc", "https://www.ebi.ac.uk/europepmc/webservices/rest/search")

FIRST_CURSOR = "*"


class ResultPage(NamedTuple):
    """One page of Europe PMC's results."""

    total: int
    cursor: str  # of the next page
    candidates: list[Candidate]

    @property
    def papers(self) -> list[Paper]:
        """The candidates' papers."""
        return [candidate.paper for candidate in self.candidates]


def fetch(client: Client, text: str, cursor: str, size: int, read: Callable[[bytes], T]) -> T:
    """Ask for a page of a search, and return what `read` makes of the reply."""
    url = client.url(ADDRESS)
    service = Service(
        url,
        limit_key=cache_key("europepmc", url),
        accept="application/json",
        max_bytes=16 * 2**20,
        timeout=30,
        interval=0.15,
        backoff=0.2,
    )
    parameters = {
        "query": text,
        "format": "json",
        "resultType": "core",
        "pageSize": size,
        "cursorMark": cursor,
    }
    return client.fetch(service, f"?{urlencode(parameters)}", read)


def read_results(body: bytes, read_result: Callable[[object], Candidate]) -> ResultPage:
    """Parse a reply. Raises UpstreamError if it is no list of results."""
    document = parse_json(body)
    results = value_at(document, "resultList", "result")
    total = whole_number(document.get("hitCount"))
    # Often it sends only its version: https://github.com/cyanheads/biorxiv-mcp-server/issues/43
    if total is None or not isinstance(results, list):
        raise UpstreamError("a reply without a result list (HTTP 200)")
    check_count(results)
    candidates = [read_result(result) for result in results]
    return ResultPage(total, plain(text_at(document, "nextCursorMark")), candidates)


def with_people_and_links(paper: Paper, result: object) -> Paper:
    """Return a paper with its result's authors, keywords and journal version."""
    authors = []
    given_names = []
    groups = []
    for author in list_at(result, "authorList", "author"):
        name = _author_name(author)
        if name:
            authors.append(name)
            given_names.append(tidied(text_at(author, "firstName")))
        if text_at(author, "collectiveName"):
            groups.append(name)
    keywords = list_at(result, "keywordList", "keyword")
    return paper._replace(
        authors=authors,
        given_names=given_names,
        group_authors=groups,
        published_as=_journal_version(result),
        keywords=[plain(keyword) for keyword in keywords if isinstance(keyword, str)],
    )


def _journal_version(result: object) -> str | None:
    """Return the id of the article that a preprint became. Only one in PubMed is linked to."""
    for link in list_at(result, "commentCorrectionList", "commentCorrection"):
        pmid = whole_number(value_at(link, "id"))
        if pmid and (text_at(link, "type"), text_at(link, "source")) == ("Preprint of", "MED"):
            return f"PMID:{pmid}"
    return None


def _author_name(author: object) -> str:
    surname = text_at(author, "lastName")
    if not surname:
        return plain(text_at(author, "collectiveName") or text_at(author, "fullName"))
    given = text_at(author, "initials").upper() or initials(text_at(author, "firstName"))
    return tidied(f"{tidied(surname)} {given}")
