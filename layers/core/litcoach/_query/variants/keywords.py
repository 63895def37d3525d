"""Cutting a term into keywords, as in `fern carbon uptake root growth`."""

import re

from litcoach._query.variants import capitals
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._text.folding import folded_words

# With three, real phrases such as `gut microbiome diversity` would find far too much.
_MIN_IN_A_LIST = 4

YEAR = re.compile(r"20[1-9]\d")
# Other tools exclude a word with one of these before it.
MINUS_SIGNS = ("-", "–", "−", "!")
MINUS = re.compile(rf"(?<= )[{''.join(MINUS_SIGNS)}](?=[^\W\d])")

_NO_KEYWORDS = FUNCTION_WORDS | set("among between did does during i using versus vs".split())
# A letter or a numeral belongs to one of these: "vitamin D", "stage IV", "T cell".
_BEFORE_A_LABEL = frozenset(
    "class complex cyclin factor grade group hepatitis influenza phase stage type vitamin".split()
)
_AFTER_A_LETTER = re.compile(r"(?:cell|chromosome|lymphocyte|protein|ray|wave)s?", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]\.?")
_NUMBER = re.compile(r"\d+(?:\.\d+)?|II|III")
_OTHER_NUMERAL = re.compile(r"[IVX]+", re.IGNORECASE)
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+")


def keywords_in(text: str) -> list[str]:
    """Return a term's words, each once, but for "of" and the like. "T cell" is one keyword."""
    words = [_without_punctuation(word) for word in text.split()]
    words = [word for word in words if folded_words(word)]  # A dash or TeX's \bf is no word.
    if capitals.is_shouted(words):
        words = [word.lower() for word in words]

    keywords: list[str] = []
    for index, word in enumerate(words):
        if index > 0 and _belong_together(words, index):
            keywords[-1] += f" {word}"
        else:
            keywords.append(word)
    return list(dict.fromkeys(keyword for keyword in keywords if not _is_filler(keyword)))


def count_keywords(text: str) -> int:
    """Count a term's keywords. A label that is left over adds none."""
    return sum(not is_label(keyword) for keyword in keywords_in(text))


def is_label(word: str) -> bool:
    """Return whether a word is a letter or a number, which means nothing without a neighbour."""
    return bool(_LETTER.fullmatch(word) or _NUMBER.fullmatch(word)) and not YEAR.fullmatch(word)


def is_list_of_keywords(text: str) -> bool:
    """Return whether some bare words are too many to have been meant as one phrase.

    `a b c -mouse` is not, as a list would find only the papers that it was meant to leave out.
    """
    has_exclusion = MINUS.search(text) or " not " in text.lower()
    return count_keywords(text) >= _MIN_IN_A_LIST and not has_exclusion


def _belong_together(words: list[str], index: int) -> bool:
    """Return whether the word at an index is plainly one keyword with the word before it.

    The β of "amyloid β plaque" and the 30 of "stroke 30 day" could go either way, and stay apart.
    """
    before = words[index - 1]
    word = words[index]
    if _is_filler(before):
        return False
    if before.lower() in _BEFORE_A_LABEL:  # vitamin D, stage IV
        return is_label(word) or bool(_OTHER_NUMERAL.fullmatch(word))
    if _LETTER.fullmatch(before):  # T cell, E. coli
        is_taken = index > 1 and words[index - 2].lower() in _BEFORE_A_LABEL
        starts_a_name = index == 1 or before.endswith(".") or _AFTER_A_LETTER.fullmatch(word)
        return bool(starts_a_name) and not is_taken
    if word in ("A", "I"):  # hemophilia A, which would otherwise be dropped as the article
        return True
    is_last = index == len(words) - 1
    return is_last and is_label(word)  # cytochrome c


def _is_filler(word: str) -> bool:
    """Return whether a word only holds a sentence together. WHO and NO are acronyms."""
    is_acronym = len(word) > 1 and word.isupper()
    return word.lower() in _NO_KEYWORDS and not is_acronym


def _without_punctuation(word: str) -> str:
    """Take off what ends a sentence, and brackets that are around the word and no part of it."""
    if _INITIALS.fullmatch(word):
        return word
    word = word.rstrip("?.!:")
    inside = word.strip("()")
    return word if "(" in inside or ")" in inside else inside
