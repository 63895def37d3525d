"""Finding the terms of a query that PubMed can judge together, in one search."""

from collections import defaultdict
from collections.abc import Iterator

from litcoach._query.tree import JUDGED_BY_PUBMED, And, Node, Not, Or, Term, terms_of

TermList = tuple[Term, ...]

_MAX_JUDGED_APART = 3  # A search for each tells exactly which of them a paper holds.


def lists_to_judge(tree: Node) -> list[TermList]:
    """Divide the terms that PubMed judges into lists. A term that stands alone is a list of one.

    The query only cares whether a paper holds any term of a list. That is so for terms that
    always stand in the same ORs, wherever they occur.
    """
    places: defaultdict[Term, list[int]] = defaultdict(list)
    for place, choices in enumerate(_sets_of_choices([tree])):
        for term in choices:
            places[term].append(place)

    terms_by_places: defaultdict[frozenset[int], list[Term]] = defaultdict(list)
    for term in terms_of(tree):
        if term.field in JUDGED_BY_PUBMED:
            terms_by_places[frozenset(places[term])].append(term)

    lists: list[TermList] = []
    for terms in terms_by_places.values():
        if len(terms) > _MAX_JUDGED_APART:
            lists.append(tuple(terms))
        else:
            lists += [(term,) for term in terms]
    return lists


def _sets_of_choices(either: list[Node]) -> Iterator[list[Term]]:
    """Yield the terms among some nodes joined by OR, and then each such set deeper in them."""
    choices = _flattened(either, Or)
    yield [node for node in choices if isinstance(node, Term)]
    for node in choices:
        if isinstance(node, Term):
            continue
        excluded = []  # `x NOT a NOT b` is `x NOT (a OR b)`.
        for part in _flattened([node], And):
            if isinstance(part, Not):
                excluded.append(part.part)
            else:
                yield from _sets_of_choices([part])
        yield from _sets_of_choices(excluded)


def _flattened(nodes: list[Node], operator: type[And] | type[Or]) -> list[Node]:
    """Return the nodes with each group of this operator opened, as PubMed's builder nests them."""
    flat = []
    for node in nodes:
        if isinstance(node, operator):
            flat += _flattened(list(node.parts), operator)
        else:
            flat.append(node)
    return flat
