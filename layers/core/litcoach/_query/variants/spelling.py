"""British and American spellings of a folded word: a list, and rules for what no list has.

A rule may invent a word ("precize"). That is harmless, since it matches nothing. A rule must
never turn one real word into another.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from litcoach._query.variants import lexicon

_MIN_LAST_PART_LETTERS = 5
_MAX_SPELLINGS = 8
# Each rule has what comes before, the British form, the American form, and what comes after.
_RULES = (
    (r"\w{3}[a-z]i", "s", "z", "(?:e[ds]?|ers?|ing|ations?|ational|able)$"),  # ionising
    (r"\w{3}ly", "s", "z", "(?:ed?|ers?|ing)$"),  # hydrolysed
    ("tumo", "ur", "r", r"\w"),  # tumourigenic
    ("h", "ae", "e", "m(?:$|at|o[cdglprs]|ag|ang|arth|ost)"),  # haemoglobin
    (r"\w[cdhklmnrstx]", "ae", "e", "mi(?:as?|c)$"),  # leukaemia
    ("p", "ae", "e", "d(?:iatr|ics?$)"),  # paediatric
    ("(?:an|par|syn|per|dys)", "ae", "e", "sthe"),  # anaesthesia
    ("(?:gyn|pal|arch)", "ae", "e", "(?:co|o[a-z]{3})"),  # gynaecology
    ("^[fc]", "ae", "e", "(?:ces|cal|cum|sarean)"),  # faecal
    ("^", "ae", "e", "tiolog"),  # aetiology
    ("(?:^|o|anti|lymph|myx|papill|para)", "oe", "e", "(?:str(?:o|ad|us)|sophag|dema)"),  # oedema
    ("(?:rrh|pn)", "oe", "e", "a"),  # diarrhoea
    ("^f", "oe", "e", "t(?:al|us|o)"),  # foetal
    ("^c", "oe", "e", "liac"),  # coeliac
    ("am", "oe", "e", "b[ai]"),  # amoeba
    ("sul", "ph", "f", ""),  # sulphate
    ("leu", "c", "k", "o(?:cyt|pen|trien|dys|ence|pla)"),  # leucocyte
)


@lru_cache(maxsize=4096)
def spellings(word: str) -> tuple[str, ...]:
    """Return the word and then its other spellings, mixed ones ("anaesthetized") included."""
    found = [word, *_listed_spellings(word)]
    for before, british, american, after in _RULES:
        for old, new in ((british, american), (american, british)):
            if old in word:
                rule = re.compile(f"({before}){old}(?={after})")
                respelled = [rule.sub(rf"\1{new}", form) for form in found]
                found = list(dict.fromkeys(found + respelled))

    # What a rule has made may have listed spellings of its own.
    more = []
    for form in found[1:]:
        more += [other for other in _listed_spellings(form) if other not in found]
    found += more
    return tuple(found[:_MAX_SPELLINGS])


def _listed_spellings(word: str) -> Iterator[str]:
    """Yield the spellings that the list gives. A compound follows its last part: antitumour."""
    yield from lexicon.other_spellings(word)
    for cut in lexicon.last_part_starts(word, _MIN_LAST_PART_LETTERS):
        for last_part in lexicon.other_spellings(word[cut:]):
            yield word[:cut] + last_part
