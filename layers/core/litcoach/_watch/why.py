"""Why a watch's next run would not report a paper: a scan's reasons, and those in its state."""

from datetime import date, timedelta

from litcoach._io.session import Session
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.topics import Topic
from litcoach._scan.why import Judgement, Reason, judge
from litcoach._watch.changes import find_changes
from litcoach._watch.history import History
from litcoach._watch.state import WatchState
from litcoach._watch.watch import Watch
from litcoach._watch.watched import watched_topics

_ONE_SPAN = timedelta(days=21)  # A longer window may be read by another route than a watch takes.


def judge_for_watch(
    paper: Paper, watch: Watch, scope: Options, state: WatchState, session: Session
) -> dict[str, Judgement]:
    """Judge a paper for each topic, by its label. `state` must be a copy, as new queries start."""
    reported = _as_reported(paper, state)
    histories = watch.begin(state).histories
    judgements = {}
    for topic, _query, keys in watched_topics(watch.watchlist.topics):
        if reported:
            judgements[topic.label] = Judgement(paper, [reported])
            continue
        own = [histories[key] for key in keys if key.source == paper.source]
        history = (own or [histories[key] for key in keys])[0]
        judgements[topic.label] = _judge_for_topic(paper, topic, history, scope, session)
    return judgements


def _as_reported(paper: Paper, state: WatchState) -> Reason | None:
    """Return the reason that says where the paper came, unless a run would have news of it."""
    [work] = find_changes([paper], state.look_alikes([paper]))
    is_remembered = any(copy.id == paper.id for copy in state.earlier_copies([paper]))
    if work.change and not is_remembered:
        return None
    entries = state.entries_for(work.number)
    if not entries:
        return Reason("already_reported", "It came in a report that litcoach 0.2.0 did not keep")
    entry = next((each for each in entries if each.id == paper.id), entries[0])
    day = state.runs()[entry.run - 1].ran_at.astimezone().date()
    text = f"It came in run {entry.run}, on {day}, as {entry.id} ({entry.url})"
    return Reason("already_reported", text)


def _judge_for_topic(
    paper: Paper, topic: Topic, history: History, scope: Options, session: Session
) -> Judgement:
    """Judge a paper over all the days of a topic, and then by whether its own is still open."""
    today = session.clock.today()
    day = date.fromisoformat(paper.date) if paper.date else today
    first = history.first_day or min(history.first_open_day, day)  # Format 1 did not record it.
    if first <= day <= today:  # Earlier open days count, as they may have an earlier version.
        first_open = max(history.first_open_day, day - _ONE_SPAN)
        days = {"window_from": min(day, first_open), "window_to": day}
    else:
        days = {"window_from": first, "window_to": today}
    judged, reasons = judge(paper, topic, scope.model_copy(update=days), session)
    if not reasons and day not in history.days_to_read(today):
        text = f"It matches now, but {day} was read and closed without it; give --reread {day}"
        reasons.append(Reason("not_listed", text))
    return Judgement(judged, reasons)
