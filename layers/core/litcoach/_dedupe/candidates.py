"""Which pairs are worth comparing, so that the work stays linear in the number of papers."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations
from typing import Any

from rapidfuzz import fuzz, process

from litcoach._dedupe.profile import Profile
from litcoach._dedupe.rules import TITLE_RATIO

Group = Sequence[int]  # places in the list of profiles
Pair = tuple[int, int]

_NAMESAKES_COMPARED_IN_FULL = 400
_TEAM_COMPARED_IN_FULL = 24
_NEIGHBOURS = 8
_RAREST_AUTHORS = 4
_RETITLED_RATIO = 75


def similar_titles(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Pairs whose first authors agree and whose titles are close."""
    for namesakes in _sharing_a_key(profile.first_author for profile in profiles):
        if len(namesakes) <= _NAMESAKES_COMPARED_IN_FULL:
            yield from _close(profiles, namesakes, TITLE_RATIO, reach=len(namesakes), most=12)
        else:
            yield from _close_neighbours(profiles, namesakes, TITLE_RATIO)


def same_team_or_title(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Pairs with the same title, or with two of their rarest authors in common."""
    rarest = _rarest_first([profile.authors for profile in profiles])
    teams = _sharing_a_key(
        combinations(ranks[:_RAREST_AUTHORS], 2 if len(profile.authors) > 1 else 1)
        for profile, ranks in zip(profiles, rarest, strict=True)
    )
    for group in teams | _sharing_a_key([profile.title] for profile in profiles):
        if len(group) <= _TEAM_COMPARED_IN_FULL:
            yield from combinations(group, 2)
        else:
            yield from _close_neighbours(profiles, group, _RETITLED_RATIO)


def _close_neighbours(profiles: Sequence[Profile], group: Group, ratio: int) -> Iterator[Pair]:
    """Close titles sort side by side in one of these orders, unless they differ in all."""
    titles = [profiles[place].title for place in group]
    words = [tuple(title.split()) for title in titles]  # tuples spare the garbage collector
    orders: tuple[Sequence[Any], ...] = (
        titles,
        [title[::-1] for title in titles],
        _rarest_first([tuple([word[:5] for word in own]) for own in words]),
        [" ".join(sorted(own, key=len, reverse=True)) for own in words],
    )
    for keys in orders:
        ordered = [group[index] for index in sorted(range(len(group)), key=keys.__getitem__)]
        yield from _close(profiles, ordered, ratio, reach=_NEIGHBOURS, most=2)


def _close(
    profiles: Sequence[Profile], group: Group, ratio: int, *, reach: int, most: int
) -> Iterator[Pair]:
    """Each with its `most` best matches among the next `reach`."""
    titles = [profiles[place].title for place in group]
    for start, (a, title) in enumerate(zip(group, titles, strict=True), 1):
        following = titles[start : start + reach]
        for _, _, offset in process.extract(
            title, following, scorer=fuzz.ratio, score_cutoff=ratio, limit=most
        ):
            b = group[start + offset]
            yield min(a, b), max(a, b)


def _rarest_first(keys: Sequence[Iterable[str]]) -> list[tuple[int, ...]]:
    """Each one's keys as ranks of rarity, without those that no other has."""
    frequency = Counter(chain.from_iterable(keys))
    shared = sorted((count, key) for key, count in frequency.items() if count > 1)
    rank = {key: index for index, (_, key) in enumerate(shared)}
    return [tuple(sorted([rank[key] for key in own if key in rank])) for own in keys]


def _sharing_a_key(keys: Iterable[Iterable[Hashable]]) -> set[Group]:
    first: dict[Hashable, int] = {}
    others: defaultdict[Hashable, list[int]] = defaultdict(list)  # most keys never need a list
    for place, own in enumerate(keys):
        for key in own:
            if first.setdefault(key, place) != place:
                others[key].append(place)
    return {(first[key], *places) for key, places in others.items()}
