"""Matching a source's candidates against all the queries, a batch at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from threading import Lock
from typing import NamedTuple

from litcoach._model.paper import Paper
from litcoach._model.source_result import SourceResult
from litcoach._query.matching.matcher import Matcher
from litcoach._query.matching.word_index import WordIndex
from litcoach._query.query import Query
from litcoach._query.tree import Term
from litcoach._text.folding import fold, searchable


class Candidate(NamedTuple):
    """A paper that may be a hit, with its text folded for the matcher."""

    paper: Paper
    text: str | None  # None if unreadable, so that there is no telling whether it matches

    @classmethod
    def of(cls, paper: Paper, *, alphas_lost: bool = False) -> "Candidate":
        if not (paper.title and paper.abstract):
            return cls(paper, None)
        return cls(paper, searchable(paper.title, paper.abstract, alphas_lost=alphas_lost))


class Candidates(NamedTuple):
    """A day of a feed or a page of a search, ready to match."""

    papers: list[Paper]
    texts: list[str | None]
    words: WordIndex

    @classmethod
    def of(cls, candidates: Iterable[Candidate]) -> "Candidates":
        listed = list(candidates)
        words = WordIndex.of(
            f"{text or ''} {fold(' '.join(p.known_authors))}" for p, text in listed
        )
        return cls([paper for paper, _ in listed], [text for _, text in listed], words)

    def each(self) -> list[Candidate]:
        return list(map(Candidate, self.papers, self.texts))


class HitCollector:
    """Keeps only the hits, so that a long window stays small. Threads may share it.

    `place` gives a hit as it is to be returned, or None if it is outside the request.
    """

    def __init__(
        self,
        queries: Sequence[Query],
        place: Callable[[Paper], Paper | None] = lambda paper: paper,
        *,
        alphas_lost: bool = False,
    ) -> None:
        self._place, self._alphas_lost = place, alphas_lost
        self._hits: dict[Query, dict[tuple[str, str], Paper]] = {query: {} for query in queries}
        self._near_misses = {query: [set[str]() for _ in query.other_readings] for query in queries}
        self._lock = Lock()

    def add(self, candidates: Candidates, verdicts: Mapping[Term, Set[int]] | None = None) -> None:
        papers, texts = candidates.papers, [text or "\n" for text in candidates.texts]
        matcher = Matcher(
            papers, texts, candidates.words, alphas_lost=self._alphas_lost, verdicts=verdicts
        )
        # An unreadable paper may have matched. It goes on, to be dropped with a warning.
        unreadable = {n: list[str]() for n, text in enumerate(candidates.texts) if text is None}
        with self._lock:
            for query, kept in self._hits.items():
                hits = matcher.hits(query.tree)
                for n, terms in (unreadable | hits).items():
                    if paper := self._place(papers[n]):
                        kept[paper.identity] = paper._replace(matched_keywords=terms)
                for reading, ids in zip(
                    query.other_readings, self._near_misses[query], strict=True
                ):
                    if not (reading.only_if_nothing_found and kept):
                        others = (papers[n] for n in matcher.places(reading.tree) if n not in hits)
                        ids.update(paper.id for paper in others if self._place(paper))

    def filled(self, result: SourceResult, query: Query) -> SourceResult:
        """The result, with what was found for the query."""
        return result._replace(
            papers=list(self._hits[query].values()),
            near_misses=list(map(len, self._near_misses[query])),
        )
