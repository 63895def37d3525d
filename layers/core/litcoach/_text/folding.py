"""Folding text to the form in which it is compared.

Accents and apostrophes go, and Greek letters become their names. Capitals stay, since they tell
SET from "set". All that is left between the words is:

    " "      a break                     "+" "#"  a sign, as in CD4+ and C#
    "-"      a hyphen, or TeX's glue     "(" ")"  a bracket of either shape
    "."      a full stop                 DANGLING a hyphen with nothing on one side of it
"""

import re
import unicodedata

DANGLING = "@"  # a minus sign, or all that is left of a lost α
SEPARATORS = f" .()+#{DANGLING}-"
APOSTROPHES = "'’‘ʼ`´′"

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))

# Letters that Unicode does not decompose into a base and an accent.
_SPELLED = {letter: name for name, letter in GREEK.items()} | {
    "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th",
}  # fmt: skip
_KEPT = dict(zip(".()[]+#⁺＋\0⁻", f".()()+#++{DANGLING}{DANGLING}", strict=True)) | {"∆": "delta"}

_TEX_ACCENT = re.compile(r"""\\(?:["'`^~=.]|[cvuH](?=\{))""")  # Schr\"odinger, Erd\H{o}s
_TEX_COMMAND = re.compile(
    rf"""\\ (?: text(?:bf|it|rm|sc|sf|tt)? | math(?:bb|bf|cal|it|rm|sf|tt)
              | emph | underline | bf | em | it | rm ) \b      # a font: \textit{{in vivo}}
       | \\ (?:var|up|text)? (?= (?i:{"|".join(GREEK)}) (?![A-Za-z]) )  # all but the name: \varphi
    """,
    re.VERBOSE,
)
_PRIME = re.compile(rf"[{APOSTROPHES}](?<=\d.)")  # 3'UTR is two words
_POSSESSIVE_OF_S = re.compile(rf"[{APOSTROPHES}](?<=[sS].)[sS]\b")  # Graves's is Graves'
_MINUS = re.compile(r"[-–−](?<=[\w^{(].)(?![\w$\\{(\[–-])")  # CD4- cells, CD4(-), CD4$^-$
_RAISED_OR_LOWERED = re.compile("[²³¹\u2070-\u209f]+")
_LONG_GAP = re.compile(f"[{SEPARATORS}]{{20,}}")  # would make matching slow
_SEPARATORS_TO_SPACES = str.maketrans(dict.fromkeys(SEPARATORS, " "))

# bioRxiv and medRxiv delete every α from an abstract.
_LOST_ALPHA = re.compile(
    r"""- (?: (?<=[\w)]-) (?!\w)                 # "TNF- and"
            | (?<![\w)\]%+]-) (?=[A-Za-z])       # "of -synuclein"
            | (?<=Background-) | (?<=Introduction-) | (?<=Results-) | (?<=Conclusions-) )""",
    re.VERBOSE,
)


class _Alphabet(dict[int, str | None]):
    """A table for `str.translate` that works each character out on first sight."""

    def __missing__(self, code: int) -> str | None:
        self[code] = folded = _fold_character(chr(code)) or None
        return folded


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if character in _KEPT:
        return _KEPT[character]
    if character in APOSTROPHES or category in ("Mn", "Cf"):
        return ""
    if category == "Pd" or character in "−${}^_":
        return "-"
    if not character.isalnum():
        return " "
    parts = unicodedata.normalize("NFKD", character)
    parts = parts if parts[0].isascii() else parts.casefold()
    return "".join(_SPELLED.get(part, part) for part in parts if part.isalnum())


_ALPHABET = _Alphabet()


def fold(text: str) -> str:
    if "\\" in text:
        text = _TEX_COMMAND.sub("-", _TEX_ACCENT.sub("", text))
    text = _MINUS.sub("\0", text.replace("^-$", "⁻").replace("{-}", "⁻"))
    if not text.isascii():
        text = _RAISED_OR_LOWERED.sub(r"-\g<0>-", text)
    text = _POSSESSIVE_OF_S.sub("", _PRIME.sub(" ", text))
    return _LONG_GAP.sub(" ", text.translate(_ALPHABET))


def folded_words(text: str) -> list[str]:
    return fold(text).lower().translate(_SEPARATORS_TO_SPACES).split()


def mark_lost_alphas(text: str) -> str:
    """Each hyphen that an α may have hung on becomes a character that folds to DANGLING."""
    return _LOST_ALPHA.sub("\0", text)


def searchable(title: str, abstract: str, *others: str, alphas_lost: bool = False) -> str:
    """What the matcher reads: one field a line, so that no phrase spans two."""
    # Cleaning may have taken "DesignFlow" for a heading. As "Design-Flow" it still matches.
    abstract = abstract.replace(": ", "^")
    if alphas_lost:
        title, abstract = mark_lost_alphas(title), mark_lost_alphas(abstract)
    return "\n".join(map(fold, (title, abstract, *others)))
