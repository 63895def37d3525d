"""Where letter case matters. Each check is given the word as the text has it."""

from collections.abc import Callable, Sequence

from litcoach._query.variants import lexicon

Check = Callable[[str], bool]

_LONGEST_ACRONYM = 5


def is_not_lower_case(written: str) -> bool:
    """SET finds "SET" and "Set", but not "set"."""
    return not written.islower()


def has_no_capital_s(written: str) -> bool:
    """RA finds "RAs", but not "RAS"."""
    return not written.endswith("S")


def is_not_a_plural(written: str) -> bool:
    """RAS does not find "RAs", but TSS finds "TSSs"."""
    is_plural = written.endswith("s") and written[:-1].isupper() and len(written) > 2
    return not is_plural or written.endswith("Ss")


def is_initial_or_genus(written: str) -> bool:
    """The E of "E. coli" finds "Escherichia", but not "every"."""
    return len(written) == 1 or (written[0].isupper() and not lexicon.is_common(written.lower()))


def is_shouted(words: Sequence[str]) -> bool:
    """Whether a term is ordinary words typed wholly in capitals, such as STEM CELL."""
    letters = [word for word in words if word.isalpha() and len(word) > 1]
    ordinary = [w for w in letters if len(w) > _LONGEST_ACRONYM or lexicon.is_everyday(w.lower())]
    return len(ordinary) > 1 and all(map(str.isupper, letters))


def checks_for(typed: str, *, respects_capitals: bool) -> tuple[Check, ...]:
    acronym = typed.removesuffix("s")
    if not (acronym.isupper() and 2 <= len(acronym) <= _LONGEST_ACRONYM):
        return ()
    checks: list[Check] = []
    if respects_capitals and lexicon.is_everyday(acronym.lower()):
        checks.append(is_not_lower_case)
    checks.append(is_not_a_plural if acronym.endswith("S") else has_no_capital_s)
    return tuple(checks)
