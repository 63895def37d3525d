"""Where a word that is typed as one may be written as two. The word list gives the places."""

import re
from functools import lru_cache

from litcoach._query.variants import lexicon

_MAX_COMPOUND_LETTERS = 30
_MIN_WORD_LETTERS = 3
_MIN_LONG_PART_LETTERS = 5  # A part this long is seldom a word by chance.
_MIN_USES_OF_PREFIX = 5

# These may end a compound, though they are no content words: follow-up, knock-out, RNA-seq.
_COMPOUND_ENDINGS = frozenset({"up", "out", "off", "down", "seq"})
# These are words, but at the end of another they are only its ending: "pass|age".
_SUFFIXES = frozenset(
    "able age ally ant ate ester ion ions king less ling ness red ring sing ted ting".split()
)
# Greek and Latin stems, and chemical groups: spatio-, quasi-, intra-, hydroxy-, acetyl-.
_COMBINING_FORM = re.compile(r"[a-z]{2,}o|[a-z]{3,}(?:[aiy]|yl)")
_VOWEL = re.compile("[aeiouy]")


def written_apart(word: str) -> list[str]:
    """Return the ways to write a compound with a space: "health care" for "healthcare".

    Each part must mean something by itself: "inpatient" is not "in patient".
    """
    return [f"{first} {second}" for first, second in _cuts(word) if _stand_apart(first, second)]


@lru_cache(maxsize=4096)
def hyphenated(word: str) -> tuple[str, ...]:
    """Return the likely ways to hyphenate a word, as the two words that a service then indexes.

    The matcher accepts a hyphen anywhere. So a wrong guess only lengthens a search, while a
    missing one loses papers.
    """
    cuts = _cuts(word)
    return tuple(f"{first} {second}" for first, second in cuts if _take_a_hyphen(first, second))


def _cuts(word: str) -> list[tuple[str, str]]:
    """Return every way to cut a word in two that leaves two letters or more at the end."""
    if len(word) > _MAX_COMPOUND_LETTERS or not word.isalpha():
        return []
    return [(word[:cut], word[cut:]) for cut in range(1, len(word) - 1)]


def _stand_apart(first: str, second: str) -> bool:
    """Return whether two parts with a space between them still mean the compound."""
    if len(first) < _MIN_WORD_LETTERS or first in lexicon.FUNCTION_WORDS or second in _SUFFIXES:
        return False
    if second not in _COMPOUND_ENDINGS and not _is_content_word(second):
        return False
    if lexicon.is_word(first):
        return True
    return len(second) > _MIN_WORD_LETTERS and _is_prefix(first)


def _take_a_hyphen(first: str, second: str) -> bool:
    """Return whether a writer might put a hyphen between two parts of a word."""
    if second == "seq":
        return len(first) >= _MIN_WORD_LETTERS
    if lexicon.is_everyday(first + second):
        return _is_plainly_prefixed(first, second)  # Otherwise its spelling is settled.
    if lexicon.is_word(second) and _may_precede_a_word(first, second):
        return True

    # The list lacks most technical words, but it has others that start like them.
    if len(second) > _MIN_WORD_LETTERS and len(first) > _MIN_WORD_LETTERS and _is_prefix(first):
        return _starts_like_a_word(second, letters=2)  # multi-omic
    if len(second) < _MIN_LONG_PART_LETTERS:
        return False
    if len(first) == 1:
        return _starts_like_a_word(second, letters=5)  # F-actin
    if _is_prefix(first):
        return _starts_like_a_word(second, letters=3)  # co-adsorption
    return len(second) > _MIN_LONG_PART_LETTERS and _starts_like_a_word(second, letters=6)


def _is_plainly_prefixed(first: str, second: str) -> bool:
    """Return whether anyone would see a prefix in the word, as in "e-mail" and "co-ordinate"."""
    if len(second) < _MIN_WORD_LETTERS or second in _SUFFIXES or not _is_prefix(first):
        return False
    if _VOWEL.match(first[-1]) and _VOWEL.match(second):  # A hyphen keeps two vowels apart.
        return _starts_like_a_word(second, letters=4)
    return len(second) > _MIN_WORD_LETTERS and _is_content_word(second)


def _starts_like_a_word(part: str, *, letters: int) -> bool:
    """Return whether some listed word starts with the part's first few letters."""
    return any(lexicon.words_starting_with(part[:letters]))


def _may_precede_a_word(first: str, word: str) -> bool:
    """Return whether a hyphen may follow `first`. The shorter the word, the more it must be."""
    if len(word) >= _MIN_LONG_PART_LETTERS:
        return True  # eigen-frequency
    is_long_word = len(first) > _MIN_WORD_LETTERS and lexicon.is_word(first)
    if len(word) < _MIN_WORD_LETTERS:
        return is_long_word and word in lexicon.FUNCTION_WORDS  # plug-in
    if len(word) == _MIN_WORD_LETTERS:
        return is_long_word or (len(first) <= _MIN_WORD_LETTERS and _is_prefix(first))  # re-run
    return is_long_word or len(first) == 1 or _is_prefix(first)  # node-less, n-gram


def _is_content_word(word: str) -> bool:
    if len(word) < _MIN_WORD_LETTERS or word in lexicon.FUNCTION_WORDS:
        return False
    return lexicon.is_word(word)


@lru_cache(maxsize=4096)
def _is_prefix(letters: str) -> bool:
    """Return whether the letters end as a combining form does, or make many words from others."""
    if _COMBINING_FORM.fullmatch(letters):
        return True
    if not _VOWEL.search(letters):
        return False  # The "st" of "st|able" and "st|range" is chance.
    uses = 0
    for word in lexicon.words_starting_with(letters):
        rest = word.removeprefix(letters)
        if len(rest) >= _MIN_LONG_PART_LETTERS and lexicon.is_word(rest):
            uses += 1
        if uses == _MIN_USES_OF_PREFIX:
            return True
    return False
