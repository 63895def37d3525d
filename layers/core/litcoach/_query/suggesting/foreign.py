"""Other tools' syntax and dates, which litcoach would search for as text, or refuse.

What has a counterpart here is rewritten. A clause that has none becomes the term `GAP`, so that
the query can still be parsed, and `without_gaps` then takes it out of the tree.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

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
# Each pattern, and what takes its place. With None, the query's meaning cannot be kept.
_REWRITINGS: dict[str, str | None] = {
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
    r"\b (?!TITLE_ABS:) [A-Z]{2,} (?:_[A-Z]{2,})+ : (?=\S)": None,  # Europe PMC's other fields
}
_NAMED_PATTERNS = [f"(?P<rule{n}> {pattern} )" for n, pattern in enumerate(_REWRITINGS)]
_REPLACEMENTS = {f"rule{n}": replacement for n, replacement in enumerate(_REWRITINGS.values())}
# Both end in a pattern for what is in quotes, so that it is passed over.
_FOREIGN = re.compile("|".join([*_NAMED_PATTERNS, '"[^"]*"']), re.VERBOSE)
_EMBASE_TERM = re.compile(
    r"(?<!\w)'(?P<words>(?:[^'\"]|'(?=s\b))+)'(?:/(?:exp|de|mj)|:(?:ti,ab|ab,ti)(?:,kw)?)\b"
)
_ENCODED_SYNTAX = re.compile(r"(?i:%(?:2[0289B]|3A|5[BD]))|\+(?:AND|OR|NOT|ANDNOT)\+")
_NAME_OF_A_PARAMETER = re.compile(r"^\??(?:search_query|query|term|q)=")
# Europe PMC's, CINAHL's and Ovid's fields that have a tag here. In Ovid, "exp" adds the narrower
# headings, and in CINAHL a "+" does.
_TAG_OF_FIELD = {
    "PUB_TYPE:": "pt", "LANG:": "la", "AFF:": "ad", "ISSN:": "is", "KW:": "tw", "exp ": "mh",
    "MH ": "mh:noexp", "MM ": "majr:noexp", "PT ": "pt", "TI ": "ti", "AB ": "ab", "AU ": "au",
}  # fmt: skip
_FIELD_WITH_A_TAG = re.compile(
    rf"""(?: ^ | (?<=[(!-]) | (?<=OR[ ]) | (?<=AND[ ]) | (?<=NOT[ ]) | (?<=[ ]) (?=\w+:) )
         (?P<field> {"|".join(map(re.escape, _TAG_OF_FIELD))} )
         (?P<value> (?<=:) {_VALUE}
                  | (?<=exp[ ]) [^"/()]+ / (?![^ )])
                  | (?<=[A-Z][ ]) (?: "[^"]*" | \( [^()]* [ ]OR[ ] [^()]* \) ) )
       | "[^"]*" """,
    re.VERBOSE,
)
# Beside other such syntax, `TI fern` is a field too, but there is no telling where it ends.
_FIELD_BEFORE_BARE_WORDS = re.compile(r"(?:^|\(|OR |AND |NOT )(?:MH|MM|PT|TI|AB|AU) [^\W\d]")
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
    untranslated: list[str] = []

    def without_dates(match: re.Match[str]) -> str:
        if not match["tag"] or not is_date_tag(match["tag"].strip(" []")):
            return match[0]
        dates.append(match[0])
        return f'"{GAP.text}"'

    def rewritten(match: re.Match[str]) -> str:
        if match.lastgroup is None:
            return match[0]
        foreign.append(match[0].strip())
        replacement = _REPLACEMENTS[match.lastgroup]
        if replacement is None:
            untranslated.append(match[0])
        return replacement or ""

    def with_tag(match: re.Match[str]) -> str:
        if not match["field"]:
            return match[0]
        foreign.append(match[0])
        return _tagged(match["value"], _TAG_OF_FIELD[match["field"]])

    def in_double_quotes(match: re.Match[str]) -> str:
        foreign.append(match[0])
        return f'"{match["words"]}"'

    if _ENCODED_SYNTAX.search(text):
        foreign.append("URL encoding")
        text = _decoded(text)
    text = _EMBASE_TERM.sub(in_double_quotes, text)
    text = _FIELD_WITH_A_TAG.sub(with_tag, text)
    text = _TAGGED_DATES.sub(without_dates, text)
    near_is_and = _NEAR_THAT_IS_NO_AND.search(text) is None
    text = _FOREIGN.sub(rewritten, text)
    is_unclear = untranslated or (foreign and _FIELD_BEFORE_BARE_WORDS.search(text))
    return Translation(text, foreign, dates, keeps_meaning=near_is_and and not is_unclear)


def _decoded(text: str) -> str:
    """Decode a query that was copied from a URL. Beside real spaces, a + is a sign, as in CD4+."""
    text = _NAME_OF_A_PARAMETER.sub("", text)
    return unquote(text) if " " in text else unquote_plus(text)


def _tagged(value: str, tag: str) -> str:
    """Write another tool's value with a tag, such as `"Asthma"[mh]` for `MH "Asthma+"`."""
    if value.startswith("("):
        return f"{value}[{tag}]"
    name = value.strip('"/')
    if name.endswith("+") and tag.endswith(":noexp"):
        return f'"{name.removesuffix("+")}"[{tag.removesuffix(":noexp")}]'
    return f'"{name}"[{tag}]'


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
