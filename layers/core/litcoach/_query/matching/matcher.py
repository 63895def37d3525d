"""The one matcher. It decides what is a hit, whichever source a paper came from."""

from collections.abc import Collection, Mapping, Sequence, Set
from fnmatch import fnmatchcase
from typing import Protocol

from litcoach._query.categories import canonical_categories, category_patterns
from litcoach._query.matching.patterns import may_lose_alpha, pattern_for
from litcoach._query.matching.word_index import WordIndex
from litcoach._query.tree import (
    IN_THE_TEXT,
    JUDGED_BY_PUBMED,
    And,
    Field,
    Node,
    Not,
    Or,
    Term,
    terms_of,
)
from litcoach._query.variants.authors import names_for
from litcoach._text.folding import HEADINGS_START
from litcoach._text.names import Person

_LINE_OF_FIELD = {Field.TITLE: 0, Field.ABSTRACT: 1}  # As `folding.searchable` lays them out.


class PaperMetadata(Protocol):
    """What the matcher reads of a paper, besides its text."""

    @property
    def known_people(self) -> Sequence[Person]:
        """Return the authors that an author term is compared with."""

    @property
    def categories(self) -> Sequence[str]:
        """Return the codes of the categories that the paper is filed under."""


class Searchable(Protocol):
    """A paper with its text, as `folding.searchable` gives it."""

    @property
    def paper(self) -> PaperMetadata:
        """Return the paper."""

    def text_at_hand(self) -> str:
        """Return its folded text."""


class Searchables(Protocol):
    """Some papers by their positions. One may have to be decoded, so the index goes first."""

    def __len__(self) -> int: ...

    def __getitem__(self, position: int, /) -> Searchable: ...


class Matcher:
    """Matches any number of queries against some papers, each known by its position in the list.

    `index` covers their texts and their authors' names.
    `alphas_lost` says that the source deletes every α, as bioRxiv does.
    `verdicts` has the papers that hold each term that their service judges for itself. If
    it is given at all, such a term that it lacks is held by no paper.
    """

    def __init__(
        self,
        papers: Searchables,
        index: WordIndex,
        *,
        alphas_lost: bool = False,
        verdicts: Mapping[Term, Set[int]] | None = None,
    ) -> None:
        self._papers = papers
        self._index = index
        self._alphas_lost = alphas_lost
        self._has_verdicts = verdicts is not None
        # A term is looked for once, however many queries have it.
        self._positions_by_term: dict[Term, Set[int]] = dict(verdicts or {})

    def hits(self, tree: Node) -> dict[int, list[str]]:
        """Return the position of each hit, with the wanted terms it holds, as they were typed."""
        positions = sorted(self.positions(tree))
        if not positions:
            return {}
        terms_held: dict[int, list[str]] = {position: [] for position in positions}
        for term in terms_of(tree, excluded_too=False):
            for position in self.positions(term):
                if position in terms_held:
                    terms_held[position].append(term.text)
        return terms_held

    def positions(self, node: Node) -> Set[int]:
        """Return the positions of the papers that match a tree, or any part of one."""
        if isinstance(node, Term):
            if node not in self._positions_by_term:
                self._positions_by_term[node] = self._find(node)
            return self._positions_by_term[node]
        if isinstance(node, Not):
            return set(range(len(self._papers))) - self.positions(node.part)
        found = set(self.positions(node.parts[0]))
        for part in node.parts[1:]:
            if isinstance(node, Or):
                found |= self.positions(part)
            elif found:  # Once an AND has no papers left, its other terms need no search.
                found &= self.positions(part)
        return found

    def _find(self, term: Term) -> set[int]:
        """Return the positions of the papers that hold a term in its field."""
        if self._has_verdicts and term.field in JUDGED_BY_PUBMED:
            return set()
        if term.is_keyword_list:
            apart = And(tuple(Or(choices) for choices in term.keyword_choices))
            return self._find_in_text(term).union(self.positions(apart))
        if term.field in IN_THE_TEXT:
            return set().union(*(self._find_in_text(phrase) for phrase in term.phrases))
        if term.field is Field.AUTHOR:
            return self._find_by_author(term)
        if term.field is Field.CATEGORY:
            patterns = category_patterns(canonical_categories([term.text]))
            everything = range(len(self._papers))
            return {n for n in everything if is_filed_under(self._papers[n].paper, patterns)}
        if term.holds_for_every_preprint:
            return set(range(len(self._papers)))
        return set()  # Only PubMed's papers have a journal or a type, and those come as verdicts.

    def _find_in_text(self, term: Term) -> set[int]:
        positions = self._worth_reading(term)
        if not positions:
            return set()  # This saves compiling the pattern.
        is_in = pattern_for(term, self._alphas_lost).is_in
        texts = {n: self._papers[n].text_at_hand() for n in positions}
        if term.field is Field.TEXT_AND_HEADINGS:
            return {n for n in positions if is_in(texts[n])}
        line = _LINE_OF_FIELD.get(term.field)
        if line is None:
            return {n for n in positions if is_in(texts[n].partition(HEADINGS_START)[0])}
        return {n for n in positions if is_in(texts[n].split("\n", 2)[line])}

    def _worth_reading(self, term: Term) -> Collection[int]:
        """Return the positions of the papers that the index cannot rule out for a term."""
        likely = self._index.may_hold(term.pieces)
        if likely is None:
            return range(len(self._papers))
        if self._alphas_lost and may_lose_alpha(term.pieces):
            other_pieces = [piece for piece in term.pieces if piece.forms[0] != "alpha"]
            likely_without_alpha = self._index.may_hold(other_pieces) or set()
            return likely | likely_without_alpha
        return likely

    def _find_by_author(self, term: Term) -> set[int]:
        found = set()
        for name in names_for(term.text):
            # A surname of several words may be in the index word by word, or closed up.
            for word in {name.words[-1], "".join(name.words)}:
                for position in self._index.holding(word):
                    if name.is_among(self._papers[position].paper.known_people):
                        found.add(position)
        return found


def may_be_filed_under(paper: PaperMetadata, patterns: Sequence[str]) -> bool:
    """Return whether a paper fits any pattern, or has no categories to tell by."""
    return not paper.categories or is_filed_under(paper, patterns)


def is_filed_under(paper: PaperMetadata, patterns: Sequence[str]) -> bool:
    """Return whether any of the paper's categories fits any pattern, such as "cs.*"."""
    for code in paper.categories:
        for pattern in patterns:
            if fnmatchcase(code, pattern):
                return True
    return False
