"""PubMed. All its hits stand, since it also searches author keywords."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

from litcoach._io.store.cache import HOUR, Fetched, cache_key
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options, Request
from litcoach._query.matching import Matcher
from litcoach._query.phrasing import as_typed, phrasings
from litcoach._query.terms import Term, read_term
from litcoach._sources.pubmed.eutils import Batch, Hits, efetch, esearch
from litcoach._sources.source import (
    MOST_RECORDS,
    PROBE_DAY,
    PROBE_WORD,
    Job,
    Source,
    check_shape,
    over_ceiling,
)
from litcoach._text.folding import searchable

_BATCH_SIZE = 200
_BATCHES_AT_ONCE = 3
_FAILED_BATCHES_TO_GIVE_UP = 6
_MOST_NAMED = 200
_DATE_TAGS = {"added": "crdt", "published": "dp"}
# 6% of records are created over 30 days after they are published.
_FILLING = {"added": timedelta(days=3), "published": timedelta(days=30)}


def _search(request: Request, job: Job) -> None:
    harvest, days = job.harvest, job.days(request)
    harvest.query = build_query(request.terms, days[0], days[-1], request)
    hits = _find(harvest.query, job)
    harvest.expected = hits.total
    if hits.ignored:
        harvest.notes.append(f"it ignored part of the query: {', '.join(hits.ignored)}")
    if hits.total > MOST_RECORDS:
        harvest.fall_short(over_ceiling(hits.total), retryable=False)
    if hits.is_short():
        harvest.fall_short(f"it listed {len(hits.pmids)} of {hits.total:,} hits", retryable=True)

    batches = _fetch_all(hits.pmids, request, job)
    if batches and not any(batch.has_replied for _, batch in batches):
        raise UpstreamError(str(batches[0][1].fault), retryable=batches[0][1].retryable)
    matcher = Matcher(request.terms)
    harvest.papers = [
        paper._replace(matched_keywords=matcher.terms_in(searchable(paper.title, paper.abstract)))
        for _, batch in batches
        for paper in batch.papers
    ]
    harvest.fetched = len(harvest.papers)
    _report_missing(batches, job)


def build_query(terms: Sequence[Term], first: date, last: date, options: Options) -> str:
    """A plain quoted phrase finds nothing unless it is in PubMed's phrase index. ~0 needs none."""
    phrases = (phrase for term in terms for phrase in (*phrasings(term), as_typed(term)))
    clauses = (
        f'"{p}"[tiab:~0]' if " " in p else f'"{p}"[tiab]' for p in dict.fromkeys(phrases) if p
    )
    window = f"{first}:{last}".replace("-", "/")
    return f"({' OR '.join(clauses)}) AND {window}[{_DATE_TAGS[options.pubmed_date]}]"


def _find(query: str, job: Job) -> Hits:
    def fetch() -> Fetched:
        hits = esearch(job, query, MOST_RECORDS)
        return Fetched(hits, None if hits.is_short() else HOUR)

    return Hits(*job.cached(cache_key("pubmed", job.settings.pubmed_url, query), fetch))


def _fetch_all(pmids: list[str], request: Request, job: Job) -> list[tuple[list[str], Batch]]:
    """Each batch is cached apart, so repeating a scan that was cut short finishes it."""
    groups = [pmids[start : start + _BATCH_SIZE] for start in range(0, len(pmids), _BATCH_SIZE)]
    done: list[Batch] = []

    def fetch(group: list[str]) -> Fetched:
        recent = done[-_FAILED_BATCHES_TO_GIVE_UP:]
        if sum(not batch.has_replied for batch in recent) == _FAILED_BATCHES_TO_GIVE_UP:
            return Fetched(recent[-1], None)
        batch = efetch(job, group, request)
        return Fetched(batch, None if batch.fault else HOUR)

    def batch_for(group: list[str]) -> Batch:
        dating = request.pubmed_date, request.window_from, request.window_to
        key = cache_key("pubmed", job.settings.pubmed_url, group, *dating)
        try:
            batch = Batch(*job.cached(key, lambda: fetch(group)))
        except UpstreamError as error:
            batch = Batch([], str(error), error.retryable, has_replied=False)
        done.append(batch)
        job.progress(len(done), len(groups))
        return batch._replace(papers=[Paper(*fields) for fields in batch.papers])

    with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
        return list(zip(groups, pool.map(batch_for, groups), strict=True))


def _report_missing(batches: list[tuple[list[str], Batch]], job: Job) -> None:
    missing: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
    for pmids, batch in batches:
        if batch.fault:
            found = {paper.id for paper in batch.papers}
            ids = (f"PMID:{pmid}" for pmid in pmids)
            missing[batch.fault, batch.retryable] += [name for name in ids if name not in found]
    for (fault, retryable), names in missing.items():
        listed = ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")
        cause = f"{len(names):,} of {job.harvest.expected:,} records missing ({fault}): {listed}"
        job.harvest.fall_short(cause, retryable=retryable)


def _probe(job: Job) -> str:
    day = PROBE_DAY.isoformat()
    options = Options.model_validate(
        {"window_from": day, "window_to": day, "arxiv_categories": None}
    )
    terms = [read_term(PROBE_WORD), read_term(f"mouse {PROBE_WORD}")]
    hits = esearch(job, build_query(terms, PROBE_DAY, PROBE_DAY, options), 10)
    batch = efetch(job, hits.pmids, options) if hits.pmids else Batch([])
    if batch.fault or hits.ignored:
        raise UpstreamError(batch.fault or f"it ignored {', '.join(hits.ignored)}")
    check_shape(batch.papers)
    if not any(paper.date == day for paper in batch.papers):
        raise UpstreamError("no record was added on the day that was asked for")
    key = "key accepted" if job.settings.ncbi_api_key else "no key"
    return f"{len(batch.papers)} of {hits.total} hits read; {key}"


PUBMED = Source(
    "pubmed",
    search=_search,
    settled_on=lambda request, day: day + _FILLING[request.pubmed_date],
    probes={"pubmed": _probe},
)
