"""NCBI's E-utilities: esearch for the ids, and efetch for their records."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

from litcoach._io.http import Reply
from litcoach._io.parsing import parse_json, text_at, value_at, whole_number
from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import ReplyTooLarge, ShortReply, UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._sources.pubmed.articles import read_articles
from litcoach._sources.source import MOST_RECORDS, Job
from litcoach._text.plain import excerpt

T = TypeVar("T")

_PACE = 0.85  # of the published rate, as requests bunch up in transit
_SMALL_BATCH = 20
_ONLY_DATES = re.compile(r"[\d/]+:[\d/]+\[[^\]]+\]")


class Hits(NamedTuple):
    total: int
    pmids: list[str]
    ignored: list[str]  # parts of the query that PubMed left out, which changes its meaning

    def is_short(self, most: int = MOST_RECORDS) -> bool:
        return len(self.pmids) < min(self.total, most)


class Batch(NamedTuple):
    papers: list[Paper]
    fault: str | None = None  # why some are missing
    retryable: bool = True
    has_replied: bool = True


def esearch(job: Job, term: str, most: int) -> Hits:
    """An id list shorter than the count is asked for again, and returned as it is in the end."""
    replies: list[Hits] = []

    def read(body: bytes) -> Hits:
        replies.append(hits := _read_hits(body, most))
        if hits.is_short(most):
            raise ShortReply("the search listed fewer ids than it counted")
        return hits

    try:
        return _post(job, "esearch", read, term=term, retmode="json", retmax=most)
    except UpstreamError:
        if not replies:
            raise
        return max(replies, key=lambda hits: len(hits.pmids))


def _read_hits(body: bytes, most: int) -> Hits:
    result = parse_json(body).get("esearchresult")
    total, listed = whole_number(value_at(result, "count")), value_at(result, "idlist")
    if value_at(result, "ERROR") or total is None or not isinstance(listed, list):
        raise UpstreamError("the search backend reported an error (HTTP 200)")
    # PubMed can drop a word that it does not know from an AND, which would leave only the dates.
    if _ONLY_DATES.fullmatch(text_at(result, "querytranslation")):
        return Hits(0, [], ["every term, as it knows none of them"])
    pmids = dict.fromkeys(str(pmid) for pmid in map(whole_number, listed[:most]) if pmid)
    # "Not found" is harmless here: of a term's variants, most are expected not to occur.
    lists = (
        value_at(result, "warninglist", "phrasesignored"),
        value_at(result, "errorlist", "fieldsnotfound"),
    )
    ignored = [
        excerpt(str(item)) for items in lists if isinstance(items, list) for item in items[:5]
    ]
    return Hits(total, list(pmids), ignored)


def efetch(job: Job, pmids: Sequence[str], options: Options) -> Batch:
    """PubMed leaves records out without a word, so every PMID is accounted for."""
    found: dict[str, Paper] = {}
    has_replied = False

    def read(body: bytes) -> None:
        nonlocal has_replied
        found.update(read_articles(body, options))
        has_replied = True
        if not found.keys() >= set(pmids):
            raise ShortReply("left out of PubMed's reply")

    fault: UpstreamError | None = None
    try:
        _post(job, "efetch", read, id=",".join(pmids), retmode="xml")
    except UpstreamError as error:
        fault = error
    papers = [found[pmid] for pmid in pmids if pmid in found]
    if isinstance(fault, ReplyTooLarge) and len(pmids) > _SMALL_BATCH:
        return _in_small_batches(job, pmids, options)
    return Batch(papers, str(fault), fault.retryable, has_replied) if fault else Batch(papers)


def _in_small_batches(job: Job, pmids: Sequence[str], options: Options) -> Batch:
    """A few papers with thousands of authors can make an honest reply too large."""
    batches: list[Batch] = []
    for start in range(0, len(pmids), _SMALL_BATCH):
        batches.append(efetch(job, pmids[start : start + _SMALL_BATCH], options))
        if len(batches) == 2 and not any(batch.has_replied for batch in batches):
            return batches[0]
    worst = next((batch for batch in batches if batch.fault), batches[0])
    return worst._replace(papers=[p for batch in batches for p in batch.papers], has_replied=True)


def _post(job: Job, endpoint: str, read: Callable[[bytes], T], **form: str | int) -> T:
    """POST, since long queries overflow a URL, and a key in a URL ends up in logs."""
    url, key = job.settings.pubmed_url, job.settings.ncbi_api_key
    service = Service(
        url,
        limit=cache_key("pubmed", url, key),  # the allowance is the key's, or else the address's
        accept="application/json, text/xml",
        most_bytes=16 * 2**20,
        timeout=60,
        interval=1 / (_PACE * (10 if key else 3)),
        explain=_explain,
    )
    identity = {"tool": "litcoach", "email": job.settings.contact_email, "api_key": key}
    fields = {"db": "pubmed", **form, **{name: value for name, value in identity.items() if value}}
    return job.fetch(service, f"/{endpoint}.fcgi", read, urlencode(fields, errors="replace"))


def _explain(reply: Reply) -> UpstreamError | None:
    """efetch reports its backend's passing troubles as 400, just as it does our own mistakes."""
    body = reply.body[:2000].lower()
    if reply.status == 400 and b"api key invalid" in body:
        return UpstreamError("NCBI rejected NCBI_API_KEY (HTTP 400)", retryable=False)
    is_our_mistake = b"is empty" in body
    if reply.status == 400 and b"<error>" in body and not is_our_mistake:
        return UpstreamError("PubMed's backend failed (HTTP 400)")
    return None
