"""bioRxiv and medRxiv. They have no search, so every row of the window is matched here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial

from litcoach._model.days import at_hour
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client
from litcoach._sources.feed import FILLING, read_days, summary_of
from litcoach._sources.hits import Candidates, HitCollector
from litcoach._sources.preprints import europepmc, hosts
from litcoach._sources.source import Source, matched_locally
from litcoach._sources.standin import with_stand_in


def _find(
    server: str, label: str, queries: Sequence[Query], options: Options, client: Client
) -> list[SourceResult]:
    from_feed = partial(_from_feed, server, options, client)
    stand_in = europepmc.stand_in(server, label, client)
    return with_stand_in(from_feed, stand_in, queries, client.days(options), client)


def _from_feed(
    server: str, options: Options, client: Client, queries: Sequence[Query], days: Sequence[date]
) -> list[SourceResult]:
    sieve = HitCollector(queries, lambda p: p if options.covers(p.date) else None, alphas_lost=True)
    versions = _Versions()

    def use(candidates: Candidates) -> None:
        sieve.add(candidates)
        versions.add([paper for paper in candidates.papers if options.covers(paper.date)])

    read = read_days(hosts.feed(server, client), days, client, use)
    summary = summary_of(read, f"/details/{server}/{days[0]}/{days[-1]}, by day, matched locally")
    results = (sieve.filled(summary, query) for query in queries)
    return [result._replace(papers=list(versions.that_count(result.papers))) for result in results]


class _Versions:
    """The versions of each preprint in the window. Only a withdrawal notice is kept whole."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[tuple[int, str], Paper | None]] = {}

    def add(self, papers: Sequence[Paper]) -> None:
        for paper in papers:
            notice = paper if paper.withdrawn or paper.retracted else None
            self._numbers.setdefault(paper.id, {})[_order(paper)] = notice

    def that_count(self, hits: Sequence[Paper]) -> Iterator[Paper]:
        """A preprint's newest version. If that is a notice, any earlier one can match for it."""
        yield from (hit for hit in hits if not hit.id)
        for hit in {hit.id: hit for hit in sorted(hits, key=_order) if hit.id}.values():
            newest = max(self._numbers[hit.id])
            if _order(hit) == newest:
                yield hit
            elif notice := self._numbers[hit.id][newest]:
                lacking = {name: getattr(hit, name) for name in notice.missing_fields}
                yield notice._replace(matched_keywords=hit.matched_keywords, **lacking)


def _order(paper: Paper) -> tuple[int, str]:
    return paper.version or 0, paper.date


def _source(server: str, label: str, more_probes: Mapping[str, Callable[[Client], str]]) -> Source:
    return Source(
        name=server,
        label=label,
        precedence=20,
        kind="preprint",
        addresses=(*hosts.ADDRESSES, europepmc.ADDRESS),
        find=partial(_find, server, label),
        settled_at=lambda _options, day: at_hour(day + FILLING),
        explain=lambda *asked: {**matched_locally(*asked), **europepmc.explain(label, *asked)},
        probes={
            f"{server}, first host": partial(hosts.probe, server, 0),
            f"{server}, second host": partial(hosts.probe, server, 1),
            **more_probes,
        },
        feed=partial(hosts.feed, server),
    )


BIORXIV = _source("biorxiv", "bioRxiv", {})
MEDRXIV = _source("medrxiv", "medRxiv", {"europepmc": europepmc.probe})
