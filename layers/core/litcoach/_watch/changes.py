"""Telling which of the papers found are news."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litcoach._dedupe.collapse import Work, collapse
from litcoach._model.digest import Change
from litcoach._model.paper import Paper
from litcoach._model.response import Rule
from litcoach._sources.registry import precedences
from litcoach._watch.state import WatchState

_SAME_WORK = "reported-work:"  # a made-up link that holds a reported work's versions together


class FoundWork(NamedTuple):
    """A work that this run found."""

    work: Work
    change: Change | None  # None if there is nothing to report
    found: list[Paper]  # its versions that this run found
    to_remember: list[Paper]
    number: int | None  # in the state, if it was reported before


def find_changes(found: Sequence[Paper], state: WatchState) -> Iterator[FoundWork]:
    """In the order of a scan's records."""
    reported = [
        (paper._replace(links=[*paper.links, f"{_SAME_WORK}{number}"]), number)
        for number, paper in state.look_alikes(found)
    ]
    numbers = {id(paper): number for paper, number in reported}
    for work in collapse([*found, *(paper for paper, _ in reported)], precedences(), thorough=True):
        fresh = [paper for paper in work.papers if id(paper) not in numbers]
        known = [paper for paper in work.papers if id(paper) in numbers]
        if fresh:
            change, lead = _change(fresh, known)
            seen = {(paper.id, _is_gone(paper)) for paper in known}
            unseen = [paper for paper in fresh if (paper.id, _is_gone(paper)) not in seen]
            number = min((numbers[id(paper)] for paper in known), default=None)
            yield FoundWork(_led_by(lead, work), change, fresh, unseen, number)


def _change(fresh: Sequence[Paper], known: Sequence[Paper]) -> tuple[Change | None, Paper]:
    """The change, and the version that shows it."""
    if not known:
        return "new", fresh[0]
    gone = [paper for paper in fresh if _is_gone(paper)]
    # An article's retraction is news even if its preprint's withdrawal was reported.
    told = {paper.kind for paper in known if _is_gone(paper)}
    if news := [paper for paper in gone if paper.kind not in told]:
        return "withdrawn", news[0]
    published = [paper for paper in fresh if paper.kind != "preprint"]
    if published and all(paper.kind == "preprint" for paper in known):
        return "published", published[0]
    return None, fresh[0]


def _is_gone(paper: Paper) -> bool:
    return paper.withdrawn or paper.retracted


def _led_by(lead: Paper, work: Work) -> Work:
    """The same work with another primary, and the newest version of each other copy."""
    rules = {id(paper): rule for paper, rule in work.others}
    others: dict[str, tuple[Paper, Rule]] = {}
    for paper in work.papers:
        if paper.id != lead.id and paper.id not in others:
            real_links = [link for link in paper.links if not link.startswith(_SAME_WORK)]
            rule = rules.get(id(paper)) or rules[id(lead)]  # the old primary has none of its own
            others[paper.id] = paper._replace(links=real_links), rule
    return Work(lead, list(others.values()))
