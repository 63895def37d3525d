"""bioRxiv and medRxiv. They have no search, so every row of the window is matched here."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import partial

from litcoach._model.days import at_hour
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client
from litcoach._sources.europepmc.api import ADDRESS as EUROPEPMC_ADDRESS
from litcoach._sources.feed import FILLING
from litcoach._sources.preprints import europepmc, hosts, lookup
from litcoach._sources.source import Source, matched_locally
from litcoach._sources.standin import with_stand_in
from litcoach._sources.versions import match_newest_versions


def _find(
    server: str, label: str, queries: Sequence[Query], options: Options, client: Client
) -> list[SourceResult]:
    """Read one server's feed, and ask Europe PMC for any days that it could not give."""
    from_feed = partial(_from_feed, server, options, client)
    stand_in = europepmc.stand_in(server, label, client)
    return with_stand_in(from_feed, stand_in, queries, client.days(options), client)


def _from_feed(
    server: str, options: Options, client: Client, queries: Sequence[Query], days: Sequence[date]
) -> list[SourceResult]:
    sent = f"/details/{server}/{days[0]}/{days[-1]}, by day, matched locally"
    feed = hosts.feed(server, client)
    return match_newest_versions(feed, days, sent, queries, options, client, alphas_lost=True)


def _settled_at(_options: Options, day: date) -> datetime:
    return at_hour(day + FILLING)


def _explain(label: str, query: Query, options: Options) -> Mapping[str, str]:
    return {**matched_locally(query, options), **europepmc.explain(label, query, options)}


def _source(server: str, label: str) -> Source:
    return Source(
        name=server,
        label=label,
        precedence=20,
        kind="preprint",
        addresses=(*hosts.ADDRESSES, EUROPEPMC_ADDRESS),
        find=partial(_find, server, label),
        settled_at=_settled_at,
        explain=partial(_explain, label),
        is_default=True,
        by_id=lookup.by_id(server),
        feed=partial(hosts.feed, server),
    )


BIORXIV = _source("biorxiv", "bioRxiv")
MEDRXIV = _source("medrxiv", "medRxiv")
