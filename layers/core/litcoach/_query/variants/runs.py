"""Cutting a term into runs of letters or of digits, and finding its wildcards."""

import re
from typing import NamedTuple

from litcoach._text.folding import APOSTROPHES, GREEK, fold

MIN_PREFIX_LENGTH = 4  # PubMed has the same limit.

WILDCARD = "*"
POSSESSIVE = "'"

_GREEK_LETTER = re.compile("[\u0391-\u03c9\u03d0-\u03f5µ∆]")
_GAP_AND_WORD = re.compile(r"(?P<gap>\W*)(?P<word>\d+|[^\W\d]+)")
# Short names (eta, mu, pi) are too often just part of a word.
_GREEK_NAME = "(?:alpha|beta|gamma|delta|epsilon|kappa|lambda|sigma|theta|omega|zeta)"
# The name ends the word, or has at most one letter on each side.
_GREEK_NAME_IN_WORD = re.compile(
    rf"(.{{1,30}})({_GREEK_NAME})|(.?)({_GREEK_NAME})(.?)", re.IGNORECASE
)
_POSSESSIVE_APOSTROPHE = re.compile(rf"(?<=[^\W\d_])(?<![sS])[{APOSTROPHES}](?=[sS]\b)")
# A word is tried from one start only, so that a long run of brackets is read in linear time.
_STARRED_WORD = re.compile(
    r"""(?: (?<!\S) | (?<=\*) [^\s*(\[]*+ [(\[] )  # after a space, or a star and then a bracket
        (?P<word> [^\s*]++ ) (?<=[^\W_])           # a word that ends in a letter or a digit
        \* (?![^\s)\]-])                           # a star that ends it""",
    re.VERBOSE,
)


class Run(NamedTuple):
    """A run of letters or of digits, or a Greek letter's name, as it was typed."""

    gap: str  # This was typed before it.
    typed: str  # This is folded, but has its capitals.
    mark: str = ""  # This is WILDCARD or POSSESSIVE, if one of them ends the run.

    @property
    def word(self) -> str:
        """Return the run in lower case."""
        return self.typed.lower()

    @property
    def is_symbol(self) -> bool:
        """Return whether it is a number or a Greek letter."""
        return self.typed.isdecimal() or self.word in GREEK


def wildcards_in(text: str) -> list[int]:
    """Return the positions of the stars that are wildcards. Any other is text, as in "Sgr A*"."""
    positions = []
    for match in _STARRED_WORD.finditer(text):
        letters_and_digits = [character for character in match["word"] if character.isalnum()]
        if len(letters_and_digits) >= MIN_PREFIX_LENGTH:
            positions.append(match.end() - 1)
    return positions


def read_runs(text: str) -> tuple[list[Run], str]:
    """Return a term's runs, and the gap that was typed after the last, such as the + of CD4+."""
    marks = dict.fromkeys(wildcards_in(text), WILDCARD)
    for match in _POSSESSIVE_APOSTROPHE.finditer(text):
        marks[match.start()] = POSSESSIVE

    # Folding would lose the marks, so the text is folded in stretches that each end at one.
    runs: list[Run] = []
    start = 0
    gap = ""
    for end in (*sorted(marks), len(text)):
        new_runs, gap = _runs_in_stretch(gap, text[start:end])
        runs += new_runs
        mark = marks.get(end)
        if runs and mark:
            runs[-1] = runs[-1]._replace(mark=mark)
            gap = ""
        start = end + len("'s" if mark == POSSESSIVE else "*")
        if text.startswith(("-", "–"), start):
            # At the start of a stretch, a hyphen would be folded as if it dangled.
            gap = "-"
            start += 1
    return runs, gap


def _runs_in_stretch(gap_before: str, stretch: str) -> tuple[list[Run], str]:
    """Return the runs of some text that has no marks, and the gap after the last of them."""
    # A ^ folds to a hyphen, which sets a Greek letter apart from its neighbours.
    folded = gap_before + fold(_GREEK_LETTER.sub(r"^\g<0>^", stretch))
    runs = []
    end = 0
    for match in _GAP_AND_WORD.finditer(folded):
        first, *others = _split_at_greek(match["word"])
        runs.append(Run(match["gap"], first))
        runs += [Run("", word) for word in others]
        end = match.end()
    return runs, folded[end:]


def _split_at_greek(word: str) -> list[str]:
    """Split "TNFalpha" and "kappaB", but neither "alphabet" nor "AlphaFold"."""
    if word.lower() in GREEK:
        return [word]
    match = _GREEK_NAME_IN_WORD.fullmatch(word)
    if not match:
        return [word]
    words = []
    for part in match.groups():
        if part:
            words += _split_at_greek(part)
    return words
