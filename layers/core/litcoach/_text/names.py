"""Author names, in PubMed's form: "de la Fuente AB" for a person, and a group's name whole."""

import re
from typing import NamedTuple

from litcoach._text.plain import plain

PARTICLES = frozenset(
    "al bin da dal das de degli dei del della den der des di do dos du el ibn la las le lo "
    "los te ten ter van vande vander von zu zur".split()
)

SUFFIXES_OR_SURNAMES = ("Neto", "Filho")

_GROUP = re.compile(
    r"\b(?:alliance|association|cent(?:er|re)|collaborat\w+|committee|consorti\w+|contributors"
    r"|group|initiative|institute|investigators|laboratory|network|program(?:me)?|project|society"
    r"|study|team|university)\b",
    re.IGNORECASE,
)
# "The" is also a Vietnamese given name, as in The Binh Vo. Such a name has only short syllables.
_THE_GROUP = re.compile(
    r"the (?!(?:[^\W\d_]{1,6}\.?[ -]){0,2}(?:[^\W\d_]{1,5}|Nguyen|Truong)$)", re.IGNORECASE
)
_SUFFIX = re.compile(r",? (Jr|Sr|J[uú]nior|Filho|Neto|II|III|IV|2nd|3rd|\dth|S\.?J)\.?$")
_BRACES_AND_FOOTNOTE_MARKS = re.compile(
    r"[{}*∗†‡§¶#⋆★✉¹²³⁰⁴-⁹]|(?<=[a-z]{2})\d{1,2}(?:,\d{1,2})*(?=,|$)"
)
_INITIAL = re.compile(r"[^\W\d_]\.?")
_GIVEN_NAME = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_MAX_INITIALS = 5


class Person(NamedTuple):
    """An author's name in PubMed's form, and the given names that it cuts to initials."""

    name: str
    given: str = ""


def is_group(name: str) -> bool:
    """Return whether a name seems to be that of a group, such as a consortium."""
    return bool(_GROUP.search(name) or _THE_GROUP.match(name))


def tidied(name: str) -> str:
    """Remove TeX's braces, and the marks that point to footnotes, as in "Th{é}o Moro*"."""
    return plain(_BRACES_AND_FOOTNOTE_MARKS.sub("", name))


def initials(given: str) -> str:
    """Return the first letter of each given name, in capitals: "JP" for "Jean-Paul"."""
    return "".join(word[0].upper() for word in _GIVEN_NAME.findall(given))


def from_surname_first(name: str) -> str:
    """Put a name such as "Heron, A. B." into PubMed's form."""
    return read_surname_first(name).name


def read_surname_first(name: str) -> Person:
    """Read a name such as "Heron, A. B.".

    A group ends in a comma, with no initials after it. Punctuation alone is no name, and gives "".
    """
    name = tidied(name)
    parts = [part.strip() for part in name.split(",") if _has_letter_or_digit(part)]
    if not parts:
        return Person("")
    if len(parts) == 1 or name.endswith(",") or _GROUP.search(parts[-1]):
        return Person(name.strip(", "))

    surname, *between, given = parts
    # The suffix may come last, as in "Smith, J., Jr.". In "Noort, van, S.J." it is initials.
    if between and _is_suffix(given) and _may_be_given(between[-1]):
        given, between[-1] = between[-1], given
    particles = []
    suffixes = []
    for part in between:
        if _is_suffix(part):
            suffixes.append(part.replace(".", ""))
        else:
            particles.append(part)  # It is like the "van" of "Noort, van, M."
    return Person(_join_parts([*particles, surname, initials(given), *suffixes]), given)


def from_given_first(name: str) -> str:
    """Put a name such as "Peter H. N. de With" into PubMed's form."""
    return read_given_first(name).name


def read_given_first(name: str) -> Person:
    """Read a name such as "Peter H. N. de With".

    Punctuation alone is no name, and gives "".
    """
    name = tidied(name).strip(",; ")  # A list's separator may have been left on it.
    if not _has_letter_or_digit(name):
        return Person("")

    words = name.split()
    suffix = ""
    match = _SUFFIX.search(name)
    if match and len(words) > 2 and not _ends_in_its_surname(words):
        words = name[: match.start()].split()
        suffix = "Jr" if match[1].startswith("J") else match[1].replace(".", "")
    if len(words) < 2 or is_group(name):
        return Person(name)

    start, end = _find_surname(words)
    given = " ".join(words[:start] + words[end:])
    return Person(_join_parts([*words[start:end], initials(given), suffix]), given)


def _ends_in_its_surname(words: list[str]) -> bool:
    """Return whether what looks like a suffix is the only surname there is, as in Ana M. Neto."""
    return words[-1] in SUFFIXES_OR_SURNAMES and _INITIAL.fullmatch(words[-2]) is not None


def _find_surname(words: list[str]) -> tuple[int, int]:
    """Return where the surname starts and ends, among the words of a name with given names first.

    It is the last word that is not an initial, with all before it from the first particle on.
    """
    end = len(words)
    while end > 1 and _INITIAL.fullmatch(words[end - 1]):  # Some follow it: "Keerthi Vasan G. C."
        end -= 1
    for start in range(1, end - 1):
        if words[start].lower() in PARTICLES:
            return start, end
    return end - 1, end


def split_name(name: str, *, is_person: bool = False) -> tuple[str, str, str]:
    """Return the surname, initials and suffix of a name in PubMed's form.

    What looks like a group is kept whole, as the surname, unless `is_person` says otherwise.
    """
    if not is_person and _GROUP.search(name):
        return name, "", ""
    if suffix := _SUFFIX.search(name):
        surname, _, last_word = _SUFFIX.sub("", name).rpartition(" ")
        if surname and _is_initials(last_word):
            return surname, last_word, suffix[1]
    # What looked like a suffix may be the initials, as in "Heron IV".
    surname, _, last_word = name.rpartition(" ")
    if surname and _is_initials(last_word):
        return surname, last_word, ""
    return name, "", ""


def split_suffix(name: str) -> tuple[str, str]:
    """Return a name without what may be a suffix at its end, such as "Jr", and that suffix."""
    match = _SUFFIX.search(name)
    if match is None:
        return name, ""
    return name[: match.start()], match[1]


def _is_initials(word: str) -> bool:
    """Return whether a word is initials. PubMed may keep a hyphen in them, as in "C-A"."""
    letters = word.replace("-", "")
    return letters.isalpha() and letters.isupper() and len(letters) <= _MAX_INITIALS


def _may_be_given(part: str) -> bool:
    return not _is_suffix(part) and not PARTICLES.issuperset(part.split())


def _is_suffix(part: str) -> bool:
    return _SUFFIX.fullmatch(f" {part}") is not None


def _has_letter_or_digit(text: str) -> bool:
    return any(map(str.isalnum, text))


def _join_parts(parts: list[str]) -> str:
    """Join the parts of a name with spaces, leaving out the empty ones."""
    return " ".join([part for part in parts if part])
