"""Telling arXiv's holidays from the days that DataCite has lost."""

from datetime import date

import pytest

from litcoach._sources.arxiv.holidays import Weekday, find_gaps, usual_count

DAYS = [date(2026, 6, day) for day in (1, 2, 3, 4, 5)]


def week_of(marks):
    """A day is usual (#), quiet (q), empty (.), has five papers (5) or could not be read (!).

    A day marked B also has the papers of the empty days before it. Every day that has its papers
    also has a few that moderation held.
    """
    weekdays = []
    for index, mark in enumerate(marks):
        due_counts = {DAYS[index]: {"#": 1000, "B": 1000, "q": 400, "5": 5}.get(mark, 0)}
        for earlier in range(index if mark in "#Bq" else 0):
            is_put_off = mark == "B" and marks[earlier] in ".5"
            due_counts[DAYS[earlier]] = 1000 if is_put_off else 90
        weekdays.append(Weekday(DAYS[index], sum(due_counts.values()), due_counts, mark == "!"))
    return weekdays


@pytest.mark.parametrize(
    ("marks", "gaps"),
    [
        ("#####", {}),
        ("##q##", {}),
        ("#.B##", {}),
        ("#5B##", {}),
        ("....B", {}),
        ("#.#B#", {}),
        ("#.###", {2: "LOST"}),
        (".####", {1: "LOST"}),
        ("#5###", {2: "LOST"}),
        ("#.5.#", {2: "LOST", 3: "LOST", 4: "LOST"}),
        ("###.5", {4: "AWAITED", 5: "AWAITED"}),
        ("#.##.", {2: "LOST", 5: "AWAITED"}),
        ("##...", {3: "OUTAGE", 4: "OUTAGE", 5: "OUTAGE"}),
        ("#..!#", {2: "HIDDEN", 3: "HIDDEN"}),
        ("#!###", {}),
    ],
)
def test_gaps(marks, gaps):
    weekdays = week_of(marks)
    found = find_gaps(weekdays, usual_count(weekdays))
    assert {day.day: gap.name for day, gap in found.items()} == gaps


@pytest.mark.parametrize(
    ("put_off", "gaps"), [(200, []), (2, ["LOST"])], ids=["Christmas", "stragglers"]
)
def test_holiday_may_be_very_quiet(put_off, gaps):
    holiday, after = DAYS[:2]
    weekdays = [Weekday(holiday, 0, {}), Weekday(after, 1000, {holiday: put_off, after: 800})]
    assert [gap.name for gap in find_gaps(weekdays, usual=1000).values()] == gaps
