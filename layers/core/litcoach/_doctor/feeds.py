"""Checks that suit any daily feed: a known day, a day of the last week, and its papers by id."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from litcoach._doctor.checks import (
    PROBE_DAY,
    DeepCheck,
    SourceChecks,
    check_lookup,
    check_probe,
    settled_weekdays,
)
from litcoach._model.days import format_days
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.client import Client
from litcoach._sources.feed import Feed
from litcoach._sources.lookup import ById
from litcoach._sources.source import Source
from litcoach._text.ids import read_id
from litcoach._text.plain import count_noun


def checks_of(source: Source) -> SourceChecks:
    """Return the checks of a source's feed, or none if it has no feed."""
    open_feed = source.feed
    if open_feed is None:
        return SourceChecks({}, [])

    def probe(client: Client) -> str:
        return _what_was_read(_papers_of_one_of([PROBE_DAY], open_feed(client)))

    return SourceChecks({f"{source.name}, feed": probe}, [partial(_deep_checks, source, open_feed)])


def _deep_checks(
    source: Source, open_feed: Callable[[Client], Feed], client: Client
) -> list[DeepCheck]:
    sample: list[Paper] = []

    def take_sample() -> str:
        sample.extend(_papers_of_one_of(settled_weekdays(client), open_feed(client)))
        return _what_was_read(sample)

    name = f"{source.name}, feed"
    checks = [DeepCheck(f"{name}: sample", take_sample, f"the results of the source {source.name}")]
    if source.by_id:
        by_id = partial(check_lookup, sample, partial(_ids_found, source.by_id, client))
        checks.append(DeepCheck(f"{name}: by id", by_id, "get and why, for its papers"))
    return checks


def _papers_of_one_of(days: Sequence[date], feed: Feed) -> list[Paper]:
    """Download and check the first of some days that has any papers."""
    for day in days:
        download = feed.download(day)
        if download.fault:
            raise download.fault
        papers = [candidate.paper for candidate in download.candidates]
        if papers:
            check_probe(papers, day)
            return papers
    raise UpstreamError(f"no papers for {format_days(days)}")


def _ids_found(by_id: ById, client: Client, papers: Sequence[Paper]) -> list[str]:
    found, faults = by_id.look_up([read_id(paper.id) or paper.id for paper in papers], client)
    if faults:
        raise next(iter(faults.values()))
    return [paper.id for paper in found.values()]


def _what_was_read(papers: Sequence[Paper]) -> str:
    return f"{count_noun(len(papers), 'paper')} of {papers[0].date} read"
