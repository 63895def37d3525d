"""A query's tree in words, with the spellings that each term will find."""

from collections.abc import Iterator

from litcoach._query.categories import canonical_categories, category_patterns
from litcoach._query.tree import IN_THE_TEXT, JUDGED_BY_PUBMED, And, Field, Node, Not, Term
from litcoach._query.variants import capitals
from litcoach._query.variants.authors import names_for
from litcoach._query.variants.pieces import Piece
from litcoach._text.plain import plain

_CHECK_IN_WORDS: dict[capitals.Check, str] = {
    capitals.is_not_lower_case: "not in lower case",
    capitals.has_no_capital_s: "not with a capital S",
    capitals.is_initial_or_genus: "alone, or as the start of a genus",
}
_SIGN_IN_WORDS = {"+": "not with a minus", "-": "not with a plus", "++": "with ++", "#": "with #"}


def outline(node: Node) -> Iterator[str]:
    """Yield the lines that describe a tree, with each part indented under its operator."""
    if isinstance(node, Term):
        yield f'"{plain(node.text)}" as {_describe_field(node.field)}'
        for line in _describe_variants(node):
            yield f"    {line}"
        return

    parts: tuple[Node, ...]
    if isinstance(node, Not):
        yield "not"
        parts = (node.part,)
    else:
        yield "all of" if isinstance(node, And) else "any of"
        parts = node.parts
    for part in parts:
        for line in outline(part):
            yield f"  {line}"


def _describe_field(field: Field) -> str:
    if field in JUDGED_BY_PUBMED:
        elsewhere = "a phrase elsewhere" if field in IN_THE_TEXT else "only PubMed has them"
        return f"a {field}, which PubMed judges ({elsewhere})"
    if field in IN_THE_TEXT:
        return f"a phrase in the {field}"
    return f"an {field}"


def _describe_variants(term: Term) -> Iterator[str]:
    """Yield lines that list what a term finds: names, category patterns, or each piece's forms."""
    if term.field is Field.AUTHOR:
        for surname, initials in names_for(term.text):
            if initials:
                yield f"surname {surname}, initials that start with {initials.upper()}"
            else:
                yield f"surname {surname}"
    elif term.field is Field.CATEGORY:
        yield ", ".join(category_patterns(canonical_categories([term.text])))
    elif term.field in IN_THE_TEXT:
        for index, piece in enumerate(term.pieces):
            if index == 0:
                yield _describe_piece(piece)
            elif piece.may_close:
                yield f"then, apart or joined: {_describe_piece(piece)}"
            else:
                yield f"then: {_describe_piece(piece)}"


def _describe_piece(piece: Piece) -> str:
    """Return a piece's forms, and then in brackets each condition on its case or its sign."""
    ending = "…" if piece.is_prefix else ""
    line = " | ".join(form.strip() + ending for form in piece.forms)
    for check in piece.checks:
        if check in _CHECK_IN_WORDS:
            line += f" ({_CHECK_IN_WORDS[check]})"
    if piece.sign:
        line += f" ({_SIGN_IN_WORDS[piece.sign]})"
    return line
