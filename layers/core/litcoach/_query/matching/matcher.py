"""The one matcher. It decides what is a hit, whichever source a paper came from."""

from collections.abc import Mapping, Sequence, Set
from fnmatch import fnmatchcase
from typing import Protocol

from litcoach._query.categories import canonical_categories, category_patterns
from litcoach._query.matching.patterns import may_lose_alpha, pattern_for
from litcoach._query.matching.word_index import WordIndex
from litcoach._query.tree import IN_THE_TEXT, And, Field, Node, Not, Term, terms_of
from litcoach._query.variants.authors import names_for

_LINES = {Field.TITLE: 0, Field.ABSTRACT: 1}


class Described(Protocol):
    """What the matcher reads of a paper, besides its text."""

    @property
    def known_authors(self) -> Sequence[str]: ...
    @property
    def categories(self) -> Sequence[str]: ...


class Matcher:
    """Matches any number of queries against some papers, each known by its place in the list.

    `texts` come from `folding.searchable`, and `index` covers them and the authors' names.
    `verdicts` has the papers that hold each term that their service judges for itself.
    """

    def __init__(
        self,
        papers: Sequence[Described],
        texts: Sequence[str],
        index: WordIndex,
        *,
        alphas_lost: bool = False,
        verdicts: Mapping[Term, Set[int]] | None = None,
    ) -> None:
        self._papers, self._texts, self._index = papers, texts, index
        self._alphas_lost = alphas_lost
        self._holders: dict[Term, Set[int]] = dict(verdicts or {})

    def hits(self, tree: Node) -> dict[int, list[str]]:
        """Each hit, with the wanted terms that it holds, as the caller spelled them."""
        found: dict[int, list[str]] = {place: [] for place in sorted(self.places(tree))}
        for term in terms_of(tree, excluded_too=False) if found else ():
            for place in self.places(term):
                if place in found:
                    found[place].append(term.text)
        return found

    def places(self, node: Node) -> Set[int]:
        if isinstance(node, Term):
            if node not in self._holders:
                self._holders[node] = self._find(node)
            return self._holders[node]
        if isinstance(node, Not):
            return set(range(len(self._papers))) - self.places(node.part)
        found = set(self.places(node.parts[0]))
        for part in node.parts[1:]:
            if not isinstance(node, And):
                found |= self.places(part)
            elif found:
                found &= self.places(part)
        return found

    def _find(self, term: Term) -> set[int]:
        if term.field in IN_THE_TEXT:
            return self._in_text(term)
        if term.field is Field.AUTHOR:
            return self._by_author(term)
        if term.field is Field.CATEGORY:
            patterns = category_patterns(canonical_categories([term.text]))
            return {n for n, paper in enumerate(self._papers) if is_filed_under(paper, patterns)}
        return set()  # a journal or a publication type, which only PubMed's papers have

    def _in_text(self, term: Term) -> set[int]:
        likely = self._index.may_hold(term.pieces)
        if likely is not None and self._alphas_lost and may_lose_alpha(term.pieces):
            rest = [piece for piece in term.pieces if piece.forms[0] != "alpha"]
            likely = likely | (self._index.may_hold(rest) or set())
        if likely == set():
            return set()
        is_in, texts = pattern_for(term, self._alphas_lost).is_in, self._texts
        places = range(len(texts)) if likely is None else likely
        if (line := _LINES.get(term.field)) is None:
            return {place for place in places if is_in(texts[place])}
        return {place for place in places if is_in(texts[place].split("\n", 2)[line])}

    def _by_author(self, term: Term) -> set[int]:
        return {
            place
            for name in names_for(term.text)
            for word in {name.words[-1], "".join(name.words)}
            for place in self._index.holding(word)
            if name.is_among(self._papers[place].known_authors)
        }


def is_filed_under(paper: Described, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(code, pattern) for code in paper.categories for pattern in patterns)
