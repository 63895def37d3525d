"""A query's tree in words, with the spellings that each term will find."""

from collections.abc import Iterator

from litcoach._query.categories import canonical_categories, category_patterns
from litcoach._query.tree import IN_THE_TEXT, JUDGED_BY_PUBMED, And, Field, Node, Not, Term
from litcoach._query.variants import capitals
from litcoach._query.variants.authors import names_for
from litcoach._query.variants.pieces import Piece

_CHECKS: dict[capitals.Check, str] = {
    capitals.is_not_lower_case: "not in lower case",
    capitals.has_no_capital_s: "not with a capital S",
    capitals.is_initial_or_genus: "alone, or as the start of a genus",
}
_SIGNS = {"+": "not with a minus", "-": "not with a plus", "++": "with ++", "#": "with #"}


def outline(node: Node) -> Iterator[str]:
    if isinstance(node, Term):
        yield f'"{node.text}" as {_where(node)}'
        yield from (f"    {line}" for line in _spellings(node))
        return
    yield "not" if isinstance(node, Not) else "all of" if isinstance(node, And) else "any of"
    for part in (node.part,) if isinstance(node, Not) else node.parts:
        yield from (f"  {line}" for line in outline(part))


def _where(term: Term) -> str:
    if term.field in JUDGED_BY_PUBMED:
        elsewhere = "a phrase elsewhere" if term.field in IN_THE_TEXT else "only PubMed has them"
        return f"a {term.field}, which PubMed judges ({elsewhere})"
    return f"a phrase in the {term.field}" if term.field in IN_THE_TEXT else f"an {term.field}"


def _spellings(term: Term) -> Iterator[str]:
    if term.field is Field.AUTHOR:
        for surname, initials in names_for(term.text):
            start = f", initials that start with {initials.upper()}" if initials else ""
            yield f"surname {surname}{start}"
    elif term.field is Field.CATEGORY:
        yield ", ".join(category_patterns(canonical_categories([term.text])))
    elif term.field in IN_THE_TEXT:
        for place, piece in enumerate(term.pieces):
            joint = "" if not place else "then, apart or joined: " if piece.may_close else "then: "
            yield joint + _forms(piece)


def _forms(piece: Piece) -> str:
    forms = " | ".join(form.strip() + "…" * piece.is_prefix for form in piece.forms)
    conditions = filter(None, (*map(_CHECKS.get, piece.checks), _SIGNS.get(piece.sign)))
    return " ".join((forms, *(f"({condition})" for condition in conditions)))
