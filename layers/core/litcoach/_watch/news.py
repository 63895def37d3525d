"""From what a run read to what it has to say. Some things are said in only one report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from litcoach._model.paper import Paper
from litcoach._model.response import Error
from litcoach._model.source_result import SourceResult
from litcoach._model.topics import Topic
from litcoach._model.warning import ScanWarning
from litcoach._output.digest import Digest, FoundPapers, ListedWork, build_digest, terms_of_both
from litcoach._scan import warnings
from litcoach._scan.merge import Merged, outage_error
from litcoach._scan.search import Outcome
from litcoach._sources.registry import SOURCES
from litcoach._watch.changes import FoundWork, find_changes, without_repeats
from litcoach._watch.following import Followed, completed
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


class Match(NamedTuple):
    """The topics that found a paper, and the terms that it holds."""

    topics: Sequence[Topic]
    terms: Sequence[str]


class News(NamedTuple):
    """A run's digest, and all that it found, whether that is news or not."""

    digest: Digest
    papers: Sequence[Paper]
    works: Sequence[FoundWork]
    matches: Mapping[str, Match]  # for each of the papers, by its id


def find_news(
    topics: Sequence[WatchedTopic],
    spans: Sequence[SpanResult],
    own_warnings: Mapping[HistoryKey, Sequence[ScanWarning]],
    followed: Followed,
    state: WatchState,
    telling: Telling,
) -> News:
    """Work out what is new in what a run read. If most sources failed, nothing is listed.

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

    matches = _newest_versions(found.papers)
    papers = [*matches, *followed.changed, *_withdrawals(spans, matches, state)]
    complete = [paper for paper in papers if not paper.missing_fields]
    works = _changes(complete, matches, followed.published_elsewhere, state)
    news = [work for work in works if work.change and not error]

    dropped = _dropped_for_the_first_time(papers, telling, error)
    # Those that lack only their abstract or their authors are listed on a page for reading.
    readable = [paper for paper in dropped if _is_readable(paper, followed)]
    incomplete = [w for w in find_changes(readable, state.look_alikes(readable)) if w.change]
    concerns = [] if error else _new_concerns(complete, news, state, telling)

    all_merged = [_sum_up(watched, results, spans, own_warnings, telling) for watched in topics]
    last_warnings = [*warnings.provisional_for_watch(named_results), *followed.warnings]
    last_warnings += dict.fromkeys(warnings.about_papers(dropped))
    for work in (*news, *concerns):
        last_warnings += dict.fromkeys(warnings.about_papers(work.found))

    def listed(work: FoundWork) -> ListedWork:
        labels = found.topics_that_found(work.found) or _earlier_topics(work, topics, state)
        return ListedWork(work.work, labels, work.change)

    only_on_pages = map(listed, [*incomplete, *concerns])
    digest = build_digest(all_merged, map(listed, news), error, last_warnings, only_on_pages)
    telling.subjects.update(f"listed incomplete {work.work.primary.id}" for work in incomplete)
    ids = [paper["id"] for paper in digest.papers]
    now_complete = [paper_id for paper_id in ids if state.has_told(f"listed incomplete {paper_id}")]
    by_id = {}
    for paper in matches:
        labels = found.topics_that_found([paper])
        finders = [topic for topic, _, _ in topics if topic.label in labels]
        by_id[paper.id] = Match(finders, paper.matched_keywords)
    remembered = {} if error else state.works_of(matches)
    listed_again = {work.number for work in news}
    unlisted = {key: work for key, work in remembered.items() if work not in listed_again}
    before = _reported_under_others(unlisted, by_id, state, telling)
    digest = digest._replace(completed=now_complete, reported_before=before)
    return News(digest, matches, works, by_id)


def _reported_under_others(
    works: Mapping[str, int], matches: Mapping[str, Match], state: WatchState, telling: Telling
) -> dict[str, int]:
    """Count each topic's works that were reported, but never under it, as when it is a new topic.

    `works` has the numbers of some matches, by their ids. Only one report counts each.
    """
    works_by_topic: defaultdict[str, set[int]] = defaultdict(set)
    for paper_id, work in works.items():
        entries = state.entries_for(work)
        had = {name for entry in entries for name in entry.topics or entry.queries}
        for topic in matches[paper_id].topics:
            name = topic.name or topic.query
            if entries and name not in had and telling.is_first(f"work {work} is in {name}"):
                works_by_topic[name].add(work)
    return {name: len(numbers) for name, numbers in works_by_topic.items()}


def _is_readable(paper: Paper, followed: Followed) -> bool:
    """Return whether a dropped paper is known to belong, and has enough to be listed on a page."""
    if paper in followed.changed:
        return bool(paper.title)
    return not paper.is_dropped(keep_incomplete=True)


def _withdrawals(
    spans: Iterable[SpanResult], matches: Sequence[Paper], state: WatchState
) -> list[Paper]:
    """Return the feeds' notices about papers that were reported, or that this run has matched."""
    notices = {notice.url: notice for span in spans for notice in span.result.withdrawals}
    # Where each version has an id of its own, the later ones link to the first.
    versions: defaultdict[tuple[str, str], list[Paper]] = defaultdict(list)
    for paper in (*(paper for _, paper in state.look_alikes(notices.values())), *matches):
        for name in (paper.id, *paper.links):
            versions[paper.source, name].append(paper)
    wanted = []
    for notice in notices.values():
        names = (notice.id, *notice.links)
        known = [paper for name in names for paper in versions[notice.source, name]]
        is_undone = any(paper.date > notice.date for paper in known)
        if notice.id and known and not is_undone:
            wanted.append(SOURCES[notice.source].with_kind(completed(notice, known)))
    return wanted


def _changes(
    papers: Sequence[Paper],
    matches: Sequence[Paper],
    published_elsewhere: Sequence[Paper],
    state: WatchState,
) -> list[FoundWork]:
    """Say what has changed in each work of these papers.

    A preprint whose journal no source has is listed in place of its article. If a source comes to
    have that after all, it is listed too only if it is among the queries' `matches`.
    """
    unseen = [*without_repeats(papers, state.earlier_copies(papers)), *published_elsewhere]
    matched_ids = {paper.id for paper in matches}
    works = []
    for work in find_changes(unseen, state.look_alikes(unseen)):
        change = work.change
        if not change and any(paper in published_elsewhere for paper in work.found):
            change = "published"
        was_told = any(entry.change == "published" for entry in state.entries_for(work.number))
        is_match = work.work.primary.kind != "preprint" and work.work.primary.id in matched_ids
        if change == "published" and was_told and not is_match:
            change = None
        works.append(work._replace(change=change))
    return works


def _new_concerns(
    papers: Iterable[Paper], news: Iterable[FoundWork], state: WatchState, telling: Telling
) -> list[FoundWork]:
    """Return the reported works with an expression of concern that no report has told of."""
    listed = {paper.id for work in news for paper in work.found}
    doubted = []
    for paper in papers:
        is_new = paper.has_concern and telling.is_first(f"concern {paper.id}")
        if is_new and not paper.is_gone and paper.id not in listed:
            doubted.append(paper)
    works = find_changes(doubted, state.look_alikes(doubted))
    return [work._replace(change="concern") for work in works]


def _earlier_topics(work: FoundWork, topics: Sequence[WatchedTopic], state: WatchState) -> set[str]:
    """Return the labels of those of the topics that a work was reported under."""
    labels = set()
    for entry in state.entries_for(work.number):
        same_query = [topic for topic, _, _ in topics if topic.query in entry.queries]
        # A topic whose query has been edited since is known by its name.
        edited = set(entry.topics) - {topic.name for topic in same_query}
        labels |= {topic.label for topic in same_query}
        labels |= {topic.label for topic, _, _ in topics if topic.name in edited}
    return labels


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
