"""Finding one term in folded text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from os.path import commonprefix

from litcoach._query.tree import Term
from litcoach._query.variants.pieces import Piece
from litcoach._text.folding import DANGLING, GREEK, SEPARATORS

# Folding keeps gaps short, and every repeat is possessive, so no text can make a search slow.
_GAP = f"[{SEPARATORS}]++"
_SHORT_BRACKET = rf"(?:(?<=\()[^()\n]{{1,16}}+\)[{SEPARATORS}]*+)?"
_MAX_BRACKETS = 6  # each is a choice that the search may have to try both ways
_NO_GREEK_FOLLOWS = rf"(?![{SEPARATORS}]*+(?:{'|'.join(GREEK)})\b)"
_MAX_LOST_ALPHAS = 2
_SIGNS = {
    "": "",
    "+": f"(?![-(]*+{DANGLING})",
    "-": r"(?![-(]*+\+)",
    "++": r"(?=\+\+)",
    "#": "(?=#)",
}


class Pattern:
    """A regular expression over the text in lower case, and checks on the case of what it finds."""

    def __init__(self, pieces: Sequence[Piece], alphas_lost: bool) -> None:
        self._regex = re.compile(_expression(pieces, alphas_lost and may_lose_alpha(pieces)))
        self._checks = [piece.checks for piece in pieces if piece.checks]  # one for each group

    def is_in(self, text: str) -> bool:
        return any(self.spans(text)) if self._checks else bool(self._regex.search(text.lower()))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        for match in self._regex.finditer(text.lower()):
            if all(
                check(text[match.start(group) : match.end(group)])
                for group, checks in enumerate(self._checks, 1)
                for check in checks
            ):
                yield match.span()


@lru_cache(maxsize=4096)
def pattern_for(term: Term, alphas_lost: bool) -> Pattern:
    return Pattern(term.pieces, alphas_lost)


def may_lose_alpha(pieces: Sequence[Piece]) -> bool:
    """Whether the term could still be told from others without its α."""
    words = [piece.forms[0] for piece in pieces]
    has_other_words = any(word != "alpha" and not word.isdecimal() for word in words)
    return has_other_words and 0 < words.count("alpha") <= _MAX_LOST_ALPHAS


def _expression(pieces: Sequence[Piece], alphas_lost: bool) -> str:
    expression = ""
    places = [place for place, piece in enumerate(pieces) if piece.may_follow_bracket]
    after_bracket = places[:_MAX_BRACKETS]
    for place, piece in enumerate(pieces):
        written = _alternatives(piece, is_first=not place) + r"\w*+" * piece.is_prefix
        written = f"({written})" if piece.checks else written
        if place:
            gap = _GAP + _SHORT_BRACKET * (place in after_bracket)
            written = f"(?:{gap})?{written}" if piece.may_close else gap + written
        if alphas_lost and piece.forms[0] == "alpha" and not piece.checks:
            written = f"(?:{written}|{_lost_alpha(pieces, place)})"
        expression += written + _SIGNS[piece.sign]
    return rf"{expression}(?!\w)"


def _alternatives(piece: Piece, *, is_first: bool) -> str:
    """A text may hyphenate a word anywhere ("pre-training"), but "A-D" is not "AD"."""
    hyphens = "-*+" if len(piece.typed) > 3 and piece.typed.isalpha() else ""

    def spelled(letters: str) -> str:
        marks = {" ": _GAP, ".": r"(?=\.)"}
        return "".join(marks.get(letter) or hyphens + re.escape(letter) for letter in letters)

    def start(letters: str) -> str:
        # Looking back only after a literal lets the regex engine skip ahead to it.
        boundary = r"(?<!\w.)" if is_first else ""
        return spelled(letters[0]).removeprefix(hyphens) + boundary + spelled(letters[1:])

    if not (stem := commonprefix(piece.forms)):
        return f"(?:{'|'.join(map(start, piece.forms))})"
    endings = sorted((form.removeprefix(stem) for form in piece.forms), key=len, reverse=True)
    return f"{start(stem)}(?:{'|'.join(map(spelled, endings))})"


def _lost_alpha(pieces: Sequence[Piece], place: int) -> str:
    """Its hyphen is left dangling. Against a digit, as in HIF-1α, nothing at all is left."""
    dangling = f"[ (-]*+{DANGLING}" if place else DANGLING
    if not any(piece.typed.isdecimal() for piece in pieces[max(0, place - 1) : place + 2]):
        return dangling
    return rf"{dangling}|{_NO_GREEK_FOLLOWS}" if place else rf"{dangling}|(?<!\w)(?=\d)"
