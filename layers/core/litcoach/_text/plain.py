"""Turning what a service sends into plain, readable text."""

import html
import re
import unicodedata

UNDECODABLE = "\ufffd"

# Controls, the soft hyphen, and the characters that have no width or turn the text's direction.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ufeff\ufff9-\ufffb\U000e0000-\U000e007f]"
)
_NOT_A_CHARACTER = re.compile("[\ud800-\udfff\ufffe\uffff]")
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
# Only known tags go: a bare "<" is usually a comparison, and "<Heratsi>" is a name.
_ATTRIBUTES = r"(?: +[\w:-]+=[^<>]{0,300})? ?/?"
_INLINE_TAG = re.compile(
    rf"</?(?:a|b|bold|em|i|inf|it|italic|sc|scp|span|strong|sub|sup|u|underline){_ATTRIBUTES}>",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(rf"</?(?:br|div|h\d|li|ol|p|sec|title|ul){_ATTRIBUTES}>", re.IGNORECASE)
_HEADING_TAG = re.compile(r"<(h\d|title)>([^<]{1,200})</\1>", re.IGNORECASE)
_SUPERSCRIPT_TAG = re.compile(r"<sup>([^<]{1,200})</sup>", re.IGNORECASE)
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
# Cleaning shortens a text, so an excerpt is cut from this many times its length.
_EXCERPT_MARGIN = 4


def plain(text: str) -> str:
    """Return the text as one printable line.

    What is not a character becomes U+FFFD, which earns a warning.
    """
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
        text = _NOT_A_CHARACTER.sub(UNDECODABLE, text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def identifier(text: str) -> str:
    """Return an id, a DOI or a code, with nothing in it that cannot be seen."""
    unspaced = plain(text).replace(" ", "")
    if unspaced.isprintable():
        return unspaced
    return "".join(character for character in unspaced if character.isprintable())


def excerpt(text: str, length: int = 60) -> str:
    """Return the start of someone else's text, made safe to quote in a message."""
    line = plain(text[: length * _EXCERPT_MARGIN])
    if len(line) <= length:
        return line
    return f"{line[: length - 1]}…"


def superscript(text: str) -> str:
    """Write raised text so that it stays apart from its base: 10 to the 5th must not read 105."""
    bare = text.strip()
    if re.fullmatch(r"[0-9+\-−–]*", bare):
        return text.translate(_RAISED)
    is_only_marks = not any(character.isalnum() for character in bare)
    if bare in _ORDINAL_ENDINGS or is_only_marks:
        return text
    return text.replace(bare, f"^({bare})")


def without_markup(text: str) -> str:
    """Strip HTML tags and entities, keeping headings as labels and exponents raised."""
    if "<" in text:
        text = _HEADING_TAG.sub(lambda tag: f" {tag[2].strip(' :')}: ", text)
        text = _SUPERSCRIPT_TAG.sub(lambda tag: superscript(tag[1]), text)
        text = _INLINE_TAG.sub("", text)
        text = _BLOCK_TAG.sub(" ", text)
    return without_entities(text)


def without_entities(text: str) -> str:
    """Return the text as one printable line, with HTML entities such as &amp; decoded."""
    decoded = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return plain(decoded)


def count_noun(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 paper" and "1,200 papers"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"
