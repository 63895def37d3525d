"""Which of a preprint's versions counts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date

from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client
from litcoach._sources.feed import Feed, coverage_of, read_days
from litcoach._sources.hits import CandidatePage, HitCollector, Hits, Outline

# Gives what the ids of a preprint's versions share, from one's id and number.
CommonId = Callable[[str, int | None], str]
_Age = tuple[int, str]  # a version's number and its date


def match_newest_versions(
    feed: Feed,
    days: Sequence[date],
    sent: str,
    queries: Sequence[Query],
    options: Options,
    client: Client,
    *,
    alphas_lost: bool = False,
    common_id: CommonId = lambda paper_id, _version: paper_id,
) -> list[SourceResult]:
    """Read some days of a feed that lists each version, and return each query's result."""

    def in_window(paper: Paper) -> Paper | None:
        return paper if options.covers(paper.date) else None

    collector = HitCollector(queries, client, in_window, alphas_lost=alphas_lost)
    versions = _Versions(common_id)
    outcomes = []
    for page, outcome in read_days(feed, days, client):
        collector.add(page)
        versions.add(page, options)
        outcomes.append(outcome)

    coverage = coverage_of(outcomes, sent)
    results = [
        coverage.result(versions.keep_current(collector.hits_of(query))) for query in queries
    ]
    withdrawals = versions.withdrawals() if client.policy.wants_withdrawals else ()
    return [result._replace(withdrawals=withdrawals) for result in results]


class _Versions:
    """Knows which versions each preprint has in the window, whether they matched or not."""

    def __init__(self, common_id: CommonId) -> None:
        self._common_id = common_id
        # By DOI, and then by age. Only a withdrawal notice is worth the memory of its paper.
        self._versions: defaultdict[str, dict[_Age, Paper | None]] = defaultdict(dict)

    def add(self, page: CandidatePage, options: Options) -> None:
        """Note a page's rows, as far as they are in the window."""
        for position, outline in enumerate(page.outlines):
            if options.covers(outline.date):
                notice = page.paper(position) if outline.is_gone else None
                self._versions[self._common_id(outline.id, outline.version)][age(outline)] = notice

    def withdrawals(self) -> list[Paper]:
        """Return the notices that are their preprint's newest version."""
        newest = [versions[max(versions)] for versions in self._versions.values()]
        return [notice for notice in newest if notice]

    def keep_current(self, hits: Hits) -> Hits:
        """Keep the hits that are their preprint's newest version.

        If the newest is a withdrawal notice, a hit on any earlier version counts for the notice.
        """
        current = []
        newest_hits: dict[str, Paper] = {}
        for hit in sorted(hits.papers, key=age):
            if hit.id:
                key = self._common_id(hit.id, hit.version)
                # A link to the journal version may be on an earlier version alone.
                links = dict.fromkeys([*newest_hits.get(key, hit).links, *hit.links])
                newest_hits[key] = hit._replace(links=list(links))
            else:
                current.append(hit)  # it goes on, to be dropped with a warning

        for doi, hit in newest_hits.items():
            newest_age = max(self._versions[doi])
            notice = self._versions[doi][newest_age]
            if age(hit) == newest_age:
                current.append(hit)
            elif notice:
                whole = notice.completed_from(hit)
                current.append(whole._replace(matched_keywords=hit.matched_keywords))
        return hits._replace(papers=current)


def age(paper: Paper | Outline) -> _Age:
    """Return what sorts a preprint's versions from the oldest to the newest."""
    return paper.version or 0, paper.date
