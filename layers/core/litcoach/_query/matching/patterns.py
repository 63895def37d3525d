"""Finding one term in folded text, with a regular expression that is built piece by piece.

For "T cell", the expression is roughly: t, perhaps a gap, cell or cells, and the end of a word.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from os.path import commonprefix

from litcoach._query.matching.prose import crosses_a_sentence, is_article
from litcoach._query.tree import Term
from litcoach._query.variants.pieces import Piece
from litcoach._text.folding import DANGLING, GREEK, SEPARATORS

_MAX_BRACKETS = 6  # Each is a choice that the search may have to try both ways.
_MAX_LOST_ALPHAS = 2
_MIN_HYPHENATED_LETTERS = 4

# Folding keeps gaps short, and every repeat is possessive, so no text can make a search slow.
_GAP = f"[{SEPARATORS}]++"
_ANY_HYPHENS = "-*+"
_REST_OF_WORD = r"\w*+"
_END_OF_WORD = r"(?!\w)"
_NO_LETTER_FOLLOWS = r"(?![^\W\d])"
_FULL_STOP_FOLLOWS = r"(?=\.)"
_NO_GREEK_FOLLOWS = rf"(?![{SEPARATORS}]*+(?:{'|'.join(GREEK)})\b)"
_NO_HYPHEN_BEFORE = r"(?<!\w)(?:(?=\d)|(?<!-)(?=\w))"  # But a number may have one.
# This is the "CAR) " of "receptor (CAR) T cell". The gap before it takes the opening bracket.
_OPTIONAL_SHORT_BRACKET = rf"(?:(?<=\()[^()\n]{{1,16}}+\)[{SEPARATORS}]*+)?"
# This goes after a word's first letter. Looking back only after a literal lets the regex engine
# skip ahead to that literal.
_WAS_START_OF_WORD = r"(?<!\w.)"
# Enough must be left of the symbol to tell it by: "Hα" must not find every H, nor "αKG" every kg.
_ALPHA_IN_A_SYMBOL = re.compile(r"\w\w(?:α|alpha)|\wα\w|α\w{3}")
# What may follow a piece with each sign. CD4+ finds a bare CD4, but not CD4-.
_AFTER_SIGN = {
    "": "",
    "+": f"(?![-(]*+{DANGLING})",
    "-": r"(?![-(]*+\+)",
    "++": r"(?=\+\+)",
    "#": "(?=#)",
}


class Pattern:
    """A regular expression over the text in lower case, and checks on the case of what it finds."""

    def __init__(self, term: Term, alphas_lost: bool) -> None:
        pieces = term.pieces
        alphas_optional = alphas_lost and may_lose_alpha(pieces)
        self._regex = re.compile(_term_regex(term, alphas_optional))
        # Only a piece with checks is a group of the expression, so these are in the groups' order.
        self._checks = [piece.checks for piece in pieces if piece.checks]
        # The A of Aβ or A549 is no word of its own, so it is not that of "a β-arrestin".
        first, *rest = pieces
        self._refuses_article = first.forms[0] == "a" and bool(rest) and " " not in rest[0].gap
        self._has_a_stop = any("." in piece.gap for piece in rest)

    def is_in(self, text: str) -> bool:
        """Return whether the term occurs in a folded text."""
        return any(self.spans(text))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each occurrence of the term in a folded text."""
        for match in self._regex.finditer(text.lower()):
            if self._refuses_article and is_article(text, match.start()):
                continue
            if not self._has_a_stop and crosses_a_sentence(text, *match.span()):
                continue
            if self._has_right_case(match, text):
                yield match.span()

    def _has_right_case(self, match: re.Match[str], text: str) -> bool:
        """Return whether each piece passes its checks, with the capitals that the text gives it."""
        for group, checks in enumerate(self._checks, 1):
            written = text[match.start(group) : match.end(group)]
            for check in checks:
                if not check(written):
                    return False
        return True


@lru_cache(maxsize=4096)
def pattern_for(term: Term, alphas_lost: bool) -> Pattern:
    """Return a term's pattern. `alphas_lost` is for texts from which every α was deleted."""
    return Pattern(term, alphas_lost)


def may_lose_alpha(pieces: Sequence[Piece]) -> bool:
    """Return whether the term has an α, and could still be told from others without it."""
    words = [piece.forms[0] for piece in pieces]
    has_other_words = any(word != "alpha" and not word.isdecimal() for word in words)
    return has_other_words and 0 < words.count("alpha") <= _MAX_LOST_ALPHAS


def _term_regex(term: Term, alphas_optional: bool) -> str:
    """Return the expression for a whole term."""
    pieces = term.pieces
    may_follow_bracket = [index for index, piece in enumerate(pieces) if piece.may_follow_bracket]
    bracket_allowed = may_follow_bracket[:_MAX_BRACKETS]
    parts = []
    for index, piece in enumerate(pieces):
        regex = _piece_regex(piece, is_first=index == 0)
        if index > 0:
            regex = _gap_regex(piece, allows_bracket=index in bracket_allowed) + regex
        if alphas_optional and piece.forms[0] == "alpha" and not piece.checks:
            regex = f"(?:{regex}|{_lost_alpha_regex(term, index)})"
        parts.append(regex + _AFTER_SIGN[piece.sign])
    return "".join(parts) + _END_OF_WORD


def _gap_regex(piece: Piece, *, allows_bracket: bool) -> str:
    """Return the expression for what stands between a piece and the one before it."""
    gap = _GAP
    if allows_bracket:
        gap += _OPTIONAL_SHORT_BRACKET
    if piece.may_close:
        return f"(?:{gap})?"
    return gap


def _piece_regex(piece: Piece, *, is_first: bool) -> str:
    """Return the expression for one piece. It is a group if its case is to be checked."""
    regex = _forms_regex(piece, is_first=is_first)
    if piece.is_prefix:
        regex += _REST_OF_WORD
    if piece.checks:
        return f"({regex})"
    return regex


def _forms_regex(piece: Piece, *, is_first: bool) -> str:
    """Return the expression for any of a piece's forms, with their common start written once."""
    # A text may hyphenate a word anywhere ("pre-training"), but "A-D" is not "AD".
    may_be_hyphenated = len(piece.typed) >= _MIN_HYPHENATED_LETTERS and piece.typed.isalpha()
    hyphens = _ANY_HYPHENS if may_be_hyphenated else ""
    boundary = _WAS_START_OF_WORD if is_first else ""

    def start_regex(letters: str) -> str:
        first_letter = _letters_regex(letters[0], hyphens="")
        return first_letter + boundary + _letters_regex(letters[1:], hyphens)

    def after(form: str) -> str:
        # An added s ends the word, or "cryo-EM" would find "cryo-SEM" as "cryos" and "EM".
        has_added_s = form.endswith("s") and not piece.forms[0].endswith("s")
        return _NO_LETTER_FOLLOWS if has_added_s and not piece.is_prefix else ""

    stem = commonprefix(piece.forms)
    if not stem:
        return _either([start_regex(form) + after(form) for form in piece.forms])
    endings = []
    for form in sorted(piece.forms, key=len, reverse=True):
        endings.append(_letters_regex(form.removeprefix(stem), hyphens) + after(form))
    return start_regex(stem) + _either(endings)


def _letters_regex(letters: str, hyphens: str) -> str:
    """Return the expression for part of a form, with `hyphens` before each letter."""
    regex = ""
    for letter in letters:
        if letter == " ":
            regex += _GAP
        elif letter == ".":
            regex += _FULL_STOP_FOLLOWS
        else:
            regex += hyphens + re.escape(letter)
    return regex


def _either(regexes: Sequence[str]) -> str:
    return f"(?:{'|'.join(regexes)})"


def _lost_alpha_regex(term: Term, index: int) -> str:
    """Return the expression for what is left where the α at this index was deleted.

    Its hyphen is left dangling. Of an α that had none, as in HIF-1α or PPARα, nothing is left.
    """
    pieces = term.pieces
    if index == 0:
        dangling_hyphen = DANGLING
        nothing_left = _NO_HYPHEN_BEFORE  # αSMA must not find β-SMA.
    else:
        dangling_hyphen = f"[ (-]*+{DANGLING}"
        nothing_left = _NO_GREEK_FOLLOWS  # IL-1α must not find IL-1β.
    neighbours = pieces[max(0, index - 1) : index + 2]
    is_beside_a_number = any(piece.typed.isdecimal() for piece in neighbours)
    if is_beside_a_number or _ALPHA_IN_A_SYMBOL.search(term.text):
        return f"{dangling_hyphen}|{nothing_left}"
    return dangling_hyphen
