"""Topics that have different arXiv categories share one search, and each then keeps its own."""

from collections.abc import Iterable, Sequence

from litcoach._model.source_result import SourceResult
from litcoach._query.categories import category_patterns
from litcoach._query.matching.matcher import may_be_filed_under
from litcoach._sources.source import Source

Categories = Sequence[str] | None  # None for all of arXiv


def all_of(each_topics: Iterable[Categories]) -> list[str] | None:
    """Return the categories that take in those of every topic."""
    codes: set[str] = set()
    for categories in each_topics:
        if not categories:
            return None
        codes.update(categories)
    return sorted(codes)


def kept_to(categories: Categories, source: Source, result: SourceResult) -> SourceResult:
    """Return a result without the papers of other categories. One that has none may belong."""
    if not categories or not source.has_categories:
        return result
    patterns = category_patterns(categories)
    papers = [paper for paper in result.papers if may_be_filed_under(paper, patterns)]
    return result._replace(papers=papers)
