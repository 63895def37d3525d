"""Which pairs are worth comparing, so that the work stays linear in the number of papers."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations
from typing import Any

from rapidfuzz import fuzz, process

from litcoach._dedupe.profile import Profile
from litcoach._dedupe.rules import TITLE_RATIO

# Both hold indexes into the list of profiles.
Group = Sequence[int]
Pair = tuple[int, int]

# In a larger group than these, a title is compared only with its neighbours in sorted order.
_MAX_NAMESAKES_COMPARED_IN_FULL = 400
_MAX_TEAM_PAPERS_COMPARED_IN_FULL = 24

_MAX_MATCHES_AMONG_NAMESAKES = 12
_MAX_MATCHES_AMONG_NEIGHBOURS = 2
_NEIGHBOURS = 8
_RAREST_AUTHORS = 4
_RETITLED_RATIO = 75
_SORTED_LETTERS = 5  # of each word, so that its ending does not move a title in the order


def similar_titles(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Yield the pairs whose first authors agree and whose titles are close."""
    for namesakes in _groups_sharing_a_key(profile.first_author for profile in profiles):
        if len(namesakes) <= _MAX_NAMESAKES_COMPARED_IN_FULL:
            yield from _close_titles(
                profiles,
                namesakes,
                TITLE_RATIO,
                reach=len(namesakes),
                max_matches=_MAX_MATCHES_AMONG_NAMESAKES,
            )
        else:
            yield from _close_neighbours(profiles, namesakes, TITLE_RATIO)


def same_team_or_title(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Yield the pairs with the same title, or with two of their rarest authors in common."""
    same_team = _groups_sharing_a_key(_team_keys(profiles))
    same_title = _groups_sharing_a_key([profile.title] for profile in profiles)
    for group in same_team | same_title:
        if len(group) <= _MAX_TEAM_PAPERS_COMPARED_IN_FULL:
            yield from combinations(group, 2)
        else:
            yield from _close_neighbours(profiles, group, _RETITLED_RATIO)


def _team_keys(profiles: Sequence[Profile]) -> Iterator[Iterable[Hashable]]:
    """Yield each paper's keys: every two of its rarest authors, or else its only author."""
    author_ranks = _rarest_first([profile.authors for profile in profiles])
    for profile, ranks in zip(profiles, author_ranks, strict=True):
        authors_per_key = 2 if len(profile.authors) > 1 else 1
        yield combinations(ranks[:_RAREST_AUTHORS], authors_per_key)


def _close_neighbours(profiles: Sequence[Profile], group: Group, min_ratio: int) -> Iterator[Pair]:
    """Yield the pairs of a large group whose titles are close, and sort near each other."""
    titles = [profiles[index].title for index in group]
    for keys in _sort_keys(titles):
        order = sorted(range(len(group)), key=keys.__getitem__)
        sorted_group = [group[position] for position in order]
        yield from _close_titles(
            profiles,
            sorted_group,
            min_ratio,
            reach=_NEIGHBOURS,
            max_matches=_MAX_MATCHES_AMONG_NEIGHBOURS,
        )


def _sort_keys(titles: Sequence[str]) -> list[Sequence[Any]]:
    """Return the titles' keys in four orders: by start, end, rarest word and longest word.

    Close titles sort side by side in one of these orders, unless they differ in all.
    """
    backwards, stems, longest_first = [], [], []
    for title in titles:
        words = title.split()
        backwards.append(title[::-1])
        # Tuples spare the garbage collector.
        stems.append(tuple([word[:_SORTED_LETTERS] for word in words]))
        longest_first.append(" ".join(sorted(words, key=len, reverse=True)))
    return [titles, backwards, _rarest_first(stems), longest_first]


def _close_titles(
    profiles: Sequence[Profile], group: Group, min_ratio: int, *, reach: int, max_matches: int
) -> Iterator[Pair]:
    """Pair each paper with its best matches by title among the next `reach` of the group."""
    titles = [profiles[index].title for index in group]
    for position, a in enumerate(group):
        start = position + 1
        matches = process.extract(
            titles[position],
            titles[start : start + reach],
            scorer=fuzz.ratio,
            score_cutoff=min_ratio,
            limit=max_matches,
        )
        for _title, _ratio, offset in matches:
            b = group[start + offset]
            yield min(a, b), max(a, b)


def _rarest_first(keys_by_paper: Sequence[Iterable[str]]) -> list[tuple[int, ...]]:
    """Return each paper's keys as sorted ranks of rarity, without the keys that occur only once."""
    frequency = Counter(chain.from_iterable(keys_by_paper))
    repeated = sorted((count, key) for key, count in frequency.items() if count > 1)
    rank_of = {key: rank for rank, (_count, key) in enumerate(repeated)}
    ranks_by_paper = []
    for keys in keys_by_paper:
        ranks = [rank_of[key] for key in keys if key in rank_of]
        ranks_by_paper.append(tuple(sorted(ranks)))
    return ranks_by_paper


def _groups_sharing_a_key(keys_by_paper: Iterable[Iterable[Hashable]]) -> set[Group]:
    """Return a group for each key that two or more papers have."""
    # The first paper is kept apart from the later ones, so that most keys never need a list.
    first: dict[Hashable, int] = {}
    later: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, keys in enumerate(keys_by_paper):
        for key in keys:
            if first.setdefault(key, index) != index:
                later[key].append(index)
    return {(first[key], *indexes) for key, indexes in later.items()}
