"""Choosing terms by which a real paper must be found again.

Only plain words and names are chosen. A formula, an accent or a group's name could be missed for
reasons of its own, which would say nothing of the service.
"""

import re
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import count, pairwise
from string import ascii_lowercase

from litcoach._model.paper import Paper
from litcoach._query.variants.lexicon import FUNCTION_WORDS

_TITLE_WORD = re.compile(r"[A-Za-z][a-z]{3,19}")
_LONG_WORD = re.compile(r"[a-z]{8,20}")
_PERSON = re.compile(r"[A-Z][a-z]{3,19} [A-Z]{1,3}")
_LETTERS_CUT_OFF = 2
_STEM_LETTERS = 5
_INVENTED_LETTERS = 8


def phrases(stop_words: Set[str], paper: Paper) -> list[str]:
    """Return each two plain words that stand side by side in a paper's title."""
    found = []
    for pair in pairwise(paper.title.split()):
        if all(_is_plain(word, stop_words) for word in pair):
            found.append(" ".join(pair).lower())
    return found


def _is_plain(word: str, stop_words: Set[str]) -> bool:
    is_left_out = word.lower() in stop_words or word.lower() in FUNCTION_WORDS
    return bool(_TITLE_WORD.fullmatch(word)) and not is_left_out


def word_starts(stop_words: Set[str], paper: Paper) -> list[str]:
    """Return the starts of the long words that are in a paper's abstract, and not in its title."""
    starts = []
    for word in _long_words(paper):
        start = word[:-_LETTERS_CUT_OFF]
        if word not in stop_words and start not in paper.title.lower():
            starts.append(start)
    return starts


def people(paper: Paper) -> list[str]:
    """Return those of a paper's authors who are people with a surname of one plain word."""
    names = []
    for name in paper.authors:
        if _PERSON.fullmatch(name) and name not in paper.group_authors:
            names.append(name)
    return names


def other_words(papers: Sequence[Paper], wanted: Paper) -> Iterator[str]:
    """Yield, without end, words that do not find the wanted paper.

    The first is random, so that no cache has seen the query. Then come the papers' own words,
    the rarest first, and then numbered ones.
    """
    invented = "".join(secrets.choice(ascii_lowercase) for _ in range(_INVENTED_LETTERS))
    yield invented

    counts: Counter[str] = Counter()
    for paper in papers:
        counts.update(_long_words(paper))
    own_text = f"{wanted.title} {wanted.abstract}".lower()
    for word in sorted(counts, key=lambda word: counts[word]):
        if word[:_STEM_LETTERS] not in own_text:
            yield word
    for number in count():
        yield f"{invented}{number}x"


def _long_words(paper: Paper) -> list[str]:
    return [word for word in paper.abstract.split() if _LONG_WORD.fullmatch(word)]
