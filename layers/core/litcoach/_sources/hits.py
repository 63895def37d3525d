"""Matching a source's candidates against all the queries, a page at a time."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from litcoach._model.paper import Paper
from litcoach._query.matching.blocks import Blocks
from litcoach._query.matching.matcher import Matcher
from litcoach._query.matching.word_index import WordIndex
from litcoach._query.query import Query
from litcoach._query.tree import Term
from litcoach._sources.client import Client
from litcoach._text.folding import fold, searchable

# Returns a hit as the caller is to see it, or None if it lies outside the request.
Select = Callable[[Paper], Paper | None]

_PAPERS_A_BLOCK = 8


class Candidate(NamedTuple):
    """A paper that may be a hit, with its text folded for the matcher."""

    paper: Paper
    text: str | None  # None if some is unreadable, so that it may match without showing it

    @classmethod
    def of(cls, paper: Paper, *, alphas_lost: bool = False) -> "Candidate":
        """Fold a paper's text. `alphas_lost` says that its service deletes every α."""
        if not (paper.title and paper.abstract):
            return cls(paper, None)
        return cls(paper, searchable(paper.title, paper.abstract, alphas_lost=alphas_lost))

    def text_at_hand(self) -> str:
        """Return the folded text, or else what there is of it, such as the title alone."""
        return self.text or searchable(self.paper.title, self.paper.abstract)


class Outline(NamedTuple):
    """The little that is read of every paper of a page, whether it matches or not."""

    id: str
    date: str
    version: int | None
    submitted_at: str
    is_readable: bool
    is_gone: bool
    may_be_cut: bool


class CandidatePage(NamedTuple):
    """A day of a feed or a page of a search, with an index of its words, ready to match.

    Most papers of a cached day are never decoded, as the index rules them out.
    """

    candidates: Blocks[Candidate]
    outlines: list[Outline]
    words: WordIndex

    @classmethod
    def of(cls, candidates: Iterable[Candidate]) -> "CandidatePage":
        """Index the words of some candidates, their authors' names included."""
        listed = list(candidates)
        outlines = []
        indexed = []
        for candidate in listed:
            paper = candidate.paper
            facts = paper.id, paper.date, paper.version, paper.submitted_at
            outlines.append(
                Outline(*facts, candidate.text is not None, paper.is_gone, paper.may_be_cut)
            )
            names = fold(" ".join(paper.known_authors))
            indexed.append(f"{candidate.text_at_hand()} {names}")
        return cls(Blocks(listed, block_size=_PAPERS_A_BLOCK), outlines, WordIndex.of(indexed))

    def paper(self, position: int) -> Paper:
        """Return one of the page's papers."""
        return self.candidates[position].paper

    def papers_where(self, is_wanted: Callable[[Outline], bool]) -> list[Paper]:
        """Return the papers whose outlines pass a test."""
        return [self.paper(n) for n, outline in enumerate(self.outlines) if is_wanted(outline)]

    def matcher(self, *, alphas_lost: bool, verdicts: Mapping[Term, Set[int]] | None) -> Matcher:
        """Return a matcher over the page's papers."""
        return Matcher(self.candidates, self.words, alphas_lost=alphas_lost, verdicts=verdicts)


class Hits(NamedTuple):
    """What one query found."""

    papers: Sequence[Paper] = ()
    probe_counts: Sequence[int] = ()  # how many papers each probe of the query's hints finds
    unmatched: int = 0  # how many papers there was no time to match it against


class HitCollector:
    """Matches pages as they come, and keeps only the hits, so that a long window stays small."""

    def __init__(
        self,
        queries: Sequence[Query],
        client: Client,
        select: Select = lambda paper: paper,
        *,
        alphas_lost: bool = False,
    ) -> None:
        self.select = select
        self._client = client
        self._alphas_lost = alphas_lost
        self._unmatched: Counter[Query] = Counter()
        self._papers: dict[Query, dict[tuple[str, str], Paper]] = {}  # by their identity
        self._probe_ids: dict[Query, list[set[str]]] = {}  # what each probe of its hints finds
        # Short queries go first, so that long ones cannot use up their time.
        for query in sorted(queries, key=lambda query: len(query.terms)):
            self._papers[query] = {}
            self._probe_ids[query] = [set() for _ in query.hints.probes]

    def add(
        self,
        page: CandidatePage,
        queries: Collection[Query] | None = None,
        verdicts: Mapping[Term, Set[int]] | None = None,
    ) -> None:
        """Match a page against the queries that it was fetched for, which by default is all.

        `verdicts` has, for each term that only the service can judge, the papers that hold it.
        Once time is up, papers are only counted, so that the hits so far can still be handed in.
        """
        if not page.outlines:
            return
        matcher = page.matcher(alphas_lost=self._alphas_lost, verdicts=verdicts)
        unreadable = [n for n, outline in enumerate(page.outlines) if not outline.is_readable]
        for query, kept in self._papers.items():
            if queries is not None and query not in queries:
                continue
            if not self._client.seconds_to_hand_in():
                self._unmatched[query] += len(page.outlines)
                continue
            terms_by_index = matcher.hits(query.tree)
            # An unreadable paper may have matched. It goes on, to be dropped with a warning.
            for index in (*unreadable, *terms_by_index):
                paper = self.select(page.paper(index))
                if paper:
                    terms = terms_by_index.get(index, [])
                    kept[paper.identity] = paper._replace(matched_keywords=terms)
            self._match_probes(query, page, matcher)

    def hits_of(self, query: Query) -> Hits:
        """Return all that a query has found so far."""
        counts = [len(ids) for ids in self._probe_ids[query]]
        return Hits(list(self._papers[query].values()), counts, self._unmatched[query])

    def _match_probes(self, query: Query, page: CandidatePage, matcher: Matcher) -> None:
        """Note the papers that the query would find if it were read in other ways."""
        for probe, ids in zip(query.hints.probes, self._probe_ids[query], strict=True):
            if probe.only_if_nothing_found and self._papers[query]:
                continue
            for index in matcher.positions(probe.tree):
                paper = page.paper(index)
                if self.select(paper):
                    ids.add(paper.id)
