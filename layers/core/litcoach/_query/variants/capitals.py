"""Where letter case matters. Each check is given the word as the text has it."""

from collections.abc import Callable, Sequence

from litcoach._query.variants import lexicon

Check = Callable[[str], bool]

_MIN_ACRONYM_LETTERS = 2
_MAX_ACRONYM_LETTERS = 5


def is_not_lower_case(written: str) -> bool:
    """Check that the word has a capital: SET finds "SET" and "Set", but not "set"."""
    return not written.islower()


def has_no_capital_s(written: str) -> bool:
    """Check that the word does not end in a capital S: RA finds "RAs", but not "RAS"."""
    return not written.endswith("S")


def is_not_a_plural(written: str) -> bool:
    """Check that the word is not the plural of a shorter acronym.

    RAS does not find "RAs", but TSS finds "TSSs".
    """
    is_plural = written.endswith("s") and written[:-1].isupper() and len(written) > 2
    return not is_plural or written.endswith("Ss")


def is_initial_or_genus(written: str) -> bool:
    """Check that the word is one letter, or could be a genus.

    The E of "E. coli" finds "Escherichia", but not "every".
    """
    if len(written) == 1:
        return True
    return written[0].isupper() and not lexicon.is_common(written.lower())


def is_shouted(words: Sequence[str]) -> bool:
    """Return whether a term is ordinary words typed wholly in capitals, such as STEM CELL."""
    ordinary_words = 0
    for word in words:
        if len(word) < 2 or not word.isalpha():
            continue
        if not word.isupper():
            return False
        if len(word) > _MAX_ACRONYM_LETTERS or lexicon.is_everyday(word.lower()):
            ordinary_words += 1
    return ordinary_words > 1


def checks_for(typed: str, *, respects_capitals: bool) -> tuple[Check, ...]:
    """Return the checks that a text must pass to match a word. Only an acronym has any."""
    acronym = typed.removesuffix("s")
    if not acronym.isupper() or not _MIN_ACRONYM_LETTERS <= len(acronym) <= _MAX_ACRONYM_LETTERS:
        return ()
    checks: list[Check] = []
    if respects_capitals and lexicon.is_everyday(acronym.lower()):
        checks.append(is_not_lower_case)
    if acronym.endswith("S"):
        checks.append(is_not_a_plural)
    else:
        checks.append(has_no_capital_s)
    return tuple(checks)
