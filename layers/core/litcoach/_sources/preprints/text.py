"""Undoing what the preprint servers' export does to a title or an abstract."""

import re

from litcoach._sources.preprints.headings import part_headings
from litcoach._text.folding import GREEK
from litcoach._text.plain import superscript, without_markup

_BRACED = {name.capitalize(): letter.upper() for name, letter in GREEK.items()} | GREEK | {
    "varepsilon": "ε", "varphi": "φ", "vartheta": "θ", "varsigma": "ς", "micro": "µ",
    "+/-": "±", "middle dot": "·", "degrees": "°", "approx": "≈", "pound": "£", "euro": "€",
    "square": "□", "blacksquare": "■", "checkmark": "✓", "ring": "˚", "in": "∈", "ell": "ℓ",
    "infty": "∞", "dagger": "†", "ddagger": "‡", "times": "×", "bullet": "•", "prime": "′",
    "per thousand": "‰", "downarrow": "↓", "uparrow": "↑", "whitebullet": "◦",
} | {f"superscript {digit}": superscript(digit) for digit in "0123456789"}  # fmt: skip
_BRACKETED = {"&ge;": "≥", "&le;": "≤", "-&gt;": "→", "&lt;": "<", "&gt;": ">", "~": "~"}
_SYMBOL = re.compile(r"\{([^{}]{1,16})\}|\[(-?&[gl][et];|~)\]")

# O_X opens a structure, M_X divides it and C_X closes it. They are fused to the words around.
_SMALL_CAPITALS = re.compile(r"O_SCPLOW(.{0,200}?)C_SCPLOW")
_SUBHEADING = re.compile(r"O_ST_ABS(.{0,200}?)[:\s]{0,4}C_ST_ABS")
_FIGURE_LABEL = (
    r"(?<![a-z,] )(?i:(?:graphic(?:al)?|visual) (?:abstract|summary)"
    r"|(?:(?:for )?table of contents|\btoc)\b(?: (?:artwork|graphic|image|use only))?)[.:\s]{0,6}"
)
_IMAGE = re.compile(r"O_(FIG|TBL)\b(?:(?!O_FIG\b|O_TBL\b).){0,3000}?(?:M_\1|(?=C_\1))", re.DOTALL)
_CUT_OFF_IMAGE = re.compile(r"O_(?:FIG O_LINK|TBL View)(?:(?!\n\n).)*", re.DOTALL)
_EMPTY_FIGURE = re.compile(
    rf"(?:{_FIGURE_LABEL})?\0\s*(?:(?:O_FLOATNO)?{_FIGURE_LABEL})?(?:C_FLOATNO\s*)?C_FIG"
)
_MARKER = re.compile(
    r"\0|[OC]_(?:ST_ABS|SCPLOW|SCPCAP|FLOATNO|TABLECAPTION|TEXTBOX|INLINEFIG|QD)"
    r"|[OMC]_(?:FIG|TBL)\b|\S{0,80}org\.highwire\S*"
)
_LIST_MARKER = re.compile(r"[OC]_LI")


def clean_title(text: str) -> str:
    return without_markup(_without_markers(_with_symbols(text)))


def clean_abstract(text: str) -> str:
    text = _with_symbols(text).replace(r"\n\n", "\n")  # old rows have their line breaks escaped
    return without_markup(part_headings(_without_markers(text)))


def _with_symbols(text: str) -> str:
    """The export spells symbols as {beta} and [&ge;]. It drops α outright: that stays lost."""
    return _SYMBOL.sub(lambda m: _BRACKETED.get(m[2]) or _BRACED.get(m[1], m[0]), text)


def _without_markers(text: str) -> str:
    if "O_" not in text and "C_" not in text:
        return text
    text = _SMALL_CAPITALS.sub(lambda capitals: capitals[1].lower(), text)
    text = _SUBHEADING.sub(lambda h: f"\n{h[1]}{'' if h[1].endswith('?') else ':'}\n", text)
    # A figure's image goes, and so does a label left with nothing under it. A caption stays.
    text = _CUT_OFF_IMAGE.sub("\n", _IMAGE.sub("\0", text))
    text = _MARKER.sub("\n", _EMPTY_FIGURE.sub("\n", text))
    if "C_LI" in text:  # alone, "O_LI" may be part of a name such as BIO_LINK
        text = _LIST_MARKER.sub(lambda marker: "\n• " if marker[0] == "O_LI" else "\n", text)
    return text
