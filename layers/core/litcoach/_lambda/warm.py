"""Keeping the feeds' recent days cached, so that an API call fits its 29 seconds."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from litcoach._io.session import Session
from litcoach._lambda.monitoring import count, logger
from litcoach._scan.runtime import Runtime
from litcoach._sources.client import Client
from litcoach._sources.feed import Feed, read_days
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source

_DAYS_BEFORE_TODAY = 31
_AHEAD_SECONDS = 55 * 60  # it runs every 50 minutes, and renews what would expire before then


def warm(runtime: Runtime) -> dict[str, dict[str, int]]:
    """Renew the recent days of every feed, side by side, and return what each one cost."""
    with runtime.session() as session:
        runs = {}
        for name, source in SOURCES.items():
            if source.feed:
                runs[name] = session.start(partial(_warm_feed, source, source.feed, session))
        summary = {name: run.result() for name, run in runs.items()}
    logger.info("cache warmed", extra=summary)
    return summary


def _warm_feed(
    source: Source, open_feed: Callable[[Client], Feed], session: Session
) -> dict[str, int]:
    """Renew one feed's days, newest first, as those are asked for most."""
    client = Client(session)
    feed = open_feed(client)
    today = session.clock.today()
    days = [today - timedelta(age) for age in range(_DAYS_BEFORE_TODAY + 1)]

    incomplete_days = 0
    papers = 0
    for _page, outcome in read_days(feed, days, client, ahead=_AHEAD_SECONDS):
        papers += outcome.count_read
        if outcome.fault:
            incomplete_days += 1

    downloads = len(days) - client.cache_hits
    every_download_failed = downloads > 0 and incomplete_days == downloads
    # Many stacks never search an optional source, so it raises no alarm.
    if source.is_default and (every_download_failed or not papers):
        count("WarmerGotNothing", feed=feed.name)
    return {
        "days_already_fresh": client.cache_hits,
        "days_incomplete": incomplete_days,
        "requests": client.requests,
    }
