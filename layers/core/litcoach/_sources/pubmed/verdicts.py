"""Asking PubMed which records are in a journal, of a type or under a heading.

Only PubMed knows that "Clinical Trial" covers its kinds, so each such term gets a search of its
own. The matcher then takes PubMed's verdict in place of looking at the text.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from litcoach._io.clock import Deadline
from litcoach._model.source_result import Shortfall
from litcoach._query.asking.clauses import Clause, all_of, any_of
from litcoach._query.query import Query
from litcoach._query.tree import JUDGED_BY_PUBMED, Term, terms_of
from litcoach._sources.pubmed.dialect import DIALECT
from litcoach._sources.pubmed.esearch import PubmedSearch
from litcoach._sources.shared_search import SharedSearch


class Verdicts:
    """The records that hold each term that PubMed judges, and the terms that it failed to judge."""

    def __init__(self) -> None:
        self.pmids_by_term: defaultdict[Term, set[str]] = defaultdict(set)
        self.shortfalls: defaultdict[Query, list[Shortfall]] = defaultdict(list)

    def among(self, pmids: Sequence[str]) -> dict[Term, set[int]]:
        """Return, for each term, the indexes of those of the PMIDs that hold it."""
        indexes = {}
        for term, holders in self.pmids_by_term.items():
            indexes[term] = {index for index, pmid in enumerate(pmids) if pmid in holders}
        return indexes


def ask_for_verdicts(
    search: PubmedSearch,
    clauses: Mapping[Query, Clause],
    days: Sequence[date],
    deadline: Deadline,
) -> Verdicts:
    """Search for each term that PubMed judges, among the candidates that it may decide on.

    `clauses` are those of the queries that have any candidates.
    """
    queries_by_term: defaultdict[Term, list[Query]] = defaultdict(list)
    # Short queries go first, in case there is no time for every term.
    for query in sorted(clauses, key=lambda query: len(query.terms)):
        for term in query.terms:
            if term.field in JUDGED_BY_PUBMED:
                queries_by_term[term].append(query)

    verdicts = Verdicts()
    for term, queries in queries_by_term.items():
        # A query is also matched against the records that others brought, so a term that it
        # excludes must be judged for all of them.
        is_excluded = any(term not in terms_of(q.tree, excluded_too=False) for q in queries)
        finders = list(clauses) if is_excluded else queries
        candidates = any_of(clauses[query] for query in finders)
        clause = all_of([DIALECT.other_field(term), candidates])
        shared = SharedSearch(search, {term: clause}, days, deadline)
        holders = verdicts.pmids_by_term[term]
        for pmids, _terms in shared.pages():
            holders.update(pmids)

        for shortfall in shared.coverage[term].shortfalls:
            cause = f"the {term.field} {term.text!r} was not judged: {shortfall.cause}"
            for query in queries:
                verdicts.shortfalls[query].append(shortfall._replace(cause=cause))
    return verdicts
