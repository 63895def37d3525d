"""Finding the matched words in a record's own text, so that a page can mark them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from litcoach._query.matching.patterns import pattern_for
from litcoach._query.tree import Term
from litcoach._text.folding import fold, mark_lost_alphas

_TOKEN = re.compile(r"\w+(?:['’]\w+)*|.", re.DOTALL)


def marked(text: str, terms: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """The text in stretches, each with whether it is a match."""
    # Folding a word at a time shows which words a match in the folded text came from.
    spans = [token.span() for token in _TOKEN.finditer(text)]
    hinted = mark_lost_alphas(text)
    folded = [fold(hinted[start:end]) for start, end in spans]
    ends, whole = list(accumulate(map(len, folded))), "".join(folded)
    matched: set[int] = set()
    for term in map(Term, terms):
        for start, end in pattern_for(term, True).spans(whole) if term.pieces else ():
            matched.update(range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1))
    for is_match, run in groupby(range(len(spans)), key=matched.__contains__):
        places = list(run)
        yield text[spans[places[0]][0] : spans[places[-1]][1]], is_match
