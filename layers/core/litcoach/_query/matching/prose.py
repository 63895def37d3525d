"""Telling from a folded text's punctuation and capitals that its words are not a term's."""

import re

from litcoach._query.variants import lexicon

# A full stop after one of these ends no sentence, though a capital follows.
_ABBREVIATIONS = frozenset(
    "al bv ca cv dr ft inc jr mt no pv ser sp spp ssp st ste str subsp var vs".split()
)
_STOP = re.compile(r"\b(?P<before>\w++)[^\w.]*+\.++[)-]*+ \W*+(?=(?P<after>\w+))")
# A capital A is the article too, where it follows neither a word nor a bracket.
_ARTICLE = re.compile(r"a |(?<!\w )(?<!\()A ")


def crosses_a_sentence(text: str, start: int, end: int) -> bool:
    """Return whether a sentence ends within a stretch of text, as in "breast. Cancer"."""
    if text.find(".", start, end) < 0:
        return False  # This is far quicker than the pattern, and true of nearly every match.
    for stop in _STOP.finditer(text, start, end):
        before = stop["before"]
        after = stop["after"]
        goes_on_in_lower_case = after.isalpha() and after.islower()  # Staph. aureus
        is_initial = len(before) == 1 and not lexicon.is_common(after.lower())  # S. Typhimurium
        if not (goes_on_in_lower_case or is_initial or before.lower() in _ABBREVIATIONS):
            return True
    return False


def is_article(text: str, position: int) -> bool:
    """Return whether the A at a position is the article, as in "a β-arrestin"."""
    return _ARTICLE.match(text, position) is not None
