"""Reading the feed of arXiv's announcements, and telling a holiday from an outage."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby

from litcoach._model.days import at_hour, days_between
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.source_result import Shortfall
from litcoach._sources.arxiv import datacite
from litcoach._sources.arxiv.papers import some_ids
from litcoach._sources.arxiv.schedule import (
    announced_on,
    is_weekday,
    last_announced_on,
    next_weekday,
)
from litcoach._sources.client import Client
from litcoach._sources.coverage import Coverage
from litcoach._sources.feed import DayOutcome, coverage_of, read_days
from litcoach._sources.hits import HitCollector
from litcoach._text.plain import count_noun

_FIRST_DAY = date(2022, 3, 23)  # until then, all the older papers were being registered
_TOO_EARLY = "DataCite's feed begins on 23 March 2022"
_MAX_HOLD = timedelta(days=30)  # moderation holds about 1% of papers for longer
_SETTLED_BY_HOUR = 9  # UTC. Papers are registered from about 02:00 to 04:45
_EMPTY_WEEKDAYS_IN_AN_OUTAGE = 3  # one or two may be arXiv's holidays
_MAX_WEEKDAYS_OF_HOLIDAY = 10
_MIN_SHARE_PUT_OFF = 0.25  # of a day's papers. Even with no holiday, moderation holds some 8%
_FALSE_HOLIDAY = "DataCite lists no paper on a weekday, and its papers did not come later"
_OUTAGE = "DataCite lists no paper on three weekdays in a row"


def settled_at(day: date) -> datetime:
    """Return the moment by which DataCite has all of a day's announcements."""
    return at_hour(day, _SETTLED_BY_HOUR)


def read_announcements(
    days: Sequence[date], client: Client, collector: HitCollector, *, doubt_holidays: bool = False
) -> Coverage:
    """Match the papers that were announced on some days, and return how completely they came.

    With `doubt_holidays`, an empty weekday is a holiday only if its papers come on later days.
    """
    if days[-1] < _FIRST_DAY:
        raise UpstreamError(_TOO_EARLY, retryable=False)

    outcomes = _days_before_the_feed(days)
    days_in_feed = [day for day in days if day >= _FIRST_DAY]
    maybe_cut: list[Paper] = []
    submission_times = []
    for page, outcome in read_days(datacite.feed(client), days_in_feed, client):
        collector.add(page)
        maybe_cut += filter(
            None, [collector.select(p) for p in page.papers if p.may_be_cut and p.id]
        )
        if doubt_holidays:
            submission_times += [paper.submitted_at for paper in page.papers]
        outcomes[outcome.day] = outcome

    weekdays = _weekdays_to_judge(outcomes, client)
    outage, unconfirmed = judge_empty_weekdays(weekdays)
    if doubt_holidays:
        # The first day's announcement holds only papers that were submitted before it.
        judged = set(days[1:]) - set(unconfirmed)
        for day in judged.intersection(false_holidays(weekdays, submission_times)):
            outcomes[day] = DayOutcome(day, 0, 0, _FALSE_HOLIDAY)
    for day in outcomes.keys() & outage:
        # Once papers come again, these days may as well have been a long holiday.
        has_ended = any(later.count_read for later in weekdays if later.day > day)
        outcomes[day] = DayOutcome(day, 0, 0, _OUTAGE, was_answered=has_ended)

    sent = f"DataCite registered or created:[{days[0]} TO {days[-1]}], by day, matched locally"
    coverage = coverage_of(outcomes.values(), sent)
    # An empty weekend is no sign that the service works.
    coverage.has_failed = bool(coverage.shortfalls) and not coverage.fetched
    if maybe_cut:
        coverage.notes.append(_note_on_cut_papers(maybe_cut))
    if unconfirmed and unconfirmed[0] in outcomes:
        coverage.provisional_from = str(unconfirmed[0])
    return coverage


def read_submissions(days: Sequence[date], client: Client, collector: HitCollector) -> Coverage:
    """Match every announcement that may hold a paper submitted on some days.

    The coverage that it returns speaks of those days of submission, not of the feed's days.
    """
    last_announcement = min(days[-1] + _MAX_HOLD, client.clock.today())
    feed_days = days_between(days[0], last_announcement)
    coverage = read_announcements(feed_days, client, collector, doubt_holidays=True)

    # Moderation may hold a paper, so a lost announcement can have papers of any earlier day.
    # Even a stale copy of one now needs the stand-in, since the search would make it whole.
    shortfalls = []
    for shortfall in coverage.shortfalls:
        touched = [day for day in days if str(day) <= max(shortfall.days)]
        shortfalls.append(Shortfall.on(touched, shortfall.cause, shortfall.retryable))
    coverage.shortfalls = shortfalls

    # An announcement that is still awaited keeps open the days whose papers it will bring.
    awaited = coverage.provisional_from
    if awaited:
        open_days = [str(day) for day in days if str(last_announced_on(day)) >= awaited]
        coverage.provisional_from = min(open_days, default=None)
    return coverage


def judge_empty_weekdays(weekdays: Sequence[DayOutcome]) -> tuple[list[date], list[date]]:
    """Return the empty weekdays that are an outage, and those that may still get papers.

    Any others were arXiv's holidays, since a later day has papers.
    """
    outage: list[date] = []
    unconfirmed: list[date] = []
    last_with_papers = max((day.day for day in weekdays if day.count_read), default=date.min)
    for are_empty, group in groupby(weekdays, key=_is_empty):
        run = [outcome.day for outcome in group]
        if not are_empty:
            continue
        if len(run) >= _EMPTY_WEEKDAYS_IN_AN_OUTAGE:
            outage += run
        elif run[-1] > last_with_papers:
            unconfirmed += run
    return outage, unconfirmed


def false_holidays(weekdays: Sequence[DayOutcome], submission_times: Sequence[str]) -> list[date]:
    """Return the empty weekdays whose papers were not put off to a later day, as a holiday's are.

    `submission_times` are those of all the papers that were read.
    """
    empty_days = [outcome.day for outcome in weekdays if _is_empty(outcome)]
    counts = [outcome.count_read for outcome in weekdays if outcome.count_read]
    if not empty_days or not counts:
        return []
    due_counts: Counter[date] = Counter()
    for submitted_at in submission_times:
        if submitted_at:
            due_counts[announced_on(datetime.fromisoformat(submitted_at))] += 1
    enough = _MIN_SHARE_PUT_OFF * sum(counts) / len(counts)
    return [day for day in empty_days if due_counts[day] < enough]


def _days_before_the_feed(days: Sequence[date]) -> dict[date, DayOutcome]:
    """Return a final failure for each of the days that the feed does not reach back to."""
    outcomes = {}
    for day in days:
        if day < _FIRST_DAY:
            outcomes[day] = DayOutcome(day, None, 0, _TOO_EARLY, retryable=False, was_answered=True)
    return outcomes


def _weekdays_to_judge(outcomes: Mapping[date, DayOutcome], client: Client) -> list[DayOutcome]:
    """Return the weekdays that should have papers by now, in order.

    If the last is empty, the days after the window are read too, as only they can explain it.
    A watch reads on to the end of a long holiday, so that it can close those days.
    """
    weekdays = [outcomes[day] for day in sorted(outcomes) if _is_due(day, client)]
    most = _MAX_WEEKDAYS_OF_HOLIDAY if client.is_for_watch else _EMPTY_WEEKDAYS_IN_AN_OUTAGE - 1
    for _ in range(most):
        if not weekdays or not _is_empty(weekdays[-1]):
            break
        following = next_weekday(weekdays[-1].day)
        if not _is_due(following, client):
            break
        for _page, outcome in read_days(datacite.feed(client), [following], client):
            weekdays.append(outcome)
    return weekdays


def _is_due(day: date, client: Client) -> bool:
    return is_weekday(day) and settled_at(day).timestamp() <= client.clock.now()


def _note_on_cut_papers(papers: Sequence[Paper]) -> Shortfall:
    cause = (
        f"DataCite lacks the deposited text of {count_noun(len(papers), 'paper')}, and its own "
        f"copy may be cut, so a match may be missing: {some_ids(papers)}"
    )
    days = sorted({paper.date for paper in papers})
    return Shortfall(cause, retryable=True, days=days, was_answered=True)


def _is_empty(outcome: DayOutcome) -> bool:
    return not outcome.count_read and not outcome.fault
