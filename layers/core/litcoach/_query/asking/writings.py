"""The ways of writing some pieces of a term, for a service that must be asked for each.

A writing is one form of each piece, with a joint between them: "il 6" and "il6" are writings of
IL-6. It holds only letters, digits, single spaces, and a point, comma or apostrophe inside a word.
So it can never be read as syntax.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, product

from litcoach._query.tree import Term
from litcoach._query.variants import splits
from litcoach._query.variants.pieces import Piece
from litcoach._text.folding import folded_words

MAX_WRITINGS = 48

_PART_BY_CAPITALS = re.compile(r"[A-Z]?[a-z]+|[A-Z]{2,}s?|.")  # "Mn" and "SOD" in MnSOD
_WORD_WITH_APOSTROPHE = re.compile(r"[^\W\d_]+(?:'(?!s\b)[^\W\d_]+)?")


def writings(pieces: Sequence[Piece], forms_of: Callable[[Piece], Iterable[str]]) -> list[str]:
    """Return the ways to write the pieces: as typed first, then the others, nearest first."""
    # Joints and forms take turns in this list. The first piece has an empty joint.
    choices: list[Sequence[str]] = []
    for index, piece in enumerate(pieces):
        joints = _joints(pieces[index - 1], piece) if index > 0 else [""]
        choices.append(joints)
        piece_forms = [form.rstrip(".") for form in forms_of(piece)]
        choices.append(list(dict.fromkeys(piece_forms)))
    nearest = islice(_nearest_first(choices), MAX_WRITINGS)
    single_spaced = [" ".join(writing.split()) for writing in nearest]
    return list(dict.fromkeys(single_spaced))


def indexed_forms(term: Term, piece: Piece) -> Iterator[str]:
    """Yield a piece's forms, and others that only a service's index tells apart from them."""
    yield from piece.forms

    # An index has "co-infection" as two words.
    if not piece.is_prefix:
        for form in piece.forms:
            yield from splits.hyphenated(form)

    # MnSOD may be written Mn-SOD.
    parts = _PART_BY_CAPITALS.findall(piece.typed)
    if len(parts) > 1 and all(len(part) > 1 for part in parts):
        yield " ".join(parts).lower()

    # An index may keep the accents that were typed, or the apostrophe of O'Brien and "doesn't".
    typed = unicodedata.normalize("NFC", term.text).lower().replace("’", "'")
    for word in _WORD_WITH_APOSTROPHE.findall(typed):
        if folded_words(word) == [piece.forms[0]]:
            yield word
            yield word.replace("'", "’")


def _joints(before: Piece, piece: Piece) -> Sequence[str]:
    """Return what may stand between two pieces, with the nearest to what was typed first."""
    if before.typed.isdecimal() and piece.typed.isdecimal():
        # An index may have 2.5 or 1,000 as one word. Folding has made the comma a space.
        if piece.gap == ".":
            return (".", " ")
        if piece.gap == " ":
            return (" ", ",")
        return (" ",)
    if not piece.may_close:
        return (" ",)
    if piece.gap:
        return (" ", "")
    return ("", " ")


def _nearest_first(choices: list[Sequence[str]]) -> Iterator[str]:
    """Yield every combination of options, ordered by how many depart from the first option."""
    variable = [index for index, options in enumerate(choices) if len(options) > 1]
    # Forms, at the odd indexes, vary before joints do, and later ones before earlier ones.
    variable.sort(key=lambda index: (index % 2 == 0, -index))
    for count in range(len(variable) + 1):
        for departing in combinations(variable, count):
            allowed = [options[:1] for options in choices]
            for index in departing:
                allowed[index] = choices[index][1:]
            for combination in product(*allowed):
                yield "".join(combination)
