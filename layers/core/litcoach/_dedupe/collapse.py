"""Gathering papers into works: first by identifiers, then by likeness."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz import fuzz

from litcoach._dedupe import candidates
from litcoach._dedupe.profile import Profile
from litcoach._dedupe.rules import rule_for
from litcoach._model.paper import Paper, find_dois
from litcoach._model.response import Rule

_PRECEDENCE = {"pubmed": 3, "biorxiv": 2, "medrxiv": 2, "arxiv": 1}
_MOST_COPIES = 12  # more look-alikes than this are a series, or junk


class Work(NamedTuple):
    """One paper in all its copies."""

    primary: Paper
    others: Sequence[tuple[Paper, Rule]]

    @property
    def papers(self) -> list[Paper]:
        return [self.primary] + [paper for paper, _ in self.others]


def collapse(papers: Iterable[Paper], *, thorough: bool) -> list[Work]:
    """Newest first, then by id."""
    # From here on a paper is known by its place in this order, and the lowest is a primary.
    ordered = sorted(papers, key=attrgetter("id", "source", "url", "title", "abstract"))
    ordered.sort(key=lambda p: (_PRECEDENCE.get(p.source, 0), p.date), reverse=True)
    clusters = _Clusters([Profile(paper) for paper in ordered], thorough)
    for a, b, rule in _identified(ordered):
        clusters.join(a, b, rule)
    clusters.join_look_alikes()
    works = sorted(clusters.works(), key=lambda work: (work.primary.id, work.primary.source))
    return sorted(works, key=lambda work: work.primary.date, reverse=True)


def _identified(papers: Sequence[Paper]) -> Iterator[tuple[int, int, Rule]]:
    owners: dict[object, int] = {}
    for place, paper in enumerate(papers):
        yield owners.setdefault((paper.source, paper.id), place), place, "same_id"
        for doi in _own_dois(paper):
            yield owners.setdefault(doi, place), place, "same_doi"
        owners.setdefault(paper.id.lower(), place)
        owners.setdefault((paper.source, paper.url), place)
    for place, paper in enumerate(papers):
        for link in paper.links:
            yield owners.setdefault(link.lower(), place), place, "declared_link"
        for version in paper.also_versions:
            yield owners.setdefault(tuple(version), place), place, "same_id"


def _own_dois(paper: Paper) -> list[str]:
    dois = find_dois(paper.doi) if paper.doi else []
    if paper.source == "arxiv":  # it keeps arXiv's DOI even when it shows the journal's
        dois.append(f"10.48550/arxiv.{paper.id.removeprefix('arxiv:')}")
    return [doi.lower() for doi in dois]


class _Clusters:
    def __init__(self, profiles: Sequence[Profile], thorough: bool) -> None:
        self._profiles = profiles
        self._thorough = thorough
        self._members = [[place] for place in range(len(profiles))]  # one list shared per cluster
        self._rules: dict[int, Rule] = {}

    def join(self, a: int, b: int, rule: Rule) -> None:
        smaller, larger = sorted((self._members[a], self._members[b]), key=len)
        if smaller is larger:
            return
        self._rules[max(smaller[0], larger[0])] = rule  # why the lesser primary is one no more
        for place in smaller:
            self._members[place] = larger
        larger += smaller
        larger.sort()

    def join_look_alikes(self) -> None:
        """Closest pairs first, until no more can join. Running it again then changes nothing."""
        identified_as = [members[0] for members in self._members]
        waiting = self._look_alikes()
        while waiting:
            refused = []
            for a, b, rule in waiting:
                ours, theirs = self._members[a], self._members[b]
                if ours is theirs:
                    continue
                if self._may_join(ours, theirs, identified_as):
                    self.join(a, b, rule)
                else:
                    refused.append((a, b, rule))
            waiting = refused if len(refused) < len(waiting) else []

    def _look_alikes(self) -> list[tuple[int, int, Rule]]:
        pairs = set(candidates.similar_titles(self._profiles))
        if self._thorough:
            pairs.update(candidates.same_team_or_title(self._profiles))
        ranked = [
            (-fuzz.ratio(self._profiles[a].title, self._profiles[b].title), a, b, rule)
            for a, b in pairs
            if (rule := self._rule(a, b))
        ]
        return [(a, b, rule) for _, a, b, rule in sorted(ranked)]

    def _rule(self, a: int, b: int) -> Rule | None:
        return rule_for(self._profiles[a], self._profiles[b], thorough=self._thorough)

    def _may_join(self, ours: list[int], theirs: list[int], identified_as: list[int]) -> bool:
        """No chaining: each paper on one side must itself look like each on the other.

        Copies that an identifier ties together count as one paper, since a retitled version
        need not look like anything.
        """
        if self._are_interchangeable(ours, theirs):
            return True
        if len(ours) + len(theirs) > _MOST_COPIES:
            return False
        if any(self._profiles[place].paper.also_versions for place in (*ours, *theirs)):
            return False  # versions from an earlier dedupe are not here to be compared
        alike: dict[tuple[int, int], bool] = {}
        for a, b in product(ours, theirs):
            is_match = self._rule(a, b) is not None
            if not is_match and self._are_rivals(a, b):
                return False
            sides = identified_as[a], identified_as[b]
            alike[sides] = alike.get(sides, False) or is_match
        return all(alike.values())

    def _are_interchangeable(self, ours: list[int], theirs: list[int]) -> bool:
        """Primaries with the very same title and no source in common need no further check."""
        return (
            self._profiles[ours[0]].title == self._profiles[theirs[0]].title
            and self._rule(ours[0], theirs[0]) is not None
            and self._sources(ours).isdisjoint(self._sources(theirs))
        )

    def _are_rivals(self, a: int, b: int) -> bool:
        """Two ids of one source, unless they are PubMed's preprint and journal records."""
        first, second = self._profiles[a].paper, self._profiles[b].paper
        return (first.source, first.is_preprint_copy) == (second.source, second.is_preprint_copy)

    def _sources(self, members: list[int]) -> set[str]:
        papers = [self._profiles[place].paper for place in members]
        earlier = (server for paper in papers for server, _ in paper.also_versions)
        return {*earlier, *(paper.source for paper in papers)}

    def works(self) -> Iterator[Work]:
        for place, members in enumerate(self._members):
            if place == members[0]:
                others = [
                    (self._profiles[other].paper, self._rules[other]) for other in members[1:]
                ]
                yield Work(self._profiles[place].paper, others)
