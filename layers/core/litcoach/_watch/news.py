"""From what a run read to what it has to say. Some things are said in only one report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from litcoach._model.paper import Paper
from litcoach._model.response import Error
from litcoach._model.source_result import SourceResult
from litcoach._model.warning import ScanWarning
from litcoach._output.digest import Digest, FoundPapers, ListedWork, build_digest, terms_of_both
from litcoach._scan import warnings
from litcoach._scan.merge import Merged, outage_error
from litcoach._scan.search import Outcome
from litcoach._watch.changes import FoundWork, find_changes, without_repeats
from litcoach._watch.history import HistoryKey
from litcoach._watch.reading import SpanResult, combined
from litcoach._watch.state import WatchState
from litcoach._watch.watched import WatchedTopic

NEW_STATE = "new state"  # the subject of a state's first warning


class Telling:
    """Keeps track of the things that are said only once. Each is known by a text, its subject."""

    def __init__(self, state: WatchState) -> None:
        self.subjects: set[str] = set()  # those that this run tells
        self._state = state

    def is_first(self, subject: str) -> bool:
        """Return whether no earlier report has told of a subject, and if so note that this does."""
        if self._state.has_told(subject):
            return False
        self.subjects.add(subject)
        return True


class News(NamedTuple):
    """A run's digest, and all that it found, whether that is news or not."""

    digest: Digest
    papers: Sequence[Paper]
    works: Sequence[FoundWork]


def find_news(
    topics: Sequence[WatchedTopic],
    spans: Sequence[SpanResult],
    own_warnings: Mapping[HistoryKey, Sequence[ScanWarning]],
    state: WatchState,
    telling: Telling,
) -> News:
    """Work out what is new in the spans that a run read. If most sources failed, nothing is listed.

    `own_warnings` are the watch's warnings about each history.
    """
    found = FoundPapers()
    spans_by_key: defaultdict[HistoryKey, list[SpanResult]] = defaultdict(list)
    for span in spans:
        spans_by_key[span.key].append(span)
    # A source with nothing left to read has a result too, as it has not failed.
    results = {}
    for watched in topics:
        for key in watched.keys:
            results[key] = combined(spans_by_key[key])
            found.add(watched.topic.label, results[key].papers)
    named_results = [(key.source, result) for key, result in results.items()]
    error = outage_error(named_results)

    papers = _newest_versions(found.papers)
    complete = [paper for paper in papers if not paper.missing_fields]
    unseen = without_repeats(complete, state.earlier_copies(complete))
    works = find_changes(unseen, state.look_alikes(unseen))
    news = [work for work in works if work.change and not error]
    dropped = _dropped_for_the_first_time(papers, telling, error)
    # Those that lack only their abstract or their authors are listed on a page for reading.
    readable = [paper for paper in dropped if not paper.is_dropped(keep_incomplete=True)]
    incomplete = [w for w in find_changes(readable, state.look_alikes(readable)) if w.change]

    all_merged = [_sum_up(watched, results, spans, own_warnings, telling) for watched in topics]
    last_warnings = warnings.provisional_for_watch(named_results)
    last_warnings += warnings.about_papers(dropped)
    for work in news:
        last_warnings += warnings.about_papers(work.found)
    digest = build_digest(
        all_merged, _listed(news, found), error, last_warnings, _listed(incomplete, found)
    )
    return News(digest, papers, works)


def _newest_versions(papers: Iterable[Paper]) -> list[Paper]:
    """Return the newest version of each paper, with the terms that any version matched."""
    newest: dict[tuple[str, str], Paper] = {}
    for paper in papers:
        key = (paper.id, "" if paper.id else paper.title)
        earlier = newest.get(key, paper)
        is_newer = (paper.version or 0) > (earlier.version or 0)
        kept = paper if is_newer else earlier
        newest[key] = kept._replace(matched_keywords=terms_of_both(earlier, paper))
    return list(newest.values())


def _dropped_for_the_first_time(
    papers: Iterable[Paper], telling: Telling, error: Error | None
) -> list[Paper]:
    """Return the papers that lack a field, and that no earlier report has warned of."""
    dropped = []
    for paper in papers:
        name = paper.id or f"{paper.source} {paper.date} {paper.title}"
        if paper.missing_fields and not error and telling.is_first(f"dropped {name}"):
            dropped.append(paper)
    return dropped


def _listed(works: Iterable[FoundWork], found: FoundPapers) -> list[ListedWork]:
    return [ListedWork(w.work, found.topics_that_found(w.found), w.change) for w in works]


def _sum_up(
    watched: WatchedTopic,
    results: Mapping[HistoryKey, SourceResult],
    spans: Sequence[SpanResult],
    own_warnings: Mapping[HistoryKey, Sequence[ScanWarning]],
    telling: Telling,
) -> Merged:
    """Sum up how one topic fared, over all of its sources and days. The works are the run's."""
    topic, query, keys = watched
    named_results = [(key.source, results[key]) for key in keys]
    days = []
    for span in spans:
        if span.key in keys and span.was_asked:
            days += span.days

    advice = []
    for piece in warnings.advice_on(query, named_results):
        if telling.is_first(f"advice on {topic.query}: {piece.gist}"):
            advice.append(piece)
    return Merged(
        Outcome(topic, dict(named_results)),
        window=(min(days), max(days)) if days else None,
        warnings=[
            *warnings.source_troubles(named_results),
            *chain.from_iterable(own_warnings[key] for key in keys),
            *warnings.of_advice(advice),
            *warnings.source_notes(named_results),
        ],
        suggestions=[piece.suggestion for piece in advice if piece.suggestion],
    )
