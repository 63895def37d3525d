"""Finding PubMed's papers by PMID, or by the DOI that a journal gave them."""

import re
from collections.abc import Sequence
from datetime import date
from functools import partial

from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._query.asking.clauses import all_of, alternatives, any_of
from litcoach._query.query import Query
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate
from litcoach._sources.lookup import ById, Claim, Lookup, Sighting, in_batches
from litcoach._sources.pubmed.dialect import DIALECT
from litcoach._sources.pubmed.efetch import efetch_any, fetch_articles
from litcoach._sources.pubmed.esearch import PubmedSearch, esearch
from litcoach._sources.pubmed.verdicts import ask_for_verdicts
from litcoach._sources.shared_search import SharedSearch
from litcoach._text.ids import is_doi, rxiv_server_of

_PREFIX = "PMID:"
_DOIS_A_SEARCH = 100
_MAX_PMIDS_A_SEARCH = 1000  # A book's chapters may all have its DOI.
_SYNTAX_IN_A_DOI = re.compile(r"[\[\]*]")  # PubMed reads these even between quotes.


def _claim(paper_id: str) -> Claim:
    if paper_id.startswith(_PREFIX):
        return Claim.LIKELY
    return Claim.POSSIBLE if is_doi(paper_id) and not rxiv_server_of(paper_id) else Claim.NONE


def _look_up(ids: Sequence[str], client: Client) -> Lookup:
    pmids = [paper_id.removeprefix(_PREFIX) for paper_id in ids if not is_doi(paper_id)]
    dois = [paper_id for paper_id in ids if is_doi(paper_id)]
    by_doi = in_batches(dois, _DOIS_A_SEARCH, partial(_papers_with_dois, client))
    return _by_pmid(pmids, client).then(by_doi)


def _by_pmid(pmids: Sequence[str], client: Client) -> Lookup:
    """Fetch some records. PubMed may leave one out for no reason, so those are asked for again."""
    papers: dict[str, Paper] = {}
    faults: dict[str, UpstreamError] = {}
    for _attempt in range(2):
        left_out = []
        for batch in fetch_articles(client, [pmids], efetch_any):
            papers |= {article.paper.id: article.dated() for article in batch.articles.values()}
            if batch.fault:
                faults |= {_PREFIX + pmid: batch.fault for pmid in batch.missing}
            else:
                left_out += batch.missing
        pmids = sorted(left_out)
    return Lookup(papers, faults)


def pmids_with_dois(client: Client, dois: Sequence[str]) -> list[str]:
    """Search for some DOIs. The records that PubMed lists may have others."""
    term = " OR ".join(f'"{_SYNTAX_IN_A_DOI.sub(" ", doi)}"[doi]' for doi in dois)
    ids = esearch(client, term, _MAX_PMIDS_A_SEARCH)
    if ids.is_short():
        raise DoubtfulReply("the search listed fewer ids than it counted")
    return ids.pmids


def _papers_with_dois(client: Client, dois: Sequence[str]) -> dict[str, Paper]:
    """Return the records whose own DOIs are these. A notice may carry its article's DOI."""
    listed = _by_pmid(sorted(pmids_with_dois(client, dois)), client)
    for fault in listed.faults.values():
        raise fault
    papers: dict[str, Paper] = {}
    for paper in sorted(listed.papers.values(), key=lambda paper: (paper.is_notice, paper.id)):
        if paper.doi and paper.doi.lower() in dois:
            papers.setdefault(paper.doi.lower(), paper)
    return papers


def _sight(paper: Paper, query: Query, options: Options, client: Client) -> Sighting:
    """Return a record with PubMed's verdicts on its tags, from a scan's searches kept to it."""
    pmid = paper.id.removeprefix(_PREFIX)
    [batch] = fetch_articles(client, [[pmid]], efetch_any)
    if pmid not in batch.articles:
        raise batch.fault or DoubtfulReply("left out of PubMed's reply")
    article = batch.articles[pmid]
    dated = article.dated(options)
    search = PubmedSearch(options, client)
    only_it = f"{pmid}[uid]"

    verdicts = {}
    if dated.date:
        own_day = [date.fromisoformat(dated.date)]
        for each in ask_for_verdicts(search, {query: only_it}, own_day, client.deadline).values():
            for shortfall in each.shortfalls:
                raise UpstreamError(shortfall.cause, retryable=shortfall.retryable)
            verdicts = each.among(batch.articles)

    def is_listed() -> bool:
        parts = alternatives(DIALECT.widened(query.tree), search.room, search.size)
        clause = any_of(all_of([part, only_it]) for part in parts)
        return (
            pmid
            in SharedSearch(search, {query: clause}, client.days(options), client.deadline).whole()
        )

    return Sighting(Candidate(dated, article.text), verdicts=verdicts, is_listed=is_listed)


BY_ID = ById(_claim, _look_up, _sight)
