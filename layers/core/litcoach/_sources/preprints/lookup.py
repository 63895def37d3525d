"""Finding bioRxiv's and medRxiv's papers by DOI. The hosts take only one DOI a request."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from litcoach._io.store.cache import cache_key
from litcoach._io.transport import Service
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._query.query import Query
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate
from litcoach._sources.lookup import (
    ById,
    Claim,
    Lookup,
    Sighting,
    check_asked_for,
    in_batches,
    through_cache,
)
from litcoach._sources.preprints import europepmc, hosts
from litcoach._sources.preprints.rows import read_versions
from litcoach._sources.versions import age
from litcoach._text.ids import rxiv_server_of


def by_id(server: str) -> ById:
    """Return how one server's papers are found by id."""
    return ById(
        claim=partial(_claim, server),
        look_up=partial(_look_up, server),
        sight=_sight,
        follow=partial(_follow, server),
    )


def _claim(server: str, paper_id: str) -> Claim:
    likely_server = rxiv_server_of(paper_id)
    if not likely_server:
        return Claim.NONE
    return Claim.LIKELY if server == likely_server else Claim.POSSIBLE


def _look_up(server: str, dois: Sequence[str], client: Client) -> Lookup:
    def fetch(batch: Sequence[str]) -> dict[str, Paper]:
        [doi] = batch
        versions = _versions(server, doi, client)
        return {doi: _newest(versions)} if versions else {}

    return in_batches(dois, 1, fetch)


def _follow(server: str, dois: Sequence[str], client: Client) -> Lookup:
    """Ask Europe PMC, which takes many DOIs at once, what preprints were published as."""

    def fetch(batch: Sequence[str]) -> dict[str, Paper]:
        return {paper.id: paper for paper in europepmc.papers_with_dois(client, server, batch)}

    first_versions = in_batches(dois, europepmc.MAX_DOIS, fetch)
    # Only a server's own row is believed on a withdrawal.
    gone = [doi for doi, paper in first_versions.papers.items() if paper.is_gone]
    others = {doi: paper for doi, paper in first_versions.papers.items() if not paper.is_gone}
    return _look_up(server, gone, client).then(first_versions._replace(papers=others))


def _sight(paper: Paper, _query: Query, options: Options, client: Client) -> Sighting:
    """Return the newest version in the window. A withdrawal notice stands for the earlier ones."""
    versions = _versions(paper.source, paper.id, client) or [paper]
    in_window = [version for version in versions if options.covers(version.date)] or versions
    newest = _newest(in_window)
    earlier = [Candidate.of(version, alphas_lost=True) for version in in_window[:-1]]
    candidate = Candidate.of(newest, alphas_lost=True)
    return Sighting(candidate, earlier if newest.is_gone else (), alphas_lost=True)


def _newest(versions: Sequence[Paper]) -> Paper:
    """Return the last version. A withdrawal notice may lack fields that the first one has."""
    newest = versions[-1]
    return newest.completed_from(versions[0]) if newest.is_gone else newest


def _versions(server: str, doi: str, client: Client) -> list[Paper]:
    """Return every version of a preprint, the oldest first."""
    first, second = hosts.services(server, client)

    def ask_the_hosts() -> list[Paper]:
        # As with an empty day, only the second host is believed that there is nothing.
        with suppress(UpstreamError):
            if versions := fetch_versions(client, first, server, doi):
                return versions
        return fetch_versions(client, second, server, doi)

    return through_cache(cache_key(server, first.url, second.url, doi), client, ask_the_hosts)


def fetch_versions(client: Client, host: Service, server: str, doi: str) -> list[Paper]:
    """Fetch every version of a preprint from one host, the oldest first."""

    def read(body: bytes) -> list[Paper]:
        versions = read_versions(body, server)
        check_asked_for(versions, [doi])
        return sorted(versions, key=age)

    return client.fetch(host, f"/details/{server}/{doi}", read)
