"""Asking in a way that arXiv's index understands: https://github.com/arXiv/arxiv-search"""

import re

from litcoach._query.asking.clauses import NOTHING, Clause, any_of
from litcoach._query.asking.dialect import LUCENE_STOP_WORDS, Dialect
from litcoach._query.categories import canonical_categories, category_patterns
from litcoach._query.tree import Field, Term
from litcoach._query.variants.authors import surnames_to_ask

# Always with fields, as a bare term would also match authors, comments and category names:
# https://github.com/blazickjp/arxiv-mcp-server/issues/159
_PREFIXES = {Field.TITLE: ("ti",), Field.ABSTRACT: ("abs",)}
_SHORTEST_STEM = 3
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


class _ArxivDialect(Dialect):
    """Titles and abstracts are stemmed, and keep their accents."""

    stop_words = LUCENE_STOP_WORDS
    indexes_as_written = True

    def phrase(self, writing: str, field: Field) -> Clause:
        if re.fullmatch(r"[a-z]{3,}\d+", writing):  # Qwen2 must find "Qwen2.5", which is one word
            return self._in(field, f"{writing}*")
        return self._in(field, f'"{writing}"')

    def prefix(self, letters: str, field: Field) -> Clause:
        """A wildcard is matched against stems, so a long prefix would miss the word itself."""
        ending = _ENDING.search(letters, _SHORTEST_STEM)
        return self._in(field, f"{letters[: ending.start() if ending else None]}*")

    def author(self, term: Term) -> Clause:
        return any_of(f'au:"{surname}"' for surname in surnames_to_ask(term.text))

    def other_field(self, term: Term) -> Clause:
        if term.field is not Field.CATEGORY:
            return NOTHING
        return any_of(
            f"cat:{code}" for code in category_patterns(canonical_categories([term.text]))
        )

    def respelled(self, writings: list[str]) -> list[str]:
        needed = [writing for writing in writings if not _is_found_by_stem(writing, writings)]
        # MoS$_2$ is indexed as "mos" and "_2", and MoS$_{2}$ and MoS_2 differently again.
        return needed + [
            re.sub(r"(?<=[a-z]) (?=\d)", subscript, writing)
            for writing in needed
            if re.fullmatch(r"[a-z]+ \d{1,2}(?: [a-z]+(?: \d{1,2})?)*", writing)
            for subscript in (" _", " _ ", "_")
        ]

    def _in(self, field: Field, text: str) -> Clause:
        return any_of(f"{prefix}:{text}" for prefix in _PREFIXES.get(field, ("ti", "abs")))


def _is_found_by_stem(writing: str, others: list[str]) -> bool:
    """A plain plural has its singular's stem. Leaving it out saves room in the URL."""
    singular = writing.removesuffix("s")
    is_plain = re.search(r"\w{3}(?<![sy])(?<!ing)(?<!ed)$", singular)
    return singular != writing and singular in others and bool(is_plain)


DIALECT = _ArxivDialect()
