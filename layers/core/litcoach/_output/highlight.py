"""Finding the matched words in a record's own text, so that a page can mark them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from litcoach._query.matching.patterns import pattern_for
from litcoach._query.tree import Term
from litcoach._text.folding import fold, mark_lost_alphas

_TOKEN = re.compile(r"\w+(?:['’]\w+)*|.", re.DOTALL)  # a word, or any other one character

# A week's page has a million tokens and a few dozen terms, which repeat.
_fold_token = lru_cache(maxsize=50_000)(fold)
_term = lru_cache(maxsize=1024)(Term)


def marked(text: str, terms: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Yield the whole text in stretches, each with whether it matches one of the terms."""
    spans = [token.span() for token in _TOKEN.finditer(text)]
    # Folding a token at a time shows which tokens a match in the folded text came from.
    hinted = mark_lost_alphas(text)
    folded_tokens = [_fold_token(hinted[start:end]) for start, end in spans]
    matched = _matched_tokens(folded_tokens, terms)
    for is_match, run in groupby(range(len(spans)), key=lambda index: index in matched):
        indexes = list(run)
        start, _ = spans[indexes[0]]
        _, end = spans[indexes[-1]]
        yield text[start:end], is_match


def _matched_tokens(folded_tokens: Sequence[str], terms: Sequence[str]) -> set[int]:
    """Return the index of each token that a match of any of the terms touches."""
    folded_text = "".join(folded_tokens)
    token_ends = list(accumulate(len(token) for token in folded_tokens))
    matched: set[int] = set()
    for term_text in terms:
        term = _term(term_text)
        if not term.pieces:
            continue
        for start, end in pattern_for(term, True).spans(folded_text):
            first = bisect_right(token_ends, start)
            last = bisect_right(token_ends, end - 1)
            matched.update(range(first, last + 1))
    return matched
