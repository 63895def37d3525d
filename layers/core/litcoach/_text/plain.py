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


def plain(text: str) -> str:
    """One printable line. What is not a character becomes U+FFFD, which earns a warning."""
    if not text.isprintable():
        text = _NOT_A_CHARACTER.sub(UNDECODABLE, _INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def identifier(text: str) -> str:
    """An id, a DOI or a code, with nothing in it that cannot be seen."""
    return "".join(filter(str.isprintable, plain(text))).replace(" ", "")


def excerpt(text: str, length: int = 60) -> str:
    """Someone else's text, made safe to quote in a message."""
    line = plain(text[: length * 4])
    return line if len(line) <= length else f"{line[: length - 1]}…"


def superscript(text: str) -> str:
    """Keep an exponent apart from its base: 10 to the 5th must not read 105."""
    bare = text.strip()
    if re.fullmatch(r"[0-9+\-−–]*", bare):
        return text.translate(_RAISED)
    if bare in ("st", "nd", "rd", "th") or not any(map(str.isalnum, bare)):
        return text
    return text.replace(bare, f"^({bare})")


def without_markup(text: str) -> str:
    """Strip HTML tags and entities, keeping headings as labels and exponents raised."""
    if "<" in text:
        text = _HEADING_TAG.sub(lambda tag: f" {tag[2].strip(' :')}: ", text)
        text = _SUPERSCRIPT_TAG.sub(lambda tag: superscript(tag[1]), text)
        text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    return without_entities(text)


def without_entities(text: str) -> str:
    return plain(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))


def count_noun(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
