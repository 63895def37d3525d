"""Searching a preprint server. It has no search, so every row of the window is matched here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import groupby
from typing import NamedTuple

from litcoach._io.background import Background
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Request
from litcoach._query.matching import Matcher
from litcoach._sources.preprints import europepmc
from litcoach._sources.preprints.feed import each_day
from litcoach._sources.preprints.paging import Day
from litcoach._sources.preprints.rows import Row
from litcoach._sources.source import Job, known_sum

_FALLBACK_SHARE, _MOST_FALLBACK_SECONDS = 0.3, 20


class _Version(NamedTuple):
    """What is kept of a row. Only a hit keeps its text, so a long window stays small."""

    doi: str
    number: int
    day: str
    hit: Paper | None


class _Sifted(NamedTuple):
    day: Day  # without its rows
    versions: list[_Version]

    @property
    def needs_fallback(self) -> bool:
        return bool(self.day.fault) and self.day.stale_since is None


def search(server: str, request: Request, job: Job) -> None:
    days, matcher = job.days(request), Matcher(request.terms, alphas_lost=True)
    job.harvest.query = f"/details/{server}/{days[0]}/{days[-1]}, by day, matched locally"
    sifted: dict[date, _Sifted] = {}

    def keep(day: date, found: Day) -> None:
        sifted[day] = _Sifted(found._replace(rows=[]), _sift(found.rows, matcher))

    reading = Background(lambda: each_day(server, days, job, keep))

    # Hosts that hang would use up the deadline, so the fallback starts before it, beside them.
    reserve = min(job.deadline.remaining * _FALLBACK_SHARE, _MOST_FALLBACK_SECONDS)
    job.deadline.wait(reading.done, job.deadline.remaining - reserve)
    doubtful = [day for day in days if day not in sifted or sifted[day].needs_fallback]
    fallback = Background(lambda: europepmc.search(server, request.terms, doubtful, job))
    reading.result()

    read = {day: sifted[day] for day in days}
    versions = [version for day in read.values() for version in day.versions]
    job.harvest.expected = known_sum([day.day.total for day in read.values()])
    job.harvest.fetched = len(versions)
    _report_shortfalls(read, job)
    if missing := [day for day in days if read[day].needs_fallback]:
        versions += _stand_in(fallback, missing, read, matcher, job)
    job.harvest.papers = list(_newest_hits(versions, request))


def _sift(rows: Iterable[Row], matcher: Matcher) -> list[_Version]:
    versions = []
    for paper, text in rows:
        # An unreadable row may have matched. It goes on, to be dropped with a warning.
        found = [] if text is None else matcher.terms_in(text)
        hit = paper._replace(matched_keywords=found) if found or text is None else None
        versions.append(_Version(paper.id, paper.version or 0, paper.date, hit))
    return versions


def _newest_hits(versions: Iterable[_Version], request: Request) -> Iterator[Paper]:
    by_doi: defaultdict[str, list[_Version]] = defaultdict(list)
    for version in versions:
        if not version.day or request.covers(version.day):
            by_doi[version.doi].append(version)
    yield from (version.hit for version in by_doi.pop("", []) if version.hit)
    for rivals in by_doi.values():
        newest = max(rivals, key=lambda v: (v.number, v.day, v.hit.abstract if v.hit else ""))
        if newest.hit:
            yield newest.hit


def _report_shortfalls(read: dict[date, _Sifted], job: Job) -> None:
    by_cause: defaultdict[tuple[str, str, bool], list[date]] = defaultdict(list)
    for day, (found, versions) in read.items():
        if found.stale_since is not None:
            cached = datetime.fromtimestamp(found.stale_since, UTC).date()
            state = f"from a stale cache of {cached}, which lacks anything added since"
        else:
            state = f"{len(versions)} of {found.total} rows read" if versions else "not read"
        if found.fault:
            by_cause[state, found.fault, found.retryable].append(day)
    for (state, fault, retryable), days in by_cause.items():
        job.harvest.fall_short(f"{_spans(days)} {state} ({fault})", retryable=retryable)


def _stand_in(
    fallback: Background[europepmc.Results],
    missing: Sequence[date],
    read: dict[date, _Sifted],
    matcher: Matcher,
    job: Job,
) -> list[_Version]:
    try:
        rows, fault = fallback.result()
    except UpstreamError as error:
        cause = f"the Europe PMC fallback failed too: {error}"
        if len(missing) == len(read) and not job.harvest.fetched:
            retryable = job.harvest.retryable
            raise UpstreamError(f"{job.harvest.cause}; {cause}", retryable=retryable) from None
        job.harvest.fall_short(cause, retryable=False)
        return []
    cut_short = f", and whose answer was cut short ({fault})" if fault else ""
    job.harvest.fall_short(
        f"{_spans(missing)} taken from Europe PMC, {europepmc.CAVEAT}{cut_short}", retryable=False
    )
    known = {version.doi for day in read.values() for version in day.versions}
    wanted = {"", *map(date.isoformat, missing)}
    return _sift((r for r in rows if r.paper.date in wanted and r.paper.id not in known), matcher)


def _spans(days: Sequence[date]) -> str:
    """Runs of days, as 2026-06-01/2026-06-03, 2026-06-07."""
    runs = groupby(enumerate(days), key=lambda pair: pair[1].toordinal() - pair[0])
    ends = ([day for _, day in run] for _, run in runs)
    return ", ".join(f"{run[0]}/{run[-1]}" if len(run) > 1 else str(run[0]) for run in ends)
