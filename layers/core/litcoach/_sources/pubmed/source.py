"""PubMed: one search for all the queries, whose records are then matched here."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial

from litcoach._model.days import at_hour, days_between
from litcoach._model.errors import UpstreamError
from litcoach._model.request import Options
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.asking.clauses import Clause, all_of, any_of
from litcoach._query.query import Query
from litcoach._query.tree import JUDGED_BY_PUBMED, Term
from litcoach._sources.checks import PROBE_DAY, PROBE_WORD, check_probe
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate, Candidates, HitCollector
from litcoach._sources.pubmed.articles import Article
from litcoach._sources.pubmed.dialect import DIALECT
from litcoach._sources.pubmed.efetch import Batch, Fetcher, efetch
from litcoach._sources.pubmed.esearch import PubmedSearch, PubmedSyntax, esearch
from litcoach._sources.pubmed.eutils import ADDRESS
from litcoach._sources.result_cache import search_with_cache
from litcoach._sources.search import run_search
from litcoach._sources.source import Source

_MAX_NAMED = 200
# 6% of records are created over 30 days after they are published.
_FILLING = {"added": timedelta(days=3), "published": timedelta(days=30)}


def _find(queries: Sequence[Query], options: Options, client: Client) -> list[SourceResult]:
    days = client.days(options)
    scope = client.url(ADDRESS), days[0], days[-1], options.window_to, options.pubmed_date
    return search_with_cache(
        "pubmed", scope, queries, client, partial(_search, options, client, days)
    )


def _search(
    options: Options, client: Client, days: Sequence[date], queries: Sequence[Query]
) -> list[SourceResult]:
    search = PubmedSearch(options, client)
    wanted = {query: DIALECT.widened(query.tree) for query in queries}
    askers: dict[str, frozenset[Query]] = {}  # by PMID

    def take(pmids: list[str], these: frozenset[Query]) -> None:
        askers.update({pmid: askers[pmid] | these if pmid in askers else these for pmid in pmids})

    listed = run_search(search, wanted, days, take)
    verdicts = _Verdicts(search, {q: wanted[q] for q in queries if listed[q].fetched}, days)
    sieve = HitCollector(queries)

    def use(articles: Mapping[str, Article]) -> None:
        dated = (Candidate(article.dated(options), article.text) for article in articles.values())
        sieve.add(Candidates.of(dated), verdicts.among(list(articles)))

    missing = Fetcher(client, use).fetch(list(askers))
    results = []
    for query in queries:
        result = sieve.filled(listed[query], query)
        own = sum(query in these for these in askers.values())
        lost = {pmid: batch for pmid, batch in missing.items() if query in askers[pmid]}
        if lost and len(lost) == own and not any(batch.has_replied for batch in lost.values()):
            fault = next(iter(lost.values())).fault or UpstreamError("no reply")
            result = SourceResult.failure(fault)._replace(
                sent=result.sent, expected=result.expected
            )
        else:
            more = (*verdicts.shortfalls[query], *_naming(lost, own))
            result = result._replace(
                fetched=own - len(lost), shortfalls=[*result.shortfalls, *more]
            )
        results.append(result._replace(notes=[*result.notes, *_unsearchable(query)]))
    return results


class _Verdicts:
    """Which candidates are in a journal, of a type or under a heading. Only PubMed knows that
    "Clinical Trial" covers its kinds, so each such term is asked for in a search of its own."""

    def __init__(
        self, search: PubmedSearch, wanted: Mapping[Query, Clause], days: Sequence[date]
    ) -> None:
        users: defaultdict[Term, list[Query]] = defaultdict(list)
        for query in wanted:
            for term in query.terms:
                if term.field in JUDGED_BY_PUBMED:
                    users[term].append(query)
        self._holders: dict[Term, set[str]] = {term: set() for term in users}
        self.shortfalls: defaultdict[Query, list[Shortfall]] = defaultdict(list)
        for term, queries in users.items():
            clause = all_of([DIALECT.other_field(term), any_of(wanted[query] for query in queries)])
            result = run_search(search, {term: clause}, days, self._take)[term]
            for query in queries:
                self.shortfalls[query] += [
                    short._replace(
                        cause=f"the {term.field} {term.text!r} was not judged: {short.cause}"
                    )
                    for short in result.shortfalls
                ]

    def _take(self, pmids: list[str], terms: frozenset[Term]) -> None:
        for term in terms:
            self._holders[term].update(pmids)

    def among(self, pmids: Sequence[str]) -> dict[Term, set[int]]:
        return {
            term: {place for place, pmid in enumerate(pmids) if pmid in holders}
            for term, holders in self._holders.items()
        }


def _naming(lost: Mapping[str, Batch], expected: int) -> Iterator[Shortfall]:
    by_cause: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
    for pmid, batch in lost.items():
        by_cause[str(batch.fault), not batch.fault or batch.fault.retryable].append(f"PMID:{pmid}")
    for (fault, retryable), names in by_cause.items():
        listed = ", ".join(names[:_MAX_NAMED]) + (" and more" if len(names) > _MAX_NAMED else "")
        cause = f"{len(names):,} of {expected:,} records missing ({fault}): {listed}"
        yield Shortfall(cause, retryable)


def _unsearchable(query: Query) -> Iterator[str]:
    for term in query.terms:
        if not any(piece.typed.isascii() for piece in term.pieces):
            yield f"it may not index the script of {term.text!r}, so papers may be missing"


def _settled_at(options: Options, day: date) -> datetime:
    return at_hour(day + _FILLING[options.pubmed_date])


def _explain(query: Query, options: Options) -> Mapping[str, str]:
    days = days_between(options.window_from, options.window_to)
    return {"Its search": PubmedSyntax(options).explain(DIALECT.widened(query.tree), days)}


def _probe(client: Client) -> str:
    options = Options(window_from=PROBE_DAY, window_to=PROBE_DAY, arxiv_categories=None)
    clause = DIALECT.widened(Query(f"{PROBE_WORD} OR T cell").tree)
    hits = esearch(client, PubmedSyntax(options).explain(clause, [PROBE_DAY]), 10)
    batch = efetch(client, hits.pmids) if hits.pmids else Batch({})
    if batch.fault or hits.ignored:
        raise batch.fault or UpstreamError(f"it ignored {', '.join(hits.ignored)}")
    check_probe([article.dated(options) for article in batch.articles.values()])
    key = "key accepted" if client.settings.ncbi_api_key else "no key"
    return f"{len(batch.articles)} of {hits.total} hits read; {key}"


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
