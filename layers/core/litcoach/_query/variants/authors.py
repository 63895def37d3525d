"""What an author term means: a surname, and initials that start so."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from litcoach._query.variants import lexicon
from litcoach._text.folding import folded_words
from litcoach._text.names import PARTICLES, from_given_first, initials, split_name

_LONGEST_NAME = 100


class Name(NamedTuple):
    """One way to read an author term."""

    surname: str  # as typed. A group's whole name counts as one
    initials: str = ""

    @property
    def words(self) -> list[str]:
        return folded_words(self.surname)

    def is_among(self, authors: Iterable[str]) -> bool:
        wanted, start = _key(self.surname), "".join(folded_words(self.initials))
        return any(
            surname == wanted and given.startswith(start) for surname, given in map(_read, authors)
        )


@lru_cache(maxsize=1024)
def names_for(text: str) -> tuple[Name, ...]:
    """`Smith JA`, `Jane Smith`, `Smith, Jane`, `J. Smith`, `smith_j`, or a surname alone."""
    text = text.replace("_", " ").replace("*", "")
    if "," in text:
        surname, _, given = text.partition(",")
        names = [Name(surname, given if given.strip().isupper() else initials(given))]
    elif typed := re.fullmatch(r"(.*[^\W_]{2}.*?) ((?:[A-Z]\.? ?){1,4}|[a-z]\.?)", text):
        names = [Name(typed[1], typed[2])]
        if text.isupper():  # JANE WU
            names += _given_first(text)
    else:
        names = _given_first(text)
        if text.islower() and (typed := re.fullmatch(r"(.+) ([a-z]{2})", text)):  # smith ja
            names.append(Name(typed[1], typed[2]))
    names += [moved for name in names if (moved := _with_last_word_only(name))]
    return tuple(name for name in dict.fromkeys(names) if name.words)


def spellings_of(name: Name) -> list[str]:
    """A surname as a service's index may have it. Each is only words, so it is never syntax."""
    typed = re.findall(r"[^\W_]+(?:'[^\W_]+)?", name.surname.lower().replace("’", "'"))
    folded = " ".join(name.words)
    found = folded, " ".join(typed), folded.replace(" ", ""), *lexicon.accented(folded)
    return list(dict.fromkeys(spelling[:_LONGEST_NAME].strip() for spelling in found if spelling))


def surnames_to_ask(text: str) -> list[str]:
    return [surname for name in names_for(text) for surname in spellings_of(name)]


def _given_first(text: str) -> list[Name]:
    """It may also be a surname of several words, or a group."""
    surname, given, _ = split_name(from_given_first(text))
    names = [Name(surname, given), Name(text)]
    first, *others = text.split() or [""]
    if others and first.lower() not in PARTICLES and len(first.rstrip(".")) > 1:
        # PubMed takes a full name in either order.
        names.append(Name(first, others[0][0]))
    if len(others) > 1:  # Ana Garcia Lopez
        names.append(Name(" ".join(others), first[0]))
    return names


def _with_last_word_only(name: Name) -> Name | None:
    """arXiv does not say where a surname starts, so Ana Garcia Lopez is Lopez AG there."""
    *others, last = name.surname.split() or [""]
    others = [word for word in others if word.lower() not in PARTICLES]
    return (
        Name(last, name.initials + initials(" ".join(others))) if others and name.initials else None
    )


@lru_cache(maxsize=65_536)
def _read(author: str) -> tuple[str, str]:
    surname, given, _ = split_name(author)
    return _key(surname), "".join(folded_words(given))


def _key(surname: str) -> str:
    """Sources differ on particles and on the hyphen in a double name."""
    *others, last = folded_words(surname) or [""]
    while others and (others[0] in PARTICLES or others[0] == "the"):
        others.pop(0)
    return "".join((*others, last))
