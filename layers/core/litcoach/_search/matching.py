"""The one matcher: a term's words, adjacent and in order, on word boundaries."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from litcoach._search.folding import GREEK, LOST_ALPHA
from litcoach._search.terms import Piece, Term

_BETWEEN = f"[ {LOST_ALPHA}-]"
# Nothing is left of an α that stood against a digit, as in HIF-1α. It can be taken as lost only
# in a text that loses them, and only where no other Greek letter has its place.
_TRACELESS_ALPHA = rf"(?!{_BETWEEN}*(?:{'|'.join(GREEK)})\b)(?=(?s:.*)\n{LOST_ALPHA}\Z)"


class Matcher:
    def __init__(self, terms: Sequence[Term]) -> None:
        self._terms = [(term.text, _clues(term), re.compile(_pattern(term))) for term in terms]

    def terms_in(self, searchable: str) -> list[str]:
        """The terms found in the output of `folding.searchable`, as the caller spelled them."""
        closed_up = searchable.replace("-", "")
        found = []
        for text, clues, pattern in self._terms:
            for clue in clues:
                if clue in closed_up:
                    if pattern.search(searchable):
                        found.append(text)
                    break
        return found


def _clues(term: Term) -> Sequence[str]:
    """Substrings, one of which every hit holds. Looking for them is far cheaper than the regex."""
    pieces = [piece for piece in term.pieces if piece.forms[0] != "alpha"] or term.pieces
    stem, piece = max(((commonprefix(p.forms), p) for p in pieces), key=lambda pair: len(pair[0]))
    return [stem] if len(stem) >= 3 else piece.forms


def _pattern(term: Term) -> str:
    words = [piece.forms[0] for piece in term.pieces]
    has_other_words = any(word != "alpha" and not word.isdigit() for word in words)
    pattern = ""
    for index, piece in enumerate(term.pieces):
        options = [_word(form, is_first=index == 0) for form in piece.forms]
        if words[index] == "alpha" and has_other_words:
            options.append(LOST_ALPHA)
            if any(word.isdigit() for word in words[max(0, index - 1) : index + 2]):
                options.append((r"(?<!\w)" if index == 0 else "") + _TRACELESS_ALPHA)
        pattern += f"{_joint(piece) if index else ''}(?:{'|'.join(options)})"
    return rf"{pattern}(?!\w)"


def _joint(piece: Piece) -> str:
    return _BETWEEN + ("*" if "" in piece.joints else "+")


def _word(form: str, *, is_first: bool) -> str:
    """A text may hyphenate a word anywhere ("pre-training"), but "A-D" is not "AD"."""
    letters = [re.escape(letter) for letter in form]
    if is_first:  # looking back only after a literal lets the regex engine skip ahead to it
        letters[0] += r"(?<!\w.)"
    return ("-*" if len(form) > 3 and form.isalpha() else "").join(letters)
