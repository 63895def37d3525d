"""The singular and plural forms of a folded word.

A rule may invent a word. That is harmless, since it matches nothing.
"""

import re
from collections.abc import Callable, Sequence

from litcoach._query.variants import lexicon

_MIN_PLURAL_LETTERS = 4
_MIN_LAST_PART_LETTERS = 4
# Without their s, these would be other words.
_NOT_PLURALS = frozenset(
    "alias atlas bias canvas caries chaos gas lens mers news sars series species".split()
)
# Most words in -ics name a field of study, and without the s an adjective: genomics, genomic.
_PLURAL_IN_ICS = re.compile(
    r""".* (?: biotic | cosmetic | demic | plastic | therapeutic | analgesic | esthetic | diuretic
             | psychotic | heuristic | characteristic | lytic | leptic | holic | betic ) s
        | (?: clinic | critic | fabric | metric | topic | tropic ) s""",
    re.VERBOSE,
)


def singulars(word: str) -> Sequence[str]:
    """Return every singular that a word may have.

    There may be several, as spelling alone cannot tell "viruses" from "causes".
    """
    if listed := lexicon.singulars_of(word):
        return listed
    found = _by_last_part(word, lexicon.singulars_of)
    if not _is_regular_plural(word):
        return found
    without_s = word[:-1]
    if re.search("..ies$", word):
        found.append(f"{word[:-3]}y")  # antibodies
    elif _ends_in_added_es(word):
        found.append(word[:-2])  # patches
    if re.search("..[eoy]ses$", word) and not lexicon.is_word(without_s):
        found.append(f"{word[:-2]}is")  # mitoses
    return [*found, without_s]


def plurals(word: str) -> Sequence[str]:
    """Return every plural that a word may have. One that is a plural already gets none by rule."""
    found = list(lexicon.plurals_of(word))
    if not found:
        found = _by_last_part(word, lexicon.plurals_of)
    if word.endswith("ics") or _is_regular_plural(word):
        return found
    if re.search("[eoy]sis$", word):
        return [*found, f"{word[:-2]}es"]  # mitosis
    if word.endswith("s"):
        return [*found, f"{word}es"] if _takes_es(word) else found  # virus
    if re.search(".[^aeiou]y$", word):
        found.append(f"{word[:-1]}ies")  # antibody
    elif re.search("(?:x|z|ch|sh|...o)$", word):
        found.append(f"{word}es")  # patch
    # A plain s is always added, as it is also the possessive with its apostrophe folded away.
    return [*found, f"{word}s"]


def _ends_in_added_es(word: str) -> bool:
    """Return whether a plural may be its singular with "es" added."""
    if word.endswith("ases") and not _takes_es(word[:-2]):
        return False  # RNases are enzymes, and not RNAs.
    return bool(re.search("(?:s|x|z|ch|sh|...o)es$", word)) and not lexicon.is_common(word[:-1])


def _takes_es(word: str) -> bool:
    """Return whether a word that ends in s makes its plural with "es". Cas does not: "cases"."""
    if word.endswith(("ss", "us")) or word in _NOT_PLURALS or lexicon.is_listed(word):
        return True
    return not word.endswith("as") and not lexicon.is_word(f"{word}e")


def _is_regular_plural(word: str) -> bool:
    """Return whether the word's last s seems to be the s of a plural."""
    if not word.endswith("s") or word.endswith("ss"):
        return False
    if word in _NOT_PLURALS or len(word) < _MIN_PLURAL_LETTERS:
        return False
    if word.endswith("ics"):
        return bool(_PLURAL_IN_ICS.fullmatch(word))
    if word.endswith(("us", "is")):  # "menus" is a plural, but "virus" is not.
        return lexicon.is_word(word[:-1]) and not lexicon.plurals_of(word)
    return True


def _by_last_part(word: str, look_up: Callable[[str], Sequence[str]]) -> list[str]:
    """Return the forms of a compound, by the longest last part that `look_up` has forms for.

    So "mycobacterium" follows "bacterium", and gives "mycobacteria".
    """
    if lexicon.is_common(word):
        return []
    for cut in lexicon.last_part_starts(word, _MIN_LAST_PART_LETTERS):
        if forms := look_up(word[cut:]):
            return [word[:cut] + form for form in forms]
    return []
