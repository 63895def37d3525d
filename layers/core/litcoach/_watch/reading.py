"""Reading the open days: the sources side by side, and on each the oldest days first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, timedelta
from functools import partial
from itertools import chain, groupby, repeat, zip_longest
from typing import NamedTuple

from litcoach._io.background import side_by_side
from litcoach._io.session import Session
from litcoach._model.days import day_spans, days_between, format_days
from litcoach._model.request import Options
from litcoach._model.source_result import Shortfall, SourceResult
from litcoach._query.query import Query, read_query
from litcoach._scan.runtime import Progress
from litcoach._scan.search import SourceTask, all_categories, kept_to, run_tasks
from litcoach._sources.client import ReadPolicy
from litcoach._sources.registry import SOURCES
from litcoach._watch.history import History, HistoryKey

# A weekly run reads 17 days, and they go in one round. Older days are a backlog.
_RECENT = timedelta(days=21)
# A backlog's first rounds are short, so that even a run with little time closes some days.
_DAYS_IN_FIRST_ROUNDS = (1, 3, 4, 8, 8)
_DAYS_IN_LATER_ROUNDS = 16
_ROUNDS_AT_ONCE = 2  # While one waits for its search, the other can fetch.


class SpanResult(NamedTuple):
    """One query's result on one source, over some of its open days."""

    key: HistoryKey
    days: list[date]
    result: SourceResult
    was_asked: bool = True  # False if the deadline came before these days' turn


class _SharedSpan(NamedTuple):
    """All that queries must have in common to share one search of a source."""

    first: date
    last: date
    by_indexing: bool


def read_open_days(
    histories: Mapping[HistoryKey, History],
    queries: Mapping[str, Query],
    last_day: date,
    session: Session,
    progress: Progress,
    on_read: Callable[[str], None],
) -> list[SpanResult]:
    """Search the open days of each history, up to `last_day`, for as long as there is time.

    `queries` has the query that each key's text stands for. `on_read` is called with each source's
    name once that source is done with.
    """
    by_source: defaultdict[str, dict[HistoryKey, History]] = defaultdict(dict)
    for key, history in histories.items():
        by_source[key.source][key] = history

    def read(source: str) -> list[SpanResult]:
        spans = _read_source(source, by_source[source], queries, last_day, session, progress)
        on_read(source)
        return spans

    threads = [session.start(partial(read, source)) for source in by_source]
    return [span for thread in threads for span in thread.result()]


def rounds_of(days: Sequence[date], last_day: date) -> list[Sequence[date]]:
    """Deal days that are in order into the rounds that read them, the oldest first."""
    backlog = [day for day in days if last_day - day >= _RECENT]
    recent = days[len(backlog) :]
    rounds = _split(backlog, chain(_DAYS_IN_FIRST_ROUNDS, repeat(_DAYS_IN_LATER_ROUNDS)))
    if recent:
        rounds.append(recent)
    return rounds


def _split(days: Sequence[date], sizes: Iterator[int]) -> list[Sequence[date]]:
    parts = []
    while days:
        size = next(sizes)
        parts.append(days[:size])
        days = days[size:]
    return parts


def _read_source(
    source: str,
    histories: Mapping[HistoryKey, History],
    queries: Mapping[str, Query],
    last_day: date,
    session: Session,
    progress: Progress,
) -> list[SpanResult]:
    """Read one source round by round, and account for the days that there was no time for."""
    to_read = {key: set(history.days_to_read(last_day)) for key, history in histories.items()}
    all_days: set[date] = set().union(*to_read.values())
    short_days = {day for history in histories.values() for day in history.short_days}
    rounds = rounds_of(sorted(all_days - short_days), last_day)
    # These go last, as they are likely to come short again.
    rounds += _split(sorted(all_days & short_days), repeat(_RECENT.days))

    shares_done = [0.0] * len(rounds)

    def show_progress(number: int, _source: str, share: float) -> None:
        shares_done[number] = share
        progress(source, sum(shares_done) / len(rounds))

    def read_round(number: int) -> list[SpanResult]:
        if number > 0 and not session.deadline.remaining:
            return []
        keys_by_span: defaultdict[_SharedSpan, list[HistoryKey]] = defaultdict(list)
        for key, history in histories.items():
            for span in _spans_of(key, history, to_read[key].intersection(rounds[number])):
                keys_by_span[span].append(key)
        return _search(source, keys_by_span, queries, session, partial(show_progress, number))

    spans = []
    for spans_of_round in side_by_side(read_round, range(len(rounds)), _ROUNDS_AT_ONCE):
        spans += spans_of_round
    spans.sort(key=lambda span: span.days[0])
    progress(source, 1)

    unread = {key: set(days) for key, days in to_read.items()}
    for span in spans:
        unread[span.key].difference_update(span.days)
    for key, days_left in unread.items():
        if days_left:
            cause = f"{format_days(days_left)} not read (the deadline was reached)"
            result = SourceResult(shortfalls=[Shortfall(cause, retryable=True)])
            spans.append(SpanResult(key, sorted(days_left), result, was_asked=False))
    return spans


def _spans_of(key: HistoryKey, history: History, days: Set[date]) -> Iterator[_SharedSpan]:
    """Yield each unbroken run of the days, with the days that came short apart from the rest.

    A search cannot tell which day a missing record is of, so it would keep them all open.
    """
    by_indexing = SOURCES[key.source].indexes_late and read_query(key.query).gains_by_indexing
    for _short_runs, alike in groupby(sorted(days), key=history.short_days.get):
        for first, last in day_spans(alike):
            yield _SharedSpan(first, last, by_indexing)


def _search(
    source: str,
    keys_by_span: Mapping[_SharedSpan, Sequence[HistoryKey]],
    queries: Mapping[str, Query],
    session: Session,
    progress: Progress,
) -> list[SpanResult]:
    """Search some spans of one source side by side, and return each query's result in each."""
    tasks = []
    for span, keys in keys_by_span.items():
        # Papers are selected by the day they became visible, as none is filed under an older day.
        options = Options(
            window_from=span.first,
            window_to=span.last,
            arxiv_categories=all_categories(key.categories.split() for key in keys),
            pubmed_date="added",
            arxiv_date="announced",
        )
        policy = ReadPolicy(
            wants_late_papers=True,
            wants_withdrawals=True,
            by_indexing=span.by_indexing,
        )
        own_queries = [queries[key.query] for key in keys]
        tasks.append(SourceTask(SOURCES[source], options, own_queries, policy))

    spans = []
    for span, results in zip(keys_by_span, run_tasks(tasks, session, progress), strict=True):
        days = days_between(span.first, span.last)
        for key in keys_by_span[span]:
            result = results[queries[key.query]]
            own = kept_to(key.categories.split(), SOURCES[source], result)
            spans.append(SpanResult(key, days, own))
    return spans


def days_read(spans: Iterable[SpanResult]) -> set[date]:
    """Return the days that at least one source answered for."""
    days = set()
    for span in spans:
        for day in span.days:
            if all(shortfall.was_answered for shortfall in span.result.shortfalls_on(day)):
                days.add(day)
    return days


def combined(spans: Sequence[SpanResult]) -> SourceResult:
    """Add up one query's spans on one source. The source has failed if every search of it did."""
    total = SourceResult(has_failed=True)
    for span in spans:
        part = span.result
        counts = zip_longest(total.probe_counts, part.probe_counts, fillvalue=0)
        total = SourceResult(
            papers=[*total.papers, *part.papers],
            fetched=total.fetched + part.fetched,
            shortfalls=[*total.shortfalls, *part.shortfalls],
            has_failed=total.has_failed and (part.has_failed or not span.was_asked),
            notes=[*total.notes, *part.notes],
            probe_counts=[ours + theirs for ours, theirs in counts],
            provisional_from=total.provisional_from or part.provisional_from,
            requests=total.requests + part.requests,
            cache_hits=total.cache_hits + part.cache_hits,
            seconds=total.seconds + part.seconds,
        )
    # A query whose turn never came has no source to blame.
    was_asked = any(span.was_asked for span in spans)
    return total._replace(has_failed=total.has_failed and was_asked)
