"""What an author term means: a surname, and initials that start so."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from litcoach._query.variants import lexicon
from litcoach._text.folding import folded_words
from litcoach._text.names import PARTICLES, from_given_first, initials, split_name

_MAX_SURNAME_CHARACTERS = 100

# Only the surname's last pair of letters is tried with each ending, which keeps the time linear.
_SURNAME_AND_INITIALS = re.compile(
    r"""( .* [^\W_]{2} (?: (?![^\W_]{2}) . )*? )         # a surname, with two letters together
        [ ] ( (?: [A-Z] \.? [ ]? ){1,4} | [a-z] \.? )    # Smith JA, Smith J. A., smith j""",
    re.VERBOSE,
)
_SURNAME_AND_TWO_LETTERS = re.compile(r"(.+) ([a-z]{2})")  # smith ja
_WORD_WITH_APOSTROPHE = re.compile(r"[^\W_]+(?:'[^\W_]+)?")


class Name(NamedTuple):
    """One way to read an author term."""

    surname: str  # This is as typed. A group's whole name counts as one.
    initials: str = ""

    @property
    def words(self) -> list[str]:
        """Return the words of the surname, folded and in lower case."""
        return folded_words(self.surname)

    def is_among(self, authors: Iterable[str]) -> bool:
        """Return whether any author has this surname, and initials that start with these."""
        wanted_surname = _surname_key(self.surname)
        wanted_initials = "".join(folded_words(self.initials))
        for author in authors:
            surname, given = _author_key(author)
            if surname == wanted_surname and given.startswith(wanted_initials):
                return True
        return False


@lru_cache(maxsize=1024)
def names_for(text: str) -> tuple[Name, ...]:
    """Return each name that an author term may mean.

    It may be typed `Smith JA`, `Jane Smith`, `Smith, Jane`, `J. Smith` or `smith_j`, or be a
    surname alone.
    """
    names = _names_as_typed(text.replace("_", " ").replace("*", ""))
    for name in names.copy():
        if shortened := _with_last_word_only(name):
            names.append(shortened)
    return tuple(name for name in dict.fromkeys(names) if name.words)


def spellings_of(name: Name) -> list[str]:
    """Return the ways that a service's index may have a surname.

    Each is only words, so it is never syntax.
    """
    folded = " ".join(name.words)
    typed_words = _WORD_WITH_APOSTROPHE.findall(name.surname.lower().replace("’", "'"))
    as_typed = " ".join(typed_words)
    closed_up = folded.replace(" ", "")
    spellings = []
    for spelling in (folded, as_typed, closed_up, *lexicon.accented(folded)):
        if spelling:
            spellings.append(spelling[:_MAX_SURNAME_CHARACTERS].strip())
    return list(dict.fromkeys(spellings))


def surnames_to_ask(text: str) -> list[str]:
    """Return every spelling of every surname that an author term may mean."""
    surnames = []
    for name in names_for(text):
        surnames += spellings_of(name)
    return surnames


def _names_as_typed(text: str) -> list[Name]:
    """Return the ways to divide the text into a surname and initials."""
    if "," in text:
        surname, _, given = text.partition(",")
        is_initials = given.strip().isupper()
        return [Name(surname, given if is_initials else initials(given))]

    if match := _SURNAME_AND_INITIALS.fullmatch(text):
        names = [Name(match[1], match[2])]
        if text.isupper():  # The WU of JANE WU only looks like initials.
            names += _names_with_given_first(text)
        return names

    names = _names_with_given_first(text)
    match = _SURNAME_AND_TWO_LETTERS.fullmatch(text)
    if match and text.islower():
        names.append(Name(match[1], match[2]))
    return names


def _names_with_given_first(text: str) -> list[Name]:
    """Return what a text such as `Jane Smith` may mean.

    It may also be a surname of several words, or a group.
    """
    surname, given, _ = split_name(from_given_first(text))
    names = [Name(surname, given), Name(text)]
    words = text.split()
    if len(words) < 2:
        return names
    first, *others = words
    if first.lower() not in PARTICLES and len(first.rstrip(".")) > 1:
        # PubMed takes a full name in either order.
        names.append(Name(first, others[0][0]))
    if len(others) > 1:
        # All but the first word may be the surname, as in Ana Garcia Lopez.
        names.append(Name(" ".join(others), first[0]))
    return names


def _with_last_word_only(name: Name) -> Name | None:
    """Return the name with all but the last word of its surname as initials, if that differs.

    arXiv does not say where a surname starts, so Ana Garcia Lopez is Lopez AG there.
    """
    words = name.surname.split()
    earlier_words = [word for word in words[:-1] if word.lower() not in PARTICLES]
    if not earlier_words or not name.initials:
        return None
    return Name(words[-1], name.initials + initials(" ".join(earlier_words)))


@lru_cache(maxsize=65_536)
def _author_key(author: str) -> tuple[str, str]:
    """Return the surname and the initials of a paper's author, as they are compared."""
    surname, given, _ = split_name(author)
    return _surname_key(surname), "".join(folded_words(given))


def _surname_key(surname: str) -> str:
    """Return a surname closed up, without the particles or the "the" that it starts with.

    Sources differ on particles and on the hyphen in a double name.
    """
    words = folded_words(surname)
    while len(words) > 1 and (words[0] in PARTICLES or words[0] == "the"):
        words.pop(0)
    return "".join(words)
