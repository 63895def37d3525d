"""Finding the matched words in a record's own text, so that a page can mark them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from litcoach._query.matching.patterns import pattern_for
from litcoach._query.tree import Term
from litcoach._text.folding import fold, mark_lost_alphas, searchable

_TOKEN = re.compile(r"\w+(?:['’]\w+)*|.", re.DOTALL)  # a word, or any other one character

# A week's page has a million tokens and a few dozen terms, which repeat.
_fold_token = lru_cache(maxsize=50_000)(fold)


@lru_cache(maxsize=1024)
def read_term(text: str) -> Term:
    """Read a matched term. A record does not say whether it was quoted."""
    return Term(text).as_bare_words()


def phrases_to_mark(terms: Sequence[str], title: str, abstract: str) -> list[str]:
    """Return each form of a paper's matched terms, and the keywords of any that stand apart."""
    phrases = []
    for text in terms:
        term = read_term(text)
        phrases += [phrase.text for phrase in term.phrases]
        if term.is_keyword_list and not is_in(term, searchable(title, abstract, alphas_lost=True)):
            phrases += [choice.text for choices in term.keyword_choices for choice in choices]
    return phrases


def is_in(phrase: Term, folded_text: str) -> bool:
    """Return whether a page would mark a phrase in a text."""
    return bool(phrase.pieces) and pattern_for(phrase, True).is_in(folded_text)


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
        term = read_term(term_text)
        if not term.pieces:
            continue
        for start, end in pattern_for(term, True).spans(folded_text):
            first = bisect_right(token_ends, start)
            last = bisect_right(token_ends, end - 1)
            matched.update(range(first, last + 1))
    return matched
