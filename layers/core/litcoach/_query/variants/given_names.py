"""Whether two sets of given names may be the same person's."""

import re
from typing import NamedTuple

from litcoach._text.folding import folded_words

_WORD = re.compile(r"(?P<letters>[^\W\d_]+(?:['’][^\W\d_]+)?)(?P<mark>[.*]?)")
_MAX_INITIALS_TOGETHER = 3  # JA is two initials, and JANE is a name.
_MIN_UMLAUT_NAME_LETTERS = 5  # Jürgen is also written Juergen, but Yue is not Yu.
_E_OF_UMLAUT = re.compile("(?<=[aou])e(?=.)")


class _GivenName(NamedTuple):
    """One given name, folded."""

    letters: str
    is_cut: bool  # It is an initial or a short form, such as "Yu." for Yuri.


def is_spelled_out(given: str) -> bool:
    """Return whether some given names are more than initials."""
    return any(len(name.letters) > 1 for name in _read(given))


def agree(given: str, other_given: str) -> bool:
    """Return whether each name agrees with the other's, for as long as both have any."""
    names = _read(given)
    others = _read(other_given)
    if _closed_up(names, others) or _closed_up(others, names):
        return True
    return all(_may_be_same(name, other) for name, other in zip(names, others, strict=False))


def _read(given: str) -> list[_GivenName]:
    names = []
    for match in _WORD.finditer(given):
        letters = "".join(folded_words(match["letters"]))
        if match["letters"].isupper() and len(letters) <= _MAX_INITIALS_TOGETHER:
            names += [_GivenName(letter, is_cut=True) for letter in letters]
        else:
            names.append(_GivenName(letters, is_cut=len(letters) == 1 or bool(match["mark"])))
    return names


def _closed_up(names: list[_GivenName], others: list[_GivenName]) -> bool:
    """Return whether the first name is the other's first few as one: Xiaoming and Xiao-Ming."""
    joined = ""
    for count, other in enumerate(others, 1):
        joined += other.letters
        if count > 1 and names and joined == names[0].letters:
            return True
    return False


def _may_be_same(name: _GivenName, other: _GivenName) -> bool:
    if name.is_cut and other.letters.startswith(name.letters):
        return True
    if other.is_cut and name.letters.startswith(other.letters):
        return True
    return _without_umlaut(name.letters) == _without_umlaut(other.letters)


def _without_umlaut(letters: str) -> str:
    if len(letters) < _MIN_UMLAUT_NAME_LETTERS:
        return letters
    return _E_OF_UMLAUT.sub("", letters)
