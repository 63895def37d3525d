"""Widening a query for a service that searches, which only supplies candidates.

An exclusion is never sent, as the service's stemming or case folding would exclude more than the
matcher does. A phrase is sent as its words, all of which must occur: only so can a service be
asked for "enzyme (ACE) inhibitor". The matcher then throws out what is not a hit.

A "word" here is a run of pieces that no bracket can come between, such as H5N1 or IL-6.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import combinations

from litcoach._query.asking.clauses import (
    ANYTHING,
    NOTHING,
    Clause,
    all_of,
    any_of,
    at_least_either,
    follows_from,
    operands,
)
from litcoach._query.asking.writings import indexed_forms, writings
from litcoach._query.tree import IN_THE_TEXT, And, Field, Node, Not, Or, Term
from litcoach._query.variants import lexicon
from litcoach._query.variants.pieces import Piece
from litcoach._query.variants.runs import MIN_PREFIX_LENGTH
from litcoach._text.folding import APOSTROPHES, GREEK, folded_words

LUCENE_STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their "
    "then there these they this to was will with".split()
)

_MAX_PIECES = 12  # The start of a long phrase is enough to ask for.
_MAX_COMPOUND_STARTS = 4
_MAX_WRITING_CHARACTERS = 60

_Word = Sequence[Piece]

_POSSESSIVE = re.compile(r"['’]s\b")
# Lucene's usual index keeps "doesn't", "2.5" and "1,000" as one word each.
_WORD_AS_WRITTEN = re.compile(r"\w+(?:(?:(?<=[^\W\d])['’](?=[^\W\d])|(?<=\d)[.,](?=\d))\w+)*")
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")


class Dialect(ABC):
    """One service's query language.

    Callers use `widened`. The other public members are hooks, which a service's subclass sets.
    """

    stop_words: Set[str] = frozenset()  # The service's index may leave these out.
    # Lucene's usual index keeps accents, Greek letters and decimals such as 2.5 as they are.
    indexes_as_written = False
    finds_plurals = False  # An index of stems finds "cells" when it is asked for "cell".
    judges_tags = False  # Only PubMed knows a paper's type or language.

    @abstractmethod
    def phrase(self, writing: str, field: Field) -> Clause:
        """Return a clause that finds these words side by side."""

    @abstractmethod
    def prefix(self, letters: str, field: Field) -> Clause:
        """Return a clause that finds any word that starts with these letters."""

    @abstractmethod
    def author(self, term: Term) -> Clause:
        """Return a clause that finds at least every paper by this author."""

    def other_field(self, term: Term) -> Clause:
        """Return a clause for a term that is neither text nor an author, such as a journal."""
        return NOTHING

    def is_in_the_text(self, term: Term) -> bool:
        """Return whether the service is to look for this term in titles or abstracts."""
        return term.field in IN_THE_TEXT

    def respelled(self, writings: list[str]) -> list[str]:
        """Return the writings to send, for a service whose index needs more or fewer."""
        return writings

    def widened(self, node: Node) -> Clause:
        """Return a clause that finds all that the matcher would accept for this tree."""
        if isinstance(node, Not):
            return ANYTHING
        if isinstance(node, And):
            return all_of(self.widened(part) for part in node.parts)
        if isinstance(node, Or):
            return any_of(self.widened(part) for part in node.parts)
        if node.is_keyword_list:
            return self._keywords_clause(node)
        if self.is_in_the_text(node):
            return any_of(self._text_clause(phrase) for phrase in node.phrases)
        if node.field is Field.AUTHOR:
            return self.author(node)
        if node.holds_for_every_preprint and not self.judges_tags:
            return ANYTHING
        return self.other_field(node)

    def _text_clause(self, term: Term) -> Clause:
        """Return a clause that finds every text holding the phrase, by requiring each word.

        "health care" becomes roughly (health OR healthcare) AND (care OR healthcare).
        """
        words = _words_to_ask_for(term)
        clause = self._require_every_word(term)

        # Three or more words with no space between them may be written as one: "sarscov2".
        has_space = any(" " in piece.gap for piece in term.pieces)
        has_prefix = any(piece.is_prefix for piece in term.pieces)
        if len(words) >= 3 and not has_space and not has_prefix:
            as_one_word = "".join(piece.forms[0] for piece in term.pieces)
            clause = any_of([clause, self._any_writing([as_one_word], words[-1], term.field)])
        return clause if has_prefix else self._with_typed_text(term, clause)

    def _keywords_clause(self, term: Term) -> Clause:
        """Return a clause that finds every text holding the phrase, or all of its keywords."""
        keywords = term.keyword_choices[:_MAX_PIECES]
        reliable = [choices for choices in keywords if self._has_a_reliable_word(choices[0])]
        clauses = []
        for first, *others in reliable or keywords:
            clause = self._text_clause(first)
            for other in others:
                clause = at_least_either(self._require_every_word(other), clause)
            clauses.append(clause)
        return at_least_either(self._require_every_word(term), all_of(clauses))

    def _has_a_reliable_word(self, term: Term) -> bool:
        words = _words_to_ask_for(term)
        return not all(self._is_unreliable(self._writings_of(term, word)) for word in words)

    def _with_typed_text(self, term: Term, clause: Clause) -> Clause:
        """Add the text as it was typed, unless the clause is sure to find that already.

        The writings are made from folded pieces, and are limited in number. So they may lack
        what an index has for the text itself, such as "co₂".
        """
        words = typed_words(term.text, as_written=self.indexes_as_written)[:_MAX_PIECES]
        satisfied: set[Clause] = set()
        for start, stop in combinations(range(len(words) + 1), 2):
            writing = " ".join(words[start:stop])
            satisfied.update(operands(self.phrase(writing, term.field), "OR"))
            if self.finds_plurals:
                singular = writing.removesuffix("s")
                satisfied.update(operands(self.phrase(singular, term.field), "OR"))

        while len(" ".join(words)) > _MAX_WRITING_CHARACTERS:
            words.pop()
        if not words or follows_from(clause, satisfied):
            return clause
        return any_of([clause, self.phrase(" ".join(words), term.field)])

    def _require_every_word(self, term: Term) -> Clause:
        """Require each word: alone, joined to the one before, or joined to the one after."""
        words = _words_to_ask_for(term)
        written = [self._writings_of(term, word) for word in words]

        # joined[n] finds word n closed up with the word before it, as in "healthcare".
        joined: list[Clause] = [NOTHING] * (len(words) + 1)
        for n in range(1, len(words)):
            if words[n][0].may_close:
                compounds = _compounds(written[n - 1], written[n])
                joined[n] = self._any_writing(compounds, words[n], term.field)

        every = []
        reliable = []
        for n, word in enumerate(words):
            alone = self._any_writing(written[n], word, term.field)
            clause = any_of([alone, joined[n], joined[n + 1]])
            every.append(clause)
            if not self._is_unreliable(written[n]):
                reliable.append(clause)

        # Leave out stop words and numbers, unless nothing else is left to ask for.
        for clauses in (reliable, every):
            required = all_of(clauses)
            if required != ANYTHING:
                return required
        # Of a term such as "IL-1*", only the first piece can be asked for.
        first_piece = term.pieces[0].forms[0]
        return self.phrase(first_piece[:_MAX_WRITING_CHARACTERS], term.field)

    def _writings_of(self, term: Term, word: _Word) -> list[str]:
        """Return each way that the service's index may have the word, as typed first."""
        found = writings(word, partial(self._forms_of, term, in_greek=False))
        if self.indexes_as_written:
            found += writings(word, partial(self._forms_of, term, in_greek=True))
        return list(dict.fromkeys(found))

    def _forms_of(self, term: Term, piece: Piece, *, in_greek: bool) -> Iterator[str]:
        """Yield each form that the index may have of a piece. `in_greek` gives α for "alpha"."""
        for form in indexed_forms(term, piece):
            yield GREEK.get(form, form) if in_greek else form
            if self.indexes_as_written:
                yield from lexicon.accented(form)

    def _is_unreliable(self, written: Sequence[str]) -> bool:
        """Return whether requiring a word with these writings could lose papers.

        A stop word may not be in the index, and a number may be there only as part of a decimal:
        GPT-4 must find "GPT-4.1" too.
        """
        as_typed = written[0]
        if self.indexes_as_written and as_typed[0].isdigit() and as_typed[-1].isdigit():
            return True
        return not self.stop_words.isdisjoint(written)

    def _any_writing(self, written: list[str], word: _Word, field: Field) -> Clause:
        """Return a clause that finds any of these writings of the word."""
        if word[-1].is_prefix:
            return any_of(self._starting_with(writing, field) for writing in written)
        if any(piece.is_prefix for piece in word):
            # Of "E. coli", the last piece is enough.
            last = word[-1:]
            return self._any_writing(writings(last, lambda piece: piece.forms), last, field)

        clauses = []
        for writing in self.respelled(written):
            if len(writing) <= _MAX_WRITING_CHARACTERS:
                clauses.append(self.phrase(writing, field))
            else:
                clauses.append(self._starting_with(writing[:_MAX_WRITING_CHARACTERS], field))
        return any_of(clauses)

    def _starting_with(self, writing: str, field: Field) -> Clause:
        """Return a clause that finds the writing with any ending.

        Its parts are required one by one, as PubMed ignores proximity beside a wildcard.
        """
        *whole_parts, last = writing.split()
        clauses = [self.phrase(part, field) for part in whole_parts if part not in self.stop_words]
        if len(last) >= MIN_PREFIX_LENGTH and last.isalnum():
            clauses.append(self.prefix(last[:_MAX_WRITING_CHARACTERS], field))
        return all_of(clauses)


def _compounds(first_writings: Sequence[str], second_writings: Sequence[str]) -> list[str]:
    """Return the likely ways to write two words as one. Each list starts with the word as typed.

    The first part of a compound is seldom a plural, and neither part is often itself in two.
    """
    first_typed = first_writings[0]
    starts = []
    for writing in first_writings:
        is_plural = writing != first_typed and writing.endswith("s")
        is_split = writing.count(" ") > first_typed.count(" ")
        if not is_plural and not is_split:
            starts.append(writing)

    second_typed = second_writings[0]
    ends = [writing for writing in second_writings if writing == second_typed or " " not in writing]

    compounds = []
    for start in starts[:_MAX_COMPOUND_STARTS]:
        for end in ends:
            compounds.append(start + end)
    return compounds


def _words_to_ask_for(term: Term) -> list[list[Piece]]:
    """Return a term's first pieces, in groups that no bracket can come between."""
    pieces = term.pieces[:_MAX_PIECES]
    words: list[list[Piece]] = []
    for index, piece in enumerate(pieces):
        if index == 0 or _starts_a_word(pieces[index - 1], piece):
            words.append([])
        words[-1].append(piece)
    if len(term.pieces) > _MAX_PIECES and len(words) > 1:
        words.pop()  # It may have been cut short, or be joined to what was cut off.
    return words


def _starts_a_word(before: Piece, piece: Piece) -> bool:
    """Return whether a piece must be asked for apart from the one before it."""
    follows_function_word = " " in piece.gap and before.forms[0] in lexicon.FUNCTION_WORDS
    return before.is_prefix or piece.may_follow_bracket or follows_function_word


def typed_words(text: str, *, as_written: bool) -> list[str]:
    """Return the words that an index has for this very text. They cannot be read as syntax.

    `as_written` is for an index that keeps accents and Greek letters. Any other folds them.
    """
    text = unicodedata.normalize("NFC", text).lower()
    text = _POSSESSIVE.sub("", text)
    if as_written:
        return _WORD_AS_WRITTEN.findall(text)
    text = unicodedata.normalize("NFKC", _APOSTROPHE.sub(" ", text))  # CO₂ is one word.
    return folded_words(text.replace("\\", " "))
