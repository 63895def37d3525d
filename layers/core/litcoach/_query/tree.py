"""A parsed query: terms, joined by AND, OR and NOT."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from litcoach._query.variants.abbreviations import forms_without_brackets
from litcoach._query.variants.keywords import is_label, is_list_of_keywords, keywords_in
from litcoach._query.variants.pieces import Piece, read_pieces

_IN_BRACKETS = re.compile(r"\((?P<inside>(?:[^()]|\([^()]*+\))*+)\)")


class Field(StrEnum):
    """Where a term is looked for."""

    TEXT = "title or abstract"
    TEXT_AND_HEADINGS = "title or abstract, or PubMed's headings and substances"
    TITLE = "title"
    ABSTRACT = "abstract"
    AUTHOR = "author"
    CATEGORY = "arXiv category"

    # PubMed judges all the rest: https://pubmed.ncbi.nlm.nih.gov/help/#using-search-field-tags
    MESH = "MeSH heading"
    EXACT_MESH = "MeSH heading without narrower ones"
    MAJOR_MESH = "major MeSH heading"
    EXACT_MAJOR_MESH = "major MeSH heading without narrower ones"
    SUBHEADING = "MeSH subheading"
    EXACT_SUBHEADING = "MeSH subheading without narrower ones"
    SUBSTANCE = "supplementary concept"
    ACTION = "pharmacological action"
    REGISTRY_NUMBER = "EC/RN number"
    PERSON_AS_SUBJECT = "person as subject"
    TYPE = "publication type"
    EXACT_TYPE = "publication type without narrower ones"
    SUBSET = "subset"
    FILTER = "filter"
    LANGUAGE = "language"
    KEYWORD = "author's keyword"
    ORIGINAL_TITLE = "transliterated title"
    JOURNAL = "journal"
    JOURNAL_ID = "journal's NLM id"
    ISSN = "ISSN"
    VOLUME = "volume"
    ISSUE = "issue"
    PAGE = "first page"
    PLACE = "place of publication"
    BOOK = "book"
    ISBN = "ISBN"
    PUBLISHER = "publisher"
    FIRST_AUTHOR = "first author"
    LAST_AUTHOR = "last author"
    GROUP_AUTHOR = "corporate author"
    AUTHOR_ID = "author identifier"
    EDITOR = "editor"
    INVESTIGATOR = "investigator"
    AFFILIATION = "affiliation"
    AFFILIATION_WORDS = "affiliation with these words side by side"
    GRANT = "grant"
    CONFLICT_OF_INTEREST = "conflict of interest statement"
    PMID = "PMID"
    PMC_ID = "PMC id"
    ARTICLE_ID = "article identifier"
    LOCATION_ID = "location id"
    SECONDARY_ID = "secondary source id"


_TEXT_FIELDS = frozenset({Field.TEXT, Field.TEXT_AND_HEADINGS, Field.TITLE, Field.ABSTRACT})
JUDGED_BY_PUBMED = frozenset(Field) - _TEXT_FIELDS - {Field.AUTHOR, Field.CATEGORY}
MESH_FIELDS = frozenset(
    {
        Field.MESH,
        Field.EXACT_MESH,
        Field.MAJOR_MESH,
        Field.EXACT_MAJOR_MESH,
        Field.SUBHEADING,
        Field.EXACT_SUBHEADING,
        Field.SUBSTANCE,
    }
)
# Outside PubMed, a heading is looked for in the text.
IN_THE_TEXT = MESH_FIELDS | _TEXT_FIELDS
# PubMed may give a record these only when it is indexed, which can be months after it is added.
SET_BY_INDEXING = MESH_FIELDS | {
    Field.ACTION,
    Field.REGISTRY_NUMBER,
    Field.PERSON_AS_SUBJECT,
    Field.TYPE,
    Field.EXACT_TYPE,
    Field.SUBSET,  # Many subsets and filters, such as medline and humans, rest on the headings.
    Field.FILTER,
    Field.SECONDARY_ID,
}
_TRUE_OF_EVERY_PREPRINT = {
    Field.TYPE: ("preprint",),
    Field.EXACT_TYPE: ("preprint",),
    Field.LANGUAGE: ("english", "eng"),
    Field.FILTER: ("preprint", "english"),  # PubMed's sidebar writes the same two as filters.
}


@dataclass(frozen=True)
class Term:
    """Words that must stand side by side and in order, a list of keywords, a name or a code."""

    text: str  # This is as the caller spelled it.
    field: Field = Field.TEXT
    respects_capitals: bool = True  # If so, SET does not find "set".
    is_keyword_list: bool = False  # If so, its keywords may also stand apart, in any order.
    # This changes nothing in matching, but shows that its writer meant it as one phrase.
    is_quoted: bool = dataclasses.field(default=False, compare=False)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """Return the term's words and numbers, each with the forms that it may take."""
        one_line = " ".join(self.text.split())  # A synonym may hold line breaks.
        return read_pieces(one_line, respects_capitals=self.respects_capitals)

    @property
    def unbracketed(self) -> str:
        """Return the text without round brackets around all of it, which a list of ORs keeps."""
        match = _IN_BRACKETS.fullmatch(self.text)
        return match["inside"].strip() if match else self.text

    @cached_property
    def phrases(self) -> tuple["Term", ...]:
        """Return the phrases that satisfy the term: itself, and both forms of an abbreviation."""
        others = [replace(self, text=text) for text in forms_without_brackets(self.unbracketed)]
        return (self, *others)

    @cached_property
    def keywords(self) -> tuple["Term", ...]:
        """Return a term for each keyword."""
        return tuple(
            replace(self, text=keyword, is_keyword_list=False) for keyword in keywords_in(self.text)
        )

    @cached_property
    def keyword_choices(self) -> list[tuple["Term", ...]]:
        """Return, for each keyword, the phrases of which a paper must have one.

        A keyword counts alone, or with a neighbour, so that "health care" still finds
        "healthcare". A label between two keywords counts only with one of them.
        """
        pairs = [replace(a, text=f"{a.text} {b.text}") for a, b in pairwise(self.keywords)]
        choices = []
        for index, keyword in enumerate(self.keywords):
            own_pairs = pairs[max(index - 1, 0) : index + 1]
            needs_a_neighbour = is_label(keyword.text) and len(own_pairs) == 2
            choices.append(tuple(own_pairs) if needs_a_neighbour else (keyword, *own_pairs))
        return choices

    def as_bare_words(self) -> "Term":
        """Return the term as it is read without quotes or a tag, when it is not excluded."""
        has_abbreviation = len(self.phrases) > 1
        is_list = is_list_of_keywords(self.text) and not has_abbreviation
        return replace(self, is_keyword_list=is_list)

    @property
    def holds_for_every_preprint(self) -> bool:
        """Whether this is a term of PubMed's that all the other sources' papers satisfy."""
        return self.text.lower() in _TRUE_OF_EVERY_PREPRINT.get(self.field, ())


@dataclass(frozen=True)
class And:
    """A group that a paper matches if it matches all of the parts."""

    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    """A group that a paper matches if it matches any of the parts."""

    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Not:
    """An exclusion. It stands only in an And, beside something that is wanted."""

    part: "Node"


Node = Term | And | Or | Not


def terms_of(node: Node, *, excluded_too: bool = True) -> tuple[Term, ...]:
    """Return a tree's terms, each once, in the order typed.

    Those under a NOT are left out unless `excluded_too` is true.
    """

    def walk(node: Node) -> Iterator[Term]:
        if isinstance(node, Term):
            yield node
        elif isinstance(node, Not):
            if excluded_too:
                yield from walk(node.part)
        else:
            for part in node.parts:
                yield from walk(part)

    return tuple(dict.fromkeys(walk(node)))


def wants_something(node: Node) -> bool:
    """Return whether every hit must hold some term. Exclusions alone would match nearly all."""
    if isinstance(node, And):
        return any(wants_something(part) for part in node.parts)
    if isinstance(node, Or):
        return all(wants_something(part) for part in node.parts)
    return isinstance(node, Term)
