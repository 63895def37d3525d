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
        yield f'"{plain(node.text)}" as {_describe_field(node)}'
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


def _describe_field(term: Term) -> str:
    field = term.field
    if field in JUDGED_BY_PUBMED:
        elsewhere = "only PubMed has them"
        if field in IN_THE_TEXT:
            elsewhere = "a phrase elsewhere"
        elif term.holds_for_every_preprint:
            elsewhere = "true of every paper elsewhere"
        article = "an" if field[0] in "aeiouAEIOU" else "a"
        return f"{article} {field}, which PubMed judges ({elsewhere})"
    if term.is_keyword_list:
        return f"keywords, all of which must be somewhere in the {field}"
    if field in IN_THE_TEXT:
        return f"a phrase in the {field}"
    return f"an {field}"


def _describe_variants(term: Term) -> Iterator[str]:
    """Yield lines that list what a term finds: names, category patterns, or each piece's forms."""
    if term.field is Field.AUTHOR:
        yield from _describe_author(term)
    elif term.field is Field.CATEGORY:
        yield ", ".join(category_patterns(canonical_categories([term.text])))
    elif term.is_keyword_list:
        for keyword in term.keywords:
            yield f'"{plain(keyword.text)}"'
            for line in _describe_phrase(keyword):
                yield f"    {line}"
    elif term.field in IN_THE_TEXT:
        yield from _describe_phrase(term)
        for phrase in term.phrases[1:]:
            yield f'or "{plain(phrase.text)}" alone'
            for line in _describe_phrase(phrase):
                yield f"    {line}"


def _describe_author(term: Term) -> Iterator[str]:
    for surname, initials, given in names_for(term.text):
        if given:
            yield f"surname {surname}, given names {given} or their initials"
        elif initials:
            yield f"surname {surname}, initials that start with {initials.upper()}"
        else:
            yield f"surname {surname}"


def _describe_phrase(term: Term) -> Iterator[str]:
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
