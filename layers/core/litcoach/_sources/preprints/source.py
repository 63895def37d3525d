"""bioRxiv and medRxiv, which share one API."""

from collections.abc import Callable
from functools import partial

from litcoach._model.errors import UpstreamError
from litcoach._sources.preprints import europepmc
from litcoach._sources.preprints.feed import FILLING
from litcoach._sources.preprints.paging import fetch_page, hosts
from litcoach._sources.preprints.search import search
from litcoach._sources.source import PROBE_DAY, Job, Source, check_shape


def _probe(server: str, host: int, job: Job) -> str:
    page = fetch_page(job, hosts(server, job)[host], server, PROBE_DAY, 0)
    check_shape([row.paper for row in page.rows])
    if any(row.paper.date != PROBE_DAY.isoformat() or not row.paper.version for row in page.rows):
        raise UpstreamError("rows lack a version, or are of another day than the one asked for")
    at_least = "" if len(page.rows) < page.total else "at least "
    return f"page size {at_least}{len(page.rows)}, of {page.total} rows"


def _source(server: str, **more_probes: Callable[[Job], str]) -> Source:
    probes = {
        f"{server}, {role} host": partial(_probe, server, place)
        for place, role in enumerate(("first", "second"))
    }
    return Source(
        server,
        search=partial(search, server),
        settled_on=lambda _, day: day + FILLING,
        probes={**probes, **more_probes},
    )


BIORXIV = _source("biorxiv")
MEDRXIV = _source("medrxiv", europepmc=europepmc.probe)
