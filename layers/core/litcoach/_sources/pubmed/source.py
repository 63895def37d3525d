"""PubMed: one search lists the PMIDs of all the queries, whose records are then matched here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date, datetime, timedelta
from functools import partial

from litcoach._model.days import at_hour, days_between
from litcoach._model.errors import OutOfTime
from litcoach._model.request import Options
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.asking.clauses import Clause
from litcoach._query.query import Query
from litcoach._query.tree import JUDGED_BY_PUBMED, MESH_FIELDS
from litcoach._sources.client import Client
from litcoach._sources.coverage import Coverage
from litcoach._sources.hits import Candidate, CandidatePage, HitCollector
from litcoach._sources.pubmed.dialect import DIALECT
from litcoach._sources.pubmed.efetch import RecordBatch, efetch, efetch_labelled, fetch_articles
from litcoach._sources.pubmed.esearch import PubmedSearch, PubmedSyntax, date_tags
from litcoach._sources.pubmed.eutils import ADDRESS
from litcoach._sources.pubmed.fields import is_reported
from litcoach._sources.pubmed.lookup import BY_ID
from litcoach._sources.pubmed.verdicts import ask_for_verdicts
from litcoach._sources.result_cache import search_with_cache
from litcoach._sources.shared_search import SharedSearch, clauses_for
from litcoach._sources.source import Source

_MAX_PMIDS_NAMED = 200
_MAX_LEFT_OUT_TO_TRACE = 5  # each costs a few searches
_FEW_RECORDS = 5
_SHARE_THAT_IS_FEW = 0.01
# 6% of records are created over 30 days after they are published.
_FILLING = {"added": timedelta(days=3), "published": timedelta(days=30)}


def _find(queries: Sequence[Query], options: Options, client: Client) -> list[SourceResult]:
    days = client.days(options)
    tags = date_tags(options, client.policy)
    scope = (client.url(ADDRESS), days[0], days[-1], options.window_to, *tags)
    search = partial(_search, options, client, days)
    return search_with_cache("pubmed", scope, queries, client, search)


def _search(
    options: Options, client: Client, days: Sequence[date], queries: Sequence[Query]
) -> list[SourceResult]:
    """List the queries' PMIDs, fetch each record once, and match it against its queries."""
    search = PubmedSearch(options, client, is_shared=len(queries) > 1)
    all_clauses = clauses_for(queries, DIALECT, client.deadline)
    shared = SharedSearch(search, all_clauses, days, client.deadline)
    pmids_by_query = _list_pmids(shared)
    clauses = {query: shared.working_clause(query) for query in queries if pmids_by_query[query]}
    verdicts = ask_for_verdicts(search, clauses, days, client.deadline)

    collector = HitCollector(queries, client)
    short_batches = []
    groups = _fewest_first(pmids_by_query.values())
    for batch in fetch_articles(client, groups, efetch_labelled if verdicts else efetch):
        askers = [query for query in queries if not pmids_by_query[query].isdisjoint(batch.pmids)]
        page = _page_of(batch, options)
        collector.add(page, [query for query in askers if query not in verdicts], verdicts={})
        # A term may stand in a list in one query and alone in another, so each has its own.
        for query in askers:
            if query in verdicts:
                collector.add(page, [query], verdicts[query].among(batch.articles))
        if batch.fault:
            short_batches.append(batch)

    # A record that does not come should be missed only by the queries that it was listed for.
    left_out = {pmid for batch in short_batches for pmid in batch.missing}
    if 0 < len(left_out) <= _MAX_LEFT_OUT_TO_TRACE and len(queries) > 1:
        for query in _unaffected_by(left_out, search, clauses, days, client):
            pmids_by_query[query] -= left_out

    results = []
    for query in queries:
        coverage = shared.coverage[query]
        hits = collector.hits_of(query)
        if query in verdicts:
            hits = verdicts[query].without_stand_ins(hits, query)
            coverage.shortfalls += verdicts[query].shortfalls
            coverage.notes += verdicts[query].notes
        for note in (*_notes_on_names(query, search.not_found), *_notes_on_scripts(query)):
            coverage.notes.append(Shortfall.lasting(note))
        _account_for_records(coverage, pmids_by_query[query], short_batches)
        results.append(coverage.result(hits))
    return results


def _list_pmids(shared: SharedSearch[str, Query]) -> dict[Query, set[str]]:
    """Run a search, and return for each query the PMIDs of the requests that it was part of."""
    pmids_by_query: dict[Query, set[str]] = {query: set() for query in shared.coverage}
    for pmids, askers in shared.pages():
        for query in askers:
            pmids_by_query[query].update(pmids)
    return pmids_by_query


def _fewest_first(pmids_of_queries: Iterable[Set[str]]) -> list[list[str]]:
    """Return every PMID once, in groups: those of the query with the fewest, and so on up."""
    groups = []
    seen: set[str] = set()
    for pmids in sorted(pmids_of_queries, key=len):
        groups.append(sorted(pmids - seen))
        seen |= pmids
    return groups


def _unaffected_by(
    pmids: Set[str],
    search: PubmedSearch,
    clauses: Mapping[Query, Clause],
    days: Sequence[date],
    client: Client,
) -> list[Query]:
    """Return the queries whose own searches list none of some PMIDs, by halving the queries."""
    shared = SharedSearch(search, clauses, days, client.deadline)
    pmids_by_query = _list_pmids(shared)
    if any(coverage.shortfalls for coverage in shared.coverage.values()):
        return []
    unaffected = [query for query in clauses if pmids_by_query[query].isdisjoint(pmids)]
    suspects = [query for query in clauses if query not in unaffected]
    if len(suspects) > 1:
        middle = len(suspects) // 2
        for half in (suspects[:middle], suspects[middle:]):
            own_clauses = {query: clauses[query] for query in half}
            unaffected += _unaffected_by(pmids, search, own_clauses, days, client)
    return unaffected


def _page_of(batch: RecordBatch, options: Options) -> CandidatePage:
    articles = batch.articles.values()
    return CandidatePage.of(Candidate(article.dated(options), article.text) for article in articles)


def _account_for_records(coverage: Coverage, pmids: Set[str], short: Sequence[RecordBatch]) -> None:
    """Count which of a query's PMIDs came, and name those that did not, grouped by their fault."""
    lost_by_fault: defaultdict[Shortfall, list[str]] = defaultdict(list)
    unanswered = 0
    for batch in short:
        lost = [pmid for pmid in batch.missing if pmid in pmids]
        if lost and batch.fault:
            is_in_time = not isinstance(batch.fault, OutOfTime)
            fault = Shortfall(str(batch.fault), batch.fault.retryable, was_answered=is_in_time)
            lost_by_fault[fault] += lost
        if not batch.has_replied:
            unanswered += len(lost)

    coverage.fetched = len(pmids) - sum(len(lost) for lost in lost_by_fault.values())
    if pmids and unanswered == len(pmids):
        coverage.has_failed = True
        coverage.shortfalls = [next(iter(lost_by_fault))._replace(was_answered=False)]
        return
    # PubMed lists a few records that it never serves. Many at once are an outage.
    are_few = len(pmids) - coverage.fetched <= max(_FEW_RECORDS, len(pmids) * _SHARE_THAT_IS_FEW)
    for fault, lost in lost_by_fault.items():
        names = ", ".join(f"PMID:{pmid}" for pmid in lost[:_MAX_PMIDS_NAMED])
        if len(lost) > _MAX_PMIDS_NAMED:
            names += " and more"
        cause = f"{len(lost):,} of {len(pmids):,} records missing ({fault.cause}): {names}"
        was_answered = fault.was_answered and are_few
        coverage.shortfalls.append(Shortfall(cause, fault.retryable, was_answered=was_answered))


def _notes_on_names(query: Query, not_found: Set[str]) -> list[str]:
    """Return a note for each of a query's names that PubMed said it does not know."""
    notes = []
    for term in query.terms:
        if term.field in JUDGED_BY_PUBMED and is_reported(term, not_found):
            note = f"it does not know the {term.field} {term.text!r}, so no record has it"
            if term.field in MESH_FIELDS:
                note += "; look the name up at https://meshb.nlm.nih.gov, or tag it [tiab]"
            notes.append(note)
    return notes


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


PUBMED = Source(
    name="pubmed",
    label="PubMed",
    precedence=30,
    kind="article",
    addresses=(ADDRESS,),
    find=_find,
    settled_at=_settled_at,
    dated_by=lambda options: options.pubmed_date,
    explain=_explain,
    is_default=True,
    indexes_late=True,
    by_id=BY_ID,
)
