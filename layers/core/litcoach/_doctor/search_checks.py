"""Deep checks of a search: take real papers from it, and find one again by each kind of term."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence, Set
from datetime import date
from functools import partial
from itertools import islice
from typing import NamedTuple

from litcoach._doctor import sample_terms
from litcoach._doctor.checks import (
    DeepCheck,
    Misgiving,
    NotTried,
    check_probe,
    no_papers_on,
    settled_weekdays,
)
from litcoach._model.errors import UpstreamError
from litcoach._model.paper import Paper
from litcoach._query.asking.clauses import Clause, all_of, any_of, packed
from litcoach._query.asking.dialect import Dialect
from litcoach._query.query import Query
from litcoach._query.tree import Field
from litcoach._sources.checks import check_page
from litcoach._sources.client import Client
from litcoach._sources.search import SearchSyntax
from litcoach._sources.search_parts import SearchPart
from litcoach._text.plain import count_noun, excerpt

_COMMON_WORDS = "model OR study OR cell OR data"
_MIN_CLAUSE_SIZE = 10
_PAPERS_TO_TRY = 2  # one may have been revised since it was indexed

TermsOf = Callable[[Paper], Sequence[str]]


class SearchListing(NamedTuple):
    """What a search listed."""

    total: int
    ids: Set[str]


class Target(NamedTuple):
    """A paper to find again, and the term to find it by."""

    paper: Paper
    term: str
    query: str  # the term as a user would type it
    holders: int  # how many papers of the sample have the term


class SearchChecks(ABC):
    """The checks that every search must pass. A service's subclass says how it is asked."""

    def __init__(self, client: Client, dialect: Dialect, syntax: SearchSyntax) -> None:
        self.client = client
        self.dialect = dialect
        self.syntax = syntax
        self.day = client.clock.today()  # `take_sample` sets these two
        self.papers: Sequence[Paper] = ()

    @abstractmethod
    def fetch_papers(self, text: str, day: date) -> Sequence[Paper]:
        """Send a search, past the cache, and return some of its papers."""

    @abstractmethod
    def find(self, text: str) -> SearchListing:
        """Send a search for the sample's day, past the cache, and return what it listed."""

    def common_checks(self, name: str, results: str) -> list[DeepCheck]:
        """Return the checks that suit any search. `results` says which results come from it."""
        return [
            DeepCheck(f"{name}: sample", self.take_sample, f"all {results}"),
            DeepCheck(f"{name}: phrase", self.find_by_phrase, f"phrases in {results}"),
            DeepCheck(f"{name}: wildcard", self.find_by_wildcard, f"wildcards in {results}"),
            DeepCheck(f"{name}: author", self.find_by_author, f"[au] terms in {results}"),
            DeepCheck(
                f"{name}: long query",
                self.find_by_long_query,
                f"watchlists and long queries in {results}",
            ),
        ]

    def take_sample(self) -> str:
        """Fetch some papers of the newest settled weekday that has any."""
        days = settled_weekdays(self.client)
        clause = self.dialect.widened(Query(_COMMON_WORDS).tree)
        for day in days:
            papers = self.fetch_papers(self._text(clause, day), day)
            if papers:
                check_probe(papers, day)
                check_page(papers, len(papers), 0, day, day)
                self.day = day
                self.papers = papers
                return f"{count_noun(len(papers), 'paper')} of {day} read"
        raise no_papers_on(days)

    def find_by_phrase(self) -> str:
        """Find a paper by two words of its title."""

        def clause_for(target: Target) -> Clause:
            # A scan asks for most phrases word by word, but for "T cell" side by side.
            side_by_side = self.dialect.phrase(target.term, Field.TEXT)
            return all_of([self._clause_of(target), side_by_side])

        return self._find_again(self._phrase_targets(), clause_for)

    def find_by_wildcard(self) -> str:
        """Find a paper by the start of a word in its abstract."""
        word_starts = partial(sample_terms.word_starts, self.dialect.stop_words)
        return self.find_by("abstract with a long word", word_starts, "{}*")

    def find_by_author(self) -> str:
        """Find a paper by one of its authors."""
        return self.find_by("author with a plain name", sample_terms.people, '"{}"[au]')

    def find_by(self, needed: str, terms_of: TermsOf, form: str) -> str:
        """Find a paper by one of its terms, which takes the place of {} in the query `form`."""
        return self._find_again(self._targets(needed, terms_of, form), self._clause_of)

    def find_by_long_query(self) -> str:
        """Find a paper by the last term of a query that is as long as a scan's may be."""
        return self.find_at_the_end(self.dialect.phrase)

    def find_at_the_end(self, write: Callable[[str, Field], Clause]) -> str:
        """Fill a query with words that `write` makes clauses of, and find a paper by its end."""

        def clause_for(target: Target) -> Clause:
            last = str(self._clause_of(target))
            room = self.syntax.room - self.syntax.size(last)
            words = sample_terms.other_words(self.papers, target.paper)
            enough_words = islice(words, room // _MIN_CLAUSE_SIZE)
            clauses = [str(write(word, Field.TEXT)) for word in enough_words]
            filling = next(packed(clauses, room, self.syntax.size))
            return any_of([*filling, last])

        seen = self._find_again(self._phrase_targets(), clause_for)
        return f"{seen}, at the end of a full query"

    def check_listing(self, target: Target, found: SearchListing) -> None:  # noqa: B027 (it is optional)
        """Raise UpstreamError if a search that found its paper is wrong in some other way."""

    def _find_again(self, targets: Sequence[Target], clause_for: Callable[[Target], Clause]) -> str:
        """Search for each target in turn, until one is found. Raise if none is."""
        misses: list[str] = []
        for target in targets:
            found = self.find(self._text(clause_for(target), self.day))
            finding = f"{excerpt(target.paper.id)} by {target.query}"
            if target.paper.id in found.ids:
                self.check_listing(target, found)
                if misses:
                    raise Misgiving(f"found {finding}, but not {misses[0]}")
                return f"found {finding}"
            if len(found.ids) >= found.total:  # Otherwise it may be on a later page.
                misses.append(finding)
        if not misses:
            raise NotTried("the terms had more hits than one reply lists")
        raise UpstreamError(f"it did not find {', nor '.join(misses)}")

    def _targets(self, needed: str, terms_of: TermsOf, form: str) -> list[Target]:
        """Return the papers that have the rarest terms, as those have the fewest other hits."""
        if not self.papers:
            raise NotTried("there is no sample")
        terms_by_id = {paper.id: terms_of(paper) for paper in self.papers if paper.id}
        counts: Counter[str] = Counter()
        for terms in terms_by_id.values():
            counts.update(set(terms))

        def commonness(term: str) -> tuple[int, int]:
            return counts[term], -len(term)

        targets = []
        for paper in self.papers:
            if terms_by_id.get(paper.id):
                term = min(terms_by_id[paper.id], key=commonness)
                targets.append(Target(paper, term, form.format(term), counts[term]))
        if not targets:
            raise NotTried(f"the sample has no {needed}")
        targets.sort(key=lambda target: commonness(target.term))
        return targets[:_PAPERS_TO_TRY]

    def _phrase_targets(self) -> list[Target]:
        phrases = partial(sample_terms.phrases, self.dialect.stop_words)
        return self._targets("title with two plain words", phrases, '"{}"')

    def _clause_of(self, target: Target) -> Clause:
        return self.dialect.widened(Query(target.query).tree)

    def _text(self, clause: Clause, day: date) -> str:
        return self.syntax.text_of(SearchPart([str(clause)], [day]))
