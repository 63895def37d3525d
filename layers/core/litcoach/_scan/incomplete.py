"""Which papers lack too much to be returned."""

from litcoach._model.paper import Paper

_MAY_BE_EMPTY = frozenset({"abstract", "authors"})


def is_dropped(paper: Paper, *, keep_incomplete: bool) -> bool:
    """Tell whether a paper is left out for the fields that it lacks.

    With `keep_incomplete`, a match may lack its abstract and its authors.
    """
    missing = paper.missing_fields
    if not missing:
        return False
    # A source hands an unreadable paper to every query, with no terms, as it may have matched.
    is_match = bool(paper.matched_keywords)
    is_kept = keep_incomplete and is_match and _MAY_BE_EMPTY.issuperset(missing)
    return not is_kept
