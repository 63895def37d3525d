"""Telling arXiv's holidays from the days that DataCite has lost. Both look empty, or nearly so.

A holiday's papers come on a later day, all together. A lost day's do not.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from enum import Enum
from statistics import median
from typing import NamedTuple

from litcoach._sources.arxiv.schedule import announced_on
from litcoach._sources.hits import Outline

# These are shares of the usual number of papers. A quiet day has about half. Moderation holds a
# tenth of a day's papers, and lets them go a few at a time.
_SMALL_SHARE = 0.25
_MIN_SHARE_PUT_OFF = 0.15
_MIN_TO_COMPARE = 20  # With fewer papers a day, a small share of them says nothing.
_WEEKDAYS_IN_AN_OUTAGE = 3  # One or two are more often holidays.


class Gap(Enum):
    """What is known of a weekday that has too few papers, and has not proved to be a holiday."""

    AWAITED = "no later day has papers yet"
    LOST = "the rest did not come later, as a holiday's would"
    HIDDEN = "the next day, which would show a holiday, could not be read"
    OUTAGE = "three or more weekdays in a row are likely an outage"


class Weekday(NamedTuple):
    """What the feed gave of one weekday."""

    day: date
    paper_count: int
    due_counts: Mapping[date, int]  # its papers, by the day that arXiv's schedule gives them
    has_fault: bool = False

    @classmethod
    def of(cls, day: date, papers: Sequence[Outline], *, has_fault: bool) -> "Weekday":
        """Count a day's papers by when they were due."""
        by_hour = Counter(paper.submitted_at[: len("YYYY-MM-DDTHH")] for paper in papers)
        due_counts: Counter[date] = Counter()
        for hour, count in by_hour.items():
            if hour:
                due_counts[announced_on(datetime.fromisoformat(hour))] += count
        return cls(day, len(papers), due_counts, has_fault)

    def is_thin(self, usual: float) -> bool:
        """Say whether the day was read whole, and is empty or has a small part of the usual."""
        if self.has_fault:
            return False
        if usual < _MIN_TO_COMPARE:
            return self.paper_count == 0
        return self.paper_count < _SMALL_SHARE * usual


def usual_count(weekdays: Iterable[Weekday]) -> float:
    """Return the median of the days that have papers, without those that a holiday put off."""
    counts = [each.due_counts.get(each.day, 0) for each in weekdays if each.paper_count]
    return median(counts) if counts else 0


def find_gaps(weekdays: Sequence[Weekday], usual: float) -> dict[date, Gap]:
    """Judge the thin days among some weekdays in a row. A holiday is no gap, and is left out."""
    enough = max(_MIN_SHARE_PUT_OFF * usual, 1)
    last_thin_days = []
    gaps = {}
    for index, weekday in enumerate(weekdays):
        later = weekdays[index + 1 :]
        has_come = any(each.due_counts.get(weekday.day, 0) >= enough for each in later)
        if has_come or not weekday.is_thin(usual):
            continue
        following = next((each for each in later if not each.is_thin(usual)), None)
        if following is None:
            last_thin_days.append(weekday.day)
        else:
            gaps[weekday.day] = Gap.HIDDEN if following.has_fault else Gap.LOST

    # Waiting for a later day must not make an outage look like a quiet week.
    is_outage = len(last_thin_days) >= _WEEKDAYS_IN_AN_OUTAGE
    return gaps | dict.fromkeys(last_thin_days, Gap.OUTAGE if is_outage else Gap.AWAITED)
