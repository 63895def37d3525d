"""Which pairs are worth comparing, so that the work stays linear in the number of papers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import chain, combinations

from rapidfuzz import fuzz, process

from litcoach._dedupe.profile import Profile
from litcoach._dedupe.rules import TITLE_RATIO

Group = Sequence[int]  # places in the list of profiles
Pair = tuple[int, int]

_COMPARED_IN_FULL = 200
_LOOK_ALIKES = 6
_RAREST_WORDS = 6
_RAREST_AUTHORS = 4
_SAME_TEAM = 24


def similar_titles(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Pairs whose first authors agree and whose titles are close."""
    by_surname: defaultdict[str, list[int]] = defaultdict(list)
    for place in sorted(range(len(profiles)), key=lambda place: profiles[place].title):
        for key in profiles[place].first_author:
            by_surname[key].append(place)
    for namesakes in _distinct(by_surname.values()):
        for group in _split_by_title(profiles, namesakes, _COMPARED_IN_FULL):
            titles = [profiles[place].title for place in group]
            for index, title in enumerate(titles[:-1]):
                following = titles[index + 1 : index + _COMPARED_IN_FULL]
                close = process.extract(
                    title,
                    following,
                    scorer=fuzz.ratio,
                    score_cutoff=TITLE_RATIO,
                    limit=_LOOK_ALIKES,
                )
                yield from ((group[index], group[index + 1 + offset]) for _, _, offset in close)


def same_team_or_title(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Pairs from different sources with the same title, or their rarest authors in common."""
    everyone = range(len(profiles))
    teams = _sharing_rare_keys(everyone, lambda p: profiles[p].authors, _RAREST_AUTHORS)
    for team in teams | _sharing_rare_keys(everyone, lambda p: {profiles[p].title}, 1):
        for group in _split_by_title(profiles, team, _SAME_TEAM):
            for index, a in enumerate(group):
                source = profiles[a].paper.source
                following = group[index + 1 : index + _SAME_TEAM]
                yield from ((a, b) for b in following if profiles[b].paper.source != source)


def _split_by_title(profiles: Sequence[Profile], group: Group, most: int) -> Iterable[Group]:
    if len(group) <= most:
        return [group]
    return _sharing_rare_keys(group, lambda p: set(profiles[p].title.split()), _RAREST_WORDS)


def _sharing_rare_keys(group: Group, keys_of: Callable[[int], Set[str]], take: int) -> set[Group]:
    """Sets that mostly agree also agree on two of their rarest members, so group by those."""
    keys = [keys_of(place) for place in group]
    frequency = Counter(chain.from_iterable(keys))
    shared = sorted((count, key) for key, count in frequency.items() if count > 1)
    rank = {key: index for index, (_, key) in enumerate(shared)}
    groups: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for place, own in zip(group, keys, strict=True):
        rarest = sorted([rank[key] for key in own if key in rank])[:take]
        for signature in combinations(rarest, min(2, len(own)) or 1):
            groups[signature].append(place)
    return _distinct(groups.values())


def _distinct(groups: Iterable[list[int]]) -> set[Group]:
    return {tuple(group) for group in groups if len(group) > 1}
