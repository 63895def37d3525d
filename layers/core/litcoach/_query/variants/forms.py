"""The forms that one word of a term may take in a text."""

import re
from collections.abc import Iterator

from litcoach._query.variants import lexicon, plurals
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._query.variants.spelling import spellings

_MAX_COMPOUND_LETTERS = 30
_MAX_UNINFLECTED_CAPITALS = 4  # A word in capitals this short only ever adds an s.
_MIN_WORD_LETTERS = 3
_MIN_LETTERS_AFTER_PREFIX = 4

# These may end a compound, though they are no content words: follow-up, knock-out, RNA-seq.
_COMPOUND_ENDINGS = frozenset({"up", "out", "off", "down", "seq"})
# These are not words by themselves, but are often written apart.
_PREFIXES = (
    "anti auto bio hyper hypo immuno inter intra macro meta micro multi nano neuro non photo poly "
    "post pre pseudo semi sub trans ultra"
).split()
# These start so many words by chance that they count only before a real word.
_SHORT_PREFIXES = "bi co de e in on re un up".split()
# These are words, but at the end of another they are only its ending: "pass|age".
_SUFFIXES = frozenset(
    "able age ally ant ate ester ion ions king less ling ness red ring sing ted ting".split()
)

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


def written_apart(word: str) -> Iterator[str]:
    """Yield the ways to write a compound as two words: "health care" for "healthcare".

    Only real words count: "inpatient" is not "in patient".
    """
    if len(word) > _MAX_COMPOUND_LETTERS:
        return
    for cut in range(_MIN_WORD_LETTERS, len(word) - 1):
        first = word[:cut]
        second = word[cut:]
        if _may_end_a_compound(second) and _may_start_a_compound(first):
            yield f"{first} {second}"


def _may_start_a_compound(part: str) -> bool:
    return part in _PREFIXES or _is_content_word(part)


def _may_end_a_compound(part: str) -> bool:
    if part in _SUFFIXES:
        return False
    return part in _COMPOUND_ENDINGS or _is_content_word(part)


def _is_content_word(word: str) -> bool:
    return len(word) >= _MIN_WORD_LETTERS and word not in FUNCTION_WORDS and lexicon.is_word(word)


def hyphenated(word: str) -> Iterator[str]:
    """Yield more ways that a text may hyphenate a word, which the services then index as two."""
    for prefix in (*_PREFIXES, *_SHORT_PREFIXES):
        if not word.startswith(prefix):
            continue
        rest = word.removeprefix(prefix)
        is_long_enough = len(rest) >= _MIN_LETTERS_AFTER_PREFIX
        if is_long_enough and (prefix in _PREFIXES or lexicon.is_word(rest)):
            yield f"{prefix} {rest}"
    before_seq = word.removesuffix("seq")
    if before_seq != word and len(before_seq) >= _MIN_WORD_LETTERS:
        yield f"{before_seq} seq"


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
