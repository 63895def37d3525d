"""Asking in a way that arXiv's index understands: https://github.com/arXiv/arxiv-search"""

import re

from litcoach._query.asking.clauses import NOTHING, Clause, any_of
from litcoach._query.asking.dialect import LUCENE_STOP_WORDS, Dialect
from litcoach._query.categories import canonical_categories, category_patterns
from litcoach._query.tree import Field, Term
from litcoach._query.variants.authors import surnames_to_ask

# A term always names its fields, or it would also match authors, comments and category names:
# https://github.com/blazickjp/arxiv-mcp-server/issues/159
_SEARCH_FIELDS = {Field.TITLE: ("ti",), Field.ABSTRACT: ("abs",)}
_DEFAULT_SEARCH_FIELDS = ("ti", "abs")
_MIN_STEM_LETTERS = 3
# What Porter's stemmer may cut off a word, or the start of that: "gener|alizat", "model|l".
_ENDING = re.compile(
    r"""(?: (?<=(.)) \1 )?  # a doubled letter: runn|ing
        # Any whole endings,
        (?: al | at | ic | iv | iz | ion | [ai]bil | ous | ful | (?:e?m)?ent | er )*
        # and the start of one more.
        (?: [ai]b?i?l?[eiy]? | [ae]nc?[eity]? | ato?r? | e[dr]? | e?me?n? | in?g? | io | is?m?
          | it[iy]?e? | ou? | fu? | l?l[iy]? | ne?s? | y )?
        s? $""",
    re.VERBOSE,
)
_NAME_WITH_VERSION = re.compile(r"[a-z]{3,}\d+")  # "qwen2"
# "mos 2", "bi 2 se 3", "pm 2.5"
_FORMULA = re.compile(r"[a-z]+ \d{1,2}(?:\.\d+)?(?: [a-z]+(?: \d{1,2})?)*")
_SPACE_BEFORE_SUBSCRIPT = re.compile(r"(?<=[a-z]) (?=\d)")
# MoS$_2$ is indexed as "mos" and "_2", and MoS$_{2}$ and MoS_2 differently again.
_SUBSCRIPT_MARKS = (" _", " _ ", "_")
# A word that ends so keeps its stem when it takes an "s".
_PLAIN_SINGULAR = re.compile(r"\w{3}(?<![sy])(?<!ing)(?<!ed)$")


class _ArxivDialect(Dialect):
    """arXiv's query language. Titles and abstracts are stemmed, and keep their accents."""

    stop_words = LUCENE_STOP_WORDS
    indexes_as_written = True
    finds_plurals = True

    def phrase(self, writing: str, field: Field) -> Clause:
        """Return a clause for words side by side."""
        if _NAME_WITH_VERSION.fullmatch(writing):  # Qwen2 must find "Qwen2.5", which is one word.
            return _in_field(field, f"{writing}*")
        return _in_field(field, f'"{writing}"')

    def prefix(self, letters: str, field: Field) -> Clause:
        """Return a clause for a word that starts with these letters.

        A wildcard is matched against stems, so a long prefix would miss the word itself. What
        may be an ending is therefore cut off.
        """
        ending = _ENDING.search(letters, _MIN_STEM_LETTERS)
        stem = letters[: ending.start()] if ending else letters
        return _in_field(field, f"{stem}*")

    def author(self, term: Term) -> Clause:
        """Return a clause for every paper by anyone with this author's surname."""
        return any_of(f'au:"{surname}"' for surname in surnames_to_ask(term.text))

    def other_field(self, term: Term) -> Clause:
        """Return a clause for a category. Other fields find nothing."""
        if term.field is not Field.CATEGORY:
            return NOTHING
        categories = canonical_categories([term.text])
        return any_of(f"cat:{pattern}" for pattern in category_patterns(categories))

    def respelled(self, writings: list[str]) -> list[str]:
        """Drop the plurals that stemming finds, and add the ways that TeX writes a formula."""
        needed = [writing for writing in writings if not _is_found_by_stem(writing, writings)]
        with_subscripts = []
        for writing in needed:
            if _FORMULA.fullmatch(writing):
                for mark in _SUBSCRIPT_MARKS:
                    with_subscripts.append(_SPACE_BEFORE_SUBSCRIPT.sub(mark, writing))
        return needed + with_subscripts


def _in_field(field: Field, text: str) -> Clause:
    """Return a clause for a quoted phrase or a wildcard, in the title, the abstract or either."""
    names = _SEARCH_FIELDS.get(field, _DEFAULT_SEARCH_FIELDS)
    return any_of(f"{name}:{text}" for name in names)


def _is_found_by_stem(writing: str, others: list[str]) -> bool:
    """Return whether this is the plain plural of one of the others, and so has the same stem.

    Leaving it out saves room in the URL.
    """
    if not writing.endswith("s"):
        return False
    singular = writing.removesuffix("s")
    return singular in others and bool(_PLAIN_SINGULAR.search(singular))


DIALECT = _ArxivDialect()
