"""Learning what has become of the reported papers, by looking them up beside the feeds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from litcoach._dedupe.identifiers import identifiers_of
from litcoach._io.background import Background
from litcoach._io.session import Session
from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.warning import ScanWarning
from litcoach._scan.lookup import ask, look_up
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source
from litcoach._text.ids import is_doi, read_id
from litcoach._text.plain import count_noun, plain
from litcoach._watch.state import WatchState

PAPERS_A_RUN = 2000
_SECONDS_AFTER_THE_FEEDS = 60  # A service that hangs must not hold up the new papers for longer.
_MIN_IDS_TO_DOUBT = 20

_Due = Mapping[str, Sequence[Paper]]  # for each id, all that is remembered of its work


class Followed(NamedTuple):
    """What a run's lookups found."""

    changed: Sequence[Paper] = ()  # reported papers whose standing is new, and journal versions
    published_elsewhere: Sequence[Paper] = ()  # preprints whose journal no source has
    checked: Sequence[str] = ()  # the ids that need not be looked up again soon
    warnings: Sequence[ScanWarning] = ()


class Following:
    """The lookups of one run. The papers that were checked longest ago have their turn."""

    def __init__(self, state: WatchState, session: Session, being_read: Collection[str]) -> None:
        """Start the lookups, but those that would take turns from a source that is being read."""
        self._session = session
        self._threads: list[Background[Followed]] = []
        due = state.due_for_a_check(PAPERS_A_RUN)
        self._waiting = {name: due[name] for name in due if name in SOURCES}
        for name in list(self._waiting):
            by_id = SOURCES[name].by_id
            has_own_route = by_id and by_id.follow
            if has_own_route or name not in being_read:
                self.start(name)

    def start(self, source: str) -> None:
        """Start one source's lookups, unless they have started already."""
        due = self._waiting.pop(source, None)
        if due:
            follow = partial(_follow, SOURCES[source], due, self._session)
            self._threads.append(self._session.start(follow))

    def end_session(self) -> Followed:
        """Wait a little for the lookups, stop all of the session's fetching, and sum them up."""
        clock = self._session.clock
        give_up_at = clock.monotonic() + _SECONDS_AFTER_THE_FEEDS
        for thread in self._threads:
            self._session.deadline.wait(thread.done, clock.seconds_until(give_up_at))
        self._session.deadline.cancel()
        parts = [thread.result() for thread in self._threads]
        return Followed(
            changed=[paper for part in parts for paper in part.changed],
            published_elsewhere=[paper for part in parts for paper in part.published_elsewhere],
            checked=[paper_id for part in parts for paper_id in part.checked],
            warnings=[warning for part in parts for warning in part.warnings],
        )


def _follow(source: Source, due: _Due, session: Session) -> Followed:
    """Look up one source's papers, and then the journal versions that they name."""
    papers, faults = _as_they_stand(source, list(due), session)
    changed = []
    links = {}  # by the preprint's id
    for paper_id, paper in papers.items():
        if paper.is_gone or paper.has_concern:
            changed.append(completed(paper, due[paper_id]))
        link = read_id(paper.published_as or "")
        if link and all(known.kind == "preprint" for known in due[paper_id]):
            links[paper_id] = link

    published_elsewhere = []
    answers = look_up(list(links.values()), session)
    for paper_id, link in links.items():
        article, fault, _ = answers[link]
        if fault:
            faults[paper_id] = fault
        elif article and article.kind != "preprint":
            changed.append(article._replace(links=[*article.links, paper_id]))
        elif not article and is_doi(link) and link not in _names_in(due[paper_id]):
            published_elsewhere.append(completed(papers[paper_id], due[paper_id]))

    checked = [paper_id for paper_id in due if paper_id not in faults]
    return Followed(changed, published_elsewhere, checked, _warnings(source, faults))


def _as_they_stand(
    source: Source, ids: Sequence[str], session: Session
) -> tuple[dict[str, Paper], dict[str, UpstreamError]]:
    """Look some remembered ids up, and return the papers and the faults by those ids."""
    remembered_as = {read: paper_id for paper_id in ids if (read := read_id(paper_id))}
    if not source.by_id:
        return {}, {}
    claim = source.by_id.claim
    asked = [paper_id for paper_id in remembered_as if claim(paper_id)]
    papers, faults = ask(source, source.by_id.follow or source.by_id.look_up, asked, session)
    if len(asked) >= _MIN_IDS_TO_DOUBT and not papers and not faults:
        faults = dict.fromkeys(asked, DoubtfulReply(f"it knows none of {len(asked):,} papers"))
    return (
        {remembered_as[key]: paper for key, paper in papers.items()},
        {remembered_as[key]: fault for key, fault in faults.items()},
    )


def completed(paper: Paper, known: Iterable[Paper]) -> Paper:
    """Return a paper with any field that it has lost since it was reported, as a notice may."""
    for earlier in sorted(known, key=lambda each: each.id != paper.id):  # its own copy first
        is_linked = not {earlier.id, *earlier.links}.isdisjoint(paper.links)
        if earlier.id == paper.id or (earlier.source == paper.source and is_linked):
            paper = paper.completed_from(earlier)
    return paper


def _names_in(papers: Iterable[Paper]) -> set[str]:
    """Return the ids and DOIs that some papers have or link to, in lower case."""
    return {name.lower() for paper in papers for name in (*identifiers_of(paper), *paper.links)}


def _warnings(source: Source, faults: Mapping[str, UpstreamError]) -> list[ScanWarning]:
    if not faults:
        return []
    cause = next(iter(faults.values()))
    text = (
        f"source {source.name}: {count_noun(len(faults), 'earlier paper')} could not be checked "
        f"for changes ({cause}); the next run tries again"
    )
    return [ScanWarning("lookup_failed", plain(text), source.name)]
