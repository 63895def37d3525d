"""A run's report as a page, which keeps the papers of the page that it replaces."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from litcoach._model.digest import Digest, DigestPaper
from litcoach._model.errors import InvalidRequest
from litcoach._output.exports import export_page
from litcoach._text.plain import count_noun
from litcoach._watch.runs import TIME_FORMAT
from litcoach._watch.state import PastRun, WatchState

_MIN_REPORTS_IN_A_FEED = 8
_MIN_TIME_IN_A_FEED = timedelta(days=1)


class WatchReport(NamedTuple):
    """What a run has to say. Its pages can be made for as long as its state is open."""

    digest: Digest
    written_at: datetime
    state: WatchState
    earlier_runs: Sequence[PastRun]

    def as_page(self, format: str, replaces: str | None = None) -> str:
        """Return the report in one of the formats for reading.

        `replaces` is the place of a page that this one will overwrite. If the watch wrote that
        earlier today, its papers may not have been read yet, and so they stay.
        """
        digest = self.digest.with_incomplete_listed()
        if format == "atom":
            return export_page(digest, format, self.written_at, self._still_in_the_feed())
        for run in reversed(self.runs_today_at(replaces)):
            digest = digest.keeping(self.state.report_of(run).with_incomplete_listed())
        return export_page(digest, format, self.written_at)

    def runs_today_at(self, place: str | None) -> list[PastRun]:
        """Return the earlier runs that wrote a page to this place on the same local day."""
        today = _local_day(self.written_at)
        runs_there = [run for run in self.earlier_runs if place in run.pages]
        return [run for run in runs_there if _local_day(run.ran_at) == today]

    def _still_in_the_feed(self) -> list[tuple[str, DigestPaper]]:
        """Return the last few reports' papers, newest first, each with when it was listed.

        A feed that is polled late then misses none.
        """
        with_papers = [run for run in reversed(self.earlier_runs) if run.has_papers]
        entries = []
        for index, run in enumerate(with_papers):
            is_old = self.written_at - run.ran_at > _MIN_TIME_IN_A_FEED
            if index >= _MIN_REPORTS_IN_A_FEED and is_old:
                break
            for paper in self.state.report_of(run).with_incomplete_listed().papers:
                entries.append((run.ran_at.strftime(TIME_FORMAT), paper))
        return entries


def _local_day(moment: datetime) -> date:
    return moment.astimezone().date()


def past_report(state: WatchState, number: int | None, *, is_for_pages: bool) -> WatchReport:
    """Return the report of the run with this number, or else the last one that had papers.

    If no run had any, it is the last run's. Raises InvalidRequest if there is no such run.
    """
    runs = state.runs()
    if not runs:
        raise InvalidRequest("the watch has not finished a run yet")
    if number is None:
        with_papers = [run for run in runs if run.has_papers]
        if not is_for_pages:  # Only a page lists the incomplete matches.
            with_papers = [run for run in with_papers if state.summary_of(run)["papers"]]
        number = (with_papers or runs)[-1].number
    if not 1 <= number <= len(runs):
        message = f"there is no run {number}: the state has {count_noun(len(runs), 'run')}"
        raise InvalidRequest(f"{message}, which --list shows", ["number"])
    run = runs[number - 1]
    return WatchReport(state.report_of(run), run.ran_at, state, runs[: number - 1])
