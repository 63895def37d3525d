"""Author names, in PubMed's form: "de la Fuente AB" for a person, and a group's name whole."""

import re

from litcoach._text.plain import plain

PARTICLES = frozenset(
    "al bin da dal das de degli dei del della den der des di do dos du el ibn la las le lo "
    "los te ten ter van vande vander von zu zur".split()
)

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
_SUFFIX = re.compile(r",? (Jr|Sr|J[uú]nior|Filho|Neto|II|III|IV|2nd|3rd|\dth)\.?$")
_BRACES_AND_FOOTNOTE_MARKS = re.compile(
    r"[{}*∗†‡§¶#⋆★✉¹²³⁰⁴-⁹]|(?<=[a-z]{2})\d{1,2}(?:,\d{1,2})*(?=,|$)"
)
_INITIAL = re.compile(r"[^\W\d_]\.?")


def is_group(name: str) -> bool:
    return bool(_GROUP.search(name) or _THE_GROUP.match(name))


def tidied(name: str) -> str:
    """Without TeX's braces, and the marks that point to footnotes: "Th{é}o Moro*"."""
    return plain(_BRACES_AND_FOOTNOTE_MARKS.sub("", name))


def initials(given: str) -> str:
    return "".join(word[0].upper() for word in re.findall(r"[^\W\d_]+(?:['’][^\W\d_]+)?", given))


def from_surname_first(name: str) -> str:
    """Read "Surname, A. B.". A group ends in a comma, with no initials after it."""
    name = tidied(name)
    parts = [part for part in map(str.strip, name.split(",")) if any(map(str.isalnum, part))]
    if len(parts) < 2 or name.endswith(",") or _GROUP.search(parts[-1]):
        return name.strip(", ") if parts else ""
    surname, *between, given = parts
    if _SUFFIX.fullmatch(f" {given}") and between:  # "Smith, J., Jr."
        given, between[-1] = between[-1], given
    suffixes = [part.rstrip(".") for part in between if _SUFFIX.fullmatch(f" {part}")]
    particles = [part for part in between if not _SUFFIX.fullmatch(f" {part}")]  # "Noort, van, M."
    return " ".join(filter(None, (*particles, surname, initials(given), *suffixes)))


def from_given_first(name: str) -> str:
    """Read "Peter H. N. de With". Punctuation alone is no name."""
    name = tidied(name)
    if not any(map(str.isalnum, name)):
        return ""
    suffix = _SUFFIX.search(name) if name.count(" ") > 1 else None  # Ana Neto has no suffix
    words = name[: suffix.start() if suffix else None].split()
    if len(words) < 2 or is_group(name):
        return name
    end = len(words)
    while end > 1 and _INITIAL.fullmatch(words[end - 1]):  # "Keerthi Vasan G. C."
        end -= 1
    start = next((i for i in range(1, end - 1) if words[i].lower() in PARTICLES), end - 1)
    given = initials(" ".join(words[:start] + words[end:]))
    return " ".join(filter(None, (*words[start:end], given, suffix and _short(suffix[1]))))


def _short(suffix: str) -> str:
    return "Jr" if suffix.startswith("J") else suffix


def split_name(name: str, *, is_person: bool = False) -> tuple[str, str, str]:
    """Surname, initials and suffix of a name in our form. What looks like a group is kept whole."""
    if not is_person and _GROUP.search(name):
        return name, "", ""
    suffix = _SUFFIX.search(name)
    for bare, tail in ((_SUFFIX.sub("", name), suffix[1] if suffix else ""), (name, "")):
        surname, _, last = bare.rpartition(" ")
        if surname and last.isalpha() and last.isupper() and len(last) <= 5:
            return surname, last, tail
    return name, "", ""
