"""The ways of writing some pieces of a term, for a service that must be asked for each.

A writing holds only letters, digits, single spaces, and a point, comma or apostrophe inside a
word. So it can never be read as syntax.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, product

from litcoach._query.tree import Term
from litcoach._query.variants import forms
from litcoach._query.variants.pieces import Piece
from litcoach._text.folding import folded_words

MAX_WRITINGS = 48


def writings(pieces: Sequence[Piece], forms_of: Callable[[Piece], Iterable[str]]) -> list[str]:
    """As typed first, then the others, nearest first."""
    choices: list[Sequence[str]] = []
    for before, piece in zip((None, *pieces), pieces, strict=False):
        own = dict.fromkeys(form.rstrip(".") for form in forms_of(piece))
        choices += [_joints(before, piece) if before else [""], list(own)]
    found = (" ".join(text.split()) for text in islice(_nearest_first(choices), MAX_WRITINGS))
    return list(dict.fromkeys(found))


def indexed_forms(term: Term, piece: Piece) -> Iterator[str]:
    """Its forms, and those that the matcher takes for the same but a service's index does not."""
    yield from piece.forms
    if not piece.is_prefix:
        yield from (
            apart for form in piece.forms if form.isalpha() for apart in forms.hyphenated(form)
        )
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]{2,}s?|.", piece.typed)
    if len(parts) > 1 and min(map(len, parts)) > 1:
        yield " ".join(parts).lower()  # MnSOD, Mn-SOD
    typed = unicodedata.normalize("NFC", term.text).lower().replace("’", "'")
    for word in re.findall(r"[^\W\d_]+(?:'[^\W\d_]{2,})?", typed):
        if folded_words(word) == [piece.forms[0]]:
            yield word  # with its accents, or as O'Brien


def _joints(before: Piece, piece: Piece) -> Sequence[str]:
    if before.typed.isdecimal() and piece.typed.isdecimal():
        return {".": (".", " "), " ": (" ", ",")}.get(piece.gap, (" ",))  # 2.5 may be one word
    if not piece.may_close:
        return (" ",)
    return (" ", "") if piece.gap else ("", " ")


def _nearest_first(choices: list[Sequence[str]]) -> Iterator[str]:
    """Every combination, by how many choices depart from the first option."""
    open_places = [place for place, options in enumerate(choices) if len(options) > 1]
    open_places.sort(key=lambda place: (place % 2 == 0, -place))  # words before joints
    for count in range(len(open_places) + 1):
        for departing in combinations(open_places, count):
            options = (c[1:] if place in departing else c[:1] for place, c in enumerate(choices))
            yield from map("".join, product(*options))
