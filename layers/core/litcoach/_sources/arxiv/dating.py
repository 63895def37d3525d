"""Dating the hits of arXiv's search, which knows only when a paper was submitted."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from litcoach._io.background import side_by_side
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._sources.arxiv import datacite
from litcoach._sources.arxiv.papers import some_ids
from litcoach._sources.arxiv.schedule import MAX_HOLD, scheduled_day
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate
from litcoach._text.plain import count_noun


class AnnouncementDays:
    """Asks DataCite when the papers that a search finds for some days were announced."""

    def __init__(self, days: Sequence[date], client: Client) -> None:
        self._days = days
        self._client = client
        self._registered: dict[str, str] = {}  # each paper's day, by its id
        self._fault: UpstreamError | None = None

    def look_up(self, candidates: Sequence[Candidate]) -> None:
        """Fetch the days of a page's papers. Once DataCite has failed, it is not asked again."""
        if self._fault:
            return
        papers = [each.paper for each in candidates if each.paper.id and self._is_guess(each.paper)]
        size = datacite.MAX_IDS
        batches = [papers[start : start + size] for start in range(0, len(papers), size)]
        fetch = partial(datacite.days_of_registration, self._client)
        try:
            for days in side_by_side(fetch, batches, datacite.IN_FLIGHT):
                self._registered |= days
        except UpstreamError as error:
            self._fault = error

    def day_of(self, paper: Paper) -> str:
        """Return the day of a paper's announcement, or else the day that the schedule gives."""
        registered = self._registered.get(paper.id, "")
        return registered if registered >= str(datacite.FIRST_DAY) else scheduled_day(paper)

    def may_have_been_held(self, paper: Paper) -> bool:
        """Say whether a paper was due before the days, and may yet have been announced in them."""
        return self._is_guess(paper) and "" < scheduled_day(paper) < str(self._days[0])

    def account_for(self, result: SourceResult) -> SourceResult:
        """Return a result without the papers that may have been held, and say what it lacks."""
        shortfalls = [self._by_announcement(shortfall) for shortfall in result.shortfalls]
        notes = list(result.notes)
        left_out = [paper for paper in result.papers if self.may_have_been_held(paper)]
        guessed = [paper for paper in result.papers if self._is_guess(paper)]
        if self._fault and guessed:
            cause = (
                f"DataCite could not date {count_noun(len(guessed), 'paper')} ({self._fault}), "
                "so those that moderation held are missing or misdated"
            )
            shortfalls.append(Shortfall(cause, self._fault.retryable, needs_stand_in=False))
        elif left_out:
            cause = (
                f"DataCite lacks {count_noun(len(left_out), 'earlier paper')}, which moderation "
                f"may have held until the window: {some_ids(left_out)}"
            )
            due_days = [scheduled_day(paper) for paper in left_out]
            note = Shortfall(cause, retryable=True, days=due_days, was_answered=True)
            notes.append(self._by_announcement(note))
        papers = [paper for paper in result.papers if not self.may_have_been_held(paper)]
        return result._replace(papers=papers, shortfalls=shortfalls, notes=notes)

    def _is_guess(self, paper: Paper) -> bool:
        """Say whether DataCite could move a paper into the days or out of them, and has not."""
        return paper.id not in self._registered and scheduled_day(paper) <= str(self._days[-1])

    def _by_announcement(self, shortfall: Shortfall) -> Shortfall:
        """Turn a shortfall's days of submission into the days that may announce their papers."""
        if not shortfall.days:
            return shortfall
        first = date.fromisoformat(min(shortfall.days))
        last = date.fromisoformat(max(shortfall.days)) + MAX_HOLD
        days = [str(day) for day in self._days if first <= day <= last]
        return shortfall._replace(days=days)
