"""What the doctor's checks are, and the days that they are made on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from litcoach._model.days import format_days, is_weekday
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.client import Client
from litcoach._sources.feed import FILLING
from litcoach._text.plain import excerpt

# A past Monday, on which every service has papers about models.
PROBE_DAY = date(2026, 6, 1)
PROBE_PAGE_SIZE = 5

_PAPERS_TO_LOOK_UP = 2
_SLACK_PAPERS = 3
_SLACK_SHARE = 0.05
_DAYS_TO_TRY = 3  # one or two empty weekdays may be holidays


class DeepCheck(NamedTuple):
    """The test of one assumption about a service."""

    name: str
    run: Callable[[], str]  # says what it saw, or raises UpstreamError or NotTried
    spoils: str  # the results that rest on the assumption. It follows the words "This spoils"
    is_minor: bool = False  # its failure is reported, but does not fail the doctor


# Returns one service's checks. They run in order, so one may use what an earlier one fetched.
DeepChecks = Callable[[Client], Sequence[DeepCheck]]


class SourceChecks(NamedTuple):
    """All the checks of one source's services."""

    probes: Mapping[str, Callable[[Client], str]]  # each says what it saw, or raises
    deep_checks: Sequence[DeepChecks]


class NotTried(Exception):
    """A reason why a check can say nothing either way, such as having no paper to try it on."""


class Misgiving(Exception):
    """Something that a check saw and that a user should know, though the check did not fail."""


def settled_weekdays(client: Client) -> list[date]:
    """Return three weekdays of the last week that have stopped filling, the newest first."""
    days: list[date] = []
    day = client.clock.today() - FILLING
    while len(days) < _DAYS_TO_TRY:
        if is_weekday(day):
            days.append(day)
        day -= timedelta(days=1)
    return days


def no_papers_on(days: Sequence[date]) -> UpstreamError:
    """Return the error for a service that has nothing on any of the settled weekdays."""
    return UpstreamError(f"no papers on three weekdays in a row ({format_days(days)})")


def check_lookup(
    papers: Sequence[Paper], look_up: Callable[[Sequence[Paper]], Iterable[str]]
) -> str:
    """Look two papers of a sample up, and raise unless the ids that come back are theirs."""
    wanted = [paper for paper in papers if paper.id][:_PAPERS_TO_LOOK_UP]
    if not wanted:
        raise NotTried("the sample has no paper to look up")
    found = set(look_up(wanted))
    for paper in wanted:
        if paper.id not in found:
            raise UpstreamError(f"it did not give {excerpt(paper.id)}")
    return f"gave {' and '.join(excerpt(paper.id) for paper in wanted)}"


def is_far_below(count: int, other: int) -> bool:
    """Say whether a count lacks more of another than a few late or deleted papers would explain."""
    return other - count > max(_SLACK_PAPERS, other * _SLACK_SHARE)


def check_probe(papers: Sequence[Paper], day: date = PROBE_DAY) -> None:
    """Raise UpstreamError if a settled day's papers suggest that a service changed its format.

    This is stricter than `check_page`, as that day is known to be sound.
    """
    if not papers:
        raise UpstreamError("no records for a search that is known to have some")

    incomplete = [paper for paper in papers if paper.missing_fields]
    if len(incomplete) > len(papers) / 2:
        missing = []
        for paper in incomplete:
            missing += paper.missing_fields
        fields = ", ".join(dict.fromkeys(missing))
        raise UpstreamError(f"{len(incomplete)} of {len(papers)} records lack {fields}")

    if not any(paper.date == str(day) for paper in papers):
        raise UpstreamError("no record is of the day that was asked for")
