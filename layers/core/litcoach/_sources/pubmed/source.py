"""PubMed: one search lists the PMIDs of all the queries, whose records are then matched here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from datetime import date, datetime, timedelta
from functools import partial

from litcoach._model.days import at_hour, days_between
from litcoach._model.errors import UpstreamError
from litcoach._model.request import Options
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.query import Query
from litcoach._sources.checks import PROBE_DAY, PROBE_WORD, check_probe
from litcoach._sources.client import Client
from litcoach._sources.coverage import Coverage
from litcoach._sources.hits import Candidate, CandidatePage, HitCollector
from litcoach._sources.pubmed.dialect import DIALECT
from litcoach._sources.pubmed.efetch import RecordBatch, efetch, fetch_articles
from litcoach._sources.pubmed.esearch import PubmedSearch, PubmedSyntax, esearch
from litcoach._sources.pubmed.eutils import ADDRESS
from litcoach._sources.pubmed.verdicts import ask_for_verdicts
from litcoach._sources.result_cache import search_with_cache
from litcoach._sources.search import SharedSearch
from litcoach._sources.source import Source

_MAX_PMIDS_NAMED = 200
_PROBE_RECORDS = 10
# 6% of records are created over 30 days after they are published.
_FILLING = {"added": timedelta(days=3), "published": timedelta(days=30)}


def _find(queries: Sequence[Query], options: Options, client: Client) -> list[SourceResult]:
    days = client.days(options)
    scope = (client.url(ADDRESS), days[0], days[-1], options.window_to, options.pubmed_date)
    search = partial(_search, options, client, days)
    return search_with_cache("pubmed", scope, queries, client, search)


def _search(
    options: Options, client: Client, days: Sequence[date], queries: Sequence[Query]
) -> list[SourceResult]:
    """List the queries' PMIDs, fetch each record once, and match it against every query."""
    search = PubmedSearch(options, client)
    clauses = {query: DIALECT.widened(query.tree) for query in queries}
    shared = SharedSearch(search, clauses, days)
    all_pmids: list[str] = []
    pmids_by_query: dict[Query, set[str]] = {query: set() for query in queries}
    for pmids, askers in shared.pages():
        all_pmids += pmids
        for query in askers:
            pmids_by_query[query].update(pmids)

    with_candidates = {query: clauses[query] for query in queries if pmids_by_query[query]}
    verdicts = ask_for_verdicts(search, with_candidates, days)

    collector = HitCollector(queries)
    short_batches = []
    for batch in fetch_articles(client, list(dict.fromkeys(all_pmids))):
        if batch.articles:
            collector.add(_page_of(batch, options), verdicts.among(list(batch.articles)))
        if batch.fault:
            short_batches.append(batch)

    results = []
    for query in queries:
        coverage = shared.coverage[query]
        coverage.shortfalls += verdicts.shortfalls[query]
        coverage.notes += _notes_on_scripts(query)
        _account_for_records(coverage, pmids_by_query[query], short_batches)
        results.append(coverage.result(collector.hits_of(query)))
    return results


def _page_of(batch: RecordBatch, options: Options) -> CandidatePage:
    articles = batch.articles.values()
    return CandidatePage.of(Candidate(article.dated(options), article.text) for article in articles)


def _account_for_records(coverage: Coverage, pmids: Set[str], short: Sequence[RecordBatch]) -> None:
    """Count which of a query's PMIDs came, and name those that did not, grouped by their fault."""
    lost_by_fault: defaultdict[Shortfall, list[str]] = defaultdict(list)
    unanswered = 0
    for batch in short:
        lost = [pmid for pmid in batch.pmids if pmid in pmids and pmid not in batch.articles]
        if lost and batch.fault:
            lost_by_fault[Shortfall(str(batch.fault), batch.fault.retryable)] += lost
        if not batch.has_replied:
            unanswered += len(lost)

    coverage.fetched = len(pmids) - sum(len(lost) for lost in lost_by_fault.values())
    if pmids and unanswered == len(pmids):
        coverage.has_failed = True
        coverage.shortfalls = list(lost_by_fault)[:1]
        return
    for fault, lost in lost_by_fault.items():
        names = ", ".join(f"PMID:{pmid}" for pmid in lost[:_MAX_PMIDS_NAMED])
        if len(lost) > _MAX_PMIDS_NAMED:
            names += " and more"
        cause = f"{len(lost):,} of {len(pmids):,} records missing ({fault.cause}): {names}"
        coverage.shortfalls.append(Shortfall(cause, fault.retryable))


def _notes_on_scripts(query: Query) -> list[str]:
    """Return a note for each term that has no Latin letter or digit, as PubMed may not find it."""
    notes = []
    for term in query.terms:
        if not any(piece.typed.isascii() for piece in term.pieces):
            notes.append(f"it may not index the script of {term.text!r}, so papers may be missing")
    return notes


def _settled_at(options: Options, day: date) -> datetime:
    return at_hour(day + _FILLING[options.pubmed_date])


def _explain(query: Query, options: Options) -> Mapping[str, str]:
    days = days_between(options.window_from, options.window_to)
    return {"Its search": PubmedSyntax(options).explain(DIALECT.widened(query.tree), days)}


def _probe(client: Client) -> str:
    """Check that a search and a fetch still answer as expected, and say what they gave."""
    options = Options(window_from=PROBE_DAY, window_to=PROBE_DAY, arxiv_categories=None)
    clause = DIALECT.widened(Query(f"{PROBE_WORD} OR T cell").tree)
    ids = esearch(client, PubmedSyntax(options).explain(clause, [PROBE_DAY]), _PROBE_RECORDS)
    batch = efetch(client, ids.pmids) if ids.pmids else RecordBatch([], {})
    if batch.fault:
        raise batch.fault
    if ids.ignored:
        raise UpstreamError(f"it ignored {', '.join(ids.ignored)}")
    check_probe([article.dated(options) for article in batch.articles.values()])
    key = "key accepted" if client.settings.ncbi_api_key else "no key"
    return f"{len(batch.articles)} of {ids.total} hits read; {key}"


PUBMED = Source(
    name="pubmed",
    label="PubMed",
    precedence=30,
    kind="article",
    addresses=(ADDRESS,),
    find=_find,
    settled_at=_settled_at,
    explain=_explain,
    probes={"pubmed": _probe},
)
