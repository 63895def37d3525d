"""The grammar of version 0.1, frozen. Whatever it accepts must still split into the same terms."""

import re
import unicodedata
from itertools import accumulate

from litcoach._text.folding import folded_words

_DOUBLE_QUOTES = re.compile("[“”„‟«»＂]")
# A single quote is also an apostrophe, so it counts only around a whole term.
_SINGLE_QUOTED = re.compile(
    r"""(?:^|(?<=[(|])|(?<=\| )|(?<=\( )|(?<= OR )|(?<= or ))"""
    r"""['‘]([^"]+?)['’](?= ?[)|]| OR | or |$)"""
)
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATOR = re.compile(r'\||(?<![^ ")])OR(?![^ "(])|(?<=") ?[oO]r ?(?=")')
_FIELDS = "ti|abs|au|all|cat|co|jr|tiab|title|title_abs|abstract|authors?|journal|doi|mesh"
_UNSUPPORTED = re.compile(
    r"(?<![\w-])(?:AND|NOT|ANDNOT)(?![\w-])|&&|[*?]|[,;] "
    rf"|(?i:\[[a-z][a-z /:~0-9-]+\](?![\w-])|(?<![\w-])(?:{_FIELDS}):)"
)


def terms(query):
    """None if it was refused."""
    text = _DOUBLE_QUOTES.sub('"', " ".join(query.split()))
    if '"' not in text:
        text = _SINGLE_QUOTED.sub(r'"\1"', text)
    if text.count('"') % 2 or any(
        unicodedata.category(c) in ("Cc", "Cs") or c == "\ufffd" for c in text
    ):
        return None
    if text.startswith("(") and text.endswith(")") and _balanced(_masked(text)[1:-1]):
        text = text[1:-1].strip()
    if _UNSUPPORTED.search(mask := _masked(text)):
        return None
    cuts = [0, *(edge for match in _SEPARATOR.finditer(mask) for edge in match.span()), len(text)]
    phrases = [
        _phrase(text[start:end].strip()) for start, end in zip(cuts[::2], cuts[1::2], strict=True)
    ]
    return list(dict.fromkeys(phrases)) if all(map(folded_words, phrases)) else None


def _masked(text):
    return _QUOTED.sub(lambda quoted: f'"{"_" * (len(quoted[0]) - 2)}"', text)


def _balanced(text):
    depths = [0, *accumulate((c == "(") - (c == ")") for c in text)]
    return min(depths) == depths[-1] == 0


def _phrase(text):
    if _QUOTED.fullmatch(text):
        return text[1:-1].strip()
    return text if '"' not in text and _balanced(text) else ""
