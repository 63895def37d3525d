"""One run of a watch: read what is unread, report what is new, and only then move on."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple, cast

from litcoach._model.days import MAX_DAYS, day_spans, days_between
from litcoach._model.digest import Digest, DigestPaper
from litcoach._model.paper import Paper
from litcoach._model.request import Options, validate
from litcoach._model.source_result import SourceResult
from litcoach._query.query import read_query
from litcoach._scan import warnings
from litcoach._scan.digest import counted_in, summed
from litcoach._scan.merge import outage
from litcoach._scan.records import to_record
from litcoach._scan.run import SourceTask
from litcoach._scan.scanner import Scanner, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import plain
from litcoach._watch.changes import FoundWork, find_changes
from litcoach._watch.state import History, HistoryKey, WatchState

_FIRST_WINDOW = timedelta(days=6)


def watch_options(first: str | None, last: str | None, today: date, **scope: object) -> Options:
    """It selects on the day a paper became visible, as no paper is added to that day later on."""
    fields = {"arxiv_categories": None, "pubmed_date": "added", "arxiv_date": "announced", **scope}
    last = last or str(today - timedelta(1))
    if not first:
        one_day = validate(Options, fields | {"window_from": last, "window_to": last}, SOURCES)
        first = str(max(one_day.window_to, date.min + _FIRST_WINDOW) - _FIRST_WINDOW)
    return validate(Options, fields | {"window_from": first, "window_to": last}, SOURCES)


class Report(NamedTuple):
    """What a run has to say."""

    digest: Digest
    written_at: datetime
    earlier: Callable[[], list[tuple[str, DigestPaper]]]  # the last few reports' papers, for a feed


class PendingRun(NamedTuple):
    """A run that has read its days, and has not yet changed the state."""

    report: Report
    histories: Mapping[HistoryKey, History]
    seen: Sequence[FoundWork]

    def save(self, state: WatchState) -> None:
        """Only once the report is safely written: a crash may repeat a paper, but lose none."""
        digest, written_at, _ = self.report
        if digest.error:
            return
        with state.transaction():
            state.set_histories(self.histories)
            for sighting in self.seen:
                state.remember(sighting.to_remember, sighting.number)
            if digest.papers:
                state.keep_report(written_at.strftime("%Y-%m-%dT%H:%M:%SZ"), digest.papers)


class _SpanResult(NamedTuple):
    """One query's result on one source, over a run of its unread days."""

    strand: HistoryKey
    days: list[date]
    result: SourceResult


@dataclass(frozen=True)
class Watch:
    """The window of `options` is where a query without history starts, and where all end."""

    queries: Sequence[str]
    options: Options
    scanner: Scanner

    def begin(self, state: WatchState) -> bool:
        """Record where new queries start, and say whether there were any.

        At once, since if this run were lost, the next would start them later and skip days.
        """
        if starts := self._starts(state):
            with state.transaction():
                state.set_histories(starts)
        return bool(starts)

    def look(self, state: WatchState) -> PendingRun:
        histories = state.histories() | self._starts(state)
        readings = self._read(histories)
        found = _FoundPapers(readings)
        seen = list(find_changes(found.papers, state))
        now = datetime.fromtimestamp(self.scanner.clock.now(), UTC)
        report = Report(self._digest(readings, found, seen), now, state.recent_reports)
        return PendingRun(report, _advanced(histories, readings), seen)

    def _starts(self, state: WatchState) -> dict[HistoryKey, History]:
        known = state.histories()
        return {s: History(self.options.window_from) for s in self._strands() if s not in known}

    @property
    def _texts(self) -> list[str]:
        return list(dict.fromkeys(" ".join(query.split()) for query in self.queries))

    def _strands(self) -> list[HistoryKey]:
        categories = " ".join(self.options.arxiv_categories or ())
        names = [source.name for source in sources_of(self.options)]
        return [HistoryKey(query, categories, name) for query in self._texts for name in names]

    def _read(self, histories: Mapping[HistoryKey, History]) -> list[_SpanResult]:
        """Queries with the same unread days on a source share their search."""
        last = min(self.options.window_to, self.scanner.clock.today())
        sharing: defaultdict[tuple[str, date, date], list[HistoryKey]] = defaultdict(list)
        for strand in self._strands():
            for span in _unread(histories[strand], last):
                sharing[strand.source, *span].append(strand)
        found = self.scanner.run([self._assignment(*key, sharing[key]) for key in sharing])
        readings = []
        for (source, first, end), results in zip(sharing, found, strict=True):
            for strand in sharing[source, first, end]:
                result = results[read_query(strand.query)]
                readings.append(_SpanResult(strand, days_between(first, end), result))
        return readings

    def _assignment(
        self, source: str, first: date, last: date, strands: list[HistoryKey]
    ) -> SourceTask:
        options = self.options.model_copy(update={"window_from": first, "window_to": last})
        return SourceTask(SOURCES[source], options, [read_query(s.query) for s in strands])

    def _digest(
        self, readings: Sequence[_SpanResult], found: "_FoundPapers", seen: Sequence[FoundWork]
    ) -> Digest:
        results = [(reading.strand.source, reading.result) for reading in readings]
        # A source with nothing left to read has not failed.
        idle = [
            (s.name, SourceResult())
            for s in sources_of(self.options)
            if s.name not in dict(results)
        ]
        error = outage(results + idle)
        news = [] if error else [sighting for sighting in seen if sighting.change]
        papers = [self._listed(sighting, found) for sighting in news]
        papers.sort(key=lambda paper: paper["id"])
        papers.sort(key=lambda paper: paper["date"], reverse=True)
        own = {text: [r for r in readings if r.strand.query == text] for text in self._texts}
        told = warnings.each_once({text: _warnings(text, own[text]) for text in own})
        told += _still_filling(results)
        noted = (*found.dropped, *(paper for sighting in news for paper in sighting.found))
        told += [warning for paper in noted for warning in warnings.about_paper(paper)]
        return Digest(
            status="error" if error else "partial" if warnings.troubles(results) else "ok",
            papers=papers,
            warnings=list(map(plain, told)),
            queries=[counted_in(papers, text, _window(own[text])) for text in own],
            sources=summed((name, result.report()) for name, result in results),
            error=error,
        )

    def _listed(self, sighting: FoundWork, found: "_FoundPapers") -> DigestPaper:
        finders = {query for paper in sighting.found for query in found.finders[paper.id]}
        queries = [text for text in self._texts if text in finders]
        record = to_record(sighting.work, details=True)
        return cast("DigestPaper", {**record, "queries": queries, "change": sighting.change})


class _FoundPapers:
    """The papers of all the readings, each once, with every term that it matched."""

    def __init__(self, readings: Sequence[_SpanResult]) -> None:
        self.finders: defaultdict[str, set[str]] = defaultdict(set)  # by id
        papers: dict[tuple[str, str], Paper] = {}
        for reading in readings:
            for paper in reading.result.papers:
                key = paper.id, "" if paper.id else paper.title
                both = papers.get(key, paper), paper
                terms = dict.fromkeys(term for one in both for term in one.matched_keywords)
                newest = max(both, key=lambda one: one.version or 0)
                papers[key] = newest._replace(matched_keywords=list(terms))
                self.finders[paper.id].add(reading.strand.query)
        self.papers = [paper for paper in papers.values() if not paper.missing_fields]
        self.dropped = [paper for paper in papers.values() if paper.missing_fields]


def _unread(history: History, last: date) -> Iterator[tuple[date, date]]:
    days = [*(day for day in history.gaps if day <= last), *days_between(history.next_day, last)]
    for first, end in day_spans(days):
        for start in days_between(first, end)[::MAX_DAYS]:
            yield start, min(start + timedelta(MAX_DAYS - 1), end)


def _advanced(
    histories: Mapping[HistoryKey, History], readings: Sequence[_SpanResult]
) -> dict[HistoryKey, History]:
    advanced: dict[HistoryKey, History] = {}
    for strand, days, result in readings:
        next_day, gaps = advanced.get(strand, histories[strand])
        final = {day for day in days if result.is_final_for(day)}
        advanced[strand] = History(
            max(next_day, days[-1] + timedelta(1)), sorted({*gaps, *days} - final)
        )
    return advanced


def _warnings(text: str, readings: Sequence[_SpanResult]) -> list[str]:
    results = [(reading.strand.source, reading.result) for reading in readings]
    return [*warnings.troubles(results), *warnings.about_query(read_query(text), results)]


def _still_filling(results: warnings.Results) -> Iterator[str]:
    if names := sorted({name for name, result in results if result.provisional_from}):
        yield (
            f"provisional: papers are still arriving in {', '.join(names)}; "
            "the next run reads those days again"
        )


def _window(readings: Sequence[_SpanResult]) -> tuple[str, str] | None:
    days = [day for reading in readings for day in reading.days]
    return (str(min(days)), str(max(days))) if days else None
