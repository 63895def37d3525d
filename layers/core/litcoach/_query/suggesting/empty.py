"""What to say of a query that found nothing, when no other reading is known to find more.

"Zero results" alone would be taken to mean that there are no such papers.
"""

import re

from litcoach._query.suggesting import readings
from litcoach._query.tree import JUDGED_BY_PUBMED, Field, Node, Term, terms_of
from litcoach._query.variants.keywords import count_keywords, is_list_of_keywords
from litcoach._text.plain import count_noun, excerpt

_MIN_KEYWORDS = 3
_PMC_ID = re.compile(r"PMC\d+", re.IGNORECASE)
_HOW_TO_WIDEN = (
    "to find more, send a query of fewer concepts, with AND between them and OR between synonyms, "
    "as in: (a OR b) AND c"
)


def how_it_was_read(tree: Node) -> list[str]:
    """Return a warning for each way in which the query's terms may have been misread."""
    terms_by_warning: dict[str, list[Term]] = {}
    for term in terms_of(tree, excluded_too=False):
        if warning := _reading_of(term):
            terms_by_warning.setdefault(warning, []).append(term)

    warnings = []
    for warning, (first, *others) in terms_by_warning.items():
        more = f", like {count_noun(len(others), 'other term')}," if others else ""
        warnings.append(f"`{excerpt(first.text)}`{more} {warning}")
    return warnings


def _reading_of(term: Term) -> str | None:
    """Say how a term was read and what to do about it, unless it can only be read one way."""
    if term.field is Field.TEXT and _PMC_ID.fullmatch(term.unbracketed):
        return "is PMC's id, but was searched as text; `litcoach get` takes its PMID or DOI"
    if readings.surname_before_initials(term) and not readings.plain_names(term):
        return "was read as one phrase; a person's name needs [au]"
    if term.field in JUDGED_BY_PUBMED and not term.is_quoted and is_list_of_keywords(term.text):
        return f"was read as one {term.field}, as a tag covers all the words before it"
    if not readings.is_bare(term):
        return None
    if term.is_keyword_list:
        return f"was read as keywords, and a paper must have every one; {_HOW_TO_WIDEN}"
    if count_keywords(term.text) >= _MIN_KEYWORDS or ", " in term.text:
        return f"was read as one phrase; {_HOW_TO_WIDEN}"
    if readings.with_operators(term) != term:
        return "was read as one phrase; operators are AND, OR and NOT, in capitals"
    return None
