"""What to tell the writer of a valid query, given what its other readings would find.

The sources count the papers at hand for each of `Hints.probes`, and `Hints.advise` then chooses.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from litcoach._query.suggesting import readings
from litcoach._query.suggesting.mending import (
    as_one_query,
    describe_foreign,
    holds_syntax,
    mend,
    runnable,
)
from litcoach._query.suggesting.notes import has_line_numbers
from litcoach._query.suggesting.suggestion import Suggestion
from litcoach._query.tree import IN_THE_TEXT, Node, Or, Term, terms_of
from litcoach._query.variants.capitals import is_not_lower_case
from litcoach._text.plain import count_noun, excerpt

_MAX_PHRASES_TO_SPLIT = 10  # Common words are slow to count, and a long list is no slip.
_FAR_MORE = 3  # times as many papers
_MAX_SHOWN_ACRONYM_CHARACTERS = 100

_OPERATORS = "operators are AND, OR and NOT, in capitals"
_QUOTES = "quotes are double, and go around one term"
_AUTHOR = "a person's name needs [au]"
_KEYWORDS = "words side by side are one phrase"
_YEAR = "a year is searched as a word, and dates belong in the window"
_LIST = "each synonym of a list is one phrase, so its operators and fields are text"
_PREPRINTS = "only PubMed's papers can pass its tags"

# This matches what is in double quotes first, so that it can be left alone.
_LINE_BREAK_BETWEEN_WORDS = re.compile(
    r"""(?P<quoted>"[^"]*")
      | (?<=[\w*]) (?<!\bOR) (?<!\bAND) (?<!\bNOT) [^\S\n]*+ \n \s*+ (?=\w) (?!(?:OR|AND|NOT)\b)""",
    re.VERBOSE,
)
_OPERATOR_BETWEEN_SINGLE_QUOTES = re.compile(r"' (?:AND|NOT) '")
_SINGLE_QUOTE_AT_WORD_EDGE = re.compile(r"(?<!\w)'|'(?!\w)")
_LIKE_OR = re.compile(r" (?:(?i:or)|/) ")
_COUNT_OF_PAPERS = re.compile(r"\d[\d,]* (?:paper|preprint)s?\b")
_QUOTED_WHOLE = re.compile(r"""['‘"“`](?P<inside>[^"“”]* (?:AND|OR|NOT) [^"“”]*)['’"”`]""")


class Probe(NamedTuple):
    """A tree whose papers are to be counted."""

    tree: Node
    only_if_nothing_found: bool = False  # Its count may stop once the query has a hit.


class Advice(NamedTuple):
    """One warning about a query, and the query that it offers, if any."""

    warning: str
    suggestion: Suggestion | None = None

    @property
    def gist(self) -> str:
        """The warning without its counts, which is the same from one week to the next."""
        told = f"{self.suggestion.reason}: {self.suggestion.query}" if self.suggestion else None
        return _COUNT_OF_PAPERS.sub("", told or self.warning)


class _When(IntEnum):
    """When a guess is offered. Each takes in the cases of those above it."""

    IT_FINDS_SOME = 1  # and the query finds nothing
    NOTHING_IS_FOUND = 2  # by the query or by any guess
    IT_FINDS_FAR_MORE = 3
    ALWAYS = 4


class _Reading(NamedTuple):
    """A query that may be offered, why, and the index of its probe."""

    text: str
    reason: str
    probe: int


class Hints:
    """A valid query's other readings. Each of them also mends all else that is amiss."""

    def __init__(self, text: str, tree: Node, *, is_list: bool) -> None:
        self.probes: list[Probe] = []
        # A whole number below is the index of a probe, and so of its count.
        self._own = self._probe(tree)  # the query as it stands
        self._plain = self._own  # without another tool's syntax
        self._base = self._own  # also with its tags open to preprints
        self._phrases = self._own  # any of its long phrases
        self._words = self._own  # the words of any of those, in any place
        self._acronyms = [t for t in terms_of(tree, excluded_too=False) if _refuses_lower_case(t)]
        self._in_any_case = self._probe(_ignoring_case(tree, self._acronyms))

        # The writer of a list has said where each term ends, and that none of it is syntax.
        mended = None if is_list else mend(text)
        self._foreign = describe_foreign(mended.foreign) if mended and mended.foreign else ""
        self._translated: _Reading | None = None
        self._with_preprints: _Reading | None = None
        self._guesses: dict[_Reading, _When] = {}
        self._with_keywords: _Reading | None = None
        if mended and mended.query and not has_line_numbers(text):
            self._add_readings(text, readings.without_brackets(mended.query.tree))
        elif is_list:
            self._add_reading_of_list([term.text for term in terms_of(tree)])
        if len(self.probes) == 1:
            self.probes = []  # There is nothing to compare the query's own count with.

    def _add_readings(self, text: str, tree: Node) -> None:
        """Work out the readings of a query, from its tree without any foreign syntax."""
        self._plain = self._probe(tree)
        relaxed = readings.keeping_preprints(tree)
        self._base = self._probe(relaxed)
        if self._foreign:
            self._translated = self._reading(tree, self._foreign)
        if relaxed != tree:
            self._with_preprints = self._reading(relaxed, _PREPRINTS)

        with_slashes = _with_lines_apart(text) or tree
        self._add_guesses(text, tree, with_slashes)

        phrases = readings.phrases_of_keywords(with_slashes, min_keywords=3)
        if 0 < len(phrases) <= _MAX_PHRASES_TO_SPLIT:
            self._with_keywords = self._reading(readings.with_keywords(relaxed, phrases), _KEYWORDS)
            self._phrases = self._probe(Or(tuple(phrases)))
            self._words = self._probe(Or(tuple(map(readings.as_keywords, phrases))))

    def _add_guesses(self, text: str, tree: Node, with_slashes: Node) -> None:
        """Work out what a query may have meant if it finds nothing. Each guess drops any year."""
        undated = readings.without_years(tree)
        with_slashes = readings.without_years(with_slashes)
        phrases = readings.phrases_of_keywords(with_slashes, min_keywords=2)
        dated = [_YEAR] if undated != tree else []

        # A list of keywords may find a few papers by chance, and PubMed sends no others to count.
        lists = [term for term in terms_of(with_slashes) if term.is_keyword_list]
        has_names = readings.plain_names(undated)
        if dated and not has_names:
            has_list = any(term.is_keyword_list for term in terms_of(tree))
            when = _When.IT_FINDS_FAR_MORE if has_list else _When.NOTHING_IS_FOUND
            self._guess(undated, dated, when)
        if (unquoted := readings.without_years(_without_odd_quotes(text) or tree)) != undated:
            self._guess(unquoted, [*dated, _QUOTES])
        if (with_operators := readings.with_operators(with_slashes)) != undated:
            has_or = any(_LIKE_OR.search(term.text) for term in lists)
            when = _When.ALWAYS if has_or else _When.IT_FINDS_SOME
            self._guess(with_operators, [*dated, _OPERATORS], when)
        if (with_authors := readings.with_authors(undated)) != undated:
            when = _When.NOTHING_IS_FOUND if has_names else _When.IT_FINDS_SOME
            self._guess(with_authors, [*dated, _AUTHOR], when)
        with_keywords = readings.with_keywords(undated, phrases[:_MAX_PHRASES_TO_SPLIT])
        if with_keywords != undated:
            self._guess(with_keywords, [*dated, _KEYWORDS])

    def _guess(self, tree: Node, reasons: list[str], when: _When = _When.IT_FINDS_SOME) -> None:
        reading = self._reading(
            readings.keeping_preprints(tree),
            "; ".join(reasons),
            only_if_nothing_found=when < _When.IT_FINDS_FAR_MORE,
        )
        if reading:
            self._guesses[reading] = when

    def _add_reading_of_list(self, synonyms: Sequence[str]) -> None:
        """Read a list whose synonyms are queries, as a model may fill it, as the OR of them all."""
        if not any(holds_syntax(synonym) for synonym in synonyms):
            return
        self._foreign = _LIST
        if query := as_one_query(synonyms):
            self._translated = _Reading(query.text, _LIST, self._probe(query.tree))

    def _reading(
        self, tree: Node, reason: str, *, only_if_nothing_found: bool = False
    ) -> _Reading | None:
        """Return a tree as a reading, with a probe to count it, or None if it would not run."""
        query = runnable(tree)
        if query is None:
            return None
        return _Reading(query.text, reason, self._probe(query.tree, only_if_nothing_found))

    def _probe(self, tree: Node, only_if_nothing_found: bool = False) -> int:
        """Return the index of a tree's probe, which is added if it is new."""
        probe = Probe(tree, only_if_nothing_found)
        if probe not in self.probes:
            self.probes.append(probe)
        return self.probes.index(probe)

    def advise(self, counts: Sequence[int]) -> list[Advice]:
        """Return the advice that applies, best first, given each probe's count."""
        advice = []
        for reading in self._readings_to_offer(counts):
            reason = reading.reason
            if reading is self._with_preprints:
                left_out = count_noun(counts[reading.probe] - counts[self._plain], "preprint")
                reason += f", which left out {left_out}"
            if self._foreign and reading is not self._translated:
                reason = f"{self._foreign}; {reason}"
            suggestion = Suggestion(reading.text, reason, counts[reading.probe])
            offer = suggestion.offer(missing=counts[reading.probe] - counts[self._own])
            advice.append(Advice(f"{reason}; {offer}", suggestion))
        if self._foreign and not advice:
            advice.append(Advice(self._foreign))

        if self._acronyms and counts[self._in_any_case] > counts[self._own]:
            left_out = count_noun(counts[self._in_any_case] - counts[self._own], "paper")
            names = ", ".join(term.text for term in self._acronyms)
            shown = excerpt(names, _MAX_SHOWN_ACRONYM_CHARACTERS)
            warning = f"{left_out} left out for having {shown} only in lower case"
            advice.append(Advice(f"{warning}; write the term in lower case to have them"))
        return advice

    def _readings_to_offer(self, counts: Sequence[int]) -> list[_Reading]:
        """Return the readings that the counts speak for, best first."""
        if guesses := self._guesses_to_offer(counts):
            return guesses

        offered = []
        if self._with_keywords and counts[self._with_keywords.probe] > counts[self._base]:
            is_far_more = counts[self._words] > _FAR_MORE * counts[self._phrases]
            if is_far_more:
                offered.append(self._with_keywords)
        if self._with_preprints and counts[self._base] > counts[self._plain]:
            offered.append(self._with_preprints)
        elif self._translated:
            offered.append(self._translated)
        return offered

    def _guesses_to_offer(self, counts: Sequence[int]) -> list[_Reading]:
        """Return the guesses that find far more than the query, or else those that are plain."""
        if not self._guesses:
            return []
        found = max(counts[self._base], counts[self._own])
        better = []
        for guess, when in self._guesses.items():
            is_counted = not found or when >= _When.IT_FINDS_FAR_MORE
            if when is _When.ALWAYS or (is_counted and counts[guess.probe] > _FAR_MORE * found):
                better.append(guess)
        if better or found:
            return better
        return [guess for guess, when in self._guesses.items() if when >= _When.NOTHING_IS_FOUND]


def _without_odd_quotes(text: str) -> Node | None:
    """Read `'a' AND 'b'` with double quotes, and `'a AND b'` without any."""
    text = " ".join(text.split())
    whole = _QUOTED_WHOLE.fullmatch(text)
    if _OPERATOR_BETWEEN_SINGLE_QUOTES.search(text):
        return _tree_of(_SINGLE_QUOTE_AT_WORD_EDGE.sub('"', text))
    return _tree_of(whole["inside"]) if whole else None


def _with_lines_apart(text: str) -> Node | None:
    """Read a query with a slash for each line break in a term, which a tree would not show."""
    if "\n" not in text:
        return None
    return _tree_of(_LINE_BREAK_BETWEEN_WORDS.sub(lambda match: match["quoted"] or " / ", text))


def _tree_of(text: str) -> Node | None:
    query = mend(text).query
    return readings.without_brackets(query.tree) if query else None


def _refuses_lower_case(term: Term) -> bool:
    """Return whether a term has an acronym that is also a word, as SET is."""
    if term.field not in IN_THE_TEXT:
        return False
    return any(is_not_lower_case in piece.checks for piece in term.pieces)


def _ignoring_case(tree: Node, acronyms: list[Term]) -> Node:
    """Return a copy of the tree in which these terms match in lower case too, unless excluded."""

    def in_any_case(term: Term) -> Term:
        return replace(term, respects_capitals=False) if term in acronyms else term

    return readings.change_terms(tree, in_any_case, excluded_too=False)
