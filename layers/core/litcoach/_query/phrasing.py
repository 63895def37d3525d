"""The ways of writing a term that a searching service has to be asked for one by one.

A phrasing holds only letters, digits and single spaces, so it can never be read as syntax.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product

from litcoach._query import plurals
from litcoach._query.terms import Piece, Term
from litcoach._text.folding import GREEK

MOST_PHRASINGS = 32

# The services split words at hyphens, so "nonlinear" alone would not find "non-linear".
_OFTEN_HYPHENATED = re.compile(
    r"(anti|meta|micro|multi|nano|non|post|pre|semi)(.{3,})|(.{3,})(seq)"
)


def phrasings(term: Term, *, greek_letters: bool = False) -> list[str]:
    """The term as typed first, then its variants, nearest first."""
    choices: list[Sequence[str]] = []
    for piece, following in zip(term.pieces, (*term.pieces[1:], None), strict=True):
        choices += [piece.joints, _writings(piece, following, greek_letters)]
    return list(dict.fromkeys(islice(_nearest_first(choices), MOST_PHRASINGS)))


def _writings(piece: Piece, following: Piece | None, greek_letters: bool) -> list[str]:
    word = piece.forms[0]
    writings = list(piece.forms)
    if greek_letters and word in GREEK:
        writings.append(GREEK[word])
    for form in piece.forms:
        if match := _OFTEN_HYPHENATED.fullmatch(form):
            writings.append(" ".join(filter(None, match.groups())))
    if following and plurals.is_plural(word):  # they also split "Alzheimer's" at the apostrophe
        writings.append(f"{word[:-1]} s")
    return writings


def _nearest_first(choices: list[Sequence[str]]) -> Iterator[str]:
    """Every combination, by how many choices depart from the first option."""
    open_places = [place for place, options in enumerate(choices) if len(options) > 1]
    open_places.sort(key=lambda place: (place % 2 == 0, -place))  # words before joints
    for count in range(len(open_places) + 1):
        for departing in combinations(open_places, count):
            options = (c[1:] if place in departing else c[:1] for place, c in enumerate(choices))
            yield from map("".join, product(*options))


def as_typed(term: Term, *, keep: str = "") -> str:
    """The caller's own words, accents and all, with punctuation outside `keep` made a space."""
    kept = (c if c.isalnum() or c in keep else " " for c in term.text.lower().replace("’", "'"))
    return " ".join("".join(kept).split())
