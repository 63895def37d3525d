"""The singular and plural forms of a folded word.

A rule may invent a word. That is harmless, since it matches nothing.
"""

import re
from collections.abc import Callable, Sequence

from litcoach._query.variants import lexicon

_SHORTEST_ENDING = 4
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
    """Every singular it may have: spelling alone cannot tell "viruses" from "causes"."""
    if listed := lexicon.singulars_of(word):
        return listed
    found = _by_ending(word, lexicon.singulars_of)
    if not _is_regular_plural(word):
        return found
    if re.search("..ies$", word):
        found.append(f"{word[:-3]}y")
    elif re.search("(?:s|x|z|ch|sh|...o)es$", word) and not lexicon.is_common(word[:-1]):
        found.append(word[:-2])
    if re.search("..[eoy]ses$", word) and not lexicon.is_word(word[:-1]):
        found.append(f"{word[:-2]}is")
    return [*found, word[:-1]]


def plurals(word: str) -> Sequence[str]:
    found = list(lexicon.plurals_of(word) or _by_ending(word, lexicon.plurals_of))
    if word.endswith("ics") or _is_regular_plural(word):
        return found
    if re.search("[eoy]sis$", word):
        return [*found, f"{word[:-2]}es"]
    if word.endswith("s"):
        return [*found, f"{word}es"]
    if re.search(".[^aeiou]y$", word):
        found.append(f"{word[:-1]}ies")
    elif re.search("(?:x|z|ch|sh|...o)$", word):
        found.append(f"{word}es")
    return [*found, f"{word}s"]  # the possessive too, once its apostrophe is folded away


def _is_regular_plural(word: str) -> bool:
    if not word.endswith("s") or word.endswith("ss") or word in _NOT_PLURALS or len(word) < 4:
        return False
    if word.endswith("ics"):
        return bool(_PLURAL_IN_ICS.fullmatch(word))
    if word.endswith(("us", "is")):  # "menus", but not "virus"
        return lexicon.is_word(word[:-1]) and not lexicon.plurals_of(word)
    return True


def _by_ending(word: str, look_up: Callable[[str], Sequence[str]]) -> list[str]:
    """A compound follows its last part: mycobacterium, mycobacteria."""
    if not lexicon.is_common(word):
        for cut in range(max(2, len(word) - 20), len(word) - _SHORTEST_ENDING + 1):
            if forms := look_up(word[cut:]):
                return [word[:cut] + form for form in forms]
    return []
