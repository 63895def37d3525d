"""Taking a term apart into pieces, each with the forms that it may take in a text."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from litcoach._query.variants import capitals, forms, lexicon
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._query.variants.spelling import spellings
from litcoach._text.folding import APOSTROPHES, DANGLING, GREEK, fold

MIN_PREFIX_LENGTH = 4  # as in PubMed

_GREEK_LETTER = re.compile("[\u0391-\u03c9\u03d0-\u03f5µ∆]")
_RUN = re.compile(r"(?P<gap>\W*)(?P<word>\d+|[^\W\d]+)")
# Short names (eta, mu, pi) are too often just part of a word.
_NAME = "(?:alpha|beta|gamma|delta|epsilon|kappa|lambda|sigma|theta|omega|zeta)"
_NAME_IN_WORD = re.compile(rf"(.{{1,30}})({_NAME})|(.?)({_NAME})(.?)", re.IGNORECASE)
_POSSESSIVE = re.compile(rf"(?<=[^\W\d_])(?<![sS])[{APOSTROPHES}](?=[sS]\b)")
_STARRED_WORD = re.compile(r"(?<![^\s(\[])([^\s*]+)(?<=[^\W_])\*(?![^\s)\]-])")


@dataclass(frozen=True)
class Piece:
    """A run of letters or of digits, or a Greek letter."""

    typed: str  # folded, with its capitals
    gap: str  # what was typed before it
    # In lower case, as typed first. A space in one needs a gap, and a full stop needs itself.
    forms: tuple[str, ...]
    may_close: bool  # whether a text may join it to the piece before
    may_follow_bracket: bool  # "receptor (CAR) T cell"
    is_prefix: bool  # more letters may follow
    sign: str  # "+", "-", "++" or "#"
    checks: tuple[capitals.Check, ...]


class _Run(NamedTuple):
    """A piece as it was typed."""

    gap: str
    typed: str
    mark: str = ""  # "*" or "'" if a wildcard or a possessive ends it

    @property
    def word(self) -> str:
        return self.typed.lower()

    @property
    def is_symbol(self) -> bool:
        return self.typed.isdecimal() or self.word in GREEK


_NOTHING = _Run(" ", "")


def wildcards_in(text: str) -> list[int]:
    """The places of the stars that are wildcards. Any other is text, as in "Sgr A*"."""
    return [
        match.end() - 1
        for match in _STARRED_WORD.finditer(text)
        if sum(map(str.isalnum, match[1])) >= MIN_PREFIX_LENGTH
    ]


def read_pieces(text: str, *, respects_capitals: bool = True) -> tuple[Piece, ...]:
    *runs, tail = _runs(text)
    is_shouted = capitals.is_shouted([run.typed for run in runs])
    pieces = []
    for before, run, after in zip([_NOTHING, *runs], runs, [*runs[1:], tail], strict=False):
        piece = _piece(before, run, after)
        is_whole_word = (run.gap or before is _NOTHING) and (after.gap or after is tail)
        if is_whole_word and not (is_shouted or run.mark or piece.is_prefix):
            checks = capitals.checks_for(run.typed, respects_capitals=respects_capitals)
            piece = replace(piece, checks=checks)
        pieces.append(piece)
    return tuple(pieces)


def _runs(text: str) -> list[_Run]:
    """The last has no word, and holds what was typed after the term's last piece."""
    marks = dict.fromkeys(wildcards_in(text), "*")
    marks |= {match.start(): "'" for match in _POSSESSIVE.finditer(text)}
    runs: list[_Run] = []
    start, gap = 0, ""
    for end in (*sorted(marks), len(text)):
        folded = gap + fold(_GREEK_LETTER.sub(r"^\g<0>^", text[start:end]))
        read_to = 0
        for match in _RUN.finditer(folded):
            words = _split_at_greek(match["word"])
            runs += [_Run("" if n else match["gap"], word) for n, word in enumerate(words)]
            read_to = match.end()
        gap = folded[read_to:]
        if runs and end in marks:
            runs[-1], gap = runs[-1]._replace(mark=marks[end]), ""
        start = end + (2 if marks.get(end) == "'" else 1)
        if text[start : start + 1] in ("-", "–"):  # folded alone, it would seem to dangle
            start, gap = start + 1, "-"
    return [*runs, _Run(gap, "")]


def _split_at_greek(word: str) -> list[str]:
    """Split "TNFalpha" and "kappaB", but neither "alphabet" nor "AlphaFold"."""
    if word.lower() in GREEK or not (match := _NAME_IN_WORD.fullmatch(word)):
        return [word]
    return [piece for part in match.groups() if part for piece in _split_at_greek(part)]


def _piece(before: _Run, run: _Run, after: _Run) -> Piece:
    is_initial = _is_initial(run, after)
    sign = _sign(run, after.gap)
    is_prefix = run.mark == "*" or is_initial
    is_fixed = is_prefix or sign in ("++", "#")
    return Piece(
        typed=run.typed,
        gap=run.gap,
        forms=tuple(dict.fromkeys(spellings(run.word) if is_fixed else _forms(before, run, after))),
        may_close=_may_close(before, run),
        may_follow_bracket=_may_follow_bracket(before, run),
        is_prefix=is_prefix,
        sign=sign,
        checks=(capitals.is_initial_or_genus,) if is_initial else (),
    )


def _forms(before: _Run, run: _Run, after: _Run) -> list[str]:
    found = list(spellings(run.word))
    if run.mark:
        found.append(f"{run.word}s")
    if _may_inflect(before, run, after):
        found += forms.inflected(run.typed)
    if not (run.typed.isupper() and len(run.typed) <= 6):
        found += [apart for form in found for apart in forms.written_apart(form)]
    if run.gap and not after.typed.isdecimal():
        found += forms.other_numeral(run.word, before.word)
    if after.gap == " " and forms.is_latin(run.word) and forms.is_latin(after.word):
        found.append(f"{run.word[0]}.")  # a genus may be cut to its initial
    return found


def _may_inflect(before: _Run, run: _Run, after: _Run) -> bool:
    if run.word == "aids" and before is _NOTHING:  # but "hearing aids" is a plural
        return False
    if not after.typed:
        return run.word not in ("a", "i", "u")  # "vitamin A" is not "vitamin as"
    if not after.gap or run.is_symbol or len(run.typed) < 2:
        return False
    return not after.is_symbol or lexicon.is_everyday(run.word)  # "types 1", but not "ILs-6"


def _may_close(before: _Run, run: _Run) -> bool:
    if before.mark == "*" or (before.typed.isdecimal() and run.typed.isdecimal()):
        return False  # 1,3-butadiene is not 13-butadiene
    if " " not in run.gap or before.is_symbol or run.is_symbol:
        return True
    return FUNCTION_WORDS.isdisjoint((before.word, run.word))  # "not able" is not "notable"


def _may_follow_bracket(before: _Run, run: _Run) -> bool:
    """An abbreviation stands after a word, and not inside a symbol such as NF-κB."""
    is_apart = " " in run.gap if before.is_symbol else bool(run.gap)
    return is_apart and len(before.typed) >= 3 and before.typed.isalpha()


def _is_initial(run: _Run, after: _Run) -> bool:
    """The E of "E. coli"."""
    is_letter = len(run.typed) == 1 and run.typed.isalpha() and not run.mark
    return is_letter and after.gap in (".", ". ") and forms.is_latin(after.word)


def _sign(run: _Run, following: str) -> str:
    if len(run.typed) == 1 and run.typed.isalpha() and following.startswith(("++", "#")):
        return "#" if following[0] == "#" else "++"
    return {"+": "+", DANGLING: "-"}.get(following.lstrip("-(")[:1], "")
