"""Telling which of the papers found are news."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from litcoach._dedupe.collapse import Work, collapse
from litcoach._model.paper import Paper
from litcoach._model.response import Rule
from litcoach._output.digest import Change
from litcoach._sources.registry import precedences

_SAME_WORK = "reported-work:"  # a made-up link that holds a reported work's versions together


class FoundWork(NamedTuple):
    """A work that this run found."""

    work: Work
    change: Change | None  # None if there is nothing to report
    found: list[Paper]  # its versions that this run found
    to_remember: list[Paper]  # those of them that the state lacks
    number: int | None  # in the state, if it was reported before


def without_repeats(found: Iterable[Paper], remembered: Iterable[Paper]) -> list[Paper]:
    """Leave out the papers that came just as they are remembered, and so need no dedupe.

    Most of what a run finds is such, as it reads each day more than once.
    """

    def essence(paper: Paper) -> tuple[object, ...]:
        return paper.url, paper.title, paper.kind, paper.is_gone, *paper.links

    known = {essence(paper) for paper in remembered}
    return [paper for paper in found if essence(paper) not in known]


def find_changes(found: Sequence[Paper], reported: Iterable[tuple[int, Paper]]) -> list[FoundWork]:
    """Dedupe this run's papers against those reported before, and say what changed in each work.

    Each reported paper comes with the number of its work. Works are returned newest first, as a
    scan's records are, and one that has no paper from this run is left out.
    """
    papers = list(found)
    # A reported paper may equal one that was found again, so it is known by its identity.
    number_of = {}
    for number, paper in reported:
        linked = paper._replace(links=[*paper.links, f"{_SAME_WORK}{number}"])
        papers.append(linked)
        number_of[id(linked)] = number

    found_works = []
    for work in collapse(papers, precedences(), thorough=True):
        fresh = [paper for paper in work.papers if id(paper) not in number_of]
        known = [paper for paper in work.papers if id(paper) in number_of]
        if not fresh:
            continue
        change, lead = _change_in(fresh, known)
        numbers = [number_of[id(paper)] for paper in known]
        found_work = FoundWork(
            work=_with_primary(work, lead),
            change=change,
            found=fresh,
            to_remember=_not_yet_stored(fresh, known),
            number=min(numbers, default=None),
        )
        found_works.append(found_work)
    return found_works


def _change_in(fresh: Sequence[Paper], known: Sequence[Paper]) -> tuple[Change | None, Paper]:
    """Return what is new about a work, if anything, and the version that shows it."""
    if not known:
        return "new", fresh[0]

    # An article's retraction is news even if its preprint's withdrawal was reported.
    kinds_reported_gone = {paper.kind for paper in known if paper.is_gone}
    for paper in fresh:
        if paper.is_gone and paper.kind not in kinds_reported_gone:
            return "withdrawn", paper

    if all(paper.kind == "preprint" for paper in known):
        for paper in fresh:
            if paper.kind != "preprint":
                return "published", paper

    # A review's update is linked to the review, but it is another article.
    for paper in fresh:
        if paper.kind != "preprint" and not any(_is_same_record(paper, old) for old in known):
            return "new", paper
    return None, fresh[0]


def _is_same_record(paper: Paper, other: Paper) -> bool:
    """Return whether two papers have the same id or the same DOI."""
    if paper.id == other.id:
        return True
    return bool(paper.doi and other.doi and paper.doi.lower() == other.doi.lower())


def _not_yet_stored(fresh: Sequence[Paper], known: Sequence[Paper]) -> list[Paper]:
    """Return the papers that are new to the state, or whose standing has changed.

    A revision has an address of its own. It is stored so that a later report can link to it.
    """
    stored = {(paper.url, paper.is_gone) for paper in known}
    distinct = {(paper.url, paper.is_gone): paper for paper in fresh}
    return [paper for key, paper in distinct.items() if key not in stored]


def _with_primary(work: Work, primary: Paper) -> Work:
    """Return the same work with this primary, and the newest version of each other copy."""
    rule_of = {id(paper): rule for paper, rule in work.others}
    others: dict[str, tuple[Paper, Rule]] = {}
    for paper in work.papers:
        if paper.id == primary.id or paper.id in others:
            continue
        # The work's own primary has no rule, so it takes that of the paper that replaces it.
        rule = rule_of.get(id(paper)) or rule_of[id(primary)]
        real_links = [link for link in paper.links if not link.startswith(_SAME_WORK)]
        others[paper.id] = (paper._replace(links=real_links), rule)
    return Work(primary, list(others.values()))
