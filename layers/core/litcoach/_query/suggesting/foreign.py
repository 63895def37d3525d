"""Other tools' syntax and dates, which litcoach would search for as text, or refuse.

What has a counterpart here is rewritten. A clause that has none becomes the term `GAP`, so that
the query can still be parsed, and `without_gaps` then takes it out of the tree.
"""

import re
from typing import NamedTuple

from litcoach._query.parsing.fields import is_date_tag
from litcoach._query.tree import And, Node, Not, Term, terms_of

GAP = Term("leftoutclause")

_VALUE = r"""(?: "[^"]*" | \[[^][]*\] | \([^()]*\) | [^\s()"]+ )"""
_DATE = r"""(?: "[^"]*" | \b\d[\d/.-]* | \blast[ ]\d+[ ][a-z]+ )"""
_NEAR = r"(?<=[ ]) (?: (?i:adj)\d{1,2} | (?:NEAR|NEXT|W|PRE)/\d{1,2} ) (?=[ ])"
_DATE_RANGE = rf"""{_DATE} (?: [ ]?(?::|-|to|TO)[ ]? {_DATE} )?"""
_ANY_TAG = r"[ ]?\[ [^][]+ \]"
_FILTER = r"""(?:
      SRC (?=:"?(?i:MED|PMC|PPR|PAT|AGR|CBA|CTX|ETH|HIR|NBK)\b)  # SRC:ABL is two kinases.
    | HAS_[A-Z_]+ | OPEN_ACCESS | IN_E?PMC | PUB_YEAR | [A-Z]+_[PI]?DATE  # Europe PMC
    | sort_(?:date|cited)
    | (?i: submittedDate | lastUpdatedDate )                              # arXiv
    | site (?=:[\w-]+\.\w) | filetype                                     # search engines
    | (?: after | before | since | year | date | published ) (?=:\W{0,3}\d)
)"""
# Each pattern, and what takes its place.
_REWRITINGS = {
    rf"\b{_FILTER} : {_VALUE}": f'"{GAP.text}"',
    r"\b (?i:hasabstract) \b (?![ ]?\[)": f'"{GAP.text}"',  # PubMed's one filter without a tag
    r"\b PUBYEAR [ ]?(?:[<>=]|AFT|BEF|IS)[ ]? \d{4}": f'"{GAP.text}"',  # Scopus
    r"\b LIMIT-TO [ ]?\( [^()]* \)": f'"{GAP.text}"',  # Scopus
    rf"\b PY [ ]?=[ ]? {_VALUE}": f'"{GAP.text}"',  # Web of Science
    r"\b (?: TITLE-ABS(?:-KEY)? [ ]?(?=\() | TS [ ]?=[ ]? (?=[(\"]) )": "",
    r"\b (?: TITLE (?=\() | TI [ ]?=[ ]? (?=[(\"]) | intitle: )": "ti:",
    r"\b (?: ABS (?=\() | AB [ ]?=[ ]? (?=[(\"]) )": "abs:",
    r"\b (?: AUTH: | AU [ ]?=[ ]? (?=[(\"]) )": "au:",
    r"(?: \.(?:mp|tw|ti,ab(?:,k[fw])?) \.? | :(?:ti,ab|ab,ti)(?:,kw)? ) (?!\w)": "",  # Ovid, Embase
    r"\.ti\. (?!\w)": "[ti]",  # Ovid
    r"\.ab\. (?!\w)": "[ab]",
    _NEAR: "AND",
}
_NAMED_PATTERNS = [f"(?P<rule{n}> {pattern} )" for n, pattern in enumerate(_REWRITINGS)]
_REPLACEMENTS = {f"rule{n}": replacement for n, replacement in enumerate(_REWRITINGS.values())}
# Both end in a pattern for what is in quotes, so that it is passed over.
_FOREIGN = re.compile("|".join([*_NAMED_PATTERNS, '"[^"]*"']), re.VERBOSE)
_EMBASE_TERM = re.compile(
    r"(?<!\w)'(?P<words>(?:[^'\"]|'(?=s\b))+)'(?:/(?:exp|de|mj)|:(?:ti,ab|ab,ti)(?:,kw)?)\b"
)
_TAGGED_DATES = re.compile(
    rf"""(?: {_DATE_RANGE} | \( {_DATE_RANGE} \) ) (?P<tag> {_ANY_TAG} )
         (?: [ ]?:[ ]? {_DATE} (?:{_ANY_TAG})? )?  # "2024"[dp] : "3000"[dp]
       | "[^"]*" """,
    re.VERBOSE,
)
# AND cannot stand for "near" in `x NOT (a adj3 b)`, which would then exclude more, or in
# `x OR a adj3 b`, where "near" binds first.
_NEAR_THAT_IS_NO_AND = re.compile(rf"(?i: \bNOT\b .* | \bOR\b [^()]* ) {_NEAR}", re.VERBOSE)


class Translation(NamedTuple):
    """A query's text in litcoach's own syntax, and the parts of it that were not."""

    text: str
    foreign: list[str]
    dates: list[str]
    keeps_meaning: bool


def translate(text: str) -> Translation:
    """Rewrite a one-line query's foreign syntax, and put `GAP` for each clause that must go."""
    foreign: list[str] = []
    dates: list[str] = []

    def without_dates(match: re.Match[str]) -> str:
        if not match["tag"] or not is_date_tag(match["tag"].strip(" []")):
            return match[0]
        dates.append(match[0])
        return f'"{GAP.text}"'

    def rewritten(match: re.Match[str]) -> str:
        if match.lastgroup is None:
            return match[0]
        foreign.append(match[0].strip())
        return _REPLACEMENTS[match.lastgroup]

    def in_double_quotes(match: re.Match[str]) -> str:
        foreign.append(match[0])
        return f'"{match["words"]}"'

    text = _EMBASE_TERM.sub(in_double_quotes, text)
    text = _TAGGED_DATES.sub(without_dates, text)
    keeps_meaning = _NEAR_THAT_IS_NO_AND.search(text) is None
    return Translation(_FOREIGN.sub(rewritten, text), foreign, dates, keeps_meaning)


def without_gaps(node: Node) -> Node | None:
    """Return a tree without the clauses that must go, or None if that would change its meaning.

    A condition on the rest can go, as in `x AND GAP`. An alternative, as in `x OR GAP`, cannot.
    Nor can an exclusion, as the query would then find just what its writer did not want.
    """
    if not _has_gap(node):
        return node
    if isinstance(node, Term | Not):
        return None

    parts = []
    for part in node.parts:
        if isinstance(node, And) and not isinstance(part, Not) and _is_all_gaps(part):
            continue
        kept = without_gaps(part)
        if kept is None:
            return None
        parts.append(kept)
    if len(parts) > 1:
        return type(node)(tuple(parts))
    return parts[0] if parts else None


def _has_gap(node: Node) -> bool:
    return any(term.text == GAP.text for term in terms_of(node))


def _is_all_gaps(node: Node) -> bool:
    return all(term.text == GAP.text for term in terms_of(node))
