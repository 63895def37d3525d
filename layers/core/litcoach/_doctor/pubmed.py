"""PubMed's checks."""

import re
from collections.abc import Sequence
from datetime import date
from functools import partial

from litcoach._doctor.checks import (
    PROBE_DAY,
    DeepCheck,
    Misgiving,
    NotTried,
    check_lookup,
    check_probe,
)
from litcoach._doctor.search_checks import SearchChecks, SearchListing, Target
from litcoach._io.xml import parse_xml
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._query.query import Query
from litcoach._query.tree import JUDGED_BY_PUBMED
from litcoach._sources.client import Client
from litcoach._sources.pubmed.articles import Article, read_articles
from litcoach._sources.pubmed.dialect import DIALECT
from litcoach._sources.pubmed.efetch import MAX_BATCH_SIZE, RecordBatch, efetch, efetch_any
from litcoach._sources.pubmed.esearch import PubmedSyntax, esearch
from litcoach._sources.pubmed.eutils import post
from litcoach._sources.pubmed.lookup import pmids_with_dois
from litcoach._sources.pubmed.markup import text_of
from litcoach._sources.search import COMMON_WORD
from litcoach._sources.search_parts import CEILING
from litcoach._text.ids import read_id

_PROBE_RECORDS = 10
_SAMPLE_SIZE = 100  # about a quarter of new records have headings already
_MAX_LEFT_OUT = 5  # of a full batch. A record may be deleted after it is listed
_MAX_BATCH_SECONDS = 20
_NO_PMID = "999999999"
# Where a record holds what each tag searches. Scans leave these to PubMed, and never read them.
_PATHS = {
    "ta": "Article/Journal/Title",
    "pt": "Article/PublicationTypeList/PublicationType",
    "mh": "MeshHeadingList/MeshHeading/DescriptorName",
}
# Not "Advanced science (Weinheim, Germany)", which PubMed may file under another form.
_PLAIN_NAME = re.compile(r"[A-Za-z]+(?: [A-Za-z]+){0,7}")


def probe(client: Client) -> str:
    """Check that a search and a fetch still answer as expected, and say what they gave."""
    options = Options(window_from=PROBE_DAY, window_to=PROBE_DAY, arxiv_categories=None)
    clause = DIALECT.widened(Query(f"{COMMON_WORD} OR T cell").tree)
    ids = esearch(client, PubmedSyntax(options).explain(clause, [PROBE_DAY]), _PROBE_RECORDS)
    batch = efetch(client, ids.pmids) if ids.pmids else RecordBatch([], {})
    if batch.fault:
        raise batch.fault
    if ids.ignored:
        raise UpstreamError(f"it ignored {', '.join(ids.ignored)}")
    check_probe([article.dated(options) for article in batch.articles.values()])
    key = "key accepted" if client.settings.ncbi_api_key else "no key"
    return f"{len(batch.articles)} of {ids.total} hits read; {key}"


def deep_checks(client: Client) -> list[DeepCheck]:
    """Return PubMed's checks. Those that may be slow come last."""
    checks = _PubmedChecks(client)
    *quick_checks, long_query = checks.common_checks("pubmed", "PubMed's results")
    return [
        *quick_checks,
        DeepCheck(
            "pubmed: journal",
            partial(checks.find_by_tag, "ta", "journal with a plain name"),
            "queries with a [ta] term",
        ),
        DeepCheck(
            "pubmed: type",
            partial(checks.find_by_tag, "pt", "publication type"),
            "queries with a [pt] term",
        ),
        DeepCheck(
            "pubmed: heading",
            partial(checks.find_by_tag, "mh", "MeSH heading yet"),
            "queries with a [mh] or [majr] term",
        ),
        DeepCheck(
            "pubmed: by PMID", checks.look_up_by_pmid, "get, why and the watch's retractions"
        ),
        DeepCheck("pubmed: by DOI", checks.look_up_by_doi, "get and why for a journal's DOI"),
        DeepCheck(
            "pubmed: full batch",
            checks.time_full_batch,
            "PubMed's results for queries with many hits, which may be partial",
        ),
        long_query,
        DeepCheck(
            "pubmed: many wildcards",
            partial(checks.find_at_the_end, DIALECT.prefix),
            "PubMed's results for watchlists with many wildcards",
        ),
    ]


class _PubmedChecks(SearchChecks):
    """Asks PubMed, and remembers what the sample's records are filed under."""

    def __init__(self, client: Client) -> None:
        today = client.clock.today()
        self._options = Options(window_from=today, window_to=today, arxiv_categories=None)
        super().__init__(client, DIALECT, PubmedSyntax(self._options))
        self._pmids: Sequence[str] = ()
        self._names: dict[tuple[str, str], list[str]] = {}  # by a paper's id and a tag

    def fetch_papers(self, text: str, day: date) -> Sequence[Paper]:
        """Return records from all over a search's list, as neighbours share a journal."""
        self._pmids = esearch(self.client, text, CEILING).pmids
        if not self._pmids:
            return []
        form = {"id": ",".join(_spread(self._pmids, _SAMPLE_SIZE)), "retmode": "xml"}
        articles = post(self.client, "efetch", form, self._read_sample)
        return [article.dated(self._options) for article in articles]

    def find(self, text: str) -> SearchListing:
        """Return the papers that a search lists."""
        ids = esearch(self.client, text, CEILING)
        if ids.is_short():
            raise DoubtfulReply("the search listed fewer ids than it counted")
        return SearchListing(ids.total, {f"PMID:{pmid}" for pmid in ids.pmids})

    def find_by_tag(self, tag: str, needed: str) -> str:
        """Find a paper by its journal, one of its types or one of its headings."""

        def names_of(paper: Paper) -> list[str]:
            return self._names.get((paper.id, tag), [])

        return self.find_by(needed, names_of, f'"{{}}"[{tag}]')

    def look_up_by_pmid(self) -> str:
        """Ask for papers by their PMIDs, beside one that does not exist and must do no harm."""

        def look_up(papers: Sequence[Paper]) -> list[str]:
            pmids = [paper.id.removeprefix("PMID:") for paper in papers]
            return [f"PMID:{pmid}" for pmid in efetch_any(self.client, [*pmids, _NO_PMID]).articles]

        return check_lookup(self.papers, look_up)

    def look_up_by_doi(self) -> str:
        """Search for papers by their DOIs."""

        def look_up(papers: Sequence[Paper]) -> list[str]:
            dois = [read_id(paper.doi or "") or "" for paper in papers]
            return [f"PMID:{pmid}" for pmid in pmids_with_dois(self.client, dois)]

        return check_lookup([paper for paper in self.papers if read_id(paper.doi or "")], look_up)

    def check_listing(self, target: Target, found: SearchListing) -> None:
        """Raise if a term that scans take PubMed's word for does not narrow the search."""
        [term] = Query(target.query).terms
        is_rare = target.holders < len(self.papers) / 10
        lists_all = all(paper.id in found.ids for paper in self.papers)
        if term.field in JUDGED_BY_PUBMED and is_rare and lists_all:
            raise UpstreamError(f"{target.query} also found every paper that lacks it")

    def time_full_batch(self) -> str:
        """Fetch as many records as a scan ever asks for at once."""
        if not self.papers:
            raise NotTried("there is no sample")
        if len(self._pmids) < MAX_BATCH_SIZE:
            raise NotTried(f"the search listed {len(self._pmids)} of the {MAX_BATCH_SIZE} needed")
        started = self.client.clock.monotonic()
        batch = efetch(self.client, _spread(self._pmids, MAX_BATCH_SIZE))
        seconds = self.client.clock.monotonic() - started
        seen = f"{len(batch.articles)} of {MAX_BATCH_SIZE} records came in {seconds:.1f} s"
        if len(batch.missing) > _MAX_LEFT_OUT:
            raise UpstreamError(f"only {seen}")
        # A batch that lacks a record was asked for again, so its time is not that of one reply.
        if seconds > _MAX_BATCH_SECONDS and not batch.missing:
            raise Misgiving(f"{seen}, which is over {_MAX_BATCH_SECONDS} s")
        return seen

    def _read_sample(self, body: bytes) -> list[Article]:
        articles = read_articles(body)
        if not articles:
            raise DoubtfulReply("it sent none of the records that it had listed")
        records = parse_xml(body, "PubmedArticleSet", record_tag=b"PubmedArticle", id_tag=b"PMID")
        for citation in records.iterfind("PubmedArticle/MedlineCitation"):
            paper_id = f"PMID:{citation.findtext('PMID')}"
            for tag, path in _PATHS.items():
                names = [text_of(node) for node in citation.iterfind(path)]
                self._names[paper_id, tag] = [name for name in names if _PLAIN_NAME.fullmatch(name)]
        return list(articles.values())


def _spread(pmids: Sequence[str], count: int) -> Sequence[str]:
    """Return up to `count` PMIDs, evenly spaced."""
    step = max(len(pmids) // count, 1)
    return pmids[::step][:count]
