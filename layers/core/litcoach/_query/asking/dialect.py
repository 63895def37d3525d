"""Widening a query for a service that searches, which only supplies candidates.

An exclusion is never sent, as the service's stemming or case folding would exclude more than the
matcher does. A phrase is sent as its words, all of which must occur: only so can a service be
asked for "enzyme (ACE) inhibitor". The matcher then throws out what is not a hit.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import partial

from litcoach._query.asking.clauses import ANYTHING, NOTHING, Clause, all_of, any_of
from litcoach._query.asking.writings import indexed_forms, writings
from litcoach._query.tree import IN_THE_TEXT, And, Field, Node, Not, Term
from litcoach._query.variants import lexicon
from litcoach._query.variants.pieces import MIN_PREFIX_LENGTH, Piece
from litcoach._text.folding import GREEK

LUCENE_STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their "
    "then there these they this to was will with".split()
)

_MAX_PIECES = 12  # a long phrase's start will do
_MAX_STARTS = 4
_LONGEST_WRITING = 60


class Dialect(ABC):
    """One service's query language."""

    stop_words: Set[str] = frozenset()  # which its index may leave out
    # Lucene's usual index keeps accents, Greek letters and decimals such as 2.5 as they are.
    indexes_as_written = False

    @abstractmethod
    def phrase(self, writing: str, field: Field) -> Clause:
        """Words side by side."""

    @abstractmethod
    def prefix(self, letters: str, field: Field) -> Clause:
        """A word that starts so."""

    @abstractmethod
    def author(self, term: Term) -> Clause:
        """At least every paper by this author."""

    def other_field(self, term: Term) -> Clause:
        return NOTHING

    def is_in_the_text(self, term: Term) -> bool:
        return term.field in IN_THE_TEXT

    def respelled(self, writings: list[str]) -> list[str]:
        """The writings to send, where the index needs more or fewer."""
        return writings

    def widened(self, node: Node) -> Clause:
        """A clause that finds all that the matcher would accept."""
        if isinstance(node, Not):
            return ANYTHING
        if not isinstance(node, Term):
            return (all_of if isinstance(node, And) else any_of)(map(self.widened, node.parts))
        if self.is_in_the_text(node):
            return self._text(node)
        return self.author(node) if node.field is Field.AUTHOR else self.other_field(node)

    def _text(self, term: Term) -> Clause:
        words = _words(term.pieces[:_MAX_PIECES])
        if len(term.pieces) > _MAX_PIECES and words[1:]:
            words.pop()  # it may have been cut, or be joined to what was
        written = [self._writings(term, word) for word in words]
        alone = [
            self._any_of(own, word, term.field) for own, word in zip(written, words, strict=True)
        ]
        # A text may join a word to either neighbour, as in "healthcare".
        joined = [
            self._any_of(_closed_up(before, own), word, term.field)
            if word[0].may_close
            else NOTHING
            for before, own, word in zip(written, written[1:], words[1:], strict=False)
        ]
        needed = [
            any_of([clause, *joined[max(n - 1, 0) : n + 1]]) for n, clause in enumerate(alone)
        ]
        strong = [
            clause for clause, own in zip(needed, written, strict=True) if not self._is_weak(own)
        ]
        first_piece = self.phrase(term.pieces[0].forms[0][:_LONGEST_WRITING], term.field)
        # The last is for a term such as "IL-1*", of which nothing else can be asked.
        apart = next(c for c in (all_of(strong), all_of(needed), first_piece) if c != ANYTHING)
        if len(words) < 3 or any(" " in piece.gap or piece.is_prefix for piece in term.pieces):
            return apart
        whole = "".join(piece.forms[0] for piece in term.pieces)  # "sarscov2"
        return any_of([apart, self._any_of([whole], words[-1], term.field)])

    def _writings(self, term: Term, word: Sequence[Piece]) -> list[str]:
        def forms(piece: Piece, greek: Mapping[str, str]) -> Iterable[str]:
            for form in indexed_forms(term, piece):
                yield greek.get(form, form)
                yield from lexicon.accented(form) if self.indexes_as_written else ()

        alphabets = ({}, GREEK) if self.indexes_as_written else ({},)
        found = (
            text for greek in alphabets for text in writings(word, partial(forms, greek=greek))
        )
        return list(dict.fromkeys(found))

    def _is_weak(self, written: Sequence[str]) -> bool:
        """Whether requiring this word could lose papers. GPT-4 must find "GPT-4.1" too."""
        is_number = self.indexes_as_written and written[0][0].isdigit() and written[0][-1].isdigit()
        return is_number or not self.stop_words.isdisjoint(written)

    def _any_of(self, written: list[str], word: Sequence[Piece], field: Field) -> Clause:
        if word[-1].is_prefix:
            return any_of(self._starting(writing, field) for writing in written)
        if any(piece.is_prefix for piece in word):  # "E. coli" needs only its last piece
            return self._any_of(writings(word[-1:], lambda piece: piece.forms), word[-1:], field)
        return any_of(
            self.phrase(writing, field)
            if len(writing) <= _LONGEST_WRITING
            else self._starting(writing[:_LONGEST_WRITING], field)
            for writing in self.respelled(written)
        )

    def _starting(self, writing: str, field: Field) -> Clause:
        """Word by word, as PubMed ignores proximity beside a wildcard."""
        *whole, last = writing.split()
        clauses = [self.phrase(word, field) for word in whole if word not in self.stop_words]
        if len(last) >= MIN_PREFIX_LENGTH and last.isalnum():
            clauses.append(self.prefix(last[:_LONGEST_WRITING], field))
        return all_of(clauses)


def _closed_up(before: Sequence[str], written: Sequence[str]) -> list[str]:
    """The first part of a compound is seldom a plural, or itself in two."""
    starts = [text for text in before if text == before[0] or not text.endswith("s")]
    starts = [text for text in starts if text.count(" ") <= before[0].count(" ")][:_MAX_STARTS]
    return [
        start + text
        for start in starts
        for text in written
        if text == written[0] or " " not in text
    ]


def _words(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Pieces in groups that no bracket can come between, such as H5N1 or "T cell"."""
    words: list[list[Piece]] = []
    for before, piece in zip((None, *pieces), pieces, strict=False):
        if (
            before is None
            or before.is_prefix
            or piece.may_follow_bracket
            or (" " in piece.gap and before.forms[0] in lexicon.FUNCTION_WORDS)
        ):
            words.append([])
        words[-1].append(piece)
    return words
