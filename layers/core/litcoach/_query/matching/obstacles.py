"""Saying which terms keep a paper from matching. The matcher itself judges each part."""

from collections.abc import Callable, Iterator

from litcoach._query.tree import Node, Not, Or, Term

Holds = Callable[[Node], bool]  # whether the paper matches a part of the query


def missing_terms(node: Node, holds: Holds) -> Iterator[Term]:
    """Yield the wanted terms whose absence counts. Of a list of keywords, those that are absent."""
    for part in _failing_parts(node, holds):
        if isinstance(part, Term) and part.is_keyword_list:
            pairs = zip(part.keywords, part.keyword_choices, strict=True)
            yield from (keyword for keyword, choices in pairs if not holds(Or(choices)))
        elif isinstance(part, Term):
            yield part


def excluding_terms(node: Node, holds: Holds) -> Iterator[Term]:
    """Yield the excluded terms whose presence counts."""
    for part in _failing_parts(node, holds):
        if isinstance(part, Not):
            yield from _terms_that_match(part.part, holds)


def _failing_parts(node: Node, holds: Holds) -> Iterator[Term | Not]:
    if holds(node):
        return
    if isinstance(node, Term | Not):
        yield node
        return
    for part in node.parts:
        yield from _failing_parts(part, holds)


def _terms_that_match(node: Node, holds: Holds) -> Iterator[Term]:
    """Yield the terms by which a paper matches a part, and none of a branch that it fails."""
    if isinstance(node, Not) or not holds(node):
        return
    if isinstance(node, Term):
        yield node
        return
    for part in node.parts:
        yield from _terms_that_match(part, holds)
