"""Folding text to the form in which it is compared.

Folded text holds lower-case letters and digits, " " between words, "-" where words are only
hyphenated, and LOST_ALPHA.
"""

import re
import unicodedata

LOST_ALPHA = "@"

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))

# Letters that Unicode does not decompose into a base and an accent.
_SPELLED = {letter: name for name, letter in GREEK.items()} | {
    "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th",
}  # fmt: skip
APOSTROPHES = "'’‘ʼ`´′"

_TEX_ACCENT = re.compile(r"""\\(?:["'`^~=.]|[cvuH](?=\{))""")
_TEX_STYLE = re.compile(
    r"\\(?:text(?:bf|it|rm|sc|sf|tt)?|math(?:bb|bf|cal|it|rm|sf|tt)|emph|underline|bf|em|it|rm)\b"
    r"|\\(?:var|up|text)?(?=(?i:" + "|".join(GREEK) + ")(?![A-Za-z]))"
)
_PRIME = re.compile(rf"[{APOSTROPHES}](?<=\d.)")
_LONG_GAP = re.compile(f"[ {LOST_ALPHA}-]{{20,}}")  # longer than the matcher will cross
_RAISED_OR_LOWERED = re.compile("[²³¹\u2070-\u209f]+")
# The preprint servers delete every α from an abstract, which leaves its hyphen dangling,
# or stuck to the heading before it.
_DANGLING_HYPHEN = re.compile(
    r"-(?:(?<=[\w)]-)(?!\w)|(?<![\w)\]%+]-)(?=[A-Za-z])"
    r"|(?<=Background-)|(?<=Introduction-)|(?<=Results-)|(?<=Conclusions-))"
)


class _Alphabet(dict[int, str]):
    """A table for `str.translate` that works each character out on first sight."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = _fold_character(chr(code))
        return folded


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if character in APOSTROPHES or category in ("Mn", "Cf"):
        return ""
    if category == "Pd" or character in "−${}^_":  # TeX's punctuation joins as a hyphen does
        return "-"
    if not character.isalnum():
        return " "
    parts = unicodedata.normalize("NFKD", character).casefold()
    return "".join(_SPELLED.get(part, part) for part in parts if part.isalnum())


_ALPHABET = _Alphabet({0: LOST_ALPHA, ord("∆"): "delta"})


def fold(text: str) -> str:
    if "\\" in text:
        text = _TEX_STYLE.sub("-", _TEX_ACCENT.sub("", text))
    if not text.isascii():
        text = _RAISED_OR_LOWERED.sub(r"-\g<0>-", text)
    return _LONG_GAP.sub(" ", _PRIME.sub(" ", text).translate(_ALPHABET))


def folded_words(text: str) -> list[str]:
    return fold(text).replace("-", " ").split()


def searchable(title: str, abstract: str, *, alphas_lost: bool = False) -> str:
    """What the matcher reads. The line break keeps a phrase from spanning the two fields."""
    if alphas_lost:
        # A colon joins as a hyphen does, so a name that was taken for a heading still matches.
        abstract = abstract.replace(": ", "^")
        title, abstract = _DANGLING_HYPHEN.sub("\0", title), _DANGLING_HYPHEN.sub("\0", abstract)
    return f"{fold(title)}\n{fold(abstract)}"
