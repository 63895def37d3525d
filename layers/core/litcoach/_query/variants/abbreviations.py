"""Terms that spell out an abbreviation, such as `large language model (LLM)`."""

import re
from collections import Counter

from litcoach._query.variants import lexicon
from litcoach._text.folding import fold

_MIN_CHARACTERS_ALONE = 3  # MD or AD alone means too many other things.
_MAX_BRACKETS = 3  # Each one doubles the number of forms.
_BRACKET = re.compile(r" \((?P<inside>[^()]+)\)(?=[ -]|$)")
_TWO_CAPITALS = re.compile(r"(?=(?:[^A-Z]*[A-Z]){2})[\w+/&.-]{2,12}")  # LLM, CUT&Tag
_ONE_CAPITAL = re.compile(r"(?=.*[A-Z])[\w-]{2,6}")  # Mtb, vdW, 3D
_LETTER_AND_STEM = re.compile(r"[A-Z][a-z]{3,}")  # Treg
_INITIAL_OF_DIGIT = dict(zip("123456789", "ottffssen", strict=True))  # The 2 of 2D is "two".
_WORD_START = re.compile(r"(?<![^\W_])[^\W_]")


def forms_without_brackets(text: str) -> list[str]:
    """Return the term with each long form or its abbreviation alone, or [] if it has no such pair.

    `natural killer cell (NKC) therapy` gives "natural killer cell therapy" and "NKC therapy".
    """
    forms = _expand(" ".join(text.split()), _MAX_BRACKETS)
    return forms if forms != [" ".join(text.split())] else []


def _expand(text: str, brackets_left: int) -> list[str]:
    """Return the forms of a text, from its first bracket that pairs with the words before it."""
    if not brackets_left:
        return [text]
    for bracket in _BRACKET.finditer(text):
        starts = _either_form(text[: bracket.start()], bracket["inside"].strip())
        if starts:
            forms = []
            for ending in _expand(text[bracket.end() :], brackets_left - 1):
                forms += [start + ending for start in starts]
            return forms
    return [text]


def _either_form(before: str, inside: str) -> list[str]:
    """Return the words before a bracket with the long form, and with the short one if it counts."""
    if _is_abbreviation(inside):
        start = _start_of_long_form(before, inside)
        if start is None:
            return []
        lead, long_form, short_form = before[:start], before[start:], inside
    else:  # The other way round: LLM (large language model).
        short_form = before.rpartition(" ")[2]
        if not _is_abbreviation(short_form) or _start_of_long_form(inside, short_form) != 0:
            return []
        lead, long_form = before.removesuffix(short_form), inside

    if len(_letters_of(short_form)) < _MIN_CHARACTERS_ALONE:
        return [lead + long_form]
    return [lead + long_form, lead + short_form]


def _is_abbreviation(text: str) -> bool:
    if _TWO_CAPITALS.fullmatch(text):
        return True
    return bool(_ONE_CAPITAL.fullmatch(text)) and not lexicon.is_everyday(text.lower())


def _letters_of(abbreviation: str) -> str:
    """Return an abbreviation's letters and digits in lower case, without the s of a plural."""
    return re.sub(r"[\W_]", "", fold(abbreviation.removesuffix("s"))).lower()


def _start_of_long_form(words: str, abbreviation: str) -> int | None:
    """Return where the last words start that the abbreviation stands for, or None if none do."""
    for letters in _readings(abbreviation):
        starts = _possible_starts(words, letters)
        if starts:
            # EELS could start at "energy loss spectroscopy", but "electron" gives one more initial.
            return max(starts, key=lambda start: (_initials_used(words[start:], letters), start))
    return None


def _readings(abbreviation: str) -> list[str]:
    """Return the runs of characters that a long form may hold, the likeliest first."""
    letters = _letters_of(abbreviation)
    readings = [letters]
    # A number may be spelled out, as in 2D, or left out, as in "coronavirus disease (COVID-19)".
    readings.append("".join(_INITIAL_OF_DIGIT.get(letter, letter) for letter in letters))
    readings.append(re.sub(r"\d", "", letters))
    if _LETTER_AND_STEM.fullmatch(abbreviation):
        readings.append(letters[1:] + letters[0])  # A Treg is a "regulatory T" cell.
    return [reading for reading in readings if len(reading) > 1]


def _possible_starts(words: str, letters: str) -> list[int]:
    """Return each place from which the words hold the letters in order, the first as an initial.

    This is the rule of Schwartz and Hearst:
    https://psb.stanford.edu/psb-online/proceedings/psb03/schwartz.pdf
    """
    word_starts = [word.start() for word in _WORD_START.finditer(words)]
    starts = []
    for start in word_starts[-2 * len(letters) :]:
        long_form = fold(words[start:]).lower()
        rest = iter(long_form)
        if long_form.startswith(letters[0]) and all(letter in rest for letter in letters):
            starts.append(start)
    return starts


def _initials_used(long_form: str, letters: str) -> int:
    """Return how many of the letters are initials of the long form's words."""
    initials = Counter(_WORD_START.findall(fold(long_form).lower()))
    return (initials & Counter(letters)).total()
