"""Asking PubMed which records are in a journal, of a type, under a heading and so on.

Only PubMed knows that "Clinical Trial" covers its kinds, so each such term gets a search of its
own, and so does a whole list of them. The matcher takes PubMed's verdict in place of the text.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from litcoach._io.clock import Deadline
from litcoach._model.paper import Paper
from litcoach._model.source_result import Shortfall
from litcoach._query.asking.clauses import Clause, all_of, any_of
from litcoach._query.query import Query
from litcoach._query.tree import Term, terms_of
from litcoach._sources.hits import Hits
from litcoach._sources.pubmed.articles import Article
from litcoach._sources.pubmed.esearch import PubmedSearch
from litcoach._sources.pubmed.fields import is_reported, judged_clause
from litcoach._sources.pubmed.labels import is_named_in
from litcoach._sources.pubmed.term_lists import TermList, lists_to_judge
from litcoach._sources.shared_search import SharedSearch


class Verdicts:
    """What PubMed said of one query's terms, and which of them it failed to judge."""

    def __init__(self) -> None:
        self.pmids_by_list: dict[TermList, set[str]] = {}
        self.shortfalls: list[Shortfall] = []
        self.notes: list[Shortfall] = []
        self._stand_ins: defaultdict[str, list[Term]] = defaultdict(list)  # by a paper's id

    def among(self, articles: Mapping[str, Article]) -> dict[Term, set[int]]:
        """Return, for each term, the indexes of those of the articles that count as holding it."""
        indexes: defaultdict[Term, set[int]] = defaultdict(set)
        for terms, holders in self.pmids_by_list.items():
            for index, (pmid, article) in enumerate(articles.items()):
                if pmid in holders:
                    for term in self._terms_held(terms, article):
                        indexes[term].add(index)
        return dict(indexes)

    def without_stand_ins(self, hits: Hits, query: Query) -> Hits:
        """Return the hits, each with only those matched keywords that it is known to hold."""
        wanted = terms_of(query.tree, excluded_too=False)
        papers: list[Paper] = []
        for paper in hits.papers:
            keywords = list(paper.matched_keywords)
            for term in self._stand_ins.get(paper.id, ()):
                if term in wanted and term.text in keywords:
                    keywords.remove(term.text)
            papers.append(paper._replace(matched_keywords=keywords))
        return hits._replace(papers=papers)

    def _terms_held(self, terms: TermList, article: Article) -> Sequence[Term]:
        """Return which terms of a list an article holds, given that it holds some.

        If its record names none of them, the first stands in for the list while it is matched.
        """
        if len(terms) == 1:
            return terms
        named = [term for term in terms if is_named_in(term, article.paper, article.labels)]
        if named:
            return named
        self._stand_ins[article.paper.id].append(terms[0])
        return terms[:1]


def ask_for_verdicts(
    search: PubmedSearch,
    clauses: Mapping[Query, Clause],
    days: Sequence[date],
    deadline: Deadline,
) -> dict[Query, Verdicts]:
    """Search for each list of terms that PubMed judges, among the candidates that it may decide on.

    `clauses` are those of the queries that have any candidates. One that has no such term is
    left out of the result.
    """
    queries_by_list: defaultdict[TermList, list[Query]] = defaultdict(list)
    # Short queries go first, in case there is no time for every list.
    for query in sorted(clauses, key=lambda query: len(query.terms)):
        for terms in lists_to_judge(query.tree):
            queries_by_list[terms].append(query)

    verdicts: defaultdict[Query, Verdicts] = defaultdict(Verdicts)
    for terms, queries in queries_by_list.items():
        # A query is also matched against the records that others brought, so a term that it
        # excludes must be judged for all of them.
        is_excluded = any(terms[0] not in terms_of(q.tree, excluded_too=False) for q in queries)
        finders = list(clauses) if is_excluded else queries
        candidates = any_of(clauses[query] for query in finders)
        clause = all_of([any_of(judged_clause(term) for term in terms), candidates])
        shared = SharedSearch(search, {terms: clause}, days, deadline)
        holders: set[str] = set()
        for pmids, _lists in shared.pages():
            holders.update(pmids)
        # PubMed can drop an unknown name from an AND, which would leave all the candidates.
        if all(is_reported(term, search.not_found) for term in terms):
            holders.clear()

        coverage = shared.coverage[terms]
        for query in queries:
            verdicts[query].pmids_by_list[terms] = holders
            verdicts[query].notes += coverage.notes
            for shortfall in coverage.shortfalls:
                cause = f"{_described(terms)} was not judged: {shortfall.cause}"
                verdicts[query].shortfalls.append(shortfall._replace(cause=cause))
    return dict(verdicts)


def _described(terms: TermList) -> str:
    first = f"the {terms[0].field} {terms[0].text!r}"
    return first if len(terms) == 1 else f"the list that starts with {first}"
