"""An index of the words in some papers, so that a term's pattern need read only a few of them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from litcoach._query.matching.blocks import Blocks
from litcoach._query.variants.pieces import Piece
from litcoach._text.folding import SEPARATORS

_MAX_PARTS_CLOSED_UP = 8
_MAX_PIECES_LOOKED_UP = 6
_MIN_USEFUL_PREFIX_LETTERS = 3
_WORDS_A_BLOCK = 512

_ALL_BUT_HYPHENS_TO_SPACES = str.maketrans(dict.fromkeys(SEPARATORS.replace("-", ""), " "))
_NUMBER_OR_HYPHENATED_WORD = re.compile(r"\d+|[^\W\d]+(?:-+[^\W\d]+)*")
_LAST_CHARACTER = "\U0010ffff"


class WordIndex(NamedTuple):
    """The papers that hold each word. A paper is known by its position in the indexed texts."""

    # These are sorted. "non-small-cell" is filed under each run of its parts, closed up.
    words: list[str]
    # Each word has a string with chr(position) for each paper: far quicker to load than numbers.
    postings: Blocks[str]

    @classmethod
    def of(cls, folded_texts: Iterable[str]) -> "WordIndex":
        """Build the index of some texts."""
        # A token is what stands between spaces. Gathering them first means that each is taken
        # apart once, however many papers have it.
        papers_by_token: defaultdict[str, list[str]] = defaultdict(list)
        for position, text in enumerate(folded_texts):
            paper = chr(position)
            tokens = text.lower().translate(_ALL_BUT_HYPHENS_TO_SPACES).split()
            for token in set(tokens):
                papers_by_token[token].append(paper)

        postings_by_word: defaultdict[str, str] = defaultdict(str)
        for token, papers in papers_by_token.items():
            postings = "".join(papers)
            if token.isalpha():
                postings_by_word[token] += postings
            else:
                for word in _words_in(token):
                    postings_by_word[word] += postings
        words = sorted(postings_by_word)
        in_order = [postings_by_word[word] for word in words]
        return cls(words, Blocks(in_order, block_size=_WORDS_A_BLOCK))

    def holding(self, word: str) -> set[int]:
        """Return the positions of the papers that hold exactly this word."""
        entry = bisect_left(self.words, word)
        if entry < len(self.words) and self.words[entry] == word:
            return _positions_in(self.postings[entry])
        return set()

    def may_hold(self, pieces: Sequence[Piece]) -> set[int] | None:
        """Return every paper that holds the pieces, and some that do not.

        Return None if there is no telling, as when the only piece is an initial.
        """
        while pieces and pieces[0].is_prefix and len(pieces[0].typed) < _MIN_USEFUL_PREFIX_LETTERS:
            pieces = pieces[1:]
        if not pieces:
            return None
        is_cut = len(pieces) > _MAX_PIECES_LOOKED_UP
        return self._look_up(pieces[:_MAX_PIECES_LOOKED_UP], "", is_cut, {})

    def _look_up(
        self, pieces: Sequence[Piece], joined_to: str, is_cut: bool, memo: dict[int, set[int]]
    ) -> set[int]:
        """Return the papers that have each piece, as a word or closed up with its neighbours.

        `joined_to` is the start of a word that the first piece goes on with. `is_cut` says that
        the term goes on after the last piece, so that its last word may go on too. `memo` keeps
        the answers for pieces that start a word, by how many pieces are left.
        """
        if not joined_to and len(pieces) in memo:
            return memo[len(pieces)]
        piece = pieces[0]
        rest = pieces[1:]
        found: set[int] = set()
        for form in piece.forms:
            # Of a form in two words, such as "health care", only the first is looked up.
            word = joined_to + form.split()[0].rstrip(".")
            start = bisect_left(self.words, word)
            stop = bisect_left(self.words, word + _LAST_CHARACTER)
            if start == stop:
                continue  # No word starts like this.
            if piece.is_prefix or (is_cut and not rest):
                found |= _positions_in("".join(self.postings[n] for n in range(start, stop)))
            elif not rest or " " in form.strip():
                found |= self.holding(word)
            else:
                # Either the word ends here, or the next piece goes on with it.
                if ending_here := self.holding(word):
                    found |= ending_here & self._look_up(rest, "", is_cut, memo)
                found |= self._look_up(rest, word, is_cut, memo)
        if not joined_to:
            memo[len(pieces)] = found
        return found


def _positions_in(postings: str) -> set[int]:
    return set(map(ord, postings))


def _words_in(token: str) -> Iterator[str]:
    """Yield the words that a token is filed under: "rna", "rnaseq", "seq" and "2" for RNA-seq2."""
    for hyphenated in _NUMBER_OR_HYPHENATED_WORD.findall(token):
        parts = hyphenated.replace("-", " ").split()
        for start in range(len(parts)):
            yield from accumulate(parts[start : start + _MAX_PARTS_CLOSED_UP])
