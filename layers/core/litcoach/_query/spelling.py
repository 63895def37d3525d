"""British and American spellings of a word.

A rule may invent a word ("precize"). That is harmless, since it matches nothing. A rule must
never turn one real word into another, so the risky ones list their stems.
"""

import re

_OUR = (
    "(?:arbo|armo|behavio|colo|endeavo|favo|flavo|harbo|hono|humo|labo|neighbo|odo|rigo|rumo"
    "|tumo|vapo|vigo)"
)
_AFTER_OUR = "(?:s|al|ally|ed|ing|able|ful|hoods?|less|igen.*)?$"
_DOUBLED = "(?:cancel|channel|counsel|fuel|label|level|model|panel|signal|travel|tunnel)"
_RE = "(?:calib|cent|fib|goit|lit|met|spect|theat|tit)"

# What comes before, the British form, the American form, and what comes after.
_RULES = (
    (_OUR, "ur", "r", _AFTER_OUR),
    (r"\w{3}[cdglmnrstv]i", "s", "z", "(?:e[ds]?|ers?|ing|ations?|ational|able)$"),
    (r"\w{3}ly", "s", "z", "(?:ed?|ers?|ing)$"),
    (_DOUBLED, "l", "", "(?:ed|ing|[eo]rs?)$"),
    (_RE, "re", "er", "s?$"),
    ("cent", "red", "ered", "$"),
    ("(?:ana|cata|dia|homo|ortho|para)log", "ue", "", "s?$"),
    ("h", "ae", "e", "m(?:$|at|o[cdglprs]|ag|ang)"),
    (r"\w[cdhklmnrstx]", "ae", "e", "mi(?:as?|c)$"),
    ("p", "ae", "e", "d(?:iatr|ics?$)"),
    ("(?:an|par|syn)", "ae", "e", "sthe"),
    ("(?:gyn|pal|arch)", "ae", "e", "(?:col|o[a-z]{3})"),
    ("^[fc]", "ae", "e", "(?:ces|cal|cum|sarean)"),
    ("^", "ae", "e", "tiolog"),
    ("(?:^|phyto|anti|gastro|lymph)", "oe", "e", "(?:str(?:o|ad|us)|sophag|dema)"),
    ("(?:rrh|pn)", "oe", "e", "a"),
    ("^f", "oe", "e", "t(?:al|us)"),
    ("^c", "oe", "e", "liac"),
    ("^am", "oe", "e", "b[ai]"),
    ("sul", "ph", "f", ""),
    ("leu", "c", "k", "o(?:cyt|pen|trien)"),
    ("^man", "oeuvre", "euver", "s?$"),
    ("^ag", "e", "", "ing$"),
    ("^(?:judg|acknowledg)", "e", "", "ment"),
    ("^(?:enrol|fulfil)", "", "l", "(?:ments?)?$"),
    ("^(?:defen|licen|offen)", "c", "s", "es?$"),
    ("^program", "me", "", "s?$"),
    ("^alumin", "i", "", "um$"),
    ("^art", "e", "i", "fact"),
    ("^gr", "e", "a", "y(?:scale)?$"),
    ("^mo", "u", "", "l[dt](?:s|ed|ing)?$"),
    ("^dis", "c", "k", "s?$"),
)
_SWAPS = [
    (f"({before}){old}(?={after})", rf"\g<1>{new}")
    for before, british, american, after in _RULES
    for old, new in ((british, american), (american, british))
]
_MOST_SPELLINGS = 8


def spellings(word: str) -> list[str]:
    """The folded word first, then its other spellings, mixed ones ("anaesthetized") included."""
    found = [word]
    for pattern, replacement in _SWAPS:
        found = list(dict.fromkeys([*found, *(re.sub(pattern, replacement, w) for w in found)]))
    return found[:_MOST_SPELLINGS]
