"""A term of a query, taken apart into pieces and the forms that each piece may take."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from litcoach._query import plurals
from litcoach._query.spelling import spellings
from litcoach._text.folding import GREEK, fold

_GREEK_LETTER = re.compile("[\u0391-\u03c9\u03d0-\u03f5µ∆]")
_RUN = re.compile(r"([ -]*)(\d+|[^\W\d]+)")
# Short names (eta, mu, pi) are too often just part of a word.
_NAME = "(?:alpha|beta|gamma|delta|epsilon|kappa|lambda|sigma|theta|omega|zeta)"
_NAME_IN_WORD = re.compile(rf"(.+)({_NAME})|(.?)({_NAME})(.?)")


@dataclass(frozen=True)
class Piece:
    """A run of letters or of digits, or a Greek letter."""

    forms: tuple[str, ...]  # as typed first
    joints: tuple[str, ...]  # how it may follow the piece before: " " apart, "" closed up


@dataclass(frozen=True)
class Term:
    text: str  # as the caller spelled it
    pieces: tuple[Piece, ...]


def read_term(text: str) -> Term:
    runs = list(_runs(text))
    words = [word for _, word in runs]
    joints = [("",), *(_joints(before, *run) for (_, before), run in pairwise(runs))]
    forms = [_forms(word) for word in words]
    if forms:
        forms[-1] += [other for form in spellings(words[-1]) for other in _other_number(form, text)]
    pieces = (Piece(tuple(dict.fromkeys(f)), j) for f, j in zip(forms, joints, strict=False))
    return Term(text, tuple(pieces))


def _runs(text: str) -> Iterator[tuple[str, str]]:
    """Each piece, with what stood before it."""
    for gap, run in _RUN.findall(fold(_GREEK_LETTER.sub(r"-\g<0>-", text))):
        for index, word in enumerate(_split_at_greek(run)):
            yield "" if index else gap, word


def _split_at_greek(word: str) -> list[str]:
    """Split "tnfalpha" and "kappab", but neither "alphabet" nor "alphafold"."""
    if word in GREEK or not (match := _NAME_IN_WORD.fullmatch(word)):
        return [word]
    return [piece for part in match.groups() if part for piece in _split_at_greek(part)]


def _joints(before: str, gap: str, word: str) -> tuple[str, ...]:
    if before.isdecimal() and word.isdecimal():  # 1,3-butadiene is not 13-butadiene
        return (" ",)
    if not gap:
        return ("", " ")
    is_symbol = any(w.isdecimal() or w in GREEK for w in (before, word))
    return (" ", "") if is_symbol or " " not in gap else (" ",)


def _forms(word: str) -> list[str]:
    return [
        form for spelled in spellings(word) for form in (spelled, *plurals.irregular_forms(spelled))
    ]


def _other_number(word: str, typed: str) -> list[str]:
    if not plurals.is_plural(word):
        return plurals.plurals(word)
    # Only capitals tell AIDS from "hearing aids", and EVs from ALS.
    is_plural_acronym = re.search(r"[A-Z0-9]['’]?s\W*$", typed)
    is_acronym = len(word) <= 3 or (len(word) == 4 and re.search(r"S\W*$", typed))
    if (is_acronym and not is_plural_acronym) or typed.lower() == "aids":
        return []
    return plurals.singulars(word)
