"""The one matcher: a term's words, adjacent and in order, on word boundaries."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from litcoach._query.terms import Term
from litcoach._text.folding import GREEK, LOST_ALPHA

# Every repeat is bounded and possessive, so that no text can make a search slow.
_GAP = f"[ {LOST_ALPHA}-]{{1,20}}+"
_NO_GREEK_FOLLOWS = rf"(?!(?:{_GAP})?(?:{'|'.join(GREEK)})\b)"
_MOST_LOST_ALPHAS = 2


class Matcher:
    def __init__(self, terms: Sequence[Term], *, alphas_lost: bool = False) -> None:
        self._terms = [
            (term.text, _clues(term), re.compile(_pattern(term, alphas_lost))) for term in terms
        ]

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


def _pattern(term: Term, alphas_lost: bool) -> str:
    words = [piece.forms[0] for piece in term.pieces]
    has_other_words = any(word != "alpha" and not word.isdecimal() for word in words)
    may_lose_alpha = alphas_lost and has_other_words and words.count("alpha") <= _MOST_LOST_ALPHAS
    pattern = ""
    for index, piece in enumerate(term.pieces):
        joint = (f"(?:{_GAP})?" if "" in piece.joints else _GAP) if index else ""
        written = f"{joint}(?:{'|'.join(_word(form, is_first=index == 0) for form in piece.forms)})"
        if may_lose_alpha and words[index] == "alpha":
            written = f"(?:{written}|{_lost_alpha(words, index)})"
        pattern += written
    return rf"{pattern}(?!\w)"


def _lost_alpha(words: Sequence[str], index: int) -> str:
    """Its hyphen is left dangling. Against a digit, as in HIF-1α, nothing at all is left."""
    dangling = f"[ -]{{0,20}}+{LOST_ALPHA}" if index else LOST_ALPHA
    if not any(word.isdecimal() for word in words[max(0, index - 1) : index + 2]):
        return dangling
    return rf"{dangling}|{_NO_GREEK_FOLLOWS}" if index else rf"{dangling}|(?<!\w)(?=\d)"


def _word(form: str, *, is_first: bool) -> str:
    """A text may hyphenate a word anywhere ("pre-training"), but "A-D" is not "AD"."""
    letters = [re.escape(letter) for letter in form]
    if is_first:  # looking back only after a literal lets the regex engine skip ahead to it
        letters[0] += r"(?<!\w.)"
    return ("-{0,6}+" if len(form) > 3 and form.isalpha() else "").join(letters)
