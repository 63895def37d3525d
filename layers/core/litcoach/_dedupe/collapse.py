"""Gathering papers into works: first by identifiers, then by likeness."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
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
        """Return every copy, with the primary first."""
        return [self.primary] + [paper for paper, _ in self.others]


def collapse(
    papers: Iterable[Paper], precedence: Mapping[str, int], *, thorough: bool
) -> list[Work]:
    """Gather the copies of each paper into a work. Works come newest first, and then by id.

    A work's primary is the copy whose source has the highest `precedence`, and among equals the
    later. With `thorough`, a paper that was retitled is merged too.
    """
    # The first sort breaks the ties of the second, so the order of the input does not matter.
    ordered = sorted(papers, key=_tie_breaker)
    ordered.sort(key=lambda paper: (precedence.get(paper.source, 0), paper.date), reverse=True)

    groups = _Groups([Profile(paper) for paper in ordered], thorough)
    groups.join_identified()
    groups.join_look_alikes()

    works = sorted(groups.works(), key=lambda work: (work.primary.id, work.primary.source))
    works.sort(key=lambda work: work.primary.date, reverse=True)
    return works


def _tie_breaker(paper: Paper) -> tuple[str, str, str, int, str, str]:
    """Return a paper's place among those of equal precedence and date.

    Of two copies at one address the fuller comes first, as the record will not link to the other.
    """
    return paper.id, paper.source, paper.url, len(paper.missing_fields), paper.title, paper.abstract


class _Groups:
    """The papers in groups, which start as one paper each and are joined until each is a work.

    A paper is known by its index in `profiles`, where a better primary comes earlier. A group is a
    sorted list of indexes, so its first is its primary.
    """

    def __init__(self, profiles: Sequence[Profile], thorough: bool) -> None:
        self._profiles = profiles
        self._thorough = thorough
        # This has each paper's group. All the members of a group share one list.
        self._group_of = [[index] for index in range(len(profiles))]
        self._merged_by: dict[int, Rule] = {}

    def join_identified(self) -> None:
        """Join the papers that an id, a DOI or a declared link ties together."""
        for a, b, rule in ties(self._profiles):
            self._join(a, b, rule)

    def join_look_alikes(self) -> None:
        """Join the papers that look like copies of each other, closest pairs first.

        A pair that is refused is tried again once other groups have grown.
        """
        identified_as = [group[0] for group in self._group_of]
        waiting = self._look_alikes()
        while waiting:
            refused = []
            for a, b, rule in waiting:
                ours = self._group_of[a]
                theirs = self._group_of[b]
                if ours is theirs or self._may_join(ours, theirs, identified_as):
                    self._join(a, b, rule)
                else:
                    refused.append((a, b, rule))
            if len(refused) == len(waiting):
                return
            waiting = refused

    def works(self) -> Iterator[Work]:
        """Yield each group once, as a work."""
        for index, group in enumerate(self._group_of):
            if index == group[0]:
                others = [(self._profiles[n].paper, self._merged_by[n]) for n in group[1:]]
                yield Work(self._profiles[index].paper, others)

    def _join(self, a: int, b: int, rule: Rule) -> None:
        """Make one group of the groups of two papers, and note the rule that did it."""
        smaller, larger = sorted((self._group_of[a], self._group_of[b]), key=len)
        if smaller is larger:
            return
        # Each group has a primary. The one that gives way is the copy that this rule merges.
        giving_way = max(smaller[0], larger[0])
        self._merged_by[giving_way] = rule
        for index in smaller:
            self._group_of[index] = larger
        larger.extend(smaller)
        larger.sort()

    def _look_alikes(self) -> list[Tie]:
        """Return the pairs from different groups that a rule matches, closest titles first."""
        pairs = set(candidates.similar_titles(self._profiles))
        if self._thorough:
            pairs.update(candidates.same_team_or_title(self._profiles))
        ranked = []
        for a, b in pairs:
            if self._group_of[a] is self._group_of[b]:
                continue
            rule = self._rule(a, b)
            if rule:
                ratio = fuzz.ratio(self._profiles[a].title, self._profiles[b].title)
                ranked.append((-ratio, a, b, rule))
        return [(a, b, rule) for _, a, b, rule in sorted(ranked)]

    def _rule(self, a: int, b: int) -> Rule | None:
        return rule_for(self._profiles[a], self._profiles[b], thorough=self._thorough)

    def _may_join(self, ours: list[int], theirs: list[int], identified_as: list[int]) -> bool:
        """Tell whether each paper of one group itself looks like each paper of the other.

        That prevents chains. Copies that an identifier ties together count as one paper, since a
        retitled version need not look like anything. They have the same `identified_as`.
        """
        if self._are_interchangeable(ours, theirs):
            return True
        if len(ours) + len(theirs) > _MAX_COPIES or self._has_unseen_rival(ours, theirs):
            return False
        needed: set[tuple[int, int]] = set()
        matched: set[tuple[int, int]] = set()
        for a, b in product(ours, theirs):
            pair = (identified_as[a], identified_as[b])
            needed.add(pair)
            if self._rule(a, b) is not None:
                matched.add(pair)
            elif self._are_rivals(a, b):
                return False
        return matched == needed

    def _are_interchangeable(self, ours: list[int], theirs: list[int]) -> bool:
        """Tell whether the primaries match with the very same title, and no source is in both.

        Such groups need no further check.
        """
        return (
            self._profiles[ours[0]].title == self._profiles[theirs[0]].title
            and self._rule(ours[0], theirs[0]) is not None
            and self._sources(ours).isdisjoint(self._sources(theirs))
        )

    def _are_rivals(self, a: int, b: int) -> bool:
        """Tell whether two papers are of one source and kind, and so unlikely to be one work.

        The kind matters because a source may have records of both a preprint and its article.
        """
        first = self._profiles[a].paper
        second = self._profiles[b].paper
        return first.source == second.source and first.kind == second.kind

    def _has_unseen_rival(self, ours: list[int], theirs: list[int]) -> bool:
        """Tell whether either group has absorbed a copy from one of the other's sources.

        A copy that an earlier dedupe absorbed is not here to be compared with its source's.
        """
        if self._absorbed_sources(ours) & self._sources(theirs):
            return True
        return bool(self._absorbed_sources(theirs) & self._sources(ours))

    def _sources(self, group: list[int]) -> set[str]:
        """Return the sources of a group's papers, and of the copies that they have absorbed."""
        present = {self._profiles[index].paper.source for index in group}
        return present | self._absorbed_sources(group)

    def _absorbed_sources(self, group: list[int]) -> set[str]:
        """Return the sources of the copies that an earlier dedupe merged into a group's papers."""
        sources = set()
        for index in group:
            for server, _url in self._profiles[index].paper.also_versions:
                sources.add(server)
        return sources
