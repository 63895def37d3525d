"""An index of the words in some papers, so that a term's pattern need read only a few of them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from litcoach._query.variants.pieces import Piece
from litcoach._text.folding import SEPARATORS

_TO_SPACES = str.maketrans(dict.fromkeys(SEPARATORS.replace("-", ""), " "))
_CHAIN = re.compile(r"\d+|[^\W\d]+(?:-+[^\W\d]+)*")  # a number, or letters and their hyphens
_MAX_LINKS = 8
_PIECES_LOOKED_UP = 6
_SHORTEST_USEFUL_PREFIX = 3


class WordIndex(NamedTuple):
    """A paper is known by its place in the list of texts that was indexed."""

    words: list[str]  # sorted. "non-small-cell" is filed under each run of its parts, closed up
    places: list[str]  # for each word, one character a paper: far quicker to load than numbers

    @classmethod
    def of(cls, folded_texts: Iterable[str]) -> "WordIndex":
        by_token: defaultdict[str, list[str]] = defaultdict(list)
        for place, text in enumerate(folded_texts):
            mark = chr(place)
            for token in set(text.lower().translate(_TO_SPACES).split()):
                by_token[token].append(mark)
        by_word: defaultdict[str, str] = defaultdict(str)
        for token, marks in by_token.items():
            for word in (token,) if token.isalpha() else _words_in(token):
                by_word[word] += "".join(marks)
        words = sorted(by_word)
        return cls(words, [by_word[word] for word in words])

    def holding(self, word: str) -> set[int]:
        at = bisect_left(self.words, word)
        return set(map(ord, self.places[at])) if self.words[at : at + 1] == [word] else set()

    def may_hold(self, pieces: Sequence[Piece]) -> set[int] | None:
        """Every paper that holds the pieces, and some that do not. None if there is no telling."""
        while pieces and pieces[0].is_prefix and len(pieces[0].typed) < _SHORTEST_USEFUL_PREFIX:
            pieces = pieces[1:]
        if not pieces:
            return None
        is_cut = len(pieces) > _PIECES_LOOKED_UP
        return self._may_hold(pieces[:_PIECES_LOOKED_UP], "", is_cut, {})

    def _may_hold(
        self, pieces: Sequence[Piece], joined_to: str, is_cut: bool, known: dict[int, set[int]]
    ) -> set[int]:
        """`joined_to` is the start of a word that the first piece goes on with."""
        if not joined_to and len(pieces) in known:
            return known[len(pieces)]
        piece, rest = pieces[0], pieces[1:]
        found: set[int] = set()
        for form in piece.forms:
            word = joined_to + form.split()[0].rstrip(".")
            if not (starting := self._starting(word)):
                continue
            if piece.is_prefix or (is_cut and not rest):
                found.update(map(ord, "".join(self.places[starting.start : starting.stop])))
            elif not rest or " " in form.strip():
                found |= self.holding(word)
            else:
                if ends_here := self.holding(word):
                    found |= ends_here & self._may_hold(rest, "", is_cut, known)
                found |= self._may_hold(rest, word, is_cut, known)
        if not joined_to:
            known[len(pieces)] = found
        return found

    def _starting(self, prefix: str) -> range:
        return range(
            bisect_left(self.words, prefix), bisect_left(self.words, f"{prefix}\U0010ffff")
        )


def _words_in(token: str) -> Iterator[str]:
    for chain in _CHAIN.findall(token):
        parts = list(filter(None, chain.split("-")))
        for start in range(len(parts)):
            yield from accumulate(parts[start : start + _MAX_LINKS])
