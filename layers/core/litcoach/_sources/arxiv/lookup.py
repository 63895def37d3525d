"""Finding arXiv's papers by id: at DataCite, and else at arXiv, which takes 3 s a request."""

from collections.abc import Callable, Sequence
from functools import partial

from litcoach._io.settings import Address
from litcoach._io.store.cache import cache_key
from litcoach._model.paper import Paper
from litcoach._sources.arxiv import api, datacite
from litcoach._sources.arxiv.schedule import scheduled_day
from litcoach._sources.client import Client
from litcoach._sources.lookup import Claim, Lookup, in_batches, through_cache


def claim(paper_id: str) -> Claim:
    """Say whether an id is arXiv's."""
    return Claim.LIKELY if paper_id.startswith("arxiv:") else Claim.NONE


def look_up(ids: Sequence[str], client: Client) -> Lookup:
    """Fetch some papers, each dated by its announcement."""
    ask_datacite = partial(_fetch, datacite.ADDRESS, datacite.papers_with_ids, client)
    first = in_batches(ids, datacite.MAX_IDS, ask_datacite)
    ask_arxiv = partial(_fetch, api.ADDRESS, api.papers_with_ids, client)
    second = in_batches(first.lacking(ids), api.MAX_IDS, ask_arxiv)

    papers = {}
    for paper_id, paper in first.papers.items():
        is_dated = paper.date >= str(datacite.FIRST_DAY)  # Older papers were registered in bulk.
        papers[paper_id] = paper if is_dated else _by_schedule(paper)
    for paper_id, paper in second.papers.items():
        papers[paper_id] = _by_schedule(paper)
    # arXiv has the last word. It refuses an id that cannot be, which DataCite has called unknown.
    faults = {}
    for paper_id, fault in second.faults.items():
        if fault.retryable or paper_id in first.faults:
            faults[paper_id] = first.faults.get(paper_id, fault)
    return Lookup(papers, faults)


def _fetch(
    address: Address,
    papers_with_ids: Callable[[Client, Sequence[str]], list[Paper]],
    client: Client,
    ids: Sequence[str],
) -> dict[str, Paper]:
    key = cache_key("arxiv", client.url(address), "ids", ids)
    papers = through_cache(key, client, partial(papers_with_ids, client, ids))
    return {paper.id.lower(): paper for paper in papers}


def _by_schedule(paper: Paper) -> Paper:
    return paper._replace(date=scheduled_day(paper) or paper.date)
