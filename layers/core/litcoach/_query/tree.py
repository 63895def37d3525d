"""A parsed query: terms, joined by AND, OR and NOT."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from litcoach._query.variants.pieces import Piece, read_pieces


class Field(StrEnum):
    """Where a term is looked for."""

    TEXT = "title or abstract"
    TITLE = "title"
    ABSTRACT = "abstract"
    AUTHOR = "author"
    CATEGORY = "arXiv category"
    JOURNAL = "journal"
    TYPE = "publication type"
    MESH = "MeSH heading"
    MAJOR_MESH = "major MeSH heading"
    EXACT_MESH = "MeSH heading, without narrower ones"


MESH_FIELDS = frozenset({Field.MESH, Field.MAJOR_MESH, Field.EXACT_MESH})
JUDGED_BY_PUBMED = MESH_FIELDS | {Field.JOURNAL, Field.TYPE}
# Outside PubMed, a heading is looked for in the text.
IN_THE_TEXT = MESH_FIELDS | {Field.TEXT, Field.TITLE, Field.ABSTRACT}


@dataclass(frozen=True)
class Term:
    """Words that must stand side by side and in order, or a name or a code."""

    text: str  # as the caller spelled it
    field: Field = Field.TEXT
    respects_capitals: bool = True

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return read_pieces(self.text, respects_capitals=self.respects_capitals)


@dataclass(frozen=True)
class And:
    """All of its parts."""

    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    """Any of its parts."""

    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Not:
    """An exclusion. It stands only in an And, beside something that is wanted."""

    part: "Node"


Node = Term | And | Or | Not


def terms_of(node: Node, *, excluded_too: bool = True) -> tuple[Term, ...]:
    """Each once, in the order typed."""

    def walk(node: Node) -> Iterator[Term]:
        if isinstance(node, Term):
            yield node
        elif not isinstance(node, Not):
            for part in node.parts:
                yield from walk(part)
        elif excluded_too:
            yield from walk(node.part)

    return tuple(dict.fromkeys(walk(node)))


def wants_something(node: Node) -> bool:
    """False for exclusions alone, which would match nearly every paper."""
    if isinstance(node, And | Or):
        return (any if isinstance(node, And) else all)(map(wants_something, node.parts))
    return isinstance(node, Term)
