"""Gathering papers into works: first by identifiers, then by likeness."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz import fuzz

from litcoach._dedupe import candidates
from litcoach._dedupe.identifiers import Tie, ties
from litcoach._dedupe.profile import Profile
from litcoach._dedupe.rules import rule_for
from litcoach._model.paper import Paper
from litcoach._model.response import Rule

_MAX_COPIES = 12  # more look-alikes than this are a series, or junk


class Work(NamedTuple):
    """One paper in all its copies, each with the rule that merged it."""

    primary: Paper
    others: Sequence[tuple[Paper, Rule]]

    @property
    def papers(self) -> list[Paper]:
        return [self.primary] + [paper for paper, _ in self.others]


def collapse(
    papers: Iterable[Paper], precedence: Mapping[str, int], *, thorough: bool
) -> list[Work]:
    """Newest first, then by id. `precedence` is each source's claim to give the primary."""
    # From here on a paper is known by its place in this order, and a group's first is its primary.
    ordered = sorted(papers, key=attrgetter("id", "source", "url", "title", "abstract"))
    ordered.sort(key=lambda p: (precedence.get(p.source, 0), p.date), reverse=True)
    groups = _Groups([Profile(paper) for paper in ordered], thorough)
    groups.join_identified()
    groups.join_look_alikes()
    works = sorted(groups.works(), key=lambda work: (work.primary.id, work.primary.source))
    return sorted(works, key=lambda work: work.primary.date, reverse=True)


class _Groups:
    """Each paper starts in a group of its own, and groups are joined."""

    def __init__(self, profiles: Sequence[Profile], thorough: bool) -> None:
        self._profiles, self._thorough = profiles, thorough
        # For each paper, the places of its group's members. All of them share that one list.
        self._group_of = [[place] for place in range(len(profiles))]
        self._merged_by: dict[int, Rule] = {}

    def join_identified(self) -> None:
        for tie in ties(self._profiles):
            self._join(*tie)

    def join_look_alikes(self) -> None:
        """Closest pairs first. One that is refused is tried again once other groups have grown."""
        identified_as = [group[0] for group in self._group_of]
        waiting = self._look_alikes()
        while waiting:
            refused = []
            for a, b, rule in waiting:
                ours, theirs = self._group_of[a], self._group_of[b]
                if ours is theirs or self._may_join(ours, theirs, identified_as):
                    self._join(a, b, rule)
                else:
                    refused.append((a, b, rule))
            waiting = refused if len(refused) < len(waiting) else []

    def works(self) -> Iterator[Work]:
        for place, group in enumerate(self._group_of):
            if place == group[0]:
                copies = [(self._profiles[n].paper, self._merged_by[n]) for n in group[1:]]
                yield Work(self._profiles[place].paper, copies)

    def _join(self, a: int, b: int, rule: Rule) -> None:
        smaller, larger = sorted((self._group_of[a], self._group_of[b]), key=len)
        if smaller is larger:
            return
        # Each group had a primary. The one that now gives way is the copy that this rule merged.
        self._merged_by[max(smaller[0], larger[0])] = rule
        for place in smaller:
            self._group_of[place] = larger
        larger += smaller
        larger.sort()

    def _look_alikes(self) -> list[Tie]:
        pairs = set(candidates.similar_titles(self._profiles))
        if self._thorough:
            pairs.update(candidates.same_team_or_title(self._profiles))
        ranked = [
            (-fuzz.ratio(self._profiles[a].title, self._profiles[b].title), a, b, rule)
            for a, b in pairs
            if self._group_of[a] is not self._group_of[b] and (rule := self._rule(a, b))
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
        if len(ours) + len(theirs) > _MAX_COPIES or self._has_unseen_rival(ours, theirs):
            return False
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
        """Two ids of one source, unless they are its records of a preprint and of its article."""
        first, second = self._profiles[a].paper, self._profiles[b].paper
        return (first.source, first.kind) == (second.source, second.kind)

    def _has_unseen_rival(self, ours: list[int], theirs: list[int]) -> bool:
        """A copy that an earlier dedupe absorbed is not here to be compared with its source's."""
        return any(
            self._absorbed(a) & self._sources(b) for a, b in ((ours, theirs), (theirs, ours))
        )

    def _sources(self, group: list[int]) -> set[str]:
        return self._absorbed(group) | {self._profiles[place].paper.source for place in group}

    def _absorbed(self, group: list[int]) -> set[str]:
        return {
            server for place in group for server, _ in self._profiles[place].paper.also_versions
        }
