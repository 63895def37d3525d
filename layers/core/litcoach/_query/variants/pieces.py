"""Taking a term apart into pieces, each with the forms that it may take in a text.

What a piece may do depends on its neighbours, so most functions here take the run that it is made
from, with the runs `before` and `after` it. Beyond either end of the term, a neighbour has no word.
"""

from dataclasses import dataclass, replace

from litcoach._query.variants import capitals, forms, lexicon, splits
from litcoach._query.variants.lexicon import FUNCTION_WORDS
from litcoach._query.variants.runs import WILDCARD, Run, read_runs
from litcoach._query.variants.spelling import spellings
from litcoach._text.folding import DANGLING

_MAX_UNSPLIT_CAPITALS = 6  # A short word in capitals is an acronym, and no compound.
_MIN_LETTERS_BESIDE_BRACKET = 3

_START_OF_TERM = Run(" ", "")


@dataclass(frozen=True)
class Piece:
    """A run of letters or of digits, or a Greek letter, with the ways that a text may write it."""

    typed: str  # This is folded, but has its capitals.
    gap: str  # This was typed before it.
    # These are in lower case, as typed first. A space in one needs a gap in the text, and a full
    # stop needs a full stop.
    forms: tuple[str, ...]
    may_close: bool  # A text may join it to the piece before.
    may_follow_bracket: bool  # A text may put a bracket before it: "receptor (CAR) T cell".
    is_prefix: bool  # More letters may follow.
    sign: str  # This is "+", "-", "++", "#" or nothing.
    checks: tuple[capitals.Check, ...]  # The text's capitals must pass these.


def read_pieces(text: str, *, respects_capitals: bool = True) -> tuple[Piece, ...]:
    """Return the pieces of a term. There are none if it has no letter or digit."""
    runs, last_gap = read_runs(text)
    is_shouted = capitals.is_shouted([run.typed for run in runs])
    befores = [_START_OF_TERM, *runs]
    afters = [*runs[1:], Run(last_gap, "")]
    pieces = []
    for before, run, after in zip(befores, runs, afters, strict=False):
        piece = _make_piece(before, run, after)
        may_be_acronym = not (is_shouted or run.mark or piece.is_prefix)
        if may_be_acronym and _is_whole_word(before, run, after):
            checks = capitals.checks_for(run.typed, respects_capitals=respects_capitals)
            piece = replace(piece, checks=checks)
        pieces.append(piece)
    return tuple(pieces)


def _is_whole_word(before: Run, run: Run, after: Run) -> bool:
    """Return whether a run touches neither neighbour. The CD of CD4 is not a whole word."""
    touches_before = bool(before.typed) and not run.gap
    touches_after = bool(after.typed) and not after.gap
    return not touches_before and not touches_after


def _make_piece(before: Run, run: Run, after: Run) -> Piece:
    """Return the piece for a run, without the checks that an acronym needs."""
    is_initial = _is_genus_initial(run, after)
    is_prefix = run.mark == WILDCARD or is_initial
    sign = _sign(run, after.gap)
    if is_prefix or sign in ("++", "#"):
        all_forms = list(spellings(run.word))  # Neither neuro* nor C++ has a plural.
    else:
        all_forms = _forms_of(before, run, after)
    return Piece(
        typed=run.typed,
        gap=run.gap,
        forms=tuple(dict.fromkeys(all_forms)),
        may_close=_may_close(before, run),
        may_follow_bracket=_may_follow_bracket(before, run),
        is_prefix=is_prefix,
        sign=sign,
        checks=(capitals.is_initial_or_genus,) if is_initial else (),
    )


def _forms_of(before: Run, run: Run, after: Run) -> list[str]:
    """Return the forms of a run that is not a prefix, as typed first. Some may come twice."""
    found = list(spellings(run.word))
    if run.mark:
        found.append(f"{run.word}s")  # This is the possessive, with its apostrophe folded away.
    if _may_inflect(before, run, after):
        found += forms.inflected(run.typed)

    is_acronym = run.typed.isupper() and len(run.typed) <= _MAX_UNSPLIT_CAPITALS
    if not is_acronym:
        for form in found.copy():
            found += splits.written_apart(form)

    if run.gap and not after.typed.isdecimal():
        found += forms.other_numeral(run.word, before.word)
    if after.gap == " " and forms.is_latin(run.word) and forms.is_latin(after.word):
        found.append(f"{run.word[0]}.")  # A genus may be cut to its initial.
    return found


def _may_inflect(before: Run, run: Run, after: Run) -> bool:
    """Return whether a text may have the run in the plural for the singular, or the reverse."""
    if run.word == "aids" and before is _START_OF_TERM:
        return False  # This is the disease, but "hearing aids" is a plural.
    is_last = not after.typed
    if is_last:
        return run.word not in ("a", "i", "u")  # "vitamin A" is not "vitamin as".
    if not after.gap or run.is_symbol or len(run.typed) < 2:
        return False
    if after.is_symbol:
        return lexicon.is_everyday(run.word)  # A text may have "types 1", but not "ILs-6".
    return True


def _may_close(before: Run, run: Run) -> bool:
    """Return whether a text may join the run to the one before it."""
    if before.mark == WILDCARD:
        return False
    if before.typed.isdecimal() and run.typed.isdecimal():
        return False  # 1,3-butadiene is not 13-butadiene.
    if " " not in run.gap or before.is_symbol or run.is_symbol:
        return True
    return FUNCTION_WORDS.isdisjoint((before.word, run.word))  # "not able" is not "notable".


def _may_follow_bracket(before: Run, run: Run) -> bool:
    """Return whether a text may put an abbreviation in brackets between two runs.

    It may follow a word, as in "interleukin (IL)-6". It may also follow a letter or a number, as
    in "T (Treg) cell", but it does not stand inside a symbol such as NF-κB or IL-6.
    """
    if not before.typed or not run.gap:
        return False
    has_space = " " in run.gap
    if _is_long_word(before) and (has_space or not before.is_symbol):
        return True
    if len(before.typed) == 2 and before.typed.isalpha():
        return False  # "AI model" would have to be asked for as "AI" and "model", and for little.
    return not run.is_symbol and (has_space or _is_long_word(run))


def _is_long_word(run: Run) -> bool:
    return len(run.typed) >= _MIN_LETTERS_BESIDE_BRACKET and run.typed.isalpha()


def _is_genus_initial(run: Run, after: Run) -> bool:
    """Return whether the run is like the E of "E. coli"."""
    if not _is_one_letter(run) or run.mark:
        return False
    return after.gap in (".", ". ") and forms.is_latin(after.word)


def _sign(run: Run, gap_after: str) -> str:
    """Return the sign that was typed after a run, as in C++, C#, CD4+ and CD4(-), or ""."""
    if _is_one_letter(run):
        for sign in ("++", "#"):
            if gap_after.startswith(sign):
                return sign
    unbracketed = gap_after.lstrip("-(")
    if unbracketed.startswith("+"):
        return "+"
    if unbracketed.startswith(DANGLING):
        return "-"
    return ""


def _is_one_letter(run: Run) -> bool:
    return len(run.typed) == 1 and run.typed.isalpha()
