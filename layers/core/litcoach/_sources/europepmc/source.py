"""The preprint servers that Europe PMC indexes, apart from bioRxiv, medRxiv and arXiv."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import partial

from litcoach._model.days import at_hour
from litcoach._model.errors import DoubtfulReply
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client
from litcoach._sources.europepmc import api
from litcoach._sources.europepmc.feed import NOT_OUR_OTHER_SOURCES, feed, search_for
from litcoach._sources.europepmc.records import NAME, common_id, later_dois, read_result
from litcoach._sources.feed import FILLING
from litcoach._sources.hits import Candidate
from litcoach._sources.lookup import ById, Claim, Lookup, Sighting, check_asked_for, in_batches
from litcoach._sources.source import Source
from litcoach._sources.versions import age, match_newest_versions
from litcoach._text.ids import rxiv_server_of

# A preprint's DOI is short and plain. So it cannot add to a search, and this many fit a URL.
_PLAIN_DOI = re.compile(r"10\.[0-9]{4,6}/[\w./-]{1,70}", re.ASCII)
_DOIS_A_SEARCH = 30
_RESULTS_A_SEARCH = 100


def _find(queries: Sequence[Query], options: Options, client: Client) -> list[SourceResult]:
    days = client.days(options)
    sent = f"{search_for(days[0], days[-1])}, by day, matched locally"
    return match_newest_versions(
        feed(client), days, sent, queries, options, client, common_id=common_id
    )


def _settled_at(_options: Options, day: date) -> datetime:
    return at_hour(day + FILLING)


def _claim(paper_id: str) -> Claim:
    may_be_ours = _PLAIN_DOI.fullmatch(paper_id) and not rxiv_server_of(paper_id)
    return Claim.POSSIBLE if may_be_ours else Claim.NONE


def _look_up(dois: Sequence[str], client: Client) -> Lookup:
    return in_batches(dois, _DOIS_A_SEARCH, partial(_papers_with_dois, client))


def _sight(paper: Paper, _query: Query, options: Options, client: Client) -> Sighting:
    """Return the newest version in the window. A withdrawal notice stands for the one asked for."""
    dois = later_dois(paper, _DOIS_A_SEARCH)
    later = _papers_with_dois(client, dois).values() if dois else ()
    newest = max((each for each in later if options.covers(each.date)), key=age, default=paper)
    if newest.is_gone and options.covers(paper.date):
        return Sighting(Candidate.of(newest.completed_from(paper)), [Candidate.of(paper)])
    return Sighting(Candidate.of(newest))


def _papers_with_dois(client: Client, dois: Sequence[str]) -> dict[str, Paper]:
    def read(body: bytes) -> dict[str, Paper]:
        page = api.read_results(body, read_result)
        if len(page.papers) < page.total:
            raise DoubtfulReply("a page came short")
        check_asked_for(page.papers, dois)
        return {paper.id.lower(): paper for paper in page.papers}

    any_doi = " OR ".join(f'DOI:"{doi}"' for doi in dois)
    text = f"({any_doi}) AND SRC:PPR {NOT_OUR_OTHER_SOURCES}"
    return api.fetch(client, text, api.FIRST_CURSOR, _RESULTS_A_SEARCH, read)


EUROPEPMC = Source(
    name=NAME,
    label="Europe PMC",
    precedence=10,
    kind="preprint",
    addresses=(api.ADDRESS,),
    find=_find,
    settled_at=_settled_at,
    dated_by=lambda _options: "indexed",
    has_many_servers=True,
    by_id=ById(_claim, _look_up, _sight),
    feed=feed,
)
