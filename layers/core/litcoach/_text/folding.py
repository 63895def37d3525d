"""Folding text to the form in which it is compared.

Accents and apostrophes go, and Greek letters become their names. Capitals stay, since they tell
SET from "set". All that is left between the words is:

    " "      a break                     "+" "#"  a sign, as in CD4+ and C#
    "-"      a hyphen, or TeX's glue     "(" ")"  a bracket of either shape
    "."      a full stop, "?" or "!"     DANGLING a hyphen with nothing on one side of it
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

DANGLING = "@"  # This stands for a minus sign, or all that is left of a lost α.
SEPARATORS = f" .()+#{DANGLING}-"
HEADINGS_START = "\n\t"  # In a searchable text, only [tw] reads on beyond this.
APOSTROPHES = "'’‘ʼ`´′"

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))

# Unicode does not decompose these letters into a base and an accent.
_SPELLED_OUT = {letter: name for name, letter in GREEK.items()} | {
    "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th",
}  # fmt: skip
# A dangling hyphen is marked with this until the last step, as an @ in the text is only a break.
_DANGLING_MARK = "\0"
_FOLDED_SIGNS = {
    ".": ".", "?": ".", "!": ".", "(": "(", ")": ")", "[": "(", "]": ")", "#": "#",
    "+": "+", "⁺": "+", "＋": "+", "⁻": DANGLING, _DANGLING_MARK: DANGLING,
    "∆": "delta",
}  # fmt: skip
_MINUS_AND_TEX_GLUE = "−${}^_"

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
_LONG_GAP = re.compile(f"[{SEPARATORS}]{{20,}}")  # This would make matching slow.
_SEPARATORS_TO_SPACES = str.maketrans(dict.fromkeys(SEPARATORS, " "))

# bioRxiv and medRxiv delete every α from an abstract.
_LOST_ALPHA = re.compile(
    r"""- (?: (?<=[\w)]-) (?!\w)                 # "TNF- and"
            | (?<![\w)\]%+]-) (?=[A-Za-z])       # "of -synuclein"
            | (?<=Background-) | (?<=Introduction-) | (?<=Results-) | (?<=Conclusions-) )""",
    re.VERBOSE,
)


class _FoldingTable(dict[int, str | None]):
    """A table for `str.translate` that works each character out on first sight."""

    def __missing__(self, code: int) -> str | None:
        folded = _fold_character(chr(code)) or None  # None deletes the character.
        self[code] = folded
        return folded


def _fold_character(character: str) -> str:
    """Return what one character folds to, which may be nothing or several letters."""
    if character in _FOLDED_SIGNS:
        return _FOLDED_SIGNS[character]
    category = unicodedata.category(character)
    is_accent_or_invisible = category in ("Mn", "Cf")
    if character in APOSTROPHES or is_accent_or_invisible:
        return ""
    is_dash = category == "Pd"
    if is_dash or character in _MINUS_AND_TEX_GLUE:
        return "-"
    if not character.isalnum():
        return " "
    parts = unicodedata.normalize("NFKD", character)
    if not parts[0].isascii():
        parts = parts.casefold()  # Only the letters A to Z keep their case.
    return "".join(_SPELLED_OUT.get(part, part) for part in parts if part.isalnum())


_FOLDING_TABLE = _FoldingTable()


def fold(text: str) -> str:
    """Return the text in the form that this module's docstring describes, with its capitals."""
    if "\\" in text:
        text = _TEX_ACCENT.sub("", text)
        text = _TEX_COMMAND.sub("-", text)
    text = text.replace("^-$", "⁻").replace("{-}", "⁻")  # These are TeX's raised minus.
    text = _MINUS.sub(_DANGLING_MARK, text)
    if not text.isascii():
        text = _RAISED_OR_LOWERED.sub(r"-\g<0>-", text)
    text = _PRIME.sub(" ", text)
    text = _POSSESSIVE_OF_S.sub("", text)
    text = text.translate(_FOLDING_TABLE)
    return _LONG_GAP.sub(" ", text)


def folded_words(text: str) -> list[str]:
    """Return the words of a text, folded and in lower case."""
    return fold(text).lower().translate(_SEPARATORS_TO_SPACES).split()


def mark_lost_alphas(text: str) -> str:
    """Replace each hyphen that an α may have hung on with a character that folds to DANGLING."""
    return _LOST_ALPHA.sub(_DANGLING_MARK, text)


def searchable(title: str, abstract: str, *others: str, alphas_lost: bool = False) -> str:
    """Return what the matcher reads: one folded field a line, so that no phrase spans two."""
    # Cleaning may have taken "DesignFlow" for a heading. As "Design-Flow" it still matches.
    abstract = abstract.replace(": ", "^")
    if alphas_lost:
        title = mark_lost_alphas(title)
        abstract = mark_lost_alphas(abstract)
    return "\n".join([fold(field) for field in (title, abstract, *others)])


def with_headings(text: str, headings: Iterable[str]) -> str:
    """Add a record's headings and substances to its searchable text."""
    return text + "".join(HEADINGS_START + _fold_heading(heading) for heading in headings)


_fold_heading = lru_cache(maxsize=8192)(fold)  # The same few headings come again and again.
