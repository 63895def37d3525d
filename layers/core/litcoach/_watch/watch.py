"""One run of a watch: read the open days, report what is new, and only then move on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple

from litcoach._model.days import TIME_TO_GIVE_UP, format_days
from litcoach._model.request import Options, validate
from litcoach._model.topics import WatchlistFile
from litcoach._model.warning import ScanWarning
from litcoach._scan.runtime import Runtime
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import plain
from litcoach._watch import starts
from litcoach._watch.changes import FoundWork
from litcoach._watch.deliveries import DELIVERED
from litcoach._watch.following import Following
from litcoach._watch.history import (
    SHORT_RUNS_TO_GIVE_UP,
    History,
    HistoryKey,
    advance,
)
from litcoach._watch.news import NEW_STATE, Telling, find_news
from litcoach._watch.reading import SpanResult, days_read, read_open_days
from litcoach._watch.reports import WatchReport
from litcoach._watch.runs import RunSummary, summarise
from litcoach._watch.starts import WatchDates
from litcoach._watch.state import PastRun, WatchState
from litcoach._watch.watched import watched_topics

_NEW_STATE = (
    "this run starts a new state; if the watch has run before, its state is lost, "
    "so papers may repeat and earlier weeks are not read"
)


def watch_scope(dates: WatchDates, **scope: object) -> Options:
    """Return the sources and the categories of a watch, checked as a request's would be."""
    window = {"window_from": dates.last, "window_to": dates.last}
    return validate(Options, {"arxiv_categories": None, **scope, **window}, SOURCES)


class PendingRun(NamedTuple):
    """A run that has read its days, and has not yet moved the state on."""

    report: WatchReport
    summary: RunSummary
    histories: Mapping[HistoryKey, History]
    works: Sequence[FoundWork]
    told: Set[str]
    checked: Sequence[str]  # the ids of the papers that it looked up

    def save(self, pages: Sequence[str] = ()) -> None:
        """Record the run, and unless it is an error, the days read and the papers reported.

        Call it only once the report is safely written: a crash may repeat a paper, but lose none.
        `pages` are the places where it was written as a page, a CSV or citations.
        """
        state = self.report.state
        with state.transaction():
            state.add_run(self.report.written_at, self.summary, self.report.digest, pages)
            if self.report.digest.error:
                return
            state.set_histories(self.histories, of_this_run=self.histories)
            state.mark_told(self.told)
            state.forget_told(DELIVERED)
            state.mark_checked(self.checked)
            entries = {paper["id"]: paper for paper in self.report.digest.papers}
            for work in self.works:
                number = state.remember(work.to_remember, work.number)
                if work.change:
                    state.add_entry(number, entries[work.work.primary.id])


class Beginning(NamedTuple):
    """Where a run starts."""

    histories: Mapping[HistoryKey, History]  # of each of its queries on each of its sources
    read_again_from: Mapping[HistoryKey, date]  # of those that lay after today
    has_changed_state: bool


@dataclass(frozen=True)
class Watch:
    """A watchlist to be read on from where its state says that it stopped."""

    watchlist: WatchlistFile
    dates: WatchDates
    runtime: Runtime

    def begin(self, state: WatchState) -> Beginning:
        """Work out where each query starts, and record that at once.

        If the run were lost, the next would otherwise start a new query later, and skip days.
        """
        today = self.runtime.clock.today()
        stored = state.histories()
        run_days = [run.ran_at.date() for run in state.runs() if run.ran_at.date() <= today]
        mended = starts.brought_back(stored, self.dates, today, max(run_days, default=None))
        known = stored | mended

        new = {}  # by source
        for source in SOURCES:
            of_last_runs = [known[key] for key in state.keys_of_last_runs(source)]
            new[source] = starts.new_history(self.dates, of_last_runs)
        histories = {}
        for watched in watched_topics(self.watchlist.topics):
            for key in watched.keys:
                histories[key] = known.get(key, new[key.source])
                if self.dates.reread:
                    histories[key] = histories[key].reopened_from(self.dates.reread)

        has_changed = known | histories != stored
        if has_changed:
            with state.transaction():
                state.set_histories(mended | histories, of_this_run=histories)
        read_again_from = {key: history.next_day for key, history in mended.items()}
        return Beginning(histories, read_again_from, has_changed)

    def read(self, state: WatchState, beginning: Beginning) -> PendingRun:
        """Search the open days, and work out what is new. The state is left as it is."""
        now = datetime.fromtimestamp(self.runtime.clock.now(), UTC)
        topics = watched_topics(self.watchlist.topics)
        queries = {watched.topic.query: watched.query for watched in topics}
        with self.runtime.session() as session:
            following = Following(state, session, {key.source for key in beginning.histories})
            spans = read_open_days(
                beginning.histories,
                queries,
                self.dates.last,
                session,
                self.runtime.progress,
                on_read=following.start,
            )
            followed = following.end_session()

        telling = Telling(state)
        own_warnings = self._warnings_on_starts(beginning, telling)
        histories = dict(beginning.histories)
        for span in spans:
            if span.was_asked:
                key = span.key
                histories[key], given_up = advance(histories[key], span.days, span.result, now)
                if given_up:
                    own_warnings[key].append(_giving_up(span, given_up))

        digest, papers, works, matches = find_news(
            topics, spans, own_warnings, followed, state, telling
        )
        runs = state.runs()
        since = _since(runs, state)
        digest = digest._replace(title=self.watchlist.title, is_watch=True, since=since)
        digest = digest.having_read(() if digest.error else days_read(spans))
        report = WatchReport(digest, now, state, runs, matches)
        searched = [watched.topic for watched in topics]
        summary = summarise(digest, report.for_reading, searched, spans, papers, works)
        return PendingRun(report, summary, histories, works, telling.subjects, followed.checked)

    def _warnings_on_starts(
        self, beginning: Beginning, telling: Telling
    ) -> defaultdict[HistoryKey, list[ScanWarning]]:
        """Return, for each history, what the user may not expect of where it starts."""
        first = self.dates.first
        warnings: defaultdict[HistoryKey, list[ScanWarning]] = defaultdict(list)
        for key, history in beginning.histories.items():
            if telling.is_first(NEW_STATE):
                warnings[key].append(ScanWarning("new_state", _NEW_STATE))
            if key in beginning.read_again_from:
                text = (
                    "the state had been read past today, as a wrong clock leaves it, "
                    f"so the days from {beginning.read_again_from[key]} were read again"
                )
                warnings[key].append(ScanWarning("wrong_clock", text))
            if starts.passes_over_first(self.dates, history) and telling.is_first(f"from {first}"):
                text = (
                    "--from only starts a query that is new, so it was not used; "
                    f"to read from that day, give --reread {first}"
                )
                warnings[key].append(ScanWarning("unused_from", text))
        return warnings


def _since(runs: Sequence[PastRun], state: WatchState) -> str | None:
    """Return the local day of the last run that could search, if there was one."""
    for run in reversed(runs):
        if state.summary_of(run)["status"] != "error":
            return str(run.ran_at.astimezone().date())
    return None


def _giving_up(span: SpanResult, days: Sequence[date]) -> ScanWarning:
    """Return the last warning about days that a source has kept leaving short."""
    causes = []
    for day in days:
        causes += [shortfall.cause for shortfall in span.result.shortfalls_on(day)]
    text = (
        f"source {span.key.source}: gave up on {format_days(days)}, which came short in "
        f"{SHORT_RUNS_TO_GIVE_UP} or more runs over {TIME_TO_GIVE_UP.days} days: "
        f"{'; '.join(dict.fromkeys(causes))}; to try again, give --reread {days[0]}"
    )
    return ScanWarning("gave_up", plain(text), span.key.source)
