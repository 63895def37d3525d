"""Keeping recent preprints cached, so that an API call fits its 29 seconds."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._io.session import Session
from litcoach._lambda.invocation import logger, open_session
from litcoach._sources.preprints.feed import each_day
from litcoach._sources.preprints.source import BIORXIV, MEDRXIV
from litcoach._sources.source import Job

_DAYS = 31


def warm(context: LambdaContext) -> dict[str, dict[str, int]]:
    servers = BIORXIV.name, MEDRXIV.name
    with ThreadPoolExecutor() as pool:
        reports = pool.map(partial(_warm_server, open_session(context)), servers)
        summary = dict(zip(servers, reports, strict=True))
    logger.info("cache warmed", extra=summary)
    return summary


def _warm_server(session: Session, server: str) -> dict[str, int]:
    """Newest first, as those are asked for most. Today comes on top of the full days."""
    job = Job(server, session)
    faults: dict[date, bool] = {}
    days = [session.clock.today() - timedelta(age) for age in range(_DAYS + 1)]
    each_day(server, days, job, lambda day, found: faults.update({day: bool(found.fault)}))
    return {
        "days_already_fresh": job.harvest.cache_hits,
        "days_incomplete": sum(faults.values()),
        "requests": job.harvest.requests,
    }
