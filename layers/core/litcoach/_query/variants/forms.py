"""The forms that one word of a term may take in a text."""

import re

from litcoach._query.variants import lexicon, plurals
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._query.variants.spelling import spellings

_MAX_UNINFLECTED_CAPITALS = 4  # A word in capitals this short only ever adds an s.
_MIN_WORD_LETTERS = 3

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_ARABIC = {numeral: str(number) for number, numeral in enumerate(_ROMAN, 1)}
# After these, X is ten. After "chromosome" it is not.
_COUNTED_TO_X = ("class", "collagen", "complex", "factor", "nerve", "type")
_ENGLISH_ENDING = re.compile(r".*(?:al|ar|ic|ive|ed|ing|y|ent|ant|ion|ase|ine|ome|ous)s?")


def inflected(typed: str) -> list[str]:
    """Return each spelling of a word, in the singular and in the plural."""
    word = typed.lower()
    is_plural_acronym = len(typed) > 2 and re.fullmatch(r"\w*[A-Z]s", typed)  # SSRIs, but not As.
    if is_plural_acronym:
        return [word, word[:-1]]

    if typed.isupper() and len(typed) <= _MAX_UNINFLECTED_CAPITALS:
        # ALS is not the plural of AL, and "loss" is not the plural of LOS.
        plural = f"{word}s"
        if word.endswith("s") and lexicon.is_word(plural):
            return list(spellings(word))
        return [*spellings(word), plural]

    if word in FUNCTION_WORDS:
        return [word]
    singular_forms: list[str] = []
    for singular in (word, *plurals.singulars(word)):
        singular_forms += spellings(singular)
    plural_forms: list[str] = []
    for singular in singular_forms:
        plural_forms += plurals.plurals(singular)
    return singular_forms + plural_forms


def other_numeral(word: str, before: str) -> list[str]:
    """Return a number that follows a word in the other numerals: "ii" for "2", and back.

    A Roman numeral comes with a space before it, which keeps PD-1 from finding PDI.
    """
    if len(before) < _MIN_WORD_LETTERS or not before.isalpha():
        return []
    if word in ("x", "10") and before not in _COUNTED_TO_X:
        return []
    if word in _ARABIC:
        return [_ARABIC[word]]
    return [f" {numeral}" for numeral, number in _ARABIC.items() if number == word]


def is_latin(word: str) -> bool:
    """Return whether a word could be a genus or a species."""
    if len(word) < _MIN_WORD_LETTERS or not word.isalpha():
        return False
    return not lexicon.is_common(word) and not _ENGLISH_ENDING.fullmatch(word)
