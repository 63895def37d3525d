"""Keeping the feeds' recent days cached, so that an API call fits its 29 seconds."""

from datetime import timedelta
from functools import partial

from litcoach._io.session import Session
from litcoach._lambda.invocation import count, logger
from litcoach._scan.scanner import Scanner
from litcoach._sources.client import Client
from litcoach._sources.feed import read_days
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source

_DAYS = 31
_AHEAD_SECONDS = 55 * 60  # it runs every 50 minutes, and renews what would expire before then


def warm(scanner: Scanner) -> dict[str, dict[str, int]]:
    with scanner.session() as session:
        feeds = {
            name: session.start(partial(_warm, s, session)) for name, s in SOURCES.items() if s.feed
        }
        summary = {name: running.result() for name, running in feeds.items()}
    logger.info("cache warmed", extra=summary)
    return summary


def _warm(source: Source, session: Session) -> dict[str, int]:
    """Newest first, as those are asked for most. Today comes on top of the full days."""
    client = Client(session)
    days = [session.clock.today() - timedelta(age) for age in range(_DAYS + 1)]
    assert source.feed
    read = read_days(
        source.feed(client), days, client, lambda _candidates: None, ahead=_AHEAD_SECONDS
    )
    incomplete = sum(bool(day.fault) for day in read.values())
    has_only_faults = incomplete and incomplete == len(days) - client.cache_hits
    if has_only_faults or not any(day.count_read for day in read.values()):
        count("WarmerGotNothing", feed=source.name)
    return {
        "days_already_fresh": client.cache_hits,
        "days_incomplete": incomplete,
        "requests": client.requests,
    }
