"""Writing arXiv's queries, within the limit on a request line."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from urllib.parse import urlencode

from litcoach._query.categories import category_patterns
from litcoach._query.phrasing import as_typed, phrasings
from litcoach._query.terms import Term
from litcoach._sources.source import packed

_MOST_PATH_BYTES = 3950  # the request line may be 4,094, with the method and the API's own path
_MOST_CATEGORIES = 60
_MOST_WORDS = 12
_STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their "
    "then there these they this to was will with".split()
)


def clauses(terms: Iterable[Term]) -> list[str]:
    """Always with fields: a bare term would also match authors, comments and category names."""
    phrases = (
        " ".join(phrase.split()[:_MOST_WORDS])  # a long phrase's start will do, as we re-match
        for term in terms
        for phrase in (*phrasings(term, greek_letters=True), as_typed(term, keep="'"))
    )
    return [f'(ti:"{phrase}" OR abs:"{phrase}")' for phrase in dict.fromkeys(phrases) if phrase]


def is_unsearchable(term: Term) -> bool:
    return all(piece.forms[0] in _STOP_WORDS for piece in term.pieces)


class Scope:
    """The days and categories that every query of a search is held to."""

    def __init__(self, days: Sequence[date], categories: Sequence[str] | None) -> None:
        # "2359" would mean 23:59:00 and lose the last minute, so the next midnight is filtered out.
        span = f"{days[0]}0000 TO {days[-1] + timedelta(days=1)}0000".replace("-", "")
        self._text = f"submittedDate:[{span}]"
        patterns = category_patterns(categories or ())
        # So many would leave no room for terms. They are applied to the replies instead.
        self.unsent_categories = patterns if len(patterns) > _MOST_CATEGORIES else []
        if patterns and not self.unsent_categories:
            self._text += f" AND ({' OR '.join(f'cat:{pattern}' for pattern in patterns)})"

    def query(self, group: Sequence[str]) -> str:
        """Operators have no precedence and nest to the right, so every group is bracketed."""
        return f"({' OR '.join(group)}) AND {self._text}"

    def groups(self, clauses: Iterable[str]) -> list[list[str]]:
        def fits(group: list[str]) -> bool:
            return len(path(self.query(group), 9999, 9999)) <= _MOST_PATH_BYTES

        return list(packed(clauses, fits))


def path(query: str, start: int, size: int) -> str:
    order = {"sortBy": "submittedDate", "sortOrder": "descending"}
    parameters = {"search_query": query, "start": start, "max_results": size, **order}
    return f"?{urlencode(parameters, safe=':()*')}"
