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
    """Return the terms that version 0.1 split a query into, or None if it refused the query."""
    text = _DOUBLE_QUOTES.sub('"', " ".join(query.split()))
    if '"' not in text:
        text = _SINGLE_QUOTED.sub(r'"\1"', text)
    has_control = any(unicodedata.category(c) in ("Cc", "Cs") or c == "\ufffd" for c in text)
    if has_control or text.count('"') % 2 == 1:
        return None
    if text.startswith("(") and text.endswith(")") and _balanced(_masked(text)[1:-1]):
        text = text[1:-1].strip()
    mask = _masked(text)
    if _UNSUPPORTED.search(mask):
        return None
    phrases = []
    start = 0
    for separator in _SEPARATOR.finditer(mask):
        phrases.append(_phrase(text[start : separator.start()].strip()))
        start = separator.end()
    phrases.append(_phrase(text[start:].strip()))
    if not all(folded_words(phrase) for phrase in phrases):
        return None
    return list(dict.fromkeys(phrases))


def _masked(text):
    """Blank out what is in quotes, so that it is not taken for syntax."""
    return _QUOTED.sub(lambda quoted: f'"{"_" * (len(quoted[0]) - 2)}"', text)


def _balanced(text):
    depths = [0, *accumulate((c == "(") - (c == ")") for c in text)]
    return min(depths) == depths[-1] == 0


def _phrase(text):
    """Return a term without its quotes, or "" if its quotes or brackets are amiss."""
    if _QUOTED.fullmatch(text):
        return text[1:-1].strip()
    return text if '"' not in text and _balanced(text) else ""
