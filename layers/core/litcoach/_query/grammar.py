"""The query grammar: one phrase, or an OR-group of phrases."""

import re
import unicodedata
from functools import lru_cache

from litcoach._query.terms import Term, read_term
from litcoach._text.plain import excerpt

MOST_TERMS = 16
MOST_CHARACTERS = 500

_HOW = 'write one phrase, or phrases joined by OR, such as: CRISPR OR "base editing"'
_DOUBLE_QUOTES = re.compile("[“”„‟«»＂]")
# A single quote is also an apostrophe, so it counts only around a whole term.
_SINGLE_QUOTED = re.compile(
    r"""(?:^|(?<=[(|])|(?<=\| )|(?<=\( )|(?<= OR )|(?<= or ))"""
    r"""['‘]([^"]+?)['’](?= ?[)|]| OR | or |$)"""
)
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATOR = re.compile(r'\||(?<![^ ")])OR(?![^ "(])|(?<=") ?[oO]r ?(?=")')
_FIELDS = "ti|abs|au|all|cat|co|jr|tiab|title|title_abs|abstract|authors?|journal|doi|mesh"
_UNSUPPORTED = {
    r"(?<![\w-])(?:AND|NOT|ANDNOT)(?![\w-])|&&": "AND and NOT are not supported",
    rf"(?i:\[[a-z][a-z /:~0-9-]+\](?![\w-])|(?<![\w-])(?:{_FIELDS}):)": (
        "field tags are not supported, as titles and abstracts are always searched"
    ),
    r"[*?]": "wildcards are not supported (plurals are found without them)",
    r"[,;] ": "a comma or semicolon does not separate terms",
}


class QueryError(ValueError):
    def __init__(self, fault: str, advice: str = _HOW) -> None:
        super().__init__(f"{fault}; {advice}")


@lru_cache(maxsize=128)
def parse_query(query: str) -> tuple[Term, ...]:
    if len(query) > MOST_CHARACTERS:
        raise QueryError(f"is over {MOST_CHARACTERS} characters", "split it into several queries")
    text = " ".join(query.split())
    if not text:
        raise QueryError("is empty")
    if any(unicodedata.category(c) in ("Cc", "Cs") or c == "\ufffd" for c in text):
        raise QueryError("holds a control or undecodable character", "retype it as UTF-8 text")
    text = _DOUBLE_QUOTES.sub('"', text)
    if '"' not in text:
        text = _SINGLE_QUOTED.sub(r'"\1"', text)
    if text.count('"') % 2:
        raise QueryError("has an unclosed quote")
    phrases = dict.fromkeys(map(_phrase, _split(_without_outer_brackets(text))))
    if len(phrases) > MOST_TERMS:
        raise QueryError(f"has over {MOST_TERMS} terms", "split it into several queries")
    terms = tuple(map(read_term, phrases))
    if wordless := [term.text for term in terms if not term.pieces]:
        raise QueryError(f"the term {excerpt(wordless[0])!r} has no letter or digit")
    return terms


def _masked(text: str) -> str:
    """The same length, with all that is quoted blanked out, so that it cannot be syntax."""
    return _QUOTED.sub(lambda quoted: f'"{"_" * (len(quoted[0]) - 2)}"', text)


def _balanced(text: str) -> bool:
    depth = 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if depth < 0:
            return False
    return depth == 0


def _without_outer_brackets(text: str) -> str:
    is_wrapped = text.startswith("(") and text.endswith(")") and _balanced(_masked(text)[1:-1])
    return text[1:-1].strip() if is_wrapped else text


def _split(text: str) -> list[str]:
    mask = _masked(text)
    for pattern, fault in _UNSUPPORTED.items():
        if re.search(pattern, mask):
            raise QueryError(fault, f"{_HOW}. Text in quotes is searched as it stands")
    cuts = [0, *(edge for match in _SEPARATOR.finditer(mask) for edge in match.span()), len(text)]
    return [text[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _phrase(text: str) -> str:
    if _QUOTED.fullmatch(text):
        text = text[1:-1].strip()
    elif '"' in text:
        raise QueryError(f"quotes must enclose a whole term, unlike in {excerpt(text)}")
    elif not _balanced(text):
        raise QueryError("brackets may only enclose the whole group, or pair up within a term")
    if not text:
        raise QueryError("has an empty term")
    return text
