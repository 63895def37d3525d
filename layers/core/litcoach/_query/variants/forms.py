"""The forms that one word of a term may take in a text."""

import re
from collections.abc import Iterator

from litcoach._query.variants import lexicon, plurals
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._query.variants.spelling import spellings

PARTICLES = frozenset({"up", "out", "off", "down"})  # follow-up, knock-out
_LONGEST_COMPOUND = 30
# Not words by themselves, but often written apart.
_PREFIXES = (
    "anti auto bio hyper hypo immuno inter intra macro meta micro multi nano neuro non photo poly "
    "post pre pseudo semi sub trans ultra"
).split()
_SHORT_PREFIXES = "bi co de e in on re un up".split()
_SUFFIXES = frozenset(
    "able age ally ant ate ester ion ions king less ling ness red ring sing ted ting".split()
)

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_ARABIC = {numeral: str(number) for number, numeral in enumerate(_ROMAN, 1)}
_COUNTED_TO_X = ("class", "collagen", "complex", "factor", "nerve", "type")  # not "chromosome"
_NOT_LATIN = re.compile(r".*(?:al|ar|ic|ive|ed|ing|y|ent|ant|ion|ase|ine|ome|ous)s?")


def inflected(typed: str) -> list[str]:
    """Each spelling of a word, in the singular and in the plural."""
    word = typed.lower()
    if re.fullmatch(r"\w*[A-Z]s", typed) and len(typed) > 2:  # SSRIs, but not As
        return [word, word[:-1]]
    if typed.isupper() and len(typed) <= 4:  # ALS is not the plural of AL
        is_another_word = word.endswith("s") and lexicon.is_word(f"{word}s")  # LOS, and "loss"
        return [*spellings(word), *([] if is_another_word else [f"{word}s"])]
    if word in FUNCTION_WORDS:
        return [word]
    singulars = [
        form for singular in (word, *plurals.singulars(word)) for form in spellings(singular)
    ]
    return [*singulars, *(plural for singular in singulars for plural in plurals.plurals(singular))]


def written_apart(word: str) -> Iterator[str]:
    """ "health care" for "healthcare". Only real words count: "inpatient" is not "in patient"."""
    if len(word) > _LONGEST_COMPOUND:
        return
    for cut in range(3, len(word) - 1):
        first, second = word[:cut], word[cut:]
        is_second_a_word = second in PARTICLES or second == "seq" or _is_content_word(second)
        if (
            is_second_a_word
            and second not in _SUFFIXES
            and (first in _PREFIXES or _is_content_word(first))
        ):
            yield f"{first} {second}"


def hyphenated(word: str) -> Iterator[str]:
    """More places where a text may hyphenate a word, which the services then index as two."""
    for prefix in (*_PREFIXES, *_SHORT_PREFIXES):
        rest = word.removeprefix(prefix)
        if rest != word and len(rest) > 3 and (prefix in _PREFIXES or lexicon.is_word(rest)):
            yield f"{prefix} {rest}"
    if word.endswith("seq") and len(word) > 5:
        yield f"{word[:-3]} seq"


def other_numeral(word: str, before: str) -> list[str]:
    """ "ii" for "2" after a word, and back. The space keeps PD-1 from finding PDI."""
    if len(before) < 3 or not before.isalpha():
        return []
    if word in ("x", "10") and before not in _COUNTED_TO_X:
        return []
    if word in _ARABIC:
        return [_ARABIC[word]]
    return [f" {numeral}" for numeral, number in _ARABIC.items() if number == word]


def is_latin(word: str) -> bool:
    """Whether it could be a genus or a species."""
    is_english = lexicon.is_common(word) or _NOT_LATIN.fullmatch(word)
    return len(word) >= 3 and word.isalpha() and not is_english


def _is_content_word(word: str) -> bool:
    return len(word) >= 3 and word not in FUNCTION_WORDS and lexicon.is_word(word)
