"""The word lists in data/, each read on first use. data/NOTICE says where they come from."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

# Words that hold a sentence together. They have no plural, and join no other word.
FUNCTION_WORDS = frozenset(
    "a about all an and any are as at be been but by can do for from had has have he her his how "
    "if in into is it its may me my no nor not of on one or our per she so some than that the "
    "their them then there these they this to us via was we were what when which who why will "
    "with you".split()
)

# words.txt gives each word a tier. Tier 3 is for a word that is merely real.
_COMMON = 1
_EVERYDAY = 2

_MIN_FIRST_PART_LETTERS = 2
_MAX_LAST_PART_LETTERS = 20


def is_common(word: str) -> bool:
    """Return whether anyone knows the word, as with "cell" and "disease"."""
    return _tier(word) == _COMMON


def is_everyday(word: str) -> bool:
    """Return whether a small dictionary has the word, as with "sting" and "tuberculosis"."""
    return _tier(word) in (_COMMON, _EVERYDAY)


def is_word(word: str) -> bool:
    """Return whether the word is in the list at all, however rare it is."""
    return _tier(word) is not None


def is_listed(word: str) -> bool:
    """Return whether the list has this very word, and not just the word without its last s."""
    return _listed_tier(word) is not None


def words_starting_with(letters: str) -> Iterator[str]:
    """Yield the listed words that start with these letters."""
    lines = _lines("words")
    for index in range(bisect_left(lines, letters), len(lines)):
        if not lines[index].startswith(letters):
            return
        yield lines[index].partition(" ")[0]


def plurals_of(word: str) -> Sequence[str]:
    """Return a noun's irregular plurals."""
    return _table("plurals").get(word, ())


def singulars_of(word: str) -> Sequence[str]:
    """Return all of a word's singulars, if it is any noun's irregular plural. "bases" has two."""
    return _table("plurals", reverse=True).get(word, ())


def other_spellings(word: str) -> Sequence[str]:
    """Return the listed American spellings of a British word, or the reverse."""
    american = _table("spellings").get(word, ())
    british = _table("spellings", reverse=True).get(word, ())
    return [*american, *british]


def accented(word: str) -> Sequence[str]:
    """Return the ways to write a folded word with accents: "schrödinger" for "schrodinger"."""
    return _table("accents").get(word, ())


def last_part_starts(word: str, min_letters: int) -> range:
    """Return where a compound's last part may start, so that it can be looked up: longest first."""
    earliest = max(_MIN_FIRST_PART_LETTERS, len(word) - _MAX_LAST_PART_LETTERS)
    latest = len(word) - min_letters
    return range(earliest, latest + 1)


@lru_cache(maxsize=65_536)
def _tier(word: str) -> int | None:
    """Return how well known a word is, or None if it is not known.

    The list leaves out a word that only adds an s to one that is as well known.
    """
    tier = _listed_tier(word)
    if tier is None and word.endswith("s"):
        return _listed_tier(word[:-1])
    return tier


def _listed_tier(word: str) -> int | None:
    """Look a word up in words.txt, whose lines are sorted and read like "cell 1"."""
    lines = _lines("words")
    index = bisect_left(lines, f"{word} ")
    if index == len(lines):
        return None
    listed_word, _, tier = lines[index].partition(" ")
    return int(tier) if listed_word == word else None


@cache
def _lines(name: str) -> list[str]:
    path = Path(__file__).parent / "data" / f"{name}.txt"
    return path.read_text("utf-8").splitlines()


@cache
def _table(name: str, *, reverse: bool = False) -> Mapping[str, Sequence[str]]:
    """Read a list of pairs, as the second words by the first, or with `reverse` the other way."""
    table: dict[str, list[str]] = {}
    for line in _lines(name):
        key, value = line.split()
        if reverse:
            key, value = value, key
        table.setdefault(key, []).append(value)
    return table
