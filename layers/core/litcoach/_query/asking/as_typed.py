"""The words of a term just as they were typed, which a service must never fail to find."""

import re
import unicodedata

from litcoach._text.folding import APOSTROPHES, folded_words

_POSSESSIVE = re.compile(r"['’]s\b")
# Lucene's usual index keeps "doesn't", "2.5" and "1,000" as one word each.
_WORD_AS_WRITTEN = re.compile(r"\w+(?:(?:(?<=[^\W\d])['’](?=[^\W\d])|(?<=\d)[.,](?=\d))\w+)*")
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")


def typed_words(text: str, *, as_written: bool) -> list[str]:
    """Return the words that an index has for this very text. They cannot be read as syntax.

    `as_written` is for an index that keeps accents and Greek letters. Any other folds them.
    """
    text = unicodedata.normalize("NFC", text).lower()
    text = _POSSESSIVE.sub("", text)
    if as_written:
        return _WORD_AS_WRITTEN.findall(text)
    text = unicodedata.normalize("NFKC", _APOSTROPHE.sub(" ", text))  # CO₂ is one word.
    return folded_words(text.replace("\\", " "))
