"""The word lists in data/, each read on first use. data/NOTICE says where they come from."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

# Words that hold a sentence together. They have no plural, and join no other word.
FUNCTION_WORDS = frozenset(
    "a about all an and any are as at be been but by can do for from had has have he her his how "
    "if in into is it its may me my no nor not of on one or our per she so some than that the "
    "their them then there these they this to us via was we were what when which who why will "
    "with you".split()
)

_COMMON, _EVERYDAY, _REAL = 1, 2, 3


def is_common(word: str) -> bool:
    """Known to anyone: "cell", "disease"."""
    return _tier(word) == _COMMON


def is_everyday(word: str) -> bool:
    """In a small dictionary: "sting", "tuberculosis"."""
    return _tier(word) in (_COMMON, _EVERYDAY)


def is_word(word: str) -> bool:
    return _tier(word) is not None


def plurals_of(word: str) -> Sequence[str]:
    """The irregular ones."""
    return _table("plurals").get(word, ())


def singulars_of(word: str) -> Sequence[str]:
    """All of them, if it is any noun's irregular plural: "bases" has two."""
    return _table("plurals", reverse=True).get(word, ())


def other_spellings(word: str) -> Sequence[str]:
    return [*_table("spellings").get(word, ()), *_table("spellings", reverse=True).get(word, ())]


def accented(word: str) -> Sequence[str]:
    return _table("accents").get(word, ())


@lru_cache(maxsize=65_536)
def _tier(word: str) -> int | None:
    """The list leaves out a word that only adds an s to one that is as well known."""
    lines = _lines("words")
    for base in (word, word[:-1]) if word.endswith("s") else (word,):
        place = bisect_left(lines, f"{base} ")
        if place < len(lines) and lines[place][:-2] == base:
            return int(lines[place][-1])
    return None


@cache
def _lines(name: str) -> list[str]:
    return (Path(__file__).parent / "data" / f"{name}.txt").read_text("utf-8").splitlines()


@cache
def _table(name: str, *, reverse: bool = False) -> Mapping[str, Sequence[str]]:
    table: dict[str, list[str]] = {}
    for line in _lines(name):
        key, value = line.split()[:: -1 if reverse else 1]
        table.setdefault(key, []).append(value)
    return table
