"""What an author term means: a surname, initials that start so, and given names that agree."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from litcoach._query.variants import given_names, lexicon
from litcoach._text.folding import folded_words
from litcoach._text.names import (
    PARTICLES,
    SUFFIXES_OR_SURNAMES,
    Person,
    initials,
    read_given_first,
    split_name,
    split_suffix,
)

_MAX_SURNAME_CHARACTERS = 100
_NEVER_INITIALS = ("Jr", "Sr", "III", "2nd", "3rd")  # Smith SJ and Smith IV have no suffix.
_SUFFIXES_ON_SURNAMES = ("jr", "sr", "ii", "iii", "iv", "sj")

# Only the surname's last pair of letters is tried with each ending, which keeps the time linear.
_SURNAME_AND_INITIALS = re.compile(
    r"""( .* [^\W_]{2} (?: (?![^\W_]{2}) . )*? )         # a surname, with two letters together
        [ ] ( (?: [A-Z] \.? [ -]? ){1,4} | [a-z] \.? )   # Smith JA, Smith J. A., smith j""",
    re.VERBOSE,
)
_SURNAME_AND_TWO_LETTERS = re.compile(r"(.+) ([a-z]{2})")  # smith ja
_WORD_WITH_APOSTROPHE = re.compile(r"[^\W_]+(?:'[^\W_]+)?")


class Name(NamedTuple):
    """One way to read an author term."""

    surname: str  # This is as typed. A group's whole name counts as one.
    initials: str = ""
    given: str = ""  # These are the given names as typed, if they are more than initials.

    @property
    def words(self) -> list[str]:
        """Return the words of the surname, folded and in lower case."""
        return folded_words(self.surname)

    def is_among(self, authors: Iterable[Person]) -> bool:
        """Return whether any of the authors may be this person."""
        wanted_surname = _surname_key(self.surname)
        for author in authors:
            surname, letters = _author_key(author.name)
            if surname == wanted_surname and self._fits(letters, author.given):
                return True
            if author.name.endswith(SUFFIXES_OR_SURNAMES) and self._has_suffix_as_surname(author):
                return True
        return False

    def _has_suffix_as_surname(self, author: Person) -> bool:
        """Return whether this is the author if Ana Maria Neto is Neto AM, and not Maria A Neto."""
        surname, letters, suffix = split_name(author.name)
        if _surname_key(suffix) != _surname_key(self.surname):
            return False
        all_letters = "".join(folded_words(letters + initials(surname)))
        return self._fits(all_letters, f"{author.given or ' '.join(letters)} {surname}")

    def _fits(self, letters: str, given: str) -> bool:
        """Return whether an author's initials and given names fit this name's."""
        wanted_letters = "".join(folded_words(self.initials))
        if not self.given:
            return letters.startswith(wanted_letters)
        if given_names.is_spelled_out(given):
            return letters[:1] == wanted_letters[:1] and given_names.agree(self.given, given)
        spaced_letters = " ".join(letters)
        return letters.startswith(wanted_letters) and given_names.agree(self.given, spaced_letters)


@lru_cache(maxsize=1024)
def names_for(text: str) -> tuple[Name, ...]:
    """Return each name that an author term may mean.

    It may be typed `Smith JA`, `Jane Smith`, `Smith, Jane`, `J. Smith` or `smith_j`, or be a
    surname alone.
    """
    text = " ".join(text.replace("_", " ").split())
    has_wildcard = "*" in text
    text = text.replace("*", "").strip(", ")
    names = _names_as_typed(text) + _names_before_suffix(text)
    names += _names_with_long_surname_first(text)
    for name in names.copy():
        surname, suffix = split_suffix(name.surname)
        if suffix and name.initials:  # Lemos Neto R is Lemos R Neto elsewhere.
            names.append(name._replace(surname=surname))
        elif shortened := _with_last_word_only(name):
            names.append(shortened)
    if has_wildcard:  # A given name may then be only the start of one.
        names = [name._replace(given=name.given and f"{name.given}*") for name in names]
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
    """Return the ways to divide the text into a surname and given names or initials."""
    if "," in text:
        surname, _, given = text.partition(",")
        if given.strip().isupper() and not given_names.is_spelled_out(given):
            return [Name(surname, given)]
        return [_with_given(surname, given)]

    if match := _SURNAME_AND_INITIALS.fullmatch(text):
        names = [Name(match[1], match[2])]
        first, _, others = match[1].partition(" ")
        if others and first.lower() not in PARTICLES and not split_suffix(match[1])[1]:
            # Smith Jane A. Every initial is needed, or Garcia Lopez A would find Garcia L.
            given = f"{others} {match[2]}"
            names.append(Name(first, initials(given), given))
        if text.isupper():  # The WU of JANE WU only looks like initials.
            names += _names_with_given_first(text)
        return names

    names = _names_with_given_first(text)
    match = _SURNAME_AND_TWO_LETTERS.fullmatch(text)
    if match and text.islower():
        names.append(Name(match[1], match[2]))
    return names


def _with_given(surname: str, given: str) -> Name:
    """Return a name. Beside a full given name, only the first initial is needed."""
    if given_names.is_spelled_out(given):
        return Name(surname, initials(given)[:1], given.strip())
    return Name(surname, initials(given))


def _names_before_suffix(text: str) -> list[Name]:
    """Return what a text such as `Omar Vell III` may mean without its suffix, if it has one.

    A suffix is not compared, as sources often leave it out.
    """
    rest, suffix = split_suffix(text)
    if suffix in _NEVER_INITIALS:
        return _names_as_typed(rest)
    if not suffix or " " not in rest or rest.split()[0].lower() in PARTICLES:
        return []
    return [name for name in _names_as_typed(rest) if name.initials]


def _names_with_given_first(text: str) -> list[Name]:
    """Return what a text such as `Jane Smith` may mean.

    It may also be a surname of several words, or a group.
    """
    person = read_given_first(text)
    surname, letters, _ = split_name(person.name)
    names = [_with_given(surname, person.given if letters else ""), Name(text)]
    words = text.split()
    if len(words) < 2:
        return names
    if words[-1] in SUFFIXES_OR_SURNAMES:  # Ana Maria Neto
        names.append(_with_given(words[-1], " ".join(words[:-1])))
    first, *others = words
    if first.lower() not in PARTICLES and len(first.rstrip(".")) > 1:
        # PubMed takes a full name in either order.
        names.append(_with_given(first, " ".join(others)))
    if len(others) > 1:
        # All but the first word may be the surname, as in Ana Garcia Lopez.
        names.append(_with_given(" ".join(others), first))
    return [name for name in names if name.initials or name.surname in (text, surname)]


def _names_with_long_surname_first(text: str) -> list[Name]:
    """Return the reading of a text such as `de la Fuente Ana`, if it may be one."""
    words = text.split()
    if len(words) < 3 or "," in text or split_suffix(text)[1]:
        return []
    if not all(given_names.is_spelled_out(word) for word in words):
        return []
    return [_with_given(" ".join(words[:-1]), words[-1])]


def _with_last_word_only(name: Name) -> Name | None:
    """Return the name with all but the last word of its surname as initials, if that differs.

    arXiv does not say where a surname starts, so Ana Garcia Lopez is Lopez AG there.
    """
    words = name.surname.split()
    earlier_words = " ".join(word for word in words[:-1] if word.lower() not in PARTICLES)
    if not earlier_words or not name.initials:
        return None
    if not name.given:
        return Name(words[-1], name.initials + initials(earlier_words))
    given = f"{name.given} {earlier_words}"
    return Name(words[-1], initials(given), given)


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
    if len(words) > 1 and words[-1] in _SUFFIXES_ON_SURNAMES:  # as in "Vell III, O."
        words.pop()
    return "".join(words)
